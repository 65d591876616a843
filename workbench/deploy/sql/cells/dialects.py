"""Every difference between databases in reading a cell."""

import string
from abc import ABC, abstractmethod

from sqlglot import exp

from workbench.core.spelling import PADDING
from workbench.deploy.sql.cells.syntax import (
    build_case,
    call_function,
    cast_value,
    concatenate_text,
    replace_text,
    to_expression,
)
from workbench.deploy.sql.query import Sql, case

DIGIT = "[0-9]"
ISO_DATE_GLOB = f"{DIGIT * 4}-{DIGIT * 2}-{DIGIT * 2}"
# PostgreSQL has no NUL in text, and SQLite's functions stop at one.
PADDING_CODES = [ord(character) for character in PADDING if character != "\0"]


class Dialect:
    """A database that the tests do not run. Its numbers and dates must be stored as such."""

    normalizes_unicode = False

    def read_text(self, cell: Sql) -> Sql:
        """Return a cell of any type as trimmed text."""
        padding = concatenate_text(" ", *(exp.Chr(expressions=[to_expression(code)]) for code in (9, 10, 13, 160)))
        return exp.Trim(this=cast_value(cell, "text"), expression=padding)

    def normalize_text(self, value: Sql) -> Sql:
        """Return text in Unicode normal form NFC, if `normalizes_unicode`."""
        return value

    def fold_case(self, value: Sql) -> Sql:
        """Return text with only its ASCII letters in lower case."""
        return exp.Lower(this=value.copy())

    def is_numeral(self, value: Sql) -> Sql:
        """Test whether text that has the digits of a numeric label is a numeral."""
        return ~(value.like(".%") | value.like("%.") | value.eq("+"))

    def read_number(self, cell: Sql) -> Sql:
        """Return a numeric cell as a double."""
        return cast_value(cell, "double")

    def read_seconds(self, cell: Sql) -> Sql:
        """Return a date or a timestamp without a time zone as seconds since 1970."""
        return cast_value(exp.TimeToUnix(this=cast_value(cell, "timestamp")), "double")


class ParsingDialect(Dialect, ABC):
    """A database that also reads numbers and dates from text."""

    casts_strictly = True
    """Whether casting text that is not a number raises an error."""

    @abstractmethod
    def raise_error(self, message: Sql, type_name: str) -> Sql:
        """Return an expression of type `type_name` that fails with `message` when it is evaluated."""

    @abstractmethod
    def is_stored_number(self, cell: Sql) -> Sql:
        """Test whether a cell has a numeric type."""

    @abstractmethod
    def is_plain_number(self, value: Sql) -> Sql:
        """Test whether unsigned text is digits, with an optional point and exponent."""

    @abstractmethod
    def is_grouped_number(self, value: Sql) -> Sql:
        """Test whether text is digits in Western or Indian groups between spaces, with an optional fraction."""

    @abstractmethod
    def has_digit(self, value: Sql) -> Sql:
        """Test whether text has an ASCII digit."""

    @abstractmethod
    def is_infinite(self, number: Sql) -> Sql:
        """Test whether a double is infinite."""

    @abstractmethod
    def is_stored_date(self, cell: Sql) -> Sql:
        """Test whether a cell has a date or timestamp type."""

    @abstractmethod
    def is_iso_date(self, value: Sql) -> Sql:
        """Test whether text is a valid ISO 8601 date, with an optional time and UTC offset."""

    @abstractmethod
    def parse_seconds(self, iso_text: Sql, *, has_offset: bool) -> Sql:
        """Return seconds since 1970: of the instant if `has_offset`, and otherwise of the local time."""

    def read_date_text(self, cell: Sql) -> Sql:
        """Return a cell as trimmed text, in which a stored date is ISO 8601 under any connection settings."""
        return self.read_text(cell)

    def read_stored_seconds(self, cell: Sql) -> Sql | None:
        """Return a shortcut past the text: seconds since 1970 of a stored date without a zone, and otherwise NULL."""
        return None

    def complete_offset(self, value: Sql) -> Sql:
        """Return date text in which an offset such as +01 has its minutes, if the database needs them."""
        return value

    def convert_instant(self, iso_text: Sql, time_zone: str) -> Sql | None:
        """Return the local seconds since 1970 in an IANA zone, or None if the database has no zones."""
        return None

    def mask_digits(self, value: Sql) -> Sql:
        """Return text with every digit replaced by 9."""
        return replace_text(value, dict.fromkeys("012345678", "9"))


