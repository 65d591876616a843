from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats
from sklearn import metrics as sk

import workbench as wb
from workbench import metrics
from workbench.metrics.registry import metrics_for

Y, SCORE = [1, 0, 1, 0, 0], [0.72, 0.56, 0.44, 0.18, 0.36]
tied_rows = st.lists(st.tuples(st.integers(0, 1), st.integers(1, 9), st.integers(0, 3)), min_size=4, max_size=40)


def test_the_books_confusion_example():
    found = [
        measure(Y, SCORE) for measure in (metrics.accuracy, metrics.error, metrics.sensitivity, metrics.specificity)
    ]
    assert found == pytest.approx([3 / 5, 2 / 5, 1 / 2, 2 / 3])
    assert metrics.cutoff_table(Y, SCORE, cutoffs=[0, 0.5, 1])["accuracy"].tolist() == pytest.approx(
        [2 / 5, 3 / 5, 3 / 5]
    )
    assert metrics.auc(Y, SCORE) == pytest.approx(5 / 6)


def test_costs_set_the_cutoff_and_the_event_lies_strictly_above_it():
    costs = wb.Costs(false_negative=3, false_positive=1)
    assert metrics.confusion_matrix([1, 1, 0, 0], [0.25, 0.3, 0.3, 0.1], costs=costs).tolist() == [[1, 1], [1, 1]]
    assert metrics.cost([1, 1, 0, 0], [0.25, 0.3, 0.3, 0.1], costs=costs) == 1


def test_the_books_lift_and_accuracy_ratio():
    assert metrics.lift([1, 0, 1, 0], [2, 2, 1, 1], sample_weight=[6, 4, 4, 86]) == pytest.approx(6)
    bads = 100 * np.diff([0, 0.3, 0.5, 0.65, 0.78, 0.85, 0.9, 0.95, 0.97, 0.99, 1])
    y, score, weight = np.repeat([1, 0], 10), np.tile(np.arange(10, 0, -1), 2), np.append(bads, 100 - bads)
    assert metrics.accuracy_ratio(y, score, sample_weight=weight) == pytest.approx(0.531, abs=5e-4)
    assert_allclose(metrics.gains_table(y, score, sample_weight=weight)["lift"], bads / 10)
    assert_allclose(metrics.cap_curve(y, score, sample_weight=weight)["sensitivity"][1:], bads.cumsum() / 100)


def test_a_score_is_never_flipped():
    assert metrics.auc([1, 1, 0, 0], [0.1, 0.4, 0.3, 0.9]) == 0.25


def test_ties_are_not_broken_by_row_order():
    y, score = np.repeat([1, 0], [30, 70]), np.full(100, 0.3)
    assert (metrics.auc(y, score), metrics.ks(y, score), metrics.lift(y, score)) == pytest.approx((0.5, 0, 1))
    assert_allclose(metrics.gains_table(y, score)[["lift", "cumulative_lift"]], 1)


def test_zero_weights_make_no_cutoffs():
    assert metrics.roc_curve([0, 1, 1], [0.2, 0.6, 0.9], sample_weight=[1, 1, 0])["score"].tolist() == [
        np.inf,
        0.6,
        0.2,
    ]


@given(tied_rows)
def test_binary_measures_equal_independent_answers(rows):
    y, score, weight = np.array(rows).T
    score = score / 10
    assume(min(weight[y == 0].sum(), weight[y == 1].sum()) > 1)
    each_y, each_score = np.repeat(y, weight), np.repeat(score, weight)
    bad, good = each_score[each_y == 1], each_score[each_y == 0]
    expected = {
        "auc": np.mean(np.sign(bad[:, None] - good) + 1) / 2,
        "ks": np.abs(np.subtract(*sk.roc_curve(each_y, each_score)[:2])).max(),
        "average_precision": sk.average_precision_score(each_y, each_score),
        "brier": sk.brier_score_loss(each_y, each_score),
        "log_loss": sk.log_loss(each_y, each_score),
        "accuracy": sk.accuracy_score(each_y, each_score > 0.5),
        "sensitivity": sk.recall_score(each_y, each_score > 0.5),
        "false_positive_rate": np.mean(good > 0.5),
    }
    if np.ptp(bad) or np.ptp(good):
        pooled = (bad.var() * len(bad) + good.var() * len(good)) / (len(each_y) - 2)
        expected["mahalanobis"] = abs(bad.mean() - good.mean()) / np.sqrt(pooled)
        expected["divergence"] = (bad.mean() - good.mean()) ** 2 / ((bad.var(ddof=1) + good.var(ddof=1)) / 2)
    for name, value in expected.items():
        assert metrics.measure(name)(y, score, sample_weight=weight) == pytest.approx(value), name
        assert metrics.measure(name)(each_y, each_score) == pytest.approx(value), name


def sample(kind, rows=120):
    random = np.random.default_rng(0)
    if kind == "ordinal":
        y = random.integers(4, size=rows)
        return y, special.softmax(random.integers(3, size=(rows, 4)) + np.eye(4)[y], axis=1)
    score = random.uniform(0.05, 0.95, rows).round(1).clip(0.05, 0.95)
    return (1 * (random.random(rows) < score) if kind == "binary" else score + random.normal(size=rows)), score


CURVES = ["roc_curve", "cap_curve", "precision_recall_curve", "calibration_curve", "gains_table", "cutoff_table"]


