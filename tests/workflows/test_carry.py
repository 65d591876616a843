import datetime as dt
import uuid
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import workbench as wb
from workbench.io import chunks

# By column: the stored keys, and their text in a CSV file.
KEYS = {
    "integer": (pa.array([12345678901, 2, None, 2**63 - 1]), ["12345678901", "2", "", "9223372036854775807"]),
    "float": (pa.array([12345678901.0, -1e-7, None, 1e20]), ["12345678901", "-0.0000001", "", "1" + "0" * 20]),
    "binary": (pa.array([b"\xff\x01", b"\xfe\x01", b"0xff01", b"A-1"]), ["0xff01", "0xfe01", "0x307866663031", "A-1"]),
    "decimal": (pa.array([Decimal(10**25 + 1), None, 0, 1], pa.decimal128(38, 0)), [str(10**25 + 1), "", "0", "1"]),
    "date": (pa.array([None, None, dt.date(2024, 1, 31), None]), ["", "", "2024-01-31", ""]),
    "boolean": (pa.array([True, False, None, True]), ["true", "false", "", "true"]),
    "text": (pa.array([" 007", "NULL", None, "é"]), [" 007", "NULL", "", "é"]),
    "list": (pa.array([[1, 2], [], None, [3]]), ["[1, 2]", "[]", "", "[3]"]),
}


@pytest.fixture(scope="module")
def model():
    return wb.fit(wb.Task({"x": [1, 2, 3, 4] * 10, "y": [0, 1, 0, 1, 1] * 8}, "y"), "logit")


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "PART_CELLS", 20)
    columns = {name: values for name, (values, _) in KEYS.items()}
    columns["uuid"] = pa.array([uuid.UUID(int=index).bytes for index in range(4)], pa.uuid())
    pq.write_table(pa.table(columns | {"x": [1, 2, 3, 4]}), tmp_path / "new.parquet")
    return tmp_path / "new.parquet"


def test_keys_are_unchanged_in_csv(model, path, tmp_path):
    wb.score(model, path, tmp_path / "scores.csv", carry=[*KEYS, "uuid"])
    scores = pd.read_csv(tmp_path / "scores.csv", dtype=str, keep_default_na=False)
    assert scores[list(KEYS)].to_dict("list") == {name: texts for name, (_, texts) in KEYS.items()}
    assert scores["uuid"].tolist() == [str(uuid.UUID(int=index)) for index in range(4)]


def test_keys_keep_their_values_and_types_in_parquet(model, path, tmp_path):
    wb.score(model, path, tmp_path / "scores.parquet", carry=list(KEYS))
    assert pq.read_table(tmp_path / "scores.parquet", columns=list(KEYS)) == pq.read_table(path, columns=list(KEYS))


def test_integer_input_with_nulls_is_scored_as_in_memory(model, tmp_path):
    table = pa.table({"id": [1, 2], "x": [3, None]})
    pq.write_table(table, tmp_path / "new.parquet")
    wb.score(model, tmp_path / "new.parquet", tmp_path / "scores.parquet")
    scores = pd.read_parquet(tmp_path / "scores.parquet")
    assert scores["probability"].tolist() == model.predict(table)["probability"].tolist()