class SQLite(ParsingDialect):
    """Any column can hold text, and a cast reads as much of it as it can."""

    casts_strictly = False

    def read_text(self, cell: Sql) -> Sql:
        # PRINTF drops trailing NUL characters, which TRIM cannot.
        return call_function("TRIM", call_function("PRINTF", "%s", cell), call_function("CHAR", *PADDING_CODES))

    def raise_error(self, message: Sql, type_name: str) -> Sql:
        return call_function("JSON_EXTRACT", "{}", message)  # The error quotes the invalid path.

    def is_stored_number(self, cell: Sql) -> Sql:
        return call_function("TYPEOF", cell).isin("integer", "real")

    def is_plain_number(self, value: Sql) -> Sql:
        # The comparison converts text to a number only if all of it is one. sqlglot would cast to REAL.
        numeric = exp.DataType(this=exp.DataType.Type.USERDEFINED, kind="NUMERIC")
        return exp.Cast(this=value.copy(), to=numeric).eq(value)

    def is_grouped_number(self, value: Sql) -> Sql:
        pair = DIGIT * 2
        triple = DIGIT * 3
        terminated = concatenate_text(value, ".")
        invalid_patterns = ("*[^0-9 .]*", "*.*[ .]*", "*.", "*  *", f"* {DIGIT} *", f"*{DIGIT * 4} *")
        is_invalid = exp.or_(*(self._match_pattern(value, pattern) for pattern in invalid_patterns))
        mixes_groups = self._match_pattern(value, f"* {pair} *") & self._match_pattern(value, f"*{triple} *")
        return self._match_pattern(terminated, f"[1-9]* {triple}.*") & ~is_invalid & ~mixes_groups

    def is_numeral(self, value: Sql) -> Sql:
        is_malformed = (
            self._match_pattern(value, "?*+*") | self._match_pattern(value, "?*-*") | self._match_pattern(value, "+.*")
        )
        return self._match_pattern(value, f"*{DIGIT}") & ~value.like(".%") & ~value.like("%.%.%") & ~is_malformed

    def has_digit(self, value: Sql) -> Sql:
        return self._match_pattern(value, f"*{DIGIT}*")

    def is_infinite(self, number: Sql) -> Sql:
        return call_function("ABS", number).eq(exp.Literal.number("9e999"))

    def is_stored_date(self, cell: Sql) -> Sql:
        return exp.false()

    def complete_offset(self, value: Sql) -> Sql:
        has_hours_only = self._match_pattern(value, f"{ISO_DATE_GLOB}?*:*[-+]{DIGIT * 2}")
        return build_case([(has_hours_only, concatenate_text(value, ":00"))], value)

    def is_iso_date(self, value: Sql) -> Sql:
        day = call_function("SUBSTR", value, 1, 10)
        has_time = self._match_pattern(value, f"{ISO_DATE_GLOB}[T ][0-2]{DIGIT}:*") & ~value.like("___________24%")
        is_valid_day = call_function("DATE", day, "+0 days").eq(day)  # February 30 would roll over.
        is_valid_time = has_time & ~call_function("UNIXEPOCH", value).is_(exp.null())
        return is_valid_day & (self._match_pattern(value, ISO_DATE_GLOB) | is_valid_time)

    def parse_seconds(self, iso_text: Sql, *, has_offset: bool) -> Sql:
        # SQLite's date functions round to milliseconds, so the seconds are read separately.
        minute = call_function("SUBSTR", iso_text, 1, 16)
        if has_offset:
            minute = concatenate_text(minute, extract_offset(iso_text))
        seconds = cast_value(call_function("SUBSTR", iso_text, 18), "double")
        has_seconds = call_function("SUBSTR", iso_text, 17, 1).eq(":")
        return call_function("UNIXEPOCH", minute) + build_case([(has_seconds, seconds)], 0)

    def _match_pattern(self, value: Sql, pattern: str) -> Sql:
        return exp.Glob(this=value.copy(), expression=to_expression(pattern))


