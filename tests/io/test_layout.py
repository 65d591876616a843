import io
import re
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter

import workbench as wb
from workbench import Task
from workbench.core.cells import as_frame
from workbench.core.errors import WorkbenchError
from workbench.io.source import read_toml


def get_notes(table):
    return " ".join(table.attrs["notes"])


def test_identical_repeated_column_is_dropped_and_different_one_is_renamed(read):
    table = read("id,decile,priors,decile,priors\n1,5,0,5,2\n2,6,1,6,1\n")
    assert table.to_dict("list") == {"id": [1, 2], "decile": [5, 6], "priors": [0, 1], "priors_2": [2, 1]}
    assert "identical copy of 'decile'" in get_notes(table)
    assert "'priors' to 'priors_2'" in get_notes(table)


@pytest.mark.parametrize("table", [{"a": [1], "a ": [2]}, pa.table([[1], [2]], names=["a", "a"])])
def test_repeated_names_in_any_table_get_a_suffix(table):
    assert as_frame(table).to_dict("list") == {"a": [1], "a_2": [2]}


def test_identical_copy_that_a_model_expects_is_kept(read):
    assert read("a,a\n1,1\n", types={"a_2": "number"}).columns.tolist() == ["a", "a_2"]


def test_repeated_columns_in_memory_are_resolved_as_in_a_file():
    rows = [[index % 7, index % 7, index % 5, index % 2] for index in range(40)]
    frame = pd.DataFrame(rows, columns=["x", "x", "x", "y"])
    task = Task(frame, "y")
    assert list(task.inputs) == ["x", "x_3"]
    assert "identical copy of 'x'" in get_notes(task.table)
    assert frame.attrs == {}


@pytest.mark.parametrize("padding", ["", ",,"])
def test_section_title_is_skipped_and_noted(read, padding):
    table = read(f"id,amount,status\n1,10,a\n2,20,b\n\nLoans outside the policy{padding}\n3,30,a\n4,40,b\n")
    assert table["amount"].tolist() == [10, 20, 30, 40]
    assert "1 section title between the rows: row 5 ('Loans outside the policy')" in get_notes(table)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3\n4,5\n", "Row 3 has 1 cell"),
        ("a,b\nx,2\ny,5\nz", "Row 4 has 1 cell"),
        ("name,age\nAnn\nBob\nEve\nZoe,4\n", "3 rows have one cell"),
    ],
)
def test_truncated_rows_are_not_section_titles(read, content, message):
    with pytest.raises(WorkbenchError, match=message):
        read(content)


@pytest.mark.parametrize("delimiter", ",;\t ")
def test_short_header_means_row_names(read, delimiter):
    table = read('"amount","status"\n"1",1000,"G"\n"2",1007,"B"\n"3",1014,"G"\n'.replace(",", delimiter))
    assert table.to_dict("list") == {"column 1": [1, 2, 3], "amount": [1000, 1007, 1014], "status": ["G", "B", "G"]}
    assert "row names" in get_notes(table)


def test_fuller_second_header_row_has_the_names(read):
    table = read(",X1,X2,Y\nID,LIMIT,AGE,default\n1,0,20,0\n2,1000,21,1\n")
    assert table.columns.tolist() == ["ID", "LIMIT", "AGE", "default"]
    assert "row 1 ('X1 | X2 | Y') above the header" in get_notes(table)


def test_two_full_header_rows_name_the_option(read):
    content = "X1,X2,Y\nLIMIT,AGE,default\n0,20,0\n1000,21,1\n"
    with pytest.raises(WorkbenchError, match="--header-row 2"):
        read(content)
    assert read(content, header_row=2)["AGE"].tolist() == [20, 21]


@pytest.mark.parametrize(
    "content",
    ["A11 6 1.25\nA12 48 0.5\n", "A11,6,1.25\nA12,48,0.5\n", "  A11    6  1.25 \n  A12   48   0.5\n"],
    ids=["spaces", "commas", "aligned"],
)
def test_file_without_header(read, content):
    with pytest.raises(WorkbenchError, match="--no-header or --column-names"):
        read(content)
    values = [["A11", 6, 1.25], ["A12", 48, 0.5]]
    assert read(content, header=False).to_dict("split", index=False) == {
        "columns": ["column 1", "column 2", "column 3"],
        "data": values,
    }
    for names in (["a", "b", "c"], "a, b,c"):
        table = read(content, column_names=names)
        assert table.to_dict("split", index=False) == {"columns": ["a", "b", "c"], "data": values}


@pytest.mark.parametrize(
    ("content", "options"),
    [("x,y\n1,2\n", {"header_row": 1}), ("a,b\n1,2\n", {}), ("1,2,\n", {}), ("sep=;\n1;2\n", {})],
    ids=["replaced header", "same header", "trailing delimiter", "declared delimiter"],
)
def test_column_names_fit_the_file(read, content, options):
    assert read(content, column_names=["a", "b"], **options).to_dict("list") == {"a": [1], "b": [2]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column_names": ["a", "b"]}, "has 2 names but the file has 3 columns"),
        ({"column_names": list("abcd")}, "has 4 names but the file has 3 columns"),
        ({"column_names": list("aab")}, "distinct"),
        ({"column_names": 3}, "list of names"),
        ({"header": False, "header_row": 1}, "contradict"),
        ({"header": None}, "True or False"),
    ],
)
def test_invalid_header_options_are_refused(read, options, message):
    with pytest.raises(WorkbenchError, match=message):
        read("1,2,3\n4,5,6\n", **options)


