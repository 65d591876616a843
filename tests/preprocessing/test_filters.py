import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.stats.contingency import association
from sklearn.metrics import mutual_info_score
from statsmodels.stats.outliers_influence import variance_inflation_factor

import workbench as wb
from workbench.preprocessing import chi_square, cramers_v, f_statistic, gain, information_value, vif


@pytest.mark.parametrize(
    ("measure", "table", "expected"),
    [
        (information_value, [[42, 8], [152, 48], [246, 54], [405, 45], [475, 25], [339, 11], [147, 3]], 0.650218),
        (information_value, [[30, 10], [10, 10], [0, 0]], 0.2747),
        (cramers_v, [[500, 100], [300, 100]], 0.10206),
        (cramers_v, [[5, 0], [0, 5]], 1),
        (gain, [[200, 400], [200, 0]], 0.3113),
    ],
)
def test_worked_values(measure, table, expected):
    (x, y), counts = np.indices(np.shape(table)).reshape(2, -1), np.ravel(table)
    assert measure(x, y, sample_weight=counts) == pytest.approx(expected, abs=5e-5)
    assert measure(np.repeat(x, counts), np.repeat(y, counts)) == pytest.approx(expected, abs=5e-5)


def test_many_classes_and_missing_values_equal_independent_answers(german):
    x, y = german["purpose"].astype(str), german["job"]
    with_gaps = x.mask(x == "business")
    assert cramers_v(with_gaps, y) == pytest.approx(association(pd.crosstab(x, y)))
    assert gain(with_gaps, y) == pytest.approx(mutual_info_score(x, y) / np.log(2))


@pytest.mark.parametrize(
    ("y", "message"),
    [([0, 1], "unequal"), ([0, 1, None], "row 3"), ([1, 1, 1], "one class"), ([0, 1, 2], "two classes")],
)
def test_bad_input_says_which(y, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        information_value(list("aab"), y)


def test_the_tests_equal_scipys(german):
    expected = stats.chi2_contingency(pd.crosstab(german["purpose"], german["job"]), correction=False)
    assert chi_square(german["purpose"], german["job"]) == pytest.approx(expected[:2])
    expected = stats.f_oneway(*(rows for _, rows in german.groupby("job", observed=True)["amount"]))
    assert f_statistic(german["job"], german["amount"]) == pytest.approx(tuple(expected))


def test_vif_equals_statsmodels_with_an_intercept(german):
    table = german[["age", "amount", "duration"]]
    expected = [variance_inflation_factor(table.assign(one=1.0).to_numpy(), i) for i in range(3)]
    assert vif(table).tolist() == pytest.approx(expected)
    assert np.isinf(vif(table.assign(twice=2 * table["age"]))[["age", "twice"]]).all()
