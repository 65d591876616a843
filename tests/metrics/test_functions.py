"""The default cut-off of the metrics that take arrays."""

import numpy as np
import pytest

import workbench as wb
from workbench import metrics

Y = [0, 1, 1, 0]
SCORE = [2, 8, 9, 3]
PROBABILITY = [0.2, 0.8, 0.9, 0.3]
COSTS = wb.Costs(false_negative=3, false_positive=1)


@pytest.mark.parametrize(
    "name", ["accuracy", "error", "cost", "flagged", "sensitivity", "specificity", "precision", "confusion_matrix"]
)
@pytest.mark.parametrize("options", [{}, {"costs": COSTS}, {"sample_weight": [1, 2, 1, 1]}])
def test_score_that_is_not_a_probability_needs_a_cutoff(name, options):
    function = getattr(metrics, name)
    with pytest.raises(wb.WorkbenchError, match="needs a cut-off"):
        function(Y, SCORE, **options)
    assert np.array_equal(function(Y, SCORE, cutoff=5, **options), function(Y, PROBABILITY, cutoff=0.5, **options))


def test_tests_and_intervals_need_a_cutoff_too():
    with pytest.raises(wb.WorkbenchError, match="needs a cut-off"):
        metrics.mcnemar(Y, PROBABILITY, SCORE)
    with pytest.raises(wb.WorkbenchError, match="needs a cut-off"):
        metrics.bootstrap_interval(Y, SCORE, "accuracy")


def test_probability_is_cut_where_the_costs_imply():
    assert metrics.accuracy(Y, PROBABILITY) == 1
    assert metrics.accuracy(Y, PROBABILITY, costs=COSTS) == 0.75
    assert metrics.bootstrap_interval(Y, PROBABILITY, "accuracy", 20, costs=COSTS).estimate == 0.75


def test_ranking_metrics_and_cutoff_table_need_no_cutoff():
    assert metrics.auc(Y, SCORE) == 1
    assert metrics.cutoff_table(Y, SCORE)["cost"].min() == 0


@pytest.mark.parametrize("cutoff", [np.nan, "High"])
def test_cutoff_must_be_a_number(cutoff):
    with pytest.raises(wb.WorkbenchError, match="cutoff must be a number"):
        metrics.accuracy(Y, SCORE, cutoff=cutoff)