@pytest.mark.parametrize(
    ("kind", "name"),
    [(kind, metric.name) for kind in ("binary", "ordinal", "regression") for metric in metrics_for(kind)]
    + [("binary", name) for name in (*CURVES, "ks_score", "confusion_matrix")],
)
def test_a_weight_is_the_row_repeated(kind, name):
    y, score = sample(kind)
    weight, function = np.arange(len(y)) % 4, getattr(metrics, name)
    repeated = function(np.repeat(y, weight), np.repeat(score, weight, axis=0))
    assert_allclose(function(y, score, sample_weight=weight), repeated, atol=1e-7)


def test_curves_equal_scikit_learns():
    y, score = sample("binary")
    assert_allclose(metrics.roc_curve(y, score).iloc[:, [1, 2, 0]].T, sk.roc_curve(y, score, drop_intermediate=False))
    precision, recall, _ = sk.precision_recall_curve(y, score)
    assert_allclose(metrics.precision_recall_curve(y, score).iloc[::-1, 1:].T, [recall[:-1], precision[:-1]])
    assert metrics.ks_score(y, score) == stats.ks_2samp(score[y == 1], score[y == 0]).statistic_location


def test_calibration_equals_statsmodels():
    y, score = sample("binary")
    log_odds, family = special.logit(score), sm.families.Binomial()
    assert metrics.calibration_slope(y, score) == pytest.approx(
        sm.GLM(y, sm.add_constant(log_odds), family).fit().params[1]
    )
    assert metrics.calibration_intercept(y, score) == pytest.approx(
        sm.GLM(y, np.ones(len(y)), family, offset=log_odds).fit().params[0]
    )


def test_many_classes_equal_independent_answers():
    y, shares = sample("ordinal")
    distance = np.abs(shares.argmax(axis=1) - y)
    assert metrics.auc_one_vs_all(y, shares) == pytest.approx(sk.roc_auc_score(y, shares, multi_class="ovr"))
    pairs = [
        sk.roc_auc_score(y[rows] == a, shares[rows, a])
        for a, b in permutations(range(4), 2)
        for rows in [np.isin(y, (a, b))]
    ]
    assert metrics.auc_pairwise(y, shares) == pytest.approx(np.mean(pairs))
    assert metrics.log_loss(y, shares) == pytest.approx(sk.log_loss(y, shares))
    assert metrics.brier(y, shares) == pytest.approx(((shares - np.eye(4)[y]) ** 2).sum(axis=1).mean())
    assert_allclose(metrics.confusion_matrix(y, shares), sk.confusion_matrix(y, shares.argmax(axis=1)))
    assert_allclose(metrics.notch_shares(y, shares), np.bincount(distance) / len(y))
    assert metrics.mean_notch_difference(y, shares) == pytest.approx(distance.mean())


@pytest.mark.parametrize("offset", [0, 1e9])
def test_numeric_measures_equal_independent_answers(offset):
    y, predicted = (values + offset for values in sample("regression"))
    assert metrics.rmse(y, predicted) == pytest.approx(sk.root_mean_squared_error(y, predicted))
    assert metrics.mad(y, predicted) == pytest.approx(sk.mean_absolute_error(y, predicted))
    assert metrics.r2(y, predicted) == pytest.approx(sk.r2_score(y, predicted))
    assert metrics.correlation(y, predicted) == pytest.approx(np.corrcoef(y, predicted)[0, 1])


def test_rows_match_by_position_and_labels_may_be_words():
    assert metrics.auc(
        pd.Series(["yes", "no", "yes", "no", "no"], index=[4, 3, 2, 1, 0]), pd.Series(SCORE)
    ) == pytest.approx(5 / 6)


@pytest.mark.parametrize(
    ("y", "score", "weight", "message"),
    [
        ([0, 1], [0.1, np.nan], None, "nan in row 2"),
        ([1, 1], [0.1, 0.2], None, "one class"),
        ([0, 1], [0.1, 0.2], [0, 1], "one class"),
        ([0, 1, 1], [0.1, 0.2], None, "unequal lengths"),
        ([0, 1], [0.1, 0.2], [1, -1], "not negative"),
        ([0, 1], [0.1, 0.2], [1, np.nan], "missing in row 2"),
        ([0, 1, np.nan], [0.1, 0.2, 0.3], None, "missing"),
        (["bad", "good"], [0.1, 0.2], None, "y == event"),
        ([1, 2], [0.1, 0.2], None, "y == event"),
        ([], [], None, "no rows"),
    ],
)
def test_bad_input_says_which(y, score, weight, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        metrics.auc(y, score, sample_weight=weight)


@pytest.mark.parametrize(("y", "predicted"), [([1, np.inf], [1, 2]), ([1, 2], [1, np.nan])])
def test_a_numeric_measure_refuses_nan_and_infinity(y, predicted):
    with pytest.raises(wb.WorkbenchError, match="in row 2"):
        metrics.rmse(y, predicted, sample_weight=[1, 0])


def test_a_tie_leaves_no_sliver_of_a_calibration_group():
    score = np.concatenate([np.full(49, 0.1), [0.2], np.linspace(0.3, 0.9, 50)])
    assert metrics.calibration_curve(np.arange(100) % 2, score)["cases"].tolist() == [49, 11, 10, 10, 10, 10]


def test_a_score_outside_0_to_1_gets_no_probability_measure():
    with pytest.raises(wb.WorkbenchError, match="not a probability"):
        metrics.brier([0, 1], [1, 6])
