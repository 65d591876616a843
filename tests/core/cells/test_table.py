import datetime as dt
import pickle
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from workbench.core.cells import as_frame, to_dates, to_numbers, type_table
from workbench.core.cells.options import ParseOptions
from workbench.core.errors import DataError, WorkbenchError


@pytest.mark.parametrize(
    "cells",
    [
        ["01234", "75001"],
        ["yes", "no"],
        ["true", "false"],
        ["NA", "None", "US"],
        ["NA"],
        ["1", "2", "3+"],
        ["2", "4", "more"] * 3,
        ["A", "B", "C", "7", "9"],
        ["< 1 year", "1 year", "2 years", "10+ years", "3 years"],
        [*map(str, range(36, 50)), "20%-<30%", "<20%", ">60%"],
        [*map(str, range(20)), "$1,000 - $2,000", "10 to 20"],
        ["1.2.10", "1.2.11"],
        ["10-12", "13-15"],
        ["may", "jun"],
        ["Bad", "bad"],
    ],
)
def test_text_becomes_sorted_categories(cells):
    column = type_table(pd.DataFrame({"x": cells}))[0]["x"]
    assert column.tolist() == cells
    assert column.cat.categories.tolist() == sorted(set(cells))


def test_spellings_of_one_label_merge():
    typed, [note] = type_table(pd.DataFrame({"x": ["café", " cafe\u0301\xa0", " ", "#N/A", None]}))
    assert typed["x"].cat.codes.tolist() == [0, 0, -1, -1, -1]
    assert note.startswith("Merged")


def test_clean_columns_get_plain_types_and_no_notes():
    cells = {"whole": ["1", "2.0"], "gap": ["1", ""], "none": ["", None], "day": ["2024-01-01", "2024-02"]}
    typed, notes = type_table(pd.DataFrame(cells))
    assert typed.dtypes.astype(str).tolist() == ["int64", "float64", "float64", "datetime64[us]"]
    assert notes == []
    typed.iloc[0, :2] = 5  # the memory is not Arrow's read-only kind


def test_typed_columns_stay_and_are_not_copied():
    frame = pd.DataFrame(
        {
            "float": np.array([1, 2], np.float32),
            "nullable": pd.array([1, None]),
            "flag": [True, False],
            "day": pd.to_datetime(["2024-01-01", None], utc=True),
            "grade": pd.Categorical(["2", "1"], ["2", "1"], ordered=True),
        }
    )
    typed, _ = type_table(frame)
    pd.testing.assert_frame_equal(typed, frame)
    assert np.shares_memory(typed["float"].to_numpy(), frame["float"].to_numpy())


@pytest.mark.parametrize("cells", [[1, 2], [1.0, 2.0], ["1", "2"], ["1.0", "2.0"]])
def test_a_code_has_one_label_however_it_is_stored(cells):
    typed, _ = type_table(pd.DataFrame({"x": cells}), categorical=["x", "absent"])
    assert typed["x"].cat.categories.tolist() == ["1", "2"]


@pytest.mark.parametrize("as_text", [["a", "b"], lambda name: name != "c"])
def test_columns_set_aside_never_raise(as_text):
    frame = pd.DataFrame({"a": ["1.10", "2", "oops"], "b": [1, 2, np.inf], "c": ["1", "2", "3"]})
    typed, _ = type_table(frame, as_text=as_text)
    assert typed.iloc[0].tolist() == ["1.10", 1.0, 1]


def test_one_error_names_every_invalid_column():
    cells = ["1"] * 60_000
    with pytest.raises(DataError, match=r"(?s)'a' holds 'x' in data row 60001.*'b' holds 'y' in data row 1,") as caught:
        type_table(pd.DataFrame({"a": [*cells, "x"], "b": ["y", *cells]}))
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_as_frame_leaves_the_callers_frame_alone():
    frame = pd.DataFrame({" a ": [1.0, 2.0], 3: [3, 4]}, index=[9, 9])
    frame.attrs["source"] = "loans.csv"
    result = as_frame(frame)
    assert (result.columns.tolist(), result.index.tolist()) == (["a", "3"], [0, 1])
    assert (frame.columns.tolist(), frame.index.tolist()) == ([" a ", 3], [9, 9])
    assert type_table(frame)[0].attrs == result.attrs == {"source": "loans.csv"}


def test_a_dict_matches_rows_by_position():
    frame = as_frame({"a": pd.Series([1, 2], index=[1, 0]), "b": pd.Series([3, 4])})
    assert frame.to_numpy().tolist() == [[1, 3], [2, 4]]


@pytest.mark.parametrize("library", ["dict", "pyarrow", "polars"])
def test_other_kinds_of_table(library):
    make = {"dict": dict, "pyarrow": pa.table}.get(library) or pytest.importorskip(library).DataFrame
    cells = {"n": [2**53 + 1, None], "s": ["a", None], "d": [dt.date(2024, 1, 2), None], "m": [Decimal("1.5"), None]}
    typed, _ = type_table(as_frame(make(cells)))
    assert typed.iloc[0].tolist() == ["9007199254740993", "a", pd.Timestamp("2024-01-02"), 1.5]
    assert typed.iloc[1].isna().all()


