import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.workflows.verdict import finding_sentences


def simulate_table(row_count, signal_column, seed):
    """Simulate y from `signal_column` alone, or from both columns equally if it is None."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(row_count, 2)), columns=["x", "external"])
    signal = table["x"] + table["external"] if signal_column is None else 2 * table[signal_column]
    return table.assign(y=1 * (signal + rng.logistic(size=row_count) > 0))


@pytest.mark.parametrize("signal_column", ["x", "external"])
def test_headline_has_the_verdict_of_both_samples(signal_column):
    task = wb.Task(simulate_table(200, None, 1), "y", score="external", test=simulate_table(2000, signal_column, 2))
    result = wb.benchmark(task, "logit", repeats=1)
    leader, other = result.finding.ranking
    test_winner = "logit" if signal_column == "x" else "external"
    direction = "worse" if leader == test_winner else "better"
    headline = " ".join(finding_sentences(result))
    assert f"On the development sample, {other} is not significantly different from {leader} (p = 0." in headline
    assert f"On the test sample, {other} is significantly {direction} than {leader} (p < 0.001)." in headline


def test_no_model_is_recommended_if_none_beats_chance():
    table = simulate_table(300, "x", 0).drop(columns="x")
    result = wb.benchmark(wb.Task(table, "y"), ["logit", "cart"], repeats=1)
    headline = " ".join(finding_sentences(result))
    assert "the one to use" not in headline
    assert "so none is recommended" in headline
    assert result.recommended is None
    assert not result.summary("auc")["recommended"].any()
    assert len(result.model().predict(table)) == len(table)


def test_headline_names_no_sample_without_a_test_sample():
    result = wb.benchmark(wb.Task(simulate_table(400, "x", 0), "y", score="external"), ["logit", "baseline"], repeats=1)
    assert finding_sentences(result)[1].endswith("are significantly worse than logit.")
    assert "sample" not in " ".join(finding_sentences(result))
