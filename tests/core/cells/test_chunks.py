"""A column gives the same values, or is refused, whatever the size of its chunks."""

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from workbench.core.cells.formats import CellFormat, Parser
from workbench.core.cells.options import ParseOptions
from workbench.core.cells.table import TableParser
from workbench.core.errors import DataError
from workbench.core.schema import Column

CELLS = {
    "number": [
        *("0", "1", "7", "980", "007", "5.500", "1.250", "1,250", "0.5", "0,5", "5.500,50", "1,200.5", "(3)", "1e3"),
        *(
            "$5",
            "$1,200",
            "€5",
            "12%",
            "0%",
            "1.250%",
            "true",
            "FALSE",
            "",
            "NA",
            "-999",
            "-999.0",
            "oops",
            "inf",
            "nan",
        ),
    ],
    "date": [
        *("2024-01-31", "01/02/2024", "13/02/2024", "02/13/2024", "01/01/2024", "Oct-23", "2023Q3", "20240131"),
        *("2024-01-01 00:00+01:00", "2024-07-01 00:00+02:00", "2024-03-31 02:30", "", "NA", "-999", "oops"),
    ],
}
FORMATS = st.builds(
    CellFormat,
    decimal=st.sampled_from([None, ".", ","]),
    unit=st.sampled_from([None, None, "$", "%"]),
    max_fraction=st.just(2.0),
    date_order=st.sampled_from([None, "dmy", "mdy"]),
    time_zone=st.sampled_from(["UTC", "Europe/Berlin"]),
    na_values=st.sampled_from([(), ("-999",)]),
    invalid_as_missing=st.booleans(),
)


def parse_in_chunks(cells, column, chunk_size):
    """Return the encoded values as text and the count notes, or None if the cells are refused."""
    frame = pd.DataFrame({"x": cells})
    chunks = [frame[start : start + chunk_size] for start in range(0, len(frame), chunk_size)]
    parsers = {"x": Parser(column.type, column.cell_format)}
    table_parser = TableParser(frame.columns, lambda: iter(chunks), ParseOptions(), parsers)
    try:
        values = [value for chunk in chunks for value in column.encode(table_parser.parse(chunk)["x"]).tolist()]
    except DataError:
        return None
    return repr(values), [note for note in table_parser.notes if "invalid" in note]


@pytest.mark.parametrize("column_type", CELLS)
@settings(max_examples=150)
@given(indices=st.lists(st.integers(0, 29), min_size=2, max_size=3), cell_format=FORMATS)
@example(indices=[0, 2], cell_format=CellFormat())
def test_chunk_size_does_not_change_the_result(column_type, indices, cell_format):
    cells = [CELLS[column_type][index % len(CELLS[column_type])] for index in indices]
    column = Column("x", column_type, cell_format=cell_format)
    expected = parse_in_chunks(cells, column, len(cells))
    assert parse_in_chunks(cells, column, 1) == expected
    if indices == [0, 2] and cell_format == CellFormat():
        assert expected is not None
