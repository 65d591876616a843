import datetime as dt
import gzip
import io
import subprocess
import sys
import zipfile
from contextlib import suppress
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.core.errors import WorkbenchError
from workbench.io import chunks, isolation
from workbench.io.limits import LIMITS

ROW_COUNT = 60
TABLE = pd.DataFrame(
    {
        "INCOME": [np.nan if index == 3 else 10.25 + index for index in range(ROW_COUNT)],
        "HOME": ["own", "rent", "for free"] * 20,
        "OPENED": [dt.date(2024, 1, 1) + dt.timedelta(index) for index in range(ROW_COUNT)],
        "BAD": [0.0, 1.0, 0.0, 0.0, 1.0, 1.0] * 10,
    }
)


def write_arff(table, path):
    header = (
        "% Simulated.\n@RELATION loans\n@attribute INCOME real\n@attribute\tHOME\t{own,rent,'for free'}\n"
        '@attribute OPENED date "dd/MM/yyyy"\n@attribute BAD integer\n@data\n'
    )
    rows = (f"{row.INCOME},{row.HOME!r},{row.OPENED:%d/%m/%Y},{row.BAD}\n" for row in table.itertuples())
    path.write_text(header + "".join(rows).replace("nan", "?"))


def write_zip(write, table, path):
    write(table, path)
    content = path.read_bytes()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data/loans", content)
        archive.writestr("README.txt", "Simulated.")
        archive.writestr("__MACOSX/data/._loans", "")


def write_gzip(write, table, path):
    write(table, path)
    path.write_bytes(gzip.compress(path.read_bytes()))


def write_arrow_stream(table, path):
    table = pa.table(table)
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table, 25)


def write_parquet_directory(table, path):
    path.mkdir()
    for index in range(12):
        table[5 * index : 5 * index + 5].to_parquet(path / f"part-{index}.snappy.parquet", index=False)
    (path / "_SUCCESS").touch()
    (path / ".part-0.snappy.parquet.crc").write_bytes(b"crc")


WRITERS = {
    "xpt": pyreadstat.write_xport,
    "xpt 5": partial(pyreadstat.write_xport, file_format_version=5),
    "dta": pyreadstat.write_dta,
    "dta 114": partial(pyreadstat.write_dta, version=10),
    "sav": pyreadstat.write_sav,
    "compressed sav": partial(pyreadstat.write_sav, row_compress=True),
    "zsav": partial(pyreadstat.write_sav, compress=True),
    "por": pyreadstat.write_por,
    "arff": write_arff,
    "feather": pd.DataFrame.to_feather,
    "arrow stream": write_arrow_stream,
    "zipped csv": partial(write_zip, partial(pd.DataFrame.to_csv, index=False)),
    "zipped sav": partial(write_zip, pyreadstat.write_sav),
    "gzipped parquet": partial(write_gzip, pd.DataFrame.to_parquet),
    "directory": write_parquet_directory,
}
FILE_FORMATS = [name for name in WRITERS if name != "directory"]


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    directory = tmp_path_factory.mktemp("formats")
    for name, write in WRITERS.items():
        write(TABLE, directory / name)
    return {name: directory / name for name in WRITERS}


@pytest.fixture(scope="module")
def model():
    return wb.fit(wb.Task(TABLE, "BAD", keep=["INCOME", "HOME", "OPENED"]), "logit")


@pytest.mark.parametrize("name", WRITERS)
def test_format_gives_the_same_table(paths, name):
    table = wb.read_table(paths[name])
    assert table.columns.tolist() == TABLE.columns.tolist()
    np.testing.assert_allclose(table[["INCOME", "BAD"]], TABLE[["INCOME", "BAD"]])
    assert table["HOME"].tolist() == TABLE["HOME"].tolist()
    assert table["OPENED"].dt.date.tolist() == TABLE["OPENED"].tolist()


@pytest.mark.parametrize("name", WRITERS)
def test_format_is_scored_in_chunks(paths, model, name, tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "PART_CELLS", 80)
    monkeypatch.setattr(chunks, "PART_BYTES", 300)
    wb.score(model, paths[name], tmp_path / "scores.csv")
    np.testing.assert_allclose(pd.read_csv(tmp_path / "scores.csv")["probability"], model.predict(TABLE)["probability"])


@pytest.mark.parametrize("name", ["xpt", "sav", "arff", "feather", "arrow stream", "zipped csv", "directory"])
def test_cell_limit_applies_to_format(paths, name, monkeypatch):
    monkeypatch.setitem(LIMITS, "cells", 100)
    with pytest.raises(WorkbenchError, match="limit of 100 cells"):
        wb.read_table(paths[name])


