import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.stats.proportion import proportion_confint

import workbench as wb
from workbench.metrics import METRICS, Scored
from workbench.models import KPCLR, Logit, StepwiseLogit


@pytest.fixture(scope="module")
def cases():
    table = wb.datasets.simulate_fta(600).iloc[:, [0, 1, 2, 3, 33, 41]]
    return table.assign(tool=np.minimum(table["prior_ftas"], 4) + 1)


def task_of(cases, fn=1, fp=2, **options):
    return wb.Task(cases, "fta", costs=wb.Costs(fn, fp), protected="male", score="tool", **options)


@pytest.fixture(scope="module")
def result(cases):
    return wb.fta(task_of(cases), "burgess", repeats=4)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ((300, 2, 192, 6), {"false_positive_rate": 0.01, "false_negative_rate": 0.97, "total": 196}),
        ((239, 57, 141, 67), {"fn_fp_ratio": 2.47, "false_omission_rate": 0.37, "total": 255}),
    ],
)
def test_the_papers_tables(cells, expected):
    scored = Scored(np.repeat([0, 0, 1, 1], cells) == 1, np.repeat([0.0, 1, 0, 1], cells), costs=wb.Costs(1, 2))
    found = {name: METRICS[name](scored) for name in expected if name != "total"}
    assert found | {"total": METRICS["cost"](scored) * sum(cells)} == pytest.approx(expected, abs=0.005)


def test_the_first_split_is_the_protocol_done_by_hand(result, cases):
    split, x, y = result.first.splits[0], cases[result.task.inputs], cases["fta"]
    assert [len(rows) for rows in (split.train, split.validation, split.test)] == [200] * 3
    assert len(result.candidates) == 56
    chosen = result.candidates.query("selected").iloc[0]
    kernel = KPCLR("anova", *chosen[["gamma", "degree", "variance"]], class_weight={0: 2, 1: 1})
    kernel.fit(x.loc[split.train], y[split.train])
    kept = StepwiseLogit().fit(x.loc[split.train], y[split.train]).selected_
    logit = Logit().fit(x.loc[split.validation, kept], y[split.validation])
    for name, model in {"kpclr": kernel, "stepwise_logit": logit}.items():
        flagged, failed = model.predict_proba(x.loc[split.test])[:, 1] > 2 / 3, y[split.test] == 1
        fn, fp = np.sum(failed & ~flagged), np.sum(flagged & ~failed)
        assert result.summary().loc[name, ["fn", "fp", "total_cost"]].tolist() == [fn, fp, fn + 2 * fp]


def test_the_test_sample_shapes_nothing(result, cases):
    changed = cases.assign(fta=cases["fta"].where(~cases.index.isin(result.first.splits[0].test), 1 - cases["fta"]))
    other = wb.fta(task_of(changed), "burgess", repeats=1).first.predictions
    assert_allclose(other["probability"], result.first.predictions["probability"])


def test_rivals_rules_wins_and_the_sweep(result, cases):
    summary, test = result.summary(), cases.loc[result.first.splits[0].test]
    assert summary.loc["release everyone", "total_cost"] == test["fta"].sum()
    assert summary.loc["tool", "auc"] == pytest.approx(wb.metrics.auc(test["fta"], test["tool"]))
    assert summary["wins"].sum() == pytest.approx(1)
    assert_allclose(summary["mean_cost"], result.splits().mean())
    for _, rows in result.sweep().query("model != 'kpclr'").groupby("model"):
        assert rows["flagged"].is_monotonic_decreasing
        assert rows["missed"].is_monotonic_increasing
    assert "detain everyone" in wb.fta(task_of(cases, 9, 1), repeats=1).names


def test_group_rates_have_wilsons_intervals(cases):
    result = wb.fta(task_of(cases, 3, 2), repeats=1)
    rows = result.first.predictions.query("model == 'kpclr' and truth == 0")
    flagged = rows["predicted"][cases["male"].to_numpy()[rows["row"]] == 1]
    found = result.groups().query("model == 'kpclr' and group == '1'").filter(like="false_positive_rate").iloc[0]
    assert_allclose(found, [flagged.mean(), *proportion_confint(flagged.sum(), len(flagged), method="wilson")])


def test_the_report_says_what_it_must(cases, tmp_path):
    noise = cases.assign(fta=np.random.default_rng(5).permutation(cases["fta"]))
    page = wb.fta(task_of(noise[:450], test=noise[450:]), repeats=3).report(tmp_path).read_text(encoding="utf-8")
    assert all(text in page for text in ("beats the trivial rule", "only for people who were released", "set aside"))
    assert "tested on the rows set aside. In cost per case, kpclr minus stepwise_logit is" in page
    assert pd.read_csv(tmp_path / "candidates.csv")["selected"].sum() == 1


def test_it_demands_the_costs(cases):
    with pytest.raises(wb.WorkbenchError, match="policy choice"):
        wb.fta(wb.Task(cases, "fta"))


def test_manual_bins_reach_an_added_scorecard_and_the_report(tmp_path):
    task = wb.Task(wb.datasets.simulate_fta(450), "fta", costs=wb.Costs(1, 2), only=["age", "prior_ftas"], keep="age")
    result = wb.fta(task, ["scorecard"], repeats=1, bins={"age": {"edges": [30], "reason": "The court's own band"}})
    assert result.model("scorecard").summary().query("variable == 'age'")["bin"].tolist() == ["≤ 30", "31+"]
    assert "own band" in result.report(tmp_path).read_text("utf-8")


def test_the_chosen_model_is_saved_with_its_record(tmp_path):
    cases = wb.datasets.simulate_fta(450)
    result = wb.fta(wb.Task(cases, "fta", costs=wb.Costs(1, 2), only=["age", "prior_ftas"]), repeats=2)
    loaded = wb.load(wb.save(result.model(), tmp_path / "kernel.wbm"))
    pd.testing.assert_frame_equal(loaded.predict(cases), result.model().predict(cases))
    assert_allclose(loaded.record.performance.loc["auc", "estimate"], result.summary().loc["kpclr", "mean_auc"])


@pytest.mark.parametrize("options", [{}, {"selection": "loss"}, {"settings": {"kpclr.refit": True}}], ids=str)
def test_sweep_row_equals_a_run_with_those_costs(cases, options):
    weighted = cases[:300].assign(weight=1 + cases["tool"] / 3)

    def run_protocol(fn, fp):
        return wb.fta(task_of(weighted, fn, fp, weight="weight"), repeats=2, seed=3, **options)

    sweep = run_protocol(5, 1).sweep().query("cost_ratio == 1").set_index("model")
    expected = run_protocol(1, 1).summary().loc[sweep.index]
    assert expected.loc["kpclr", "mean_flagged"] > 0
    assert_allclose(sweep[["flagged", "cost"]], expected[["mean_flagged", "mean_cost"]])


def test_sweep_keeps_the_cutoff_of_an_external_score(cases):
    levels = ["none", "one", "two", "three", "more"]
    table = cases[:300].assign(tool=np.array(levels)[cases["tool"][:300].astype(int) - 1])
    result = wb.fta(task_of(table, score_order=levels, score_cutoff="one"), repeats=1)
    expected = (cases.loc[result.first.splits[0].test, "tool"] > 2).mean()
    assert_allclose(result.sweep().query("model == 'tool'")["flagged"], expected)
