"""SQL and the workbook read a cell as `Column.encode` does, or fail."""

import sqlite3
import unicodedata
import zipfile
from dataclasses import dataclass, field
from decimal import Decimal
from xml.etree import ElementTree

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pytest
import sqlglot
import xlsxwriter
from numpy.testing import assert_allclose, assert_array_equal
from python_calamine import CalamineWorkbook
from sqlglot import exp
from typer.testing import CliRunner

import workbench as wb
from workbench.cli import load_app
from workbench.core.labels import MISSING
from workbench.core.schema import Schema
from workbench.deploy.sql.inputs import Inputs, source_column
from workbench.deploy.sql.query import Query
from workbench.deploy.workbook.cells import CellReader
from workbench.deploy.workbook.sheets import Cases, Sheet

DATABASE_ERRORS = (sqlite3.Error, duckdb.Error, psycopg.Error)
DECOMPOSED = unicodedata.normalize("NFD", "café")
BERLIN_TIMES = ["2024-01-01T00:00:00+01:00", "2024-07-01T00:00:00+02:00", "2024-03-31T12:00:00+02:00"]


@dataclass
class Example:
    """Training cells, and later text cells that every export reads, that only SQL reads, and that none may read."""

    training: list
    readable: list
    refused: list = field(default_factory=list)
    readable_in_sql: list = field(default_factory=list)
    options: dict = field(default_factory=dict)

    def fit_column(self):
        table = pd.DataFrame({"x": pd.Series(self.training * 4), "y": np.arange(4.0 * len(self.training)) + 0.5})
        (column,) = wb.Task(table, "y", kind="regression", keep="x", **self.options).development.features.schema
        return column


