import datetime as dt
import gzip
import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench import Task
from workbench.core.errors import WorkbenchError
from workbench.io.limits import LIMITS
from workbench.io.read import read_table

CLEAN = "name,opened,amount\nJosé Müller,2024-01-15,1200.5\nAnn Lee,2024-02-03,-300\nBob,2023-12-28,42\n"
ROWS = [
    ["name", "opened", "amount"],
    ["José Müller", dt.date(2024, 1, 15), 1200.5],
    ["Ann Lee", dt.date(2024, 2, 3), -300],
    ["Bob", dt.date(2023, 12, 28), 42],
]
EXPECTED = pd.DataFrame(ROWS[1:], columns=ROWS[0]).astype({"name": "category", "opened": "datetime64[us]"})
PARQUET = EXPECTED.set_axis([5, 3, 9]).to_parquet()
GERMAN = "name;opened;amount\nJosé Müller;15.01.2024;1.200,5\nAnn Lee;03.02.2024;-300\nBob;28.12.2023;42\n"


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd", "in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(place, 0, row)
    return file.getvalue()


SAME_TABLE = {
    **{encoding: (CLEAN.encode(encoding), "") for encoding in ("utf-8", "utf-8-sig", "utf-16")},
    "cp1252": (CLEAN.encode("cp1252"), "Windows-1252"),
    **{repr(mark): (CLEAN.replace(",", mark), "") for mark in (";", "\t", "|", ", ")},
    **{repr(end): (CLEAN.replace("\n", end), "") for end in ("\r\n", "\r")},
    "quotes after spaces": (CLEAN.replace(",2024-02-03", ', "2024-02-03"'), ""),
    "no last line end": (CLEAN.strip(), ""),
    "blank end": (CLEAN + ",,\n\n\x1a", "3 blank rows"),
    "units": (CLEAN.replace("\n", "\n,-,[EUR]\n", 1), "as units"),
    "dashes for units": (CLEAN.replace("\n", "\n,,-\n", 1), "as units"),
    "gzip": (gzip.compress(CLEAN.encode()), ""),
    "parquet": (PARQUET, ""),
    "xlsx": (workbook(Data=ROWS), ""),
    "german": (GERMAN, "decimal comma in 'amount'"),
    "separator line": ("sep=;\n" + GERMAN, "row 1"),
    "title": ("Loans\n\n" + CLEAN, "row 1 ('Loans') above"),
    "many titles": ("Loans,,\n" * 9 + CLEAN, "row 9"),
    "export details": ("Report,Loans\nCreated,2024-05-01\n\n" + CLEAN, "row 2"),
    "blank rows": (CLEAN.replace("\nBob", "\n \n,,\nBob"), "2 blank rows"),
    "joined files": (CLEAN.replace("\nBob", "\nname,opened,amount\nBob"), "1 repeat of the header"),
    "empty column": (CLEAN.replace("\n", ",\n"), "1 empty column"),
    "separator after data": (CLEAN.replace("\n", ",\n").replace("amount,", "amount"), "1 empty column"),
    "totals": (CLEAN + "Total,,942.5\nAverage,,314.17\n", "row 5 ('Total | 942.5') and row 6"),
    "footnotes": (CLEAN + "Source: ledger,,\n\nAll amounts in euros,,\n(3 rows affected)\n", "row 8"),
    "notes sheet": (workbook(Notes=[["About"], ["Author", "Ann"]], Data=ROWS), "Read sheet 'Data'"),
    "dressed sheet": (
        workbook(Data=[["Loans"], [], *([None, *row] for row in ROWS), [None, "Total", None, 942.5]]),
        "row 7",
    ),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_form_gives_the_same_table(read, form):
    content, note = SAME_TABLE[form]
    table = read(content)
    pd.testing.assert_frame_equal(table, EXPECTED, check_categorical=False)
    assert table.attrs["source"] == "loans.csv"
    assert note in " ".join(table.attrs["notes"]) if note else table.attrs["notes"] == []


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("firm,year,sales\nShell,2024,5\nBP,2024,7\nTotal,2024,9\n", 3),
        ("name,age,city\nAnn,31,Rome\nBob,45,Oslo\nMary Ann Lee,,\n", 3),
        ("name,age,city\nAnn,,\nBob,45,Oslo\n\nZoe,,\n", 3),
        ("name,city\nAnn,Rome\n\nBob,Oslo\nEve,Bern\n", 3),
        ("a,b,,\n1,2,,\n3,4,,\n5,6,see,this\n7,8,,\n9,1,,\n", 5),
        ("age\n31\n\n45\n", 3),
        ("city\nNew York\nSan Jose\n", 2),
        ('note,n\n"two\nlines, too",1\n5" disk,2\n', 2),
        ("film;genre\nUp;a|b\nIt;c|d\nUs;a|b\n", 3),
        ("a;b, net\n1;2,5\n3;4,5\n", 2),
        (",x\n0,5\n1,6\n", 2),
        ("0,1,2\n5,6,7\n", 1),
        ("country,2023,2024\nChad,1,2\n", 1),
        ("unit,amount\nEUR,-\nEUR,5\nUSD,6\n", 3),
        ("a,b\n-,-\n1,2\n3,-\n5,6\n", 4),
        ("a,b\n(300),\n1,2\n3,4\n", 3),
        ("PAR1,PAR2\n1,2\n", 1),
    ],
)
def test_no_data_row_is_lost(read, content, rows):
    assert len(read(content)) == rows


