import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.core.column_checks.names import ColumnName

NAMING_STYLES = [
    "_".join,
    " ".join,
    ".".join,
    "".join,
    lambda words: "".join(words).upper(),
    lambda words: "-".join(words).upper(),
    lambda words: "".join(word.title() for word in words),
    lambda words: words[0] + words[1].title(),
    lambda words: words[0].title() + words[1].upper(),
]


@given(
    st.sampled_from(["loan", "customer", "acct", "defendant", "case"]),
    st.sampled_from(["id", "no", "nr", "number", "key", "ref"]),
    st.sampled_from(NAMING_STYLES),
)
def test_entity_key_is_recognised_in_any_naming_style(subject, marker, style):
    name = ColumnName.parse(style([subject, marker]))
    assert name.is_identifier
    assert name.is_entity_key


@given(
    st.sampled_from(["branch", "judge", "zip", "post"]), st.sampled_from(["id", "code"]), st.sampled_from(NAMING_STYLES)
)
def test_context_is_recognised_in_any_naming_style(subject, marker, style):
    name = ColumnName.parse(style([subject, marker]))
    assert name.is_context
    assert not name.is_entity_key


@pytest.mark.parametrize("name", ["ID", "LoanNr_ChkDgt", "Loan #", "Unnamed: 0", "SK_ID_CURR", "spid", "row_index"])
def test_identifier_names(name):
    assert ColumnName.parse(name).is_identifier


@pytest.mark.parametrize(
    "name",
    ["wealth_index", "number_of_loans", "NumAccounts", "prepaid", "valid", "liquid", "id_theft_loss", "LOAN", "7"],
)
def test_other_names_are_no_identifiers(name):
    assert not ColumnName.parse(name).is_identifier


@given(st.text(max_size=30))
def test_any_text_is_parsed_into_words(text):
    name = ColumnName.parse(text)
    assert all(name.words)
    assert not (name.is_quantity and name.is_identifier)
