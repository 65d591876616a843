import numpy as np
import pytest
from scipy.special import expit

import workbench as wb
from workbench.workflows.verdict import alerts, run_notes


def test_scores_are_compared_on_the_rows_that_all_share(simulate):
    table = simulate().assign(chance=lambda t: expit(-t["income"]))
    result = wb.evaluate(wb.Task(table, "y", score=["debt", "chance"]))
    shared, summary = table.dropna(subset="debt"), result.summary()
    expected = wb.metrics.delong(shared["y"], shared["chance"], shared["debt"])
    assert (summary.loc["chance", "auc"], summary.loc["chance", "auc_low"]) == pytest.approx(
        (expected.auc, expected.low)
    )
    assert result.compare()["p_value"].item() == pytest.approx(expected.p_value)
    assert f"Not measured: {len(table) - len(shared)} rows" in run_notes(result)[-1]
    assert summary.loc["chance", "brier"] == pytest.approx(wb.metrics.brier(shared["y"], shared["chance"]))
    assert np.isnan(summary.loc["debt", "brier"])
    assert "not a probability" in summary.loc["debt", "note"]


def test_a_score_is_turned_only_when_declared(simulate):
    table = simulate()
    plain, safer = (wb.evaluate(wb.Task(table, "y", score="income", higher_is_safer=safer)) for safer in ((), "income"))
    assert plain.summary("auc")["auc"].item() == pytest.approx(1 - safer.summary("auc")["auc"].item())
    assert "wrong way round" in alerts(plain)[0]
    assert alerts(safer) == []


def test_points_below_the_cutoff_are_flagged():
    table = {"points": [559, 560, 561, 500], "y": [1, 1, 0, 0]}
    result = wb.evaluate(wb.Task(table, "y", score="points", higher_is_safer="points", score_cutoff=560))
    assert result.predictions["predicted"].tolist() == [1, 0, 0, 1]
    assert result.gains(groups=2)["lowest_score"].tolist() == [559, 561]
    with pytest.raises(wb.WorkbenchError, match="--score-cutoff"):
        wb.evaluate(wb.Task(table, "y", score="points", cutoff="560points"))


def test_a_test_sample_must_keep_the_scores_scale():
    with pytest.raises(wb.WorkbenchError, match="one scale"):
        wb.Task({"p": [0.2, 0.7], "y": [0, 1]}, "y", score="p", test={"p": [20, 70], "y": [0, 1]})


def test_known_groups_stay_in_the_test_sample_since_nothing_is_trained(simulate):
    table = simulate().assign(month=np.arange(400) // 200, who=np.arange(400) // 3 % 90)
    result = wb.evaluate(wb.Task(table, "y", score="income", group="who", time="month", test_from=1))
    assert (result.predictions["sample"] == "test").sum() == 200


def test_a_large_sample_gets_the_standard_error_of_all_its_rows():
    random = np.random.default_rng(0)
    chance = random.random(150_000)
    y = 1 * (random.random(len(chance)) < chance)
    row = wb.evaluate(wb.Task({"p": chance, "y": y}, "y", score="p")).summary("brier").loc["p"]
    assert row["brier_high"] - row["brier"] == pytest.approx(
        1.96 * np.std((y - chance) ** 2) / np.sqrt(len(y)), rel=1e-3
    )