@pytest.mark.parametrize("name", FILE_FORMATS)
def test_truncated_file_is_refused(paths, read, name):
    content = paths[name].read_bytes()
    with pytest.raises(WorkbenchError, match=r"damaged|invalid"):
        read(content[: len(content) * 3 // 4 + 1])


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.sampled_from(FILE_FORMATS), st.integers(0, 5000), st.integers(0, 255))
def test_damaged_byte_gives_a_table_or_our_error(paths, read, name, offset, byte):
    content = bytearray(paths[name].read_bytes())
    content[offset % len(content)] = byte
    with suppress(WorkbenchError):
        assert not read(bytes(content)).empty


def test_reader_crash_is_our_error(paths, monkeypatch):
    monkeypatch.setattr(isolation, "CHILD_ARGUMENTS", ["-c", "import os; os._exit(139)"])
    with pytest.raises(WorkbenchError, match=r"SPSS file is damaged.*exit code 139"):
        wb.read_table(paths["sav"])


def test_reading_csv_imports_no_other_format_library(paths):
    code = "import sys, workbench; workbench.read_table(sys.argv[1]); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", code, paths["zipped csv"]], capture_output=True, check=True).stdout
    assert not {"pyreadstat", "arff", "python_calamine", "chardet"} & set(output.decode().split())


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels_are_decided_for_the_whole_file(tmp_path, read_chunked, write):
    path = tmp_path / "survey"
    table = pd.DataFrame({"age": [98, 99] * 10 + list(range(20, 60)), "home": [1, 2, 3] * 19 + [1, 2, 7]})
    labels = {"age": {98: "unknown", 99: "refused"}, "home": {1: "own", 2: "other", 3: "other"}}
    write(table, path, variable_value_labels=labels)
    result = wb.read_table(path)
    assert result["age"].tolist() == table["age"].tolist()
    assert result["home"].tolist()[-6:] == ["own", "other (2)", "other (3)", "own", "other (2)", "7"]
    assert "99 = 'refused'" in " ".join(result.attrs["notes"])
    cells, _ = read_chunked(path, 10)
    assert cells.to_dict("list") == result.to_dict("list")


def test_spss_missing_values_and_measurement_levels(tmp_path):
    path = tmp_path / "survey.sav"
    table = pd.DataFrame({"age": [31, 99, -8], "grade": [2, 1, 9], "region": [3, 1, 2], "code": ["a", "x", "b"]})
    pyreadstat.write_sav(
        table,
        path,
        variable_value_labels={"age": {99: "refused", -8: "unknown"}, "grade": {1: "low", 2: "high", 9: "none"}},
        missing_ranges={"age": [99, {"lo": -9, "hi": -1}], "grade": [9], "code": ["x"]},
        variable_measure={"grade": "ordinal", "region": "nominal"},
    )
    result = wb.read_table(path)
    np.testing.assert_array_equal(result["age"], [31, np.nan, np.nan])
    assert result["grade"].dtype == pd.CategoricalDtype(["low", "high"], ordered=True)
    assert result["grade"].cat.codes.tolist() == [1, 0, -1]
    assert result["region"].tolist() == ["3", "1", "2"]
    assert result["code"].isna().tolist() == [False, True, False]


def test_stata_missing_values_and_period_dates(tmp_path):
    path = tmp_path / "panel.dta"
    table = pd.DataFrame({"x": [1.5, "a"], "month": [769, -1], "quarter": [257, 0], "day": [23376, 0]})
    pyreadstat.write_dta(
        table,
        path,
        missing_user_values={"x": ["a"]},
        variable_value_labels={"x": {"a": "refused"}},
        variable_format={"month": "%tm", "quarter": "%tq", "day": "%tdnn/dd/CCYY"},
    )
    result = wb.read_table(path)
    np.testing.assert_array_equal(result.pop("x"), [1.5, np.nan])
    assert result.astype(str).to_numpy().tolist() == [
        ["2024-02-01", "2024-04-01", "2024-01-01"],
        ["1959-12-01", "1960-01-01", "1960-01-01"],
    ]


def test_arff_nominal_codes_strings_and_sparse_rows(read):
    header = "@relation r\n@attribute code {0,1}\n@attribute 'the note' string\n@attribute x numeric\n@data\n"
    table = read(header + "1,plain,2.5\n{1 'château, \\'old\\''}\n% comment\n?,?,1\n")
    assert table["code"].cat.codes.tolist() == [1, 0, -1]
    assert table["the note"].tolist()[:2] == ["plain", "château, 'old'"]
    assert table["x"].tolist() == [2.5, 0, 1]
    with pytest.raises(WorkbenchError, match="line 6"):
        read(header + "2,plain,2.5\n")


