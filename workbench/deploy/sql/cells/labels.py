"""A category's level code in SQL."""

import re

from sqlglot import exp

from workbench.core.labels import MISSING, UNSEEN
from workbench.core.schema import Column
from workbench.deploy.spellings import LabelTables
from workbench.deploy.sql.cells.dialects import Dialect, ParsingDialect, reject_cell
from workbench.deploy.sql.cells.syntax import build_case, build_lookup, is_listed, replace_text, to_expression
from workbench.deploy.sql.query import Query, Sql


def read_level_code(query: Query, dialect: Dialect, column: Column, cell: Sql) -> Sql:
    """Return the code of `cell`: by its exact spelling, and then in other ASCII case or with other zeros."""
    tables = LabelTables.from_column(column, include_decomposed=not dialect.normalizes_unicode)
    text = _read_label_text(dialect, column, cell)
    if not all(spelling.isascii() for spelling in (*tables.exact, *tables.na_words)):
        text = dialect.normalize_text(text)
    text = query.let(exp.Coalesce(this=text, expressions=[to_expression("")]), "text")

    code = _match_numeral(dialect, text, tables.numerals)
    words: dict[str, Sql] = dict(tables.words)
    if isinstance(dialect, ParsingDialect) and not dialect.normalizes_unicode:
        error = reject_cell(dialect, column.name, text, "has a decomposed accent and another letter case", "int")
        words |= dict.fromkeys(tables.decomposed_words, error)
    code = build_lookup(dialect.fold_case(text), words, code)
    if missing_labels := [spelling for spelling, value in tables.exact.items() if value == MISSING]:
        code = build_case([(is_listed(query, text, missing_labels), MISSING)], code)
    code = build_lookup(text, {spelling: value for spelling, value in tables.exact.items() if value != MISSING}, code)
    return build_lookup(dialect.fold_case(text), dict.fromkeys(tables.na_words, MISSING), code)


def _read_label_text(dialect: Dialect, column: Column, cell: Sql) -> Sql:
    has_dates = any(re.match(r"\d{4}-\d\d-\d\d", level) for level in column.levels)
    if not (has_dates and isinstance(dialect, ParsingDialect)):
        return dialect.read_text(cell)
    date_label = replace_text(dialect.read_date_text(cell), {"T": " ", " 00:00:00": ""})
    return build_case([(dialect.is_stored_date(cell), date_label)], dialect.read_text(cell))


def _match_numeral(dialect: Dialect, text: Sql, codes: dict[str, int]) -> Sql:
    if not codes:
        return to_expression(UNSEEN)
    without_fraction_zeros = _trim_text(_trim_text(text, "0", "TRAILING"), ".", "TRAILING")
    numeral = _trim_text(build_case([(text.like("%.%"), without_fraction_zeros)], text), "+0", "LEADING")
    branches = [(dialect.is_numeral(text), build_lookup(numeral, codes, UNSEEN))]
    if "" in codes:  # Java writes a decimal zero as 0E-10.
        branches.append((_trim_text(text, "0123456789", "TRAILING").eq("0E-") & text.neq("0E-"), codes[""]))
    return build_case(branches, UNSEEN)


def _trim_text(text: Sql, characters: str, side: str) -> Sql:
    return exp.Trim(this=text.copy(), expression=to_expression(characters), position=side)
