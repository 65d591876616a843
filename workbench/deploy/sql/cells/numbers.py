"""A number in SQL, from a numeric column or from text."""

import re
import string

from sqlglot import exp

from workbench.core.cells.numbers import CURRENCY, MEASURE
from workbench.core.schema import Column, Schema
from workbench.deploy.spellings import ASCII_EQUIVALENTS, PLACEHOLDER, NumberSyntax, get_missing_words
from workbench.deploy.sql.cells.dialects import Dialect, ParsingDialect, reject_cell
from workbench.deploy.sql.cells.syntax import (
    build_case,
    call_function,
    cast_value,
    concatenate_text,
    is_listed,
    replace_text,
)
from workbench.deploy.sql.query import Query, Sql

NOT_A_NUMBER = "is not a number as written in the training data"
NUMBER_CHARACTERS = string.digits + ".,'()+- eE"


def read_number(query: Query, dialect: Dialect, column: Column, cell: Sql, schema: Schema) -> Sql:
    """Return `cell` as a double, with NULL for a missing value. `schema` holds all the model's columns."""
    if not isinstance(dialect, ParsingDialect):
        return _mask_na_numbers(query, column, dialect.read_number(cell))
    syntax = NumberSyntax.from_column(column, schema)
    if syntax.is_required:
        return _read_formatted_number(query, dialect, column, cell, syntax)
    if dialect.casts_strictly:
        return dialect.read_number(cell)
    text = dialect.read_text(cell)
    branches = [
        (dialect.is_plain_number(cell), dialect.read_number(cell)),
        (is_listed(query, dialect.fold_case(text), get_missing_words(column.cell_format)), None),
    ]
    return build_case(branches, reject_cell(dialect, column.name, cell, NOT_A_NUMBER))


def _mask_na_numbers(query: Query, column: Column, number: Sql) -> Sql:
    for na_number in column.cell_format.na_numbers:
        number = exp.Nullif(this=number.copy(), expression=query.number(na_number))
    return number


def _read_formatted_number(
    query: Query, dialect: ParsingDialect, column: Column, cell: Sql, syntax: NumberSyntax
) -> Sql:
    cell_format = column.cell_format
    is_stored = dialect.is_stored_number(cell)
    stored_number = query.let(build_case([(is_stored, dialect.read_number(cell))]), "stored")
    raw_text = query.let(build_case([(is_stored, None)], dialect.read_text(cell)), "text")
    is_missing = is_listed(query, dialect.fold_case(raw_text), get_missing_words(cell_format))
    text = query.let(build_case([(~is_missing, replace_text(raw_text, ASCII_EQUIVALENTS))]), "text")
    error = reject_cell(dialect, column.name, text, NOT_A_NUMBER)

    branches = [(text.is_(exp.null()), stored_number), *_parse_number(query, dialect, text, syntax)]
    if not syntax.units:
        branches += [(dialect.fold_case(text).eq("true"), 1), (dialect.fold_case(text).eq("false"), 0)]
    if cell_format.invalid_as_missing:
        branches.append((_is_invalid_in_any_format(dialect, text), None))
    number = query.let(_mask_na_numbers(query, column, build_case(branches, error)), "number")

    infinite_error = reject_cell(dialect, column.name, cast_value(number, "text"), "is not a finite number")
    checks = [(dialect.is_infinite(number), None if cell_format.invalid_as_missing else infinite_error)]
    if cell_format.unit == "%":
        is_too_large = call_function("ABS", number) > query.number(cell_format.max_fraction)
        has_no_sign = text.is_(exp.null()) | call_function("REPLACE", text, "%", "").eq(text)
        scale_error = reject_cell(dialect, column.name, cast_value(number, "text"), "is too large for a fraction")
        checks.append((is_too_large & has_no_sign, scale_error))
    return build_case(checks, number)


def _parse_number(query: Query, dialect: ParsingDialect, text: Sql, syntax: NumberSyntax) -> list[tuple[Sql, Sql]]:
    """Return the CASE branches that read valid `text`."""
    raw_digits = call_function("TRIM", text, "".join(sorted({*"()+- ", *"".join(syntax.units)})))
    layout = query.let(call_function("REPLACE", text, raw_digits, PLACEHOLDER), "layout")
    digits = replace_text(raw_digits, syntax.separators)
    for mark in syntax.ambiguous_marks:
        is_ambiguous = raw_digits.like(f"_%{mark}___") & (call_function("LENGTH", raw_digits) <= len("123,456"))
        digits = build_case([(is_ambiguous & ~raw_digits.like("0%"), None)], digits)
    digits = query.let(digits, "digits")

    numeral = replace_text(digits, {" ": ""})
    is_valid = dialect.is_plain_number(digits) | dialect.is_grouped_number(digits)
    if "%" in syntax.units:  # 12.3e-2 is exactly 0.123, which 12.3 / 100 is not.
        has_percent_sign = replace_text(layout, {"%": ""}).neq(layout)
        numeral = concatenate_text(numeral, build_case([(has_percent_sign, "e-2")], ""))
        is_valid &= dialect.is_plain_number(numeral)
    magnitude = query.let(build_case([(is_valid, cast_value(numeral, "double"))]), "magnitude")
    branches = []
    for sign, number in ((1, magnitude), (-1, -magnitude)):
        layouts = [key for key, layout_sign in syntax.signs.items() if layout_sign == sign]
        branches.append((~magnitude.is_(exp.null()) & is_listed(query, layout, layouts), number))
    return branches


def _is_invalid_in_any_format(dialect: ParsingDialect, text: Sql) -> Sql:
    """Test for text that Python reads under no decimal mark and no unit. Other unreadable text must be an error."""
    word = call_function("TRIM", text, NUMBER_CHARACTERS)
    ascii_characters = string.ascii_letters + NUMBER_CHARACTERS + "_*#?!<>=~/:@&"
    is_ascii_word = call_function("TRIM", word, ascii_characters).eq("")
    known_words = ["", *(unit.strip(NUMBER_CHARACTERS) for unit in _list_unit_words())]
    has_unknown_word = is_ascii_word & ~word.isin(*known_words)
    return ~dialect.has_digit(text) | has_unknown_word


def _list_unit_words() -> list[str]:
    words = re.findall(r"[A-Za-z]{2,}", f"{CURRENCY}|{MEASURE}")
    return [*words, *(f"{word}s" for word in words if word.islower()), "lb"]