class TypedDialect(ParsingDialect):
    """A database with typed columns, regular expressions and time zones."""

    normalizes_unicode = True

    @abstractmethod
    def _match_pattern(self, value: Sql, pattern: str) -> Sql:
        """Test whether a regular expression matches all of `value`."""

    def fold_case(self, value: Sql) -> Sql:
        return call_function("TRANSLATE", value, string.ascii_uppercase, string.ascii_lowercase)

    def is_numeral(self, value: Sql) -> Sql:
        return self._match_pattern(value, "[-+]?[0-9]+([.][0-9]+)?")

    def read_number(self, cell: Sql) -> Sql:
        return exp.Nullif(this=cast_value(cell, "double"), expression=cast_value("NaN", "double"))

    def is_plain_number(self, value: Sql) -> Sql:
        return self._match_pattern(value, "([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?")

    def is_grouped_number(self, value: Sql) -> Sql:
        return self._match_pattern(value, "([1-9][0-9]{0,2}( [0-9]{3})+|[1-9][0-9]?( [0-9]{2})+ [0-9]{3})([.][0-9]+)?")

    def has_digit(self, value: Sql) -> Sql:
        return call_function("TRANSLATE", value, string.digits, "").neq(value)

    def is_infinite(self, number: Sql) -> Sql:
        return call_function("ABS", number).eq(cast_value("Infinity", "double"))

    def is_iso_date(self, value: Sql) -> Sql:
        # The cast refuses February 29 outside a leap year.
        month_and_day = "(0[1-9]|1[0-2])-(0[1-9]|[12][0-9])|(0[13-9]|1[0-2])-30|(0[13578]|1[02])-31"
        time = "[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?(Z|[-+][0-9]{2}(:?[0-9]{2})?)?"
        return self._match_pattern(value, f"[0-9]{{4}}-({month_and_day})({time})?")

    def parse_seconds(self, iso_text: Sql, *, has_offset: bool) -> Sql:
        return self._extract_epoch(self._cast_instant(iso_text) if has_offset else cast_value(iso_text, "timestamp"))

    def convert_instant(self, iso_text: Sql, time_zone: str) -> Sql:
        return self._extract_epoch(call_function("TIMEZONE", time_zone, self._cast_instant(iso_text)))

    def mask_digits(self, value: Sql) -> Sql:
        return call_function("TRANSLATE", value, string.digits, "9" * len(string.digits))

    def _cast_instant(self, iso_text: Sql) -> Sql:
        return cast_value(iso_text, "timestamptz")

    def _extract_epoch(self, timestamp: Sql) -> Sql:
        return call_function("DATE_PART", "epoch", timestamp)