EXAMPLES = {
    "labels": Example(
        ["café", "rent", "a b", "NA", "Å\u0323x", "A\u030a\u0323x"],
        [
            DECOMPOSED,
            "Café",
            "CAFÉ",
            "café\u200b",
            "\ufeffRENT\xa0",
            "\trent\r\n",
            "a  b",
            "A B",
            "NA",
            "na",
            "r*",
            "",
            " ",
            None,
            "NULL",
            "Null",
            "#N/A",
            "\\N",
            "Exempt",
            "EXEMPT ",
            "-9",
            "-9.0",
            "Ạ̊x",
            "1-3",
        ],
        options={"na_values": ["exempt", -9]},
    ),
    "whole amounts": Example(["CHF 12.50", "CHF 300.-"], ["CHF 300.-", "1'200.–", "5.--", "300-"]),
    "numerals": Example(
        ["0", "7", "007", "0.5", "-3", "120", "1000000000000000012", "1-3"],
        [
            "7.0",
            "007.0",
            "07",
            "7.00",
            "0.50",
            ".5",
            "0.",
            ".",
            "+",
            "00",
            "0.0",
            "-3.0",
            "+120",
            "12",
            "1.2e2",
            "0+120",
            "1-3",
            "01000000000000000012",
            "1000000000000000102",
            "120.",
            "120.0.0",
            "0E-10",
            "0E-",
            "x",
        ],
        options={"categorical": "x"},
    ),
    "booleans": Example(["true", "false"], ["1", "0", "1.0", "0.0", "TRUE", "False", "2", "yes"]),
    "ones and zeros": Example([1, 0], ["true", "FALSE", "1", "0"], options={"categorical": "x"}),
    "dollars": Example(
        ["$1,200.50", "($300)", "$7"],
        [
            "$1,200",
            "USD 5",
            "5 USD",
            "US$3",
            "-$4.5",
            "$-4.5",
            "($1,234,567.25)",
            "$(8)",
            "12",
            "300-",
            "−$2",
            " $ 3\xa0",
            "1 200",
            "1'200.5",
            ".5",
            "",
            "n/a",
            "N/A",
            "?",
            "-",
            None,
        ],
        ["¥5", "5 €", "12%", "0,5", "1.200,5", "1,20", "12,3456", "1.2.3", "1.5,000", "(5", "--5", "5-5", "abc", "inf"],
        ["$12,34,567", "1e3", "1.5E-2"],
    ),
    "euros": Example(
        ["1.200,50 €", "3,5 €", "7 €"],
        ["5.500", "5.500,5 €", "0,125", "1\u202f200,5\xa0EUR"],
        ["5.5", "1,200.50", "$5"],
    ),
    "declared comma": Example(["1", "2", "30"], ["5.500", "1,250", "7"], ["5.5"], options={"decimal": ","}),
    "percent": Example(["5%", "12.3%", "40%"], ["12.3%", "(5%)", "7 %", "0.12", "-0.5"], ["12", "1e2%", "$5"]),
    "months": Example(
        ["36 months", "60 months", "1 month"], ["60 months", "1 month", "12"], ["60 days", "1,200 months"]
    ),
    "missing numbers": Example(
        ["1.5", "-999", "2.5", "Exempt"],
        ["-999", "-999.00", "exempt", "3", "true"],
        ["word", "1e999"],
        options={"na_values": [-999, "Exempt"]},
    ),
    "invalid as missing": Example(
        ["1.5", "24_", "2.5", "3.5"],
        ["word", "4.5", "inf"],
        ["0,5", "5 kg", "1e5 kg", "$5", "5 €"],
        ["24_", "12abc"],
        options={"invalid_as_missing": "x"},
    ),
    "iso": Example(
        ["2024-01-31", "2024-02-01"],
        ["2024-02-29", " 2024-03-01 ", "", "NaT", "n/a", None],
        ["01/02/2024", "now", "today", "2024-02-30", "2023-02-29", "45322", "2024-01-01 24:00", "2024-01-01 10:00 PST"],
        [
            "2024-03-01 10:30",
            "2024-03-01T10:30:15.123456",
            "2024-03-01T10:30+05:30",
            "2024-03-01 23:59:59.9996Z",
            "2024-03-01 10:30:00-08",
        ],
    ),
    "day first": Example(
        ["31/01/2024", "01/02/2024", "3 Feb 2024"],
        ["01/02/2024", "3 Feb 2024", "2024-05-06"],
        ["01/13/2024", "4 Feb 2024", "31/02/2024"],
        ["05/06/2025", "5/6/2025", "15/6/2025 10:30", "5/11/2025 10:30:15"],
    ),
    "month first": Example(["1/31/24", "12/1/24"], ["12/1/24"], ["31/1/24"], ["2/3/49", "02/03/50"]),
    "months and quarters": Example(["Oct-23", "Q3 2023", "2023-11"], ["Oct-23", "Q3 2023"], ["Nov-23"], ["2025-06"]),
    "date format": Example(
        ["2024-31-01", "2024-01-02"], [], ["2024-01-31"], ["2024-05-06"], options={"date_format": "%Y-%d-%m"}
    ),
    "daylight saving": Example(
        BERLIN_TIMES,
        ["2024-03-31"],
        [],
        [
            "2024-03-31T00:59:59Z",
            "2024-03-31T01:00:00Z",
            "2031-10-26T00:59:59.5Z",
            "2031-10-26 01:00:00+00:00",
            "2024-03-31 02:30:00",
            "2060-07-01T00:00:00-05:00",
            "9999-12-31T00:00:00Z",
        ],
    ),
    "fixed offset": Example(["2024-01-01T00:00+05:30", "2024-07-01T00:00+05:30"], [], [], ["2024-03-01T00:00:00Z"]),
}


def encode_cells(column, cells):
    """Return what Python reads in each cell, on its own."""
    values = np.array([column.encode(pd.Series([cell], name="x", dtype=object))[0] for cell in cells])
    return np.nan_to_num(values, nan=MISSING) if column.is_category else values


def build_query(column, dialect):
    query = Query(dialect)
    key = query.let(source_column("key"))
    value = Inputs.of_table(query, Schema((column,)))[column]
    return query.text(exp.table_("new cases", quoted=True).as_("source"), {"key": key, "x": value})


@pytest.fixture
def read_in_sql(execute_query, dialect):
    def read_cells(column, cells, sql_type="TEXT", setup=()):
        table = pd.DataFrame({"x": pd.Series(cells, dtype=object)})
        rows = execute_query(build_query(column, dialect), table, dialect, {"x": sql_type}, setup)
        return rows["x"].to_numpy(np.float64, na_value=np.nan)

    return read_cells


