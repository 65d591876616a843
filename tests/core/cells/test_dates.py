import datetime as dt

import numpy as np
import pandas as pd
import pytest

from workbench.core.cells import to_dates, type_table
from workbench.core.cells.options import ParseOptions
from workbench.core.errors import DataError, OptionError

JANUARY_31 = (
    "2024-01-31|2024/1/31|2024.01.31|31/01/2024|1/31/2024|31.01.2024|31.01.24|31-01-24|31 Jan 2024|31-Jan-24"
    "|31JAN2024|31JAN2024:00:00:00|January 31st, 2024|Wed, 31 Jan 2024|1/31/2024 12:00 AM"
)


@pytest.mark.parametrize(
    ("cell", "date"),
    [
        *((cell, "2024-01-31") for cell in JANUARY_31.split("|")),
        *((cell, "2024-03-01") for cell in ["2024-03", "2024/3", "2024M03", "03/2024", "March 2024"]),
        (dt.date(2024, 1, 31), "2024-01-31"),
        ("9999-12-31", "9999-12-31"),
        ("31/12/55", "1955-12-31"),
        ("2024-01-31T14:05:06.5", "2024-01-31T14:05:06.5"),
        ("1/31/2024 2:05 PM", "2024-01-31T14:05"),
        *((cell, "2023-10-01") for cell in ["Oct-23", "oct/23", "Oct '23", "Q4 2023", "2023Q4", "2023-q4", "4Q23"]),
        ("Jan-85", "1985-01-01"),
        ("25 01 2015", "2015-01-25"),
        ("2015 01 25", "2015-01-25"),
    ],
)
def test_spellings(cell, date):
    column = pd.Series([cell, "n/a", None], name="day")
    expected = np.array([date, "NaT", "NaT"], "datetime64[us]")
    np.testing.assert_array_equal(type_table(column.to_frame())[0]["day"], expected)
    np.testing.assert_array_equal(to_dates(column.astype("category")), expected)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/01/2024", "01/02/2024"], "'01/02/2024' in data row 2.*--date-order"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "'01/15/2024'.*day first"),
        (["2023-02-27", "2023-02-28", "2023-02-29"], "'2023-02-29' in data row 3.*not a date"),
        (["2024-01-01", "2024-01-02", "soon"], "'soon'"),
    ],
)
def test_refusals(cells, message):
    with pytest.raises(DataError, match=message):
        type_table(pd.DataFrame({"day": cells}))


def test_the_order_comes_from_the_option_the_column_or_the_table():
    typed, _ = type_table(pd.DataFrame({"day": ["01/02/2024"]}), ParseOptions(date_order="mdy"))
    assert typed["day"][0] == pd.Timestamp("2024-01-02")
    assert to_dates(pd.Series(["01/02/2024", "13/02/2024"]))[0] == np.datetime64("2024-02-01")
    typed, notes = type_table(pd.DataFrame({"from": ["01/02/2024"], "to": ["01/13/2024"]}))
    assert typed["from"][0] == pd.Timestamp("2024-01-02")
    assert notes == ["Read dates month first in 'from' and 'to'."]


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([20240301]),
        pd.Series([202403.0]),
        pd.Series([pd.Period("2024-03")]),
        pd.Series([pd.Timestamp("2024-03-01 00:00+01:00")]),
        pd.Series([pd.Timestamp("2024-03-01")], dtype="category"),
    ],
)
def test_a_known_type_wins(column):
    assert to_dates(column).tolist() == [dt.datetime(2024, 3, 1)]


def test_a_serial_number_is_no_date():
    with pytest.raises(DataError, match="'45306'"):
        to_dates(pd.Series([45306]))


@pytest.mark.parametrize(
    ("cells", "time_zone"),
    [
        (["2024-01-31T14:05:00Z"], "UTC"),
        (["2024-01-31 14:05:00-03:30"], "UTC-03:30"),
        (["2024-01-01 00:00:00+01:00", "2024-04-01 00:00:00+02:00"], "Europe/Berlin"),
        (["2024-01-01 00:00:00+10:30", "2024-07-01 00:00:00+09:30"], "Australia/Adelaide"),
        (["2024-01-01 00:00:00-05:00", "2024-07-01 00:00:00-04:00"], "America/New_York"),
    ],
)
def test_offsets_keep_the_instant_and_the_local_time(cells, time_zone):
    column = type_table(pd.DataFrame({"day": [*cells, None]}))[0]["day"]
    assert str(column.dt.tz) == time_zone
    assert column[:-1].tolist() == [pd.Timestamp(cell) for cell in cells]
    assert to_dates(column).tolist() == [*(dt.datetime.fromisoformat(cell[:19]) for cell in cells), None]


def test_offsets_of_several_zones_convert_to_the_most_frequent():
    cells = ["2024-01-01 12:00-05:00", "2024-01-01 12:00-05:00", "2024-01-01 12:00-08:00"]
    typed, [note] = type_table(pd.DataFrame({"day": cells}))
    assert typed["day"].dt.hour.tolist() == [12, 12, 15]
    assert "-05:00" in note


def test_placeholder_date_with_an_offset_does_not_overflow():
    cells = ["2024-01-01 00:00:00-05:00", "2024-07-01 00:00:00-04:00", "9999-12-31 23:59:59-05:00"]
    assert to_dates(pd.Series(cells))[-1] == np.datetime64("9999-12-31T23:59:59")


@pytest.mark.parametrize(
    ("cell", "date_format", "expected"),
    [
        ("25012015", "%d%m%Y", "2015-01-25"),
        ("05012015", "%d%m%Y", "2015-01-05"),
        (201503, "%Y%m", "2015-03-01"),
        ("23-Oct", "%y-%b", "2023-10-01"),
        ("15/01/02", "%y/%m/%d", "2015-01-02"),
        ("day 032 of 2024", "day %j of %Y", "2024-02-01"),
        ("2024|03|01 +0100", "%Y|%m|%d %z", "2024-03-01 00:00+01:00"),
    ],
)
def test_date_format_reads_other_forms_and_leaves_amounts(cell, date_format, expected):
    table = pd.DataFrame({"day": [cell, cell], "amount": ["201501", "1200"]})
    typed, _ = type_table(table, ParseOptions(date_format=date_format))
    assert typed["day"].tolist() == [pd.Timestamp(expected)] * 2
    assert typed["amount"].tolist() == [201501, 1200]


@pytest.mark.parametrize("date_format", ["dd/mm/yyyy", "%d %m", "%Y %Q", "%Y%Y"])
def test_invalid_date_format_is_refused(date_format):
    with pytest.raises(OptionError, match="--date-format"):
        ParseOptions(date_format=date_format)


@pytest.mark.parametrize("cells", [["12.2023", "01.2024"], ["2023.12", "2024.01"]])
def test_months_with_a_point_are_dates(cells):
    typed, _ = type_table(pd.DataFrame({"month": [*cells, ""]}))
    assert typed["month"][:2].tolist() == [pd.Timestamp("2023-12-01"), pd.Timestamp("2024-01-01")]