def test_an_ordered_arrow_dictionary_keeps_its_order():
    grades = pa.DictionaryArray.from_arrays(pa.array([1, 0], pa.uint32()), ["low", "high"], ordered=True)
    assert as_frame(pa.table({"grade": grades}))["grade"].max() == "high"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"a": [1], "b": [1, 2]}, "one length"),
        ("loans.csv", "read_table"),
        (np.zeros((2, 2)), "ndarray"),
        (pd.Series([1]), "Series"),
    ],
)
def test_what_is_no_table(table, message):
    with pytest.raises(DataError, match=message):
        as_frame(table)


CELLS = st.one_of(
    st.text("0123456789.,-/:%$() eE", max_size=10),
    st.text(max_size=3),
    st.sampled_from([None, pd.NA, pd.NaT, True, "NA", "inf", "\ud800", b"\xff", [1]]),
    st.integers(),
    st.floats(),
    st.decimals(allow_nan=False),
    st.dates(),
    st.datetimes(),
)


READABLE_CELLS = (["$1,200.50", None], ["31/01/2024", "NA"], [b"own", "rent"], [[1], {"a": 1}])


@settings(derandomize=True, deadline=None, max_examples=150)
@example(READABLE_CELLS[0])
@example(READABLE_CELLS[1])
@example(READABLE_CELLS[2])
@example(READABLE_CELLS[3])
@given(st.lists(CELLS, max_size=4))
def test_any_cells_give_our_error_or_a_table_that_typing_again_keeps(cells):
    column = pd.Series(cells, dtype=object, name="x")
    for force in (to_numbers, to_dates):
        with suppress(WorkbenchError):
            assert len(force(column)) == len(cells)
    try:
        typed, _ = type_table(column.to_frame())
    except WorkbenchError:
        assert repr(cells) not in map(repr, READABLE_CELLS)
        return
    again, notes = type_table(typed)
    pd.testing.assert_frame_equal(again, typed)
    assert notes == []


def test_na_values_apply_to_every_type():
    cells = {
        "ltv": ["60.5", "Exempt", "EXEMPT", "-999.0"],
        "stored": [1, -999, 2, 3],
        "home": ["own", "exempt", "-999", "rent"],
        "grade": pd.Categorical(["B", "Exempt", "A", "A"], ["B", "Exempt", "A"], ordered=True),
        "day": ["2024-01-31", "Exempt", "-999", "2024-02-01"],
    }
    typed, _ = type_table(pd.DataFrame(cells), ParseOptions(na_values=["Exempt", -999]))
    assert typed.isna().sum().to_dict() == {"ltv": 3, "stored": 1, "home": 2, "grade": 1, "day": 2}
    assert [dtype.kind for dtype in typed.dtypes] == ["f", "f", "O", "O", "M"]
    assert typed["grade"].dtype == pd.CategoricalDtype(["B", "A"], ordered=True)


def test_invalid_as_missing_counts_the_cells_of_the_named_columns():
    table = pd.DataFrame({"Age": ["20", "24_", "inf", "24_", "007"], "day": ["2024-01-31", "soon", "", "", ""]})
    typed, notes = type_table(table, ParseOptions(invalid_as_missing=["age", "day"]))
    np.testing.assert_array_equal(typed["Age"], [20, np.nan, np.nan, np.nan, 7])
    assert typed["day"].count() == 1
    assert notes == ["Read 3 invalid cells in 'Age' as missing.", "Read 1 invalid cell in 'day' as missing."]


@pytest.mark.parametrize(
    ("cells", "name", "message"),
    [(["1", "x"], "agee", "did you mean 'age'"), (["a", "b"], "age", "no number"), (["$1", "€2"], "age", "unit")],
)
def test_invalid_as_missing_refuses_other_problems(cells, name, message):
    with pytest.raises(WorkbenchError, match=message):
        type_table(pd.DataFrame({"age": cells}), ParseOptions(invalid_as_missing=name))


def test_one_band_among_many_numbers_is_an_error():
    with pytest.raises(DataError, match="'>100'"):
        type_table(pd.DataFrame({"x": [*map(str, range(100)), ">100"]}))


def test_parsed_table_with_formats_saves_as_parquet(tmp_path):
    typed, _ = type_table(pd.DataFrame({"rate": ["12%", "7%"]}))
    typed.to_parquet(tmp_path / "rates.parquet")
    assert pd.read_parquet(tmp_path / "rates.parquet")["rate"].tolist() == [0.12, 0.07]


def test_unknown_unit_is_noted():
    _, [note] = type_table(pd.DataFrame({"spread": [f"{value} bps" for value in range(100, 150)]}))
    assert "not recognised, as in '100 bps'" in note