@pytest.mark.parametrize("name", EXAMPLES)
def test_sql_reads_text_as_python_or_fails(name, read_in_sql):
    example = EXAMPLES[name]
    column = example.fit_column()
    cells = example.readable + example.readable_in_sql
    assert_array_equal(read_in_sql(column, cells), encode_cells(column, cells))
    for cell in example.refused:
        # A database itself refuses a leap day in another year, and a number that overflows.
        with pytest.raises(DATABASE_ERRORS, match=r"Column x holds|out of range"):
            read_in_sql(column, [cell])


def test_workbook_reads_text_as_python_or_fails(tmp_path, recalculate_workbooks):
    with xlsxwriter.Workbook(path := tmp_path / "cells.xlsx") as book:
        row_count = max(len(e.readable + e.refused + e.readable_in_sql) for e in EXAMPLES.values())
        results = Cases(book, "Score", row_count)
        inputs = Cases(book, "Inputs", row_count)
        work = Cases(book, "Work", row_count)
        keys = Sheet(book, "Keys", ["Variable"])
        for name, example in EXAMPLES.items():
            column = example.fit_column()
            value = CellReader(Schema((column,)), work, keys).read_cell(column, inputs.column(name))
            results.column(name, f'_xlfn.IFNA({value},"refused")')
            inputs.fill(example.readable + example.refused + example.readable_in_sql)
    (sheet,) = recalculate_workbooks([path])
    for name, example in EXAMPLES.items():
        column = example.fit_column()
        for cell, result in zip(
            example.readable + example.refused + example.readable_in_sql, sheet[name], strict=False
        ):
            if cell in example.refused:
                assert result == "refused", (name, cell)
            elif cell in example.readable or result != "refused":
                assert result != "refused", (name, cell)
                value = np.nan if result == "" else result
                assert_allclose(value, encode_cells(column, [cell])[0], rtol=1e-14, err_msg=f"{name}: {cell!r}")


def test_sqlite_refuses_text_in_a_plain_number_column(execute_query):
    query = build_query(Example([0.5, 1.5], []).fit_column(), "sqlite")

    def read_cells(cells):
        return execute_query(query, pd.DataFrame({"x": pd.Series(cells, dtype=object)}), "sqlite", {"x": ""})["x"]

    cells = [2.5, 2**62 + 1, " 1.5 ", "-1e3", "", "NA", "#n/a", None]
    assert_array_equal(read_cells(cells), [2.5, 2.0**62, 1.5, -1000, *[np.nan] * 4])
    for cell in ("1,200", "12%", "0,5", "60 days", "word"):
        with pytest.raises(sqlite3.OperationalError, match=rf"Column x holds \[{cell}\]"):
            read_cells([cell])


@pytest.mark.parametrize("name", ["euros", "missing numbers"])
@pytest.mark.parametrize("sql_type", ["DOUBLE PRECISION", "DECIMAL(18,3)"])
def test_numeric_column_is_taken_as_it_is(name, sql_type, read_in_sql):
    expected = [5.125, 12, np.nan if name == "missing numbers" else -999, np.nan]
    assert_array_equal(read_in_sql(EXAMPLES[name].fit_column(), [5.125, 12.0, -999.0, None], sql_type), expected)


def test_numeric_column_of_percentages_must_hold_fractions(read_in_sql):
    column = Example(["5%", "12%"], []).fit_column()
    assert_array_equal(read_in_sql(column, [0.125, 1.0, None], "DOUBLE PRECISION"), [0.125, 1, np.nan])
    with pytest.raises(DATABASE_ERRORS, match="too large for a fraction"):
        read_in_sql(column, [12.5], "DOUBLE PRECISION")


def test_binary_labels_are_decoded(read_in_sql, dialect):
    column = EXAMPLES["labels"].fit_column()
    cells = ["café  ".encode(), DECOMPOSED.encode(), b"RENT", b"NULL", b"a\\b"]
    if dialect != "postgres":
        cells.append(b"rent\0\0")
    assert_array_equal(read_in_sql(column, cells, "BYTEA"), encode_cells(column, cells))


def test_decomposed_label_in_another_case_matches_or_fails(read_in_sql, dialect):
    column = EXAMPLES["labels"].fit_column()
    cells = [DECOMPOSED.title(), DECOMPOSED.upper()]
    if dialect == "sqlite":
        with pytest.raises(sqlite3.OperationalError, match="decomposed accent"):
            read_in_sql(column, cells)
    else:
        assert_array_equal(read_in_sql(column, cells), encode_cells(column, cells))