class DuckDB(TypedDialect):
    def read_text(self, cell: Sql) -> Sql:
        text = cast_value(cell, "text")  # A BLOB's bytes are escaped in it.
        decoded = call_function("DECODE", cast_value(text, "blob"))
        text_or_bytes = build_case([(call_function("TYPEOF", cell).eq("BLOB"), decoded)], text)
        padding = "[" + "".join(f"\\x{{{ord(character):x}}}" for character in PADDING) + "]+"
        # TRIM with this many characters is slower.
        return call_function("REGEXP_REPLACE", text_or_bytes, f"^{padding}|{padding}$", "", "g")

    def read_stored_seconds(self, cell: Sql) -> Sql:
        is_local = call_function("TYPEOF", cell).isin("DATE", "TIMESTAMP", "TIMESTAMP_NS")
        return build_case([(is_local, self._extract_epoch(cast_value(cell, "timestamp")))])

    def normalize_text(self, value: Sql) -> Sql:
        return call_function("NFC_NORMALIZE", value)

    def raise_error(self, message: Sql, type_name: str) -> Sql:
        return call_function("ERROR", message)

    def is_stored_number(self, cell: Sql) -> Sql:
        return self._match_pattern(call_function("TYPEOF", cell), "U?[A-Z]*INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*|BOOLEAN")

    def is_stored_date(self, cell: Sql) -> Sql:
        return self._match_pattern(call_function("TYPEOF", cell), "DATE|TIMESTAMP.*")

    def _match_pattern(self, value: Sql, pattern: str) -> Sql:
        return call_function("REGEXP_FULL_MATCH", value, pattern)

    def _cast_instant(self, iso_text: Sql) -> Sql:
        # DuckDB reads an offset only after seconds.
        return super()._cast_instant(call_function("REGEXP_REPLACE", iso_text, "^(.{14}..)([-+Z])", r"\1:00\2"))


class PostgreSQL(TypedDialect):
    def read_text(self, cell: Sql) -> Sql:
        text = cast_value(cell, "text")  # A bytea value is escaped in it.
        decoded = call_function("CONVERT_FROM", cast_value(text, "varbinary"), "UTF8")
        padding = exp.var("E'" + "".join(f"\\u{code:04x}" for code in PADDING_CODES) + "'")
        return call_function("BTRIM", build_case([(self._has_type(cell, "bytea"), decoded)], text), padding)

    def normalize_text(self, value: Sql) -> Sql:
        return call_function("NORMALIZE", value)

    def raise_error(self, message: Sql, type_name: str) -> Sql:
        return cast_value(message, type_name)  # The error quotes the invalid text.

    def is_stored_number(self, cell: Sql) -> Sql:
        return self._has_type(cell, "int2", "int4", "int8", "numeric", "float4", "float8")

    def is_stored_date(self, cell: Sql) -> Sql:
        return self._has_type(cell, "date", "timestamp", "timestamptz")

    def read_date_text(self, cell: Sql) -> Sql:
        # A cast to text would follow DateStyle.
        iso_text = call_function("BTRIM", cast_value(call_function("TO_JSON", cell), "text"), '"')
        return case([(self.is_stored_date(cell), iso_text)], self.read_text(cell))

    def _has_type(self, cell: Sql, *type_names: str) -> Sql:
        base_type = call_function("PG_TYPEOF", call_function("COALESCE", cell, None))  # COALESCE resolves a domain.
        return base_type.isin(*(exp.var(f"'{type_name}'::regtype") for type_name in type_names))

    def _match_pattern(self, value: Sql, pattern: str) -> Sql:
        return exp.RegexpLike(this=value.copy(), expression=to_expression(f"^({pattern})$"))


DIALECTS = {"sqlite": SQLite(), "duckdb": DuckDB(), "postgres": PostgreSQL()}


def get_dialect(name: str) -> Dialect:
    """Return the cell-reading rules of the sqlglot dialect `name`."""
    return DIALECTS.get(name, Dialect())


def extract_offset(iso_text: Sql) -> Sql:
    """Return the UTC offset at the end of ISO 8601 text, or ''."""
    return call_function("LTRIM", call_function("SUBSTR", iso_text, 17), ":." + string.digits)


def reject_cell(dialect: ParsingDialect, column_name: str, text: Sql, problem: str, type_name: str = "double") -> Sql:
    """Return an expression that fails with a message that names the column and the cell's `text`."""
    message = concatenate_text(f"Column {column_name} holds [", text, f"], which {problem}")
    return dialect.raise_error(message, type_name)
