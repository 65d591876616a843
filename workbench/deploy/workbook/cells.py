"""Formulas that read a typed cell as `Column.encode` reads it, or give #N/A."""

import string
from collections.abc import Iterable, Mapping

import numpy as np

from workbench.core.labels import MISSING, UNSEEN
from workbench.core.schema import Column, Schema
from workbench.core.spelling import PADDING
from workbench.deploy.spellings import (
    ASCII_EQUIVALENTS,
    PLACEHOLDER,
    LabelTables,
    NumberSyntax,
    get_missing_words,
    is_iso_ambiguous,
    parse_date_spellings,
)
from workbench.deploy.workbook.sheets import Cases, Sheet, number

UNIX_EPOCH_SERIAL = 25_569  # The serial number of 1970-01-01.
MAX_DATE_SERIAL = 2_958_466  # The end of 9999-12-31.
MAX_CELL_LENGTH = 32_767
NUMERAL_WIDTH = 99
DIGIT_ARRAY = "{" + ",".join(f'"{digit}"' for digit in string.digits) + "}"
GROUPED_FORMAT = r"###\ ###\ ###\ ###\ ##0"


class CellReader:
    """Adds the helper columns and lookup tables that read the input cells.

    Parameters
    ----------
    schema : Schema
        The model's input columns.
    work : Cases
        The sheet of helper columns.
    keys : Sheet
        The sheet of lookup tables.
    """

    def __init__(self, schema: Schema, work: Cases, keys: Sheet) -> None:
        self._schema = schema
        self._work = work
        self._keys = keys

    def read_cell(self, column: Column, cell: str) -> str:
        """Return the helper cell with the level code, the number or the days since 1970. A missing number is ""."""
        if column.is_category:
            formula = self._read_level_code(column, cell)
        elif column.type == "date":
            formula = self._read_days(column, cell)
        else:
            formula = self._read_number(column, cell)
        return self._work.column(column.name, formula)

    def _add_step(self, column: Column, step: str, formula: str) -> str:
        return self._work.column(f"{column.name}: {step}", formula)

    def _read_text(self, column: Column, cell: str) -> str:
        """Return the cell as trimmed text. TRIM alone would also collapse the spaces between words."""
        stored = f'IF(ISLOGICAL({cell}),IF({cell},"true","false"),SUBSTITUTE({cell}&"",",","."))'
        raw = self._add_step(column, "raw text", f'IF(ISERROR({cell}),"",IF(ISTEXT({cell}),{cell},{stored}))')
        # No cell holds NUL, and LibreOffice reads a tab in a cell of several lines as U+0001.
        padding = dict.fromkeys(PADDING.replace(" ", "").replace("\0", "\x01"), " ")
        spaced = self._add_step(column, "spaced text", _substitute_text(raw, padding))
        last = f"RIGHT(TRIM({spaced}),1)"
        last_count = f'LEN({spaced})-LEN(SUBSTITUTE({spaced},{last},""))'
        end = f"FIND(CHAR(9),SUBSTITUTE({spaced},{last},CHAR(9),{last_count}))"
        start = f"FIND(LEFT(TRIM({spaced}),1),{spaced})"
        trimmed = f"MID(LEFT({raw},{end}),{start},{MAX_CELL_LENGTH})"
        return self._add_step(column, "text", f'IF(TRIM({spaced})="","",{trimmed})')

    def _build_lookup(
        self, column: Column, text: str, results: Mapping[str, float | str], default: str, key_template: str = "{}"
    ) -> str:
        """Return the result whose key equals `text`. MATCH on text would ignore case, and take * for a wildcard."""
        if not results:
            return default
        first_row = self._keys.rows
        for key, result in results.items():
            self._keys.add([column.name, key, result])
        keys = self._keys.span(1, first_row, len(results))
        row = f"SUMPRODUCT(EXACT({key_template.format(keys)},{text})*ROW({keys}))"
        return f"IF({row}>0,INDEX({self._keys.span(2, 0, self._keys.rows)},{row}),{default})"

    def _is_listed(self, column: Column, text: str, words: Iterable[str]) -> str:
        """Test whether `text` is empty, or one of `words` in any ASCII letter case."""
        words = list(filter(None, words))
        if not words:
            return f'{text}=""'
        first_row = self._keys.rows
        for word in words:
            self._keys.add([column.name, word, "(missing)"])
        keys = self._keys.span(1, first_row, len(words))
        return f'OR({text}="",SUMPRODUCT(--EXACT({keys},{_fold_case(text, words)}))>0)'

    def _read_level_code(self, column: Column, cell: str) -> str:
        tables = LabelTables.from_column(column, include_decomposed=True)
        text = self._read_text(column, cell)
        code = self._match_numeral(column, text, tables.numerals)
        if tables.words:
            folded = self._add_step(column, "lower case", _fold_case(text, tables.words))
            code = self._build_lookup(column, folded, tables.words, code)
            if tables.decomposed_words:
                code = f"IF({self._is_listed(column, folded, tables.decomposed_words)},NA(),{code})"
        code = self._build_lookup(column, text, {key: value for key, value in tables.exact.items() if key}, code)
        return f"IF({self._is_listed(column, text, tables.na_words)},{MISSING},{code})"

    def _match_numeral(self, column: Column, text: str, codes: Mapping[str, int]) -> str:
        """Compare numerals as zero-padded text: VALUE would round long ones, and read 1-3 as a date."""
        if not codes:
            return str(UNSEEN)
        unsigned = f'MID({text},IF(OR(LEFT({text},1)="+",LEFT({text},1)="-"),2,1),{MAX_CELL_LENGTH})'
        is_numeral = f'AND({_is_plain_number(unsigned)},LEFT({unsigned},1)<>".",RIGHT({text},1)<>".")'
        with_point = f'{text}&IF(ISERROR(FIND(".",{text})),".","")'
        start = f"FIND(LEFT({_substitute_text(with_point, {'0': '', '+': ''})},1),{with_point})"
        padding = f'REPT("0",{NUMERAL_WIDTH})'
        padded = f"MID({with_point}&{padding},{start},{NUMERAL_WIDTH})"
        numeral = self._add_step(column, "numeral", f'IF({is_numeral},{padded},"")')
        keys = {key if "." in key else f"{key}.": code for key, code in codes.items()}
        code = self._build_lookup(column, numeral, keys, str(UNSEEN), f"LEFT({{}}&{padding},{NUMERAL_WIDTH})")
        if "" not in codes:
            return code
        is_java_zero = f'AND(EXACT(LEFT({text},3),"0E-"),LEN({text})>3,{_count_digits(text)}=LEN({text})-2)'  # 0E-10
        return f"IF({is_java_zero},{codes['']},{code})"

    def _read_unstored(self, column: Column, text: str, parsed: str) -> str:
        """Return "" for `text` that is missing, and otherwise `parsed`."""
        if column.cell_format.invalid_as_missing:  # Python may read other text that has a digit, so that is an error.
            parsed = f'IFERROR({parsed},IF({_count_digits(text)}=0,"",NA()))'
        return f'IF({self._is_listed(column, text, get_missing_words(column.cell_format))},"",{parsed})'

    def _read_number(self, column: Column, cell: str) -> str:
        cell_format = column.cell_format
        syntax = NumberSyntax.from_column(column, self._schema)
        if syntax.is_required:
            text = self._read_text(column, cell)
            parsed = self._parse_number(column, text, syntax)
        else:
            text = f'TRIM(IFERROR({cell},""))'
            parsed = "NA()"
        stored = f"{cell}+0"
        if cell_format.unit == "%":
            is_valid = [f"ABS({cell})<={number(cell_format.max_fraction)}"]
            is_valid += [f"{cell}={number(na_number)}" for na_number in cell_format.na_numbers]
            stored = f"IF(OR({','.join(is_valid)}),{stored},NA())"
        formula = f"IF(OR(ISNUMBER({cell}),ISLOGICAL({cell})),{stored},{self._read_unstored(column, text, parsed)})"
        if not cell_format.na_numbers:
            return formula
        value = self._add_step(column, "number", formula)
        is_missing = ",".join(f"{value}={number(na_number)}" for na_number in cell_format.na_numbers)
        return f'IF(OR({is_missing}),"",{value})'

    def _parse_number(self, column: Column, text: str, syntax: NumberSyntax) -> str:
        text = self._add_step(column, "ASCII text", _substitute_text(text, ASCII_EQUIVALENTS))
        affixes = dict.fromkeys([*syntax.units, *"()+-"], "")
        raw_digits = self._add_step(column, "raw digits", f"TRIM({_substitute_text(text, affixes)})")
        digits = self._add_step(column, "digits", _substitute_text(raw_digits, syntax.separators))
        numeral = f'SUBSTITUTE({digits}," ","")'
        magnitude = f'_xlfn.NUMBERVALUE({numeral},".",",")'
        integer_part = f'LEFT({digits},FIND(".",{digits}&".")-1)'
        is_grouped = f'EXACT({integer_part},TRIM(TEXT(INT({magnitude}),"{GROUPED_FORMAT}")))'
        tests = [_is_plain_number(numeral), f'ISERROR(FIND(" ",{digits},LEN({integer_part})+1))']
        tests.append(f"OR({numeral}={digits},{is_grouped})")
        for mark in syntax.ambiguous_marks:
            is_ambiguous = f'LEFT(RIGHT({raw_digits},4),1)="{mark}",LEN({raw_digits})>4,LEN({raw_digits})<8'
            tests.append(f'NOT(AND({is_ambiguous},LEFT({raw_digits},1)<>"0"))')
        if column.cell_format.unit == "%":
            is_fraction = f"{magnitude}<={number(column.cell_format.max_fraction)}"
            percentage = f'_xlfn.NUMBERVALUE({numeral}&"E-2",".",",")'
            magnitude = f'IF(ISNUMBER(FIND("%",{text})),{percentage},IF({is_fraction},{magnitude},NA()))'
        layout = f'SUBSTITUTE({text},{raw_digits},"{PLACEHOLDER}")'
        sign = self._build_lookup(column, layout, syntax.signs, "NA()")
        parsed = f"IFERROR(IF(AND({','.join(tests)}),{sign}*{magnitude},NA()),NA())"
        if syntax.units:
            return parsed
        return f'IF(LOWER({text})="true",1,IF(LOWER({text})="false",0,{parsed}))'

    def _read_days(self, column: Column, cell: str) -> str:
        text = self._read_text(column, cell)
        parsed = "NA()"
        if not is_iso_ambiguous(column.cell_format):
            date = f"DATE(LEFT({text},4),MID({text},6,2),RIGHT({text},2))"
            written = f'TEXT(YEAR({date}),"0000")&"-"&TEXT(MONTH({date}),"00")&"-"&TEXT(DAY({date}),"00")'
            parsed = f"IFERROR(IF(EXACT({text},{written}),{date}-DATE(1970,1,1),NA()),NA())"
        dates = parse_date_spellings(column, column.cell_format.raw_spellings)
        days = {key: (date - np.datetime64("1970-01-01")) / np.timedelta64(1, "D") for key, date in dates.items()}
        parsed = self._build_lookup(column, text, days, parsed)
        # Python reads the numbers 202401 and 20240131 as dates. As serial numbers they would be others.
        is_numeric_date = f"OR({cell}>={MAX_DATE_SERIAL},AND({cell}>=190001,{cell}<=209912))"
        stored = f"IF({is_numeric_date},NA(),{cell}-DATE(1970,1,1))"
        if na_numbers := column.cell_format.na_numbers:
            stored = f'IF(OR({",".join(f"{cell}={number(value)}" for value in na_numbers)}),"",{stored})'
        return f"IF(ISNUMBER({cell}),{stored},{self._read_unstored(column, text, parsed)})"


def _quote_text(text: str) -> str:
    if len(text) == 1 and not text.isprintable():
        return f"_xlfn.UNICHAR({ord(text)})"
    return '"' + text.replace('"', '""') + '"'


def _substitute_text(text: str, replacements: Mapping[str, str]) -> str:
    for old, new in replacements.items():
        text = f"SUBSTITUTE({text},{_quote_text(old)},{_quote_text(new)})"
    return text


def _fold_case(text: str, words: Iterable[str]) -> str:
    """Return `text` in lower case, for comparison with `words`. Only ASCII letters are folded."""
    if all(character.isascii() or character.lower() == character.upper() for character in "".join(words)):
        return f"LOWER({text})"
    return _substitute_text(text, {letter: letter.lower() for letter in string.ascii_uppercase})


def _count_digits(text: str) -> str:
    return f'SUMPRODUCT(LEN({text})-LEN(SUBSTITUTE({text},{DIGIT_ARRAY},"")))'


def _is_plain_number(text: str) -> str:
    """Test whether `text` is digits with at most one point."""
    return f'AND({_count_digits(text)}>0,{_count_digits(text)}=LEN(SUBSTITUTE({text},".","",1)))'