def test_hive_partitions_are_columns_and_schemas_are_merged(tmp_path):
    parts = {
        "branch=007": {"x": [1]},
        "branch=a%20b": {"x": [2.5], "y": [3]},
        "branch=__HIVE_DEFAULT_PARTITION__": {"x": [4]},
    }
    for name, columns in parts.items():
        (tmp_path / name).mkdir()
        pq.write_table(pa.table(columns), tmp_path / name / "part-0.parquet")
    table = wb.read_table(tmp_path).sort_values("x")
    assert table["x"].tolist() == [1, 2.5, 4]
    assert table["y"].isna().tolist() == [True, False, True]
    assert table["branch"].dropna().tolist() == ["007", "a b"]
    (tmp_path / "notes.txt").write_text("Simulated.")
    with pytest.raises(WorkbenchError, match=r"notes\.txt: A directory is read only if"):
        wb.read_table(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(WorkbenchError, match="versioned table"):
        wb.read_table(tmp_path)


def test_zip_of_several_tables_is_refused(read):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("train.csv", "a\n1\n")
        archive.writestr("test.csv", "a\n1\n")
    with pytest.raises(WorkbenchError, match=r"holds 'train\.csv' and 'test\.csv'"):
        read(file.getvalue())


def test_parquet_as_spark_writes_it(tmp_path):
    path = tmp_path / "spark.parquet"
    columns = {
        "closed": pa.array([dt.datetime(9999, 12, 31), dt.datetime(2024, 1, 1)] * 20),
        "code": pa.array([Decimal(0), Decimal(1)] * 20, pa.decimal128(38, 10)),
        "payload": pa.array(['{"a": 1}', None] * 20, pa.json_()),
    }
    pq.write_table(pa.table(columns), path, use_deprecated_int96_timestamps=True, store_schema=False)
    table = wb.read_table(path, categorical=["code"], as_text=["payload"])
    assert table.iloc[0].tolist() == [pd.Timestamp("9999-12-31"), "0", '{"a": 1}']
    model = wb.fit(wb.Task({"code": ["0", "1"] * 20, "y": [0, 1] * 20}, "y", categorical="code"), "cart")
    assert not wb.score(model, path, tmp_path / "scores.csv").flags
    assert pd.read_csv(tmp_path / "scores.csv")["predicted"].tolist() == [0, 1] * 20


def test_typed_row_with_no_cell_filled_is_skipped_and_counted(read):
    table = read(pd.DataFrame({"x": [1, None, None], "home": ["own", "", "rent"]}).to_parquet())
    assert table["home"].tolist() == ["own", "rent"]
    assert table.attrs["notes"] == ["Skipped 1 blank row."]


def test_column_that_the_model_has_as_a_number_gets_no_labels(model, tmp_path):
    table = TABLE[:2].assign(INCOME=[98.0, 99.0])
    pyreadstat.write_sav(table, tmp_path / "new.sav", variable_value_labels={"INCOME": {98: "unknown", 99: "refused"}})
    wb.score(model, tmp_path / "new.sav", tmp_path / "scores.csv")
    np.testing.assert_allclose(pd.read_csv(tmp_path / "scores.csv")["probability"], model.predict(table)["probability"])
    assert wb.read_table(tmp_path / "new.sav", types=model.inputs.types)["INCOME"].tolist() == [98, 99]


def test_every_arrow_type_is_scored_as_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "PART_CELLS", 200)
    rng = np.random.default_rng(0)
    values_by_type = {
        pa.bool_(): [True, False],
        pa.uint8(): [1, 2, 200],
        pa.decimal128(12, 4): [Decimal(0), Decimal("1.5"), Decimal(-7)],
        pa.binary(): [b"own", b"rent"],
        pa.string_view(): ["own", "rent"],
        pa.dictionary(pa.int8(), pa.string()): ["own", "rent"],
        pa.date32(): [dt.date(2024, 1, 1), dt.date(2023, 5, 9)],
        pa.timestamp("ms", "Europe/Paris"): [dt.datetime(2024, 1, 1, 9), dt.datetime(2023, 5, 9)],
        pa.time32("s"): [dt.time(9), dt.time(17, 30)],
        pa.duration("s"): [dt.timedelta(1), dt.timedelta(30)],
    }
    columns = {
        f"x{index}": pa.array(rng.choice(np.array([*values, None]), 120).tolist(), arrow_type)
        for index, (arrow_type, values) in enumerate(values_by_type.items())
    }
    path = tmp_path / "types.feather"
    table = pa.table(columns | {"y": rng.integers(0, 2, 120)})
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table)
    frame = wb.read_table(path)
    model = wb.fit(wb.Task(frame, "y", keep=list(columns)), "logit")
    wb.score(model, path, tmp_path / "scores.csv", carry=list(columns))
    np.testing.assert_allclose(pd.read_csv(tmp_path / "scores.csv")["probability"], model.predict(frame)["probability"])