@pytest.mark.parametrize(
    ("last_row", "row_count"),
    [
        ("Total Ltd,25,own", 4),
        ("Total Ltd,3,own", 4),
        ("Total Ltd,,own", 4),
        ("Total Ltd,,", 4),
        ("Total,25,", 4),
        ("Total,60,", 3),
        ("Total loans,60,", 3),
        ("Total,3,", 3),
        ("Total amount,60,\nAverage amount,20,", 3),
        ("Total Ltd,5,own\nTotal,65,", 4),
        ("Total,,", 3),
    ],
)
def test_last_row_is_data_unless_its_numbers_are_totals(read, last_row, row_count):
    assert len(read(f"id,amount,home\n1,10,own\n2,20,rent\n3,30,own\n{last_row}\n", as_text=["id"])) == row_count


def test_blank_rows_are_counted_in_every_position(read):
    assert read(",\na,b\n,\n1,2\n\n3,4\n,\n").attrs["notes"] == ["Skipped 4 blank rows."]


@pytest.mark.parametrize(
    "content",
    [
        "home city\nNew York\nSan Jose\n",
        "loan term\n36 months\n60 months\n",
        "opened at\n2024-01-02 10:30:00\n2024-01-03 11:00:00\n",
        'name\n"Lee, Ann"\n"Kim, Bo"\n',
    ],
)
def test_one_column_with_spaces_stays_one_column(read, content):
    assert read(content).shape == (2, 1)


def test_two_spaces_are_an_empty_cell_in_a_rectangular_file(read):
    assert read("a b c\n1  3\n4 5 6\n", delimiter="space")["c"].tolist() == [3, 6]


@pytest.mark.parametrize("content", ["a|1,x\nb|2,y\n", "a:b\n1:2\n", "a b\n1 2\n", "genre\na|b\nc|d\ne|f\n"])
def test_doubtful_delimiter_is_noted(read, content):
    assert "--delimiter" in get_notes(read(content, header=False))


@pytest.mark.parametrize("delimiter", ";\t|")
def test_title_with_a_comma_does_not_set_the_delimiter(read, delimiter):
    content = "Exported today, by Ann\nname;amount\nLee, Ann;19,29\nKim, Bo;81,50\n".replace(";", delimiter)
    assert read(content).to_dict("list") == {"name": ["Lee, Ann", "Kim, Bo"], "amount": [19.29, 81.5]}


def test_unclear_delimiter_is_refused(read):
    with pytest.raises(WorkbenchError, match="pass --delimiter"):
        read("a;b;c\n1;2\n3;4;5;6\n")


def write_formula_workbook(cells, *, value=0, strips_values=False):
    """Write formulas as XlsxWriter does, or without values as openpyxl does."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([["name", "x", "y"], ["a", 1, 2], ["b", 3, 4]]):
            sheet.write_row(index, 0, row)
        for address, text in cells.items():
            sheet.write(address, text, *([None, value] if text.startswith("=") else []))
    if not strips_values:
        return file.getvalue()
    stripped = io.BytesIO()
    with zipfile.ZipFile(file) as source, zipfile.ZipFile(stripped, "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(rb'(?<=</f>)<v>0</v>|fullCalcOnLoad="1"', b"", source.read(name)))
    return stripped.getvalue()


@pytest.mark.parametrize("strips_values", [False, True])
def test_formulas_without_stored_values_are_refused_in_data_rows_only(read, strips_values):
    with pytest.raises(WorkbenchError, match="formulas with no stored value, in C2 and C3"):
        read(write_formula_workbook({"C2": "=B2*2", "C3": "=B3*2"}, strips_values=strips_values))
    table = read(write_formula_workbook({"A4": "Total", "B4": "=SUM(B2:B3)"}, strips_values=strips_values))
    assert table["x"].tolist() == [1, 3]


def test_formulas_without_stored_values_are_missing_in_an_unused_column(tmp_path):
    (path := tmp_path / "loans.xlsx").write_bytes(write_formula_workbook({"C2": "=B2*2"}, strips_values=True))
    table = wb.read_table(path, as_text="Y")
    assert table["y"].isna().tolist() == [True, False]
    assert table.attrs["notes"] == ["Read 1 formula with no stored value in 'y' as missing."]
    model = wb.fit(wb.Task({"x": [1, 2, 3], "target": [0.5, 1.5, 2.5]}, "target"), "linear")
    assert wb.score(model, path, tmp_path / "scores.csv").rows == 2
    with pytest.raises(WorkbenchError, match="no stored value, in C2"):
        wb.score(model, path, tmp_path / "scores.csv", carry="y")


def test_formulas_with_stored_values_are_read(read):
    assert read(write_formula_workbook({"C2": "=B2*7"}, value=7))["y"].tolist() == [7, 4]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_toml_is_utf8(tmp_path, encoding):
    path = tmp_path / "bins.toml"
    path.write_text('name = "é"', encoding=encoding)
    assert read_toml(path) == {"name": "é"}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_toml_in_another_encoding_is_refused(tmp_path, encoding):
    path = tmp_path / "bins.toml"
    path.write_text('name = "é"', encoding=encoding)
    with pytest.raises(WorkbenchError, match=r"bins\.toml is not UTF-8"):
        read_toml(path)
