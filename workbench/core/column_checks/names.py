"""What a column's name says about its content, in any naming style. Every check on names uses this module."""

import re
from dataclasses import dataclass

_PERSONS = (
    "applicant|arrestee|borrower|cardholder|client|contact|cust|customer|debtor|defendant|employee|individual|inmate"
    "|member|obligor|offender|participant|patient|person|policyholder|respondent|student|subscriber|user"
)
_RECORDS = (
    "acc|account|acct|agreement|app|application|booking|card|case|claim|company|contract|counterparty|docket|entity"
    "|facility|firm|household|invoice|issuer|loan|mortgage|obs|observation|order|policy|record|row|serial|subject"
    "|ticket|transaction|txn"
)
# Many rows share one of these, and later data has the same values, so they are predictors.
_CONTEXTS = (
    "agency|agent|area|attorney|bank|branch|brand|broker|campaign|category|cbsa|channel|charge|city|class|clinic"
    "|country|county|court|courtroom|dealer|department|district|doctor|employer|fips|group|hospital|industry|job|judge"
    "|lender|location|magistrate|manager|merchant|model|msa|municipality|naics|neighborhood|neighbourhood|occupation"
    "|offence|offense|office|officer|originator|pin|plz|post|postal|precinct|product|prosecutor|province|purpose|region"
    "|school|sector|segment|seller|servicer|shop|sic|site|state|station|statute|store|supplier|town|tract|type|vendor"
    "|ward|zip|zone"
)
_QUANTITIES = (
    "age|amnt|amount|amt|asset|bal|balance|capital|cost|count|day|debt|deposit|duration|earning|exposure|fee|inc|income"
    "|limit|loss|month|net|paid|pay|payment|population|price|principal|profit|rate|ratio|rent|revenue|salary|sale|saving"
    "|score|share|size|spend|sum|total|turnover|value|volume|wage|wealth|week|worth|year"
)
# The first kind marks an identifier anywhere in a name. The second kind also names counts.
_ID_MARKERS = "id|ident|identifier|uid|uuid|guid"
_NUMBER_MARKERS = "key|no|nr|nbr|num|number|nummer|numero|ref|reference"
_MARKERS = f"{_ID_MARKERS}|{_NUMBER_MARKERS}|code|index|idx"
_UNIQUE_DETAILS = "(?:full)?name|e?mail(?:address)?|(?:tele)?phone|mobile|ssn|iban|passport"
_SHARED_DETAILS = "(?:first|last|given|family|middle|sur)name|(?:street|home)?address"

_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WORD = re.compile(r"[^\W\d_]+")
_COMPOUND = re.compile(f"({_PERSONS}|{_RECORDS}|{_CONTEXTS})({_MARKERS})|(id)({_PERSONS}|{_RECORDS}|{_CONTEXTS})")
# An abbreviation before `id`, as in `spid`, but not an English word such as `prepaid`, `valid` or `liquid`.
_ABBREVIATED_ID = re.compile(r"(?!.*(?:[aou]|b|ac|gr|br|hum|lip|rap|sol|val|cov)id$|[km]id$)(.+)(id)")
_PERSONAL_NAME = re.compile(f"(?:account|{_PERSONS})?(?:{_UNIQUE_DETAILS}|{_SHARED_DETAILS})?(?:id|key|no|number)?")
_PERSON_NAME = re.compile(f"(?:{_PERSONS})|(?:{_PERSONS})?(?:{_UNIQUE_DETAILS})")


@dataclass(frozen=True)
class ColumnName:
    """A column's name as lower-case words.

    Examples
    --------
    >>> ColumnName.parse("LoanNr_ChkDgt").words
    ('loan', 'nr', 'chk', 'dgt')
    >>> [ColumnName.parse(name).is_identifier for name in ("LOANNUMBER", "loan #", "wealth_index", "paid")]
    [True, True, False, False]
    """

    words: tuple[str, ...]

    @classmethod
    def parse(cls, name: str) -> ColumnName:
        """Split `name` at separators, digits and changes of case, and split compounds such as `custid`."""
        words: list[str] = []
        for word in _WORD.findall(_CASE_BOUNDARY.sub(" ", name.replace("#", " number ")).lower()):
            compound = _COMPOUND.fullmatch(word) or _ABBREVIATED_ID.fullmatch(word)
            words += filter(None, compound.groups()) if compound else [word]
        return cls(tuple(words))

    @property
    def subject(self) -> str:
        """The noun that the name identifies: the word before its first marker, or else its last word but markers."""
        nouns: list[str] = []
        for word in self.words:
            if not re.fullmatch(_MARKERS, word):
                nouns.append(word)
            elif nouns:
                break
        return nouns[-1] if nouns else ""

    @property
    def has_id_marker(self) -> bool:
        """Whether it has a word such as `id`, which no count has."""
        return self._has_word(_ID_MARKERS)

    @property
    def is_quantity(self) -> bool:
        """Whether it names an amount or a count, such as `wealth_index` or `number_of_loans`."""
        if self.words and re.fullmatch(_ID_MARKERS, self.words[-1]):
            return False
        return self._has_word(f"(?:{_QUANTITIES})s?|(?:{_PERSONS}|{_RECORDS})s")

    @property
    def is_context(self) -> bool:
        """Whether it names something that many cases share, such as `branch_id` or `customer_postcode`."""
        return self._has_word(_CONTEXTS) and not re.fullmatch(f"{_PERSONS}|{_RECORDS}", self.subject)

    @property
    def is_identifier(self) -> bool:
        """Whether it is an identifier's name, such as `id`, `LoanNumber` or `row_index`."""
        if self.is_quantity or not self.words:
            return False
        if self.has_id_marker or self.words in (("index",), ("idx",), ("unnamed",)):
            return True
        if self._has_entity_subject and self._has_word(_MARKERS):
            return True
        return bool(re.fullmatch(_NUMBER_MARKERS, self.words[-1]))

    @property
    def is_entity_key(self) -> bool:
        """Whether it names the key of a person, a firm or an account, such as `defendant` or `acct_no`."""
        if _PERSON_NAME.fullmatch("".join(self.words)):
            return True
        if self.is_context or "code" in self.words:
            return False
        return self.is_identifier and (self._has_entity_subject or not self.subject)

    @property
    def is_personal(self) -> bool:
        """Whether its labels would be a person's name, contact details or key."""
        return bool(self.words and _PERSONAL_NAME.fullmatch("".join(self.words)))

    @property
    def _has_entity_subject(self) -> bool:
        return bool(re.fullmatch(f"{_PERSONS}|{_RECORDS}|{_UNIQUE_DETAILS}", self.subject))

    def _has_word(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in self.words)