@pytest.mark.parametrize("label", ["−1a", "€x", "≥5", "Łódź", "°C"])
@pytest.mark.parametrize("rows", [1, 50])
def test_utf8_is_never_taken_for_windows_text(read, label, rows):
    assert read("a;b\n" + f'"{label}";1\n' * rows)["a"][0] == label


@pytest.mark.parametrize("slip", ["rent.", "ｒｅｎｔ"])
def test_a_label_that_may_be_a_slip_is_noted(read, slip):
    [note] = read(f"home,n\nrent,1\n{slip},2\nown,3\nOWN,4\n").attrs["notes"]
    assert f"{slip!r} beside 'rent', in 'home'" in note


def test_numbers_that_may_be_serial_dates_are_noted(read):
    rows = [["opened", "income"], *([45_000 + 9 * n, 20_000 + 900 * n] for n in range(30))]
    for content in (workbook(Data=rows), "".join(f"{a},{b}\n" for a, b in rows)):
        [note] = read(content).attrs["notes"]
        assert note.endswith("format them as dates) in 'opened'.")


def test_a_named_column_stays_when_empty(read):
    assert read("a,b\n1,\n").columns.tolist() == ["a", "b"]


FAULTS = {
    "empty": ("", "empty"),
    "blank": ("\n , \n", "empty"),
    "header only": ("a,b\n", "no data rows"),
    "no header": ("Ann,31\nBob,45\n", "row 1 .*looks like data.*--no-header or --column-names"),
    "short row": ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Row 3 has 2 cells but the header in row 1 has 3"),
    "long row": ("a,b\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cells"),
    "cut short": ("a,b,c\n1,2,3\n4", "Row 3 has 1 cell "),
    "short header": ("a,b\nx,1,2\nx,3,4\n", "Row 2 has 3 cells"),
    "open quote": ('a,b\n1,"x\n2,y\n3,z\n', "Row 2 has a quote"),
    "two open quotes": ('a,b\n1,"x\n2,y\n3,"z\n', "Row 2 has a quote"),
    "stray word": ("Loans\n\na,b\n1,2\n\n3,4\n5,oops\n", "Column 'b' holds 'oops' in row 7"),
    "stray word in a sheet": (workbook(Data=[[], ["a"], [1], [2], ["oops"]]), "'oops' in row 5"),
    "infinity": ("a,b\n1,2.5\n3,inf\n", "'inf' in row 3"),
    "ambiguous": ("a;b\n1,234;x\n", "--decimal"),
    "junk": (bytes(range(256)) * 4, "--encoding"),
    "json": ('[{"a": 1,\n"b": 2}]', "not a table"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-9], "gzip file is damaged"),
    "cut xlsx": (workbook(Data=ROWS)[:-99], "damaged"),
    "cut parquet": (PARQUET[:-9], "Parquet file is damaged"),
    "empty sheet": (workbook(Data=[]), "empty"),
    "two data sheets": (workbook(Train=ROWS, Test=ROWS), "'Train' and 'Test'.*--sheet"),
    "far cell": (workbook(Data={0: ["a"], 1_000_000: [None] * 16_000 + [1]}), "limit"),
    "too wide": ("a," * 20_001, "limit of 20,000 columns"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_errors_name_the_file_and_the_cause(read, fault):
    content, message = FAULTS[fault]
    with pytest.raises(WorkbenchError, match=f"loans.csv: .*{message}"):
        read(content)


def test_paths_that_are_no_file(tmp_path):
    with pytest.raises(WorkbenchError, match="directory has no Parquet files"):
        read_table(tmp_path)
    with pytest.raises(WorkbenchError, match=r"absent\.csv: There is no such file"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("content", [gzip.compress(b"a\n" * 600), workbook(Data=ROWS)], ids=["gzip", "xlsx"])
def test_the_size_limit_counts_unpacked_bytes(read, monkeypatch, content):
    monkeypatch.setitem(LIMITS, "bytes after unpacking", len(content) + 1)
    with pytest.raises(WorkbenchError, match="bytes after unpacking"):
        read(content)


def test_a_gzip_file_that_swells_is_refused_early(read):
    with pytest.raises(WorkbenchError, match="times its packed size"):
        read(gzip.compress(b"a" * 10**7) * 500)


def test_options(read):
    assert read("город\nОмск\n".encode("cp1251"), encoding="cp1251")["город"][0] == "Омск"
    assert read("a:b\n1:2\n", delimiter=":")["b"][0] == read("a\tb\n1\t2\n", delimiter="tab")["b"][0] == 2
    assert read("a;b\n1,234;01/02/2024\n", decimal=",", date_order="dmy").iloc[0].tolist() == [
        1.234,
        pd.Timestamp("2024-02-01"),
    ]
    assert read("x,y\na,b\n1,2\n", header_row=2).columns.tolist() == ["a", "b"]
    assert read("a,b\n1,2\n", categorical=["a"], as_text=["b"]).iloc[0].tolist() == ["1", "2"]
    book = workbook(Train=ROWS, Test=ROWS[:2])
    assert len(read(book, sheet="Test")) == len(read(book, sheet=2)) == 1


@pytest.mark.parametrize(
    "option",
    [{"encoding": "nope"}, {"encoding": "ascii"}, {"delimiter": ";;"}, {"header_row": 0}, {"date_order": "ymd"}],
)
def test_wrong_options_are_named(read, option):
    with pytest.raises(WorkbenchError, match="--" + next(iter(option)).replace("_", "-")):
        read(CLEAN, **option)


PIECES = st.sampled_from([*',,;\t|"\n\n\r 01.-a\0é', "Total", "1,5", "NA", "2024-01-02", "x y z", "sep=;"])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.binary(max_size=40) | st.lists(PIECES, max_size=30).map("".join))
def test_any_bytes_give_a_table_or_our_error(read, content):
    with suppress(WorkbenchError):
        assert not read(content).empty


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(["gzip", "parquet", "xlsx"]), st.integers(0, 10_000), st.integers(0, 255))
def test_a_damaged_byte_gives_a_table_or_our_error(read, form, place, byte):
    content = bytearray(SAME_TABLE[form][0])
    content[place % len(content)] = byte
    with suppress(WorkbenchError):
        read(bytes(content))


def test_too_many_categories_or_classes_are_refused():
    rows = np.arange(200_002)
    with pytest.raises(WorkbenchError, match="100,001 different labels, past the limit of 100,000"):
        Task({"x": (rows // 2).astype(str), "y": rows % 2}, "y", categorical="x")
    with pytest.raises(WorkbenchError, match="101 different labels, past the limit of 100 classes"):
        Task({"x": rows[:505] % 7, "y": [f"c{row % 101}" for row in range(505)]}, "y")