@pytest.mark.parametrize(
    ("time_zone", "date_style"), [("UTC", "ISO, MDY"), ("America/Los_Angeles", "SQL, DMY"), ("Asia/Kolkata", "German")]
)
def test_dates_ignore_the_connection_settings(time_zone, date_style, read_in_sql, dialect):
    setup = {"sqlite": [], "duckdb": [f"SET TimeZone = '{time_zone}'"]}
    setup["postgres"] = [*setup["duckdb"], f"SET DateStyle = '{date_style}'"]
    instants = ["2024-03-31 00:59:59.25+00:00", "2024-03-31 01:00:00+00:00", "2024-02-01 00:00:00+01:00", None]
    local_times = ["2024-03-10 02:30:00.000001", "2024-02-01 00:00:00", None]
    columns = {
        "TIMESTAMPTZ": instants,
        "TIMESTAMP": local_times,
        "DATE": ["2024-02-01"],
        "TEXT": instants + local_times,
    }
    for name in ("iso", "day first", "daylight saving", "fixed offset"):
        column = EXAMPLES[name].fit_column()
        for sql_type, cells in columns.items():
            days = read_in_sql(column, cells, sql_type, setup[dialect])
            assert_array_equal(days, encode_cells(column, cells), err_msg=f"{name} {sql_type}")
    labels = Example(["2024-02-01", "2024-01-02"], [], options={"categorical": "x"}).fit_column()
    assert_array_equal(read_in_sql(labels, ["2024-02-01"], "DATE", setup[dialect]), [labels.codes["2024-02-01"]])


def test_infinite_date_is_refused(read_in_sql):
    with pytest.raises(DATABASE_ERRORS, match="Column x holds"):
        read_in_sql(EXAMPLES["iso"].fit_column(), ["infinity"], "DATE")


@pytest.mark.parametrize("other_dialect", ["mysql", "tsql", "snowflake", "bigquery", "oracle", "spark"])
def test_unverified_dialects_export_every_format(other_dialect):
    for example in EXAMPLES.values():
        query = build_query(example.fit_column(), other_dialect)
        assert sqlglot.parse_one(query, other_dialect).named_selects == ["key", "x"]


@pytest.fixture(scope="module")
def scorecard(simulate):
    return wb.fit(wb.Task(simulate(), "y"), "scorecard", settings={"min_iv": 0})


def read_first_column(path):
    _, *rows = CalamineWorkbook.from_path(path).get_sheet_by_name("Score", load_merged_cells=False).to_python()
    return [None if row[0] == "" else row[0] for row in rows]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (pd.array([12345678901, None, 2**62 + 1], "Int64"), [12345678901, None, str(2**62 + 1)]),
        ([12345678901.0, np.nan, 0.1 + 0.2], [12345678901, None, "0.30000000000000004"]),
        ([b"\xff\x01", None, b"\xff\x02"], ["0xff01", None, "0xff02"]),
        ([Decimal("1234567890123456789"), Decimal("1.50"), None], ["1234567890123456789", 1.5, None]),
        ([" 7", "NULL", "=1+1"], [" 7", "NULL", "=1+1"]),
    ],
)
def test_workbook_carries_keys_unchanged(keys, expected, scorecard, simulate, tmp_path):
    table = simulate(rows=3).assign(id=keys)
    assert read_first_column(wb.export(scorecard, tmp_path / "python.xlsx", data=table, carry="id")) == expected
    table.to_parquet(data_path := tmp_path / "cases.parquet")
    model_path = wb.save(scorecard, tmp_path / "model.wbm")
    arguments = ["export", model_path, "--data", data_path, "--carry", "id", "--out", tmp_path / "shell.xlsx"]
    result = CliRunner().invoke(load_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert read_first_column(tmp_path / "shell.xlsx") == expected


def test_category_input_columns_are_formatted_as_text(scorecard, tmp_path):
    with zipfile.ZipFile(wb.export(scorecard, tmp_path / "card.xlsx")) as archive:
        sheet = ElementTree.fromstring(archive.read("xl/worksheets/sheet1.xml"))
        styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    column_number = scorecard.inputs.names.index("home") + 1
    style_index = int(sheet.find(f".//{{*}}col[@min='{column_number}']").get("style"))
    assert styles.find("{*}cellXfs")[style_index].get("numFmtId") == "49"  # The built-in format "@".
