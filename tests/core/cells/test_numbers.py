from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.core.cells import to_numbers, type_table
from workbench.core.cells.options import ParseOptions
from workbench.core.errors import DataError, OptionError

NAN = np.nan


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234,5", "7", "1.000"], [1234.5, 7, 1000]),
        (["1,234.5", "7", "1,000"], [1234.5, 7, 1000]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["1\u202f234,5", "2\xa0000"], [1234.5, 2000]),
        (["1'234.5", "1’000"], [1234.5, 1000]),
        (["12,34,567.5"], [1234567.5]),
        (["12.3%", "7 %", "0"], [0.123, 0.07, 0]),
        (["$1,200", "$35", "40"], [1200, 35, 40]),
        (["12,50 €", "-3 €"], [12.5, -3]),
        (["(300)", "300-", "−300", "+300", " 300 "], [-300, -300, -300, 300, 300]),
        (["($5)", "$(5)", "-$5", "$-5"], [-5, -5, -5, -5]),
        (["1 month", "36 months"], [1, 36]),
        (["1e3", "2.5E-1", ".5", "5."], [1000, 0.25, 0.5, 5]),
        (["20000", "1e+05", "NA"], [20000, 100000, NAN]),
        (["CHF 12.50", "CHF 300.-", "33'488.–", "5.--"], [12.5, 300, 33488, 5]),
        (["10.000,- €", "7,50 €"], [10000, 7.5]),
        (["$ 1,200.00", "$ -", "$-"], [1200, 0, 0]),
        (["1.2024", "2.2023"], [1.2024, 2.2023]),
        (["2024.01", "2024.55"], [2024.01, 2024.55]),
        (["007.50", "05"], [7.5, 5]),
        (["1", "", "NA", "N/A", "?", ".", "NULL", "#N/A", "nan", None], [1] + [NAN] * 9),
        ([Decimal("1.234"), 2, 2.5, "3", None, pd.NA], [1.234, 2, 2.5, 3, NAN, NAN]),
        ([1.234, "2,5", "1.000"], [1.234, 2.5, 1000]),
    ],
)
def test_spellings(cells, numbers):
    column = pd.Series(cells, dtype=object, name="x")
    np.testing.assert_array_equal(type_table(column.to_frame())[0]["x"], numbers)
    np.testing.assert_array_equal(to_numbers(column), numbers)
    np.testing.assert_array_equal(to_numbers(column.astype("category")), numbers)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "oops", "4"], "'x' holds 'oops' in data row 3.*--categorical"),
        (["0", "1"] * 400 + ["oops"], "'oops' in data row 801"),
        ([str(age) for age in range(20, 60)] + ["unknown"] * 100, "'unknown' in data row 41"),
        (["1", "2", "0x1F"], "'0x1F'"),
        (["1", "2", "5 k"], "'5 k'"),
        (["1", "2", "(3"], r"'\(3'"),
        (["$1", "$2", "€3"], "'€3'"),
        (["12%", "7%", "15"], "'15'"),
        (["12", "7", "15%"], "'15%'"),
        (["1.5", "2.5", "1,23"], "'1,23'.*decimal point"),
        (["980", "1,234"], "'1,234' in data row 2.*--decimal"),
        (["980", "2.143"], "'2.143'.*--decimal"),
        (["1.5", "inf"], "'inf' in data row 2.*finite"),
        (["1.5", "1e999"], "finite"),
        ([1.5, -np.inf], "'-inf' in data row 2"),
    ],
)
def test_refusals(cells, message):
    with pytest.raises(DataError, match=message):
        type_table(pd.DataFrame({"x": cells}))


def test_the_option_settles_an_ambiguous_column():
    table = pd.DataFrame({"x": ["1,234", "5"]})
    assert type_table(table, ParseOptions(decimal="."))[0]["x"].tolist() == [1234, 5]
    assert type_table(table, ParseOptions(decimal=","))[0]["x"].tolist() == [1.234, 5]
    with pytest.raises(DataError, match="as --decimal says"):
        type_table(pd.DataFrame({"x": ["0.5"]}), ParseOptions(decimal=","))
    with pytest.raises(OptionError, match="--decimal"):
        ParseOptions(decimal=";")


def test_other_columns_settle_an_ambiguous_column():
    assert type_table(pd.DataFrame({"x": ["1.234"], "y": ["0,5"]}))[0]["x"].tolist() == [1234]
    assert type_table(pd.DataFrame({"x": ["1,234"], "y": ["0.5"]}))[0]["x"].tolist() == [1234]


def test_a_point_without_evidence_is_decimal_and_noted():
    typed, [note] = type_table(pd.DataFrame({"x": ["1.234", "2.345"]}))
    assert typed["x"].tolist() == [1.234, 2.345]
    assert "--decimal" in note


def test_long_whole_numbers_keep_their_digits():
    long = "9007199254740993"
    cells = {"full": [long, "1"], "gap": [long, ""], "huge": [long * 2, "1"], "objects": [int(long), None]}
    typed, _ = type_table(pd.DataFrame(cells, dtype=object))
    assert typed["full"].dtype == np.int64
    assert typed.iloc[0].tolist() == [int(long), long, long * 2, long]


def test_cells_past_the_sample_get_the_same_care():
    plain = ["1"] * 2000
    typed, _ = type_table(pd.DataFrame({"a": [*plain, "2.5"], "b": [*plain, "007"], "c": [*plain, "?"]}))
    assert typed.iloc[-1].tolist()[:2] == [2.5, "007"]
    assert typed["c"].isna().sum() == 1


def test_a_known_type_wins():
    assert to_numbers(pd.Series(["01234"])).tolist() == [1234]
    assert to_numbers(pd.Series(["TRUE", "false"])).tolist() == [1, 0]
    assert to_numbers(pd.Series([]).astype(str)).shape == (0,)
    np.testing.assert_array_equal(to_numbers(pd.Series([True, None], dtype="boolean")), [1, NAN])
    np.testing.assert_array_equal(to_numbers(pd.Series(["NA"], dtype="category")), [NAN])
    assert to_numbers(pd.Series(pd.Categorical(["2"], categories=["2", "unused"]))).tolist() == [2]
    with pytest.raises(DataError, match="'age' holds 'old' in data row 1"):
        to_numbers(pd.Series(["old"], name="age", index=[7]))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5), st.sampled_from([",.", ".,", " ,"]))
def test_formatted_amounts_come_back(cents, marks):
    cells = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    assert to_numbers(pd.Series(cells)).tolist() == [cent / 100 for cent in cents]
