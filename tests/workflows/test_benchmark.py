import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import workbench as wb
from workbench.workflows.verdict import alerts


def spy(seen):
    def record(frame):
        seen.append(frame)
        return np.zeros((len(frame), 1))

    return make_pipeline(FunctionTransformer(record), DummyClassifier())


def test_only_inputs_reach_a_model(simulate):
    position, seen = np.arange(400), []
    roles = {"exclude": "note", "protected": "sex", "score": "rival", "weight": "w", "group": "who"}
    table = simulate().assign(note=position % 7, sex=position % 2, rival=position % 5, w=1.5, who=position // 2)
    table["fold"] = table["who"] % 3
    result = wb.benchmark(wb.Task(table, "y", **roles), [spy(seen)], fold_column="fold")
    assert {tuple(frame.columns) for frame in seen} == {("income", "debt", "home")}
    assert (result.predictions["fold"] == table["fold"].to_numpy()[result.predictions["row"]]).all()


def test_a_learner_that_fails_in_one_fold_is_shown_as_failed_and_the_rest_finish(simulate):
    table = simulate()

    def fragile(frame):
        if len(frame) < 100 and table["income"][0] in frame["income"].to_numpy():
            raise RuntimeError("out of luck")
        return frame[["income"]]

    models = {"fragile": make_pipeline(FunctionTransformer(fragile), DummyClassifier()), "logit": "logit"}
    result = wb.benchmark(wb.Task(table, "y"), models, repeats=1)
    summary = result.summary()
    assert summary["verdict"].to_dict() == {"logit": "leads", "fragile": "failed"}
    assert "RuntimeError: out of luck" in summary.loc["fragile", "note"]
    assert np.isnan(summary.loc["fragile", "auc"])
    assert set(result.predictions["model"]) == {"logit"}


@pytest.mark.parametrize("leak", ["high", "low", "label", "gap"])
def test_a_leaking_column_is_named(simulate, leak):
    table = simulate()
    noisy = table["y"] + np.random.default_rng(0).normal(scale=0.3, size=400)
    table["outcome"] = {
        "high": noisy,
        "low": -noisy,
        "label": table["y"].map({0: "open", 1: "closed"}),
        "gap": table["income"].where(table["y"] == 1),
    }[leak]
    table["branch"] = [f"b{n}" for n in np.random.default_rng(1).integers(250, size=400)]
    result = wb.benchmark(wb.Task(table, "y"), "baseline")
    assert list(result.leaks) == ["outcome"]
    assert "'outcome' may leak" in alerts(result)[0]


def test_a_cutoff_that_flags_nobody_is_pointed_out(simulate):
    table = simulate()
    assert any("flags nobody" in alert for alert in alerts(wb.benchmark(wb.Task(table, "y"), "baseline")))
    assert alerts(wb.benchmark(wb.Task(table, "y"), "logit")) == []


@pytest.mark.parametrize("name", ["logit", "scorecard"])
def test_a_thinned_sample_gives_the_populations_probabilities(simulate, name):
    full = simulate(rows=40_000)
    thinned = full[(full["y"] == 1) | (np.arange(len(full)) % 10 == 0)]
    expected = wb.fit(wb.Task(full, "y"), name).predict(full)["probability"]
    found = wb.fit(wb.Task(thinned, "y", population_rate=full["y"].mean()), name).predict(full)["probability"]
    assert found.mean() == pytest.approx(expected.mean(), abs=0.01)
    assert wb.metrics.log_loss(full["y"], found) == pytest.approx(wb.metrics.log_loss(full["y"], expected), abs=0.01)


def test_an_aggregated_table_is_judged_like_its_cases():
    cells = pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "n": [300, 100, 100, 300]})
    result = wb.benchmark(wb.Task(cells, "y", count="n"), "logit")
    assert result.summary().loc["logit", "auc"] == pytest.approx(0.75)
    assert_allclose(result.confusion(), [[300, 100], [100, 300]])


def test_costs_go_end_to_end():
    result = wb.benchmark(wb.datasets.task("german"), "logit", repeats=1)
    rows = result.predictions
    assert ((rows["predicted"] == "bad") == (rows["probability"] > 1 / 6)).all()
    counts = pd.crosstab(rows["truth"], rows["predicted"])
    assert result.summary().loc["logit", "cost"] == pytest.approx(
        (5 * counts.loc["bad", "good"] + counts.loc["good", "bad"]) / 1000
    )
    assert result.confusion().loc["bad", "good"] == counts.loc["bad", "good"]


def test_a_class_absent_from_a_fold_keeps_its_column(simulate):
    table = simulate("multiclass")
    table.loc[0, "y"] = "extreme"
    rows = wb.benchmark(wb.Task(table, "y"), ["multinomial_logit", DummyClassifier()], repeats=1).predictions
    assert (rows.loc[rows["row"] == 0, "probability_extreme"] == 0).all()
    assert rows["probability_high"].mean() == pytest.approx((table["y"] == "high").mean(), abs=0.02)


@pytest.mark.parametrize("final", ["refit", "ensemble", "fold"])
def test_the_test_sample_meets_the_final_model_and_changes_nothing(simulate, final):
    table, later = simulate(), simulate(seed=1)
    alone = wb.benchmark(wb.Task(table, "y"), "scorecard", repeats=1, final=final)
    both = wb.benchmark(wb.Task(table, "y", test=later), "scorecard", repeats=1, final=final)
    assert both.summary("auc")["auc"].item() == alone.summary("auc")["auc"].item()
    expected = wb.metrics.auc(later["y"], alone.model().predict(later)["probability"])
    assert both.summary("auc")["test_auc"].item() == pytest.approx(expected)


def test_the_ensemble_averages_the_folds_models(simulate):
    table = simulate()
    result = wb.benchmark(wb.Task(table, "y"), "logit", repeats=1)
    each = [
        wb.fit(wb.Task(table.iloc[split.train], "y"), "logit").predict(table)["probability"] for split in result.splits
    ]
    assert_allclose(result.model(final="ensemble").predict(table)["probability"], np.mean(each, axis=0))
    one = result.model(final="fold").predict(table)["probability"]
    assert sum(np.allclose(one, member) for member in each) == 1


def test_a_cutoff_moves_without_refitting(german):
    model = wb.fit(wb.datasets.task("german"), "scorecard")
    model.cutoff = "20%"
    assert 0.19 <= (model.predict(german)["predicted"] == "bad").mean() <= 0.2
    model.cutoff = "540 points"
    scores = model.predict(german)
    assert (scores["points"] == 540).any()
    assert ((scores["predicted"] == "bad") == (scores["points"] < 540)).all()


def test_aliases_run_one_learner_under_two_settings(simulate):
    result = wb.benchmark(wb.Task(simulate(), "y"), "coarse=scorecard,fine=scorecard", settings={"coarse.max_bins": 2})
    assert [learner.estimator.max_bins for learner in result.learners] == [2, 8]
    assert result.finding.leader == "fine"


def test_importance_finds_what_a_model_uses(simulate):
    table = simulate().assign(noise=np.random.default_rng(5).normal(size=400))
    importance = wb.benchmark(wb.Task(table, "y"), "logit").importance()["importance"]
    assert importance.index[0] == "income"
    assert abs(importance["noise"]) < 0.01 < importance["debt"]


def test_a_rival_meets_the_same_folds_and_the_same_share(simulate):
    table = simulate().assign(bureau=lambda t: (600 + 40 * t["income"]).round())
    task = wb.Task(table, "y", score="bureau", higher_is_safer="bureau", score_cutoff=570)
    result = wb.benchmark(task, "logit", repeats=1)
    folds = [wb.metrics.auc(table["y"][s.test], -table["bureau"][s.test]) for s in result.splits]
    assert result.summary().loc["bureau", "auc"] == pytest.approx(np.mean(folds))
    matched, flagged = result.at_rival_share().set_index("model"), table["bureau"] < 570
    assert_allclose(matched["flagged"], flagged.mean())
    assert matched.loc["bureau", "precision"] == pytest.approx(table["y"][flagged].mean())
    assert matched.loc["logit", "precision"] > matched.loc["bureau", "precision"]


def test_an_ensemble_reads_points_on_its_members_scale(simulate):
    task = wb.Task(simulate(), "y", cutoff="520points")
    cutoffs = [wb.fit(task, "scorecard", final=final, settings={"pdo": 40}).cutoff for final in ("refit", "ensemble")]
    assert cutoffs == pytest.approx([1 / 6, 1 / 6], abs=0.002)


def test_a_faulty_test_sample_is_pointed_out(simulate):
    table = simulate()
    faults = {"also development rows": table, "'home' is missing or unseen": simulate(seed=1).assign(home="boat")}
    for message, test in faults.items():
        (alert,) = alerts(wb.benchmark(wb.Task(table, "y", test=test), "logit", repeats=1))
        assert message in alert


def test_a_rival_that_scores_no_event_leaves_nothing_to_rank(simulate, tmp_path):
    table = simulate().assign(old=lambda t: t["income"].where(t["y"] == 0))
    result = wb.benchmark(wb.Task(table, "y", score="old"), "logit", repeats=1)
    assert set(result.summary()["verdict"]) == {"not ranked"}
    assert "cannot be ranked" in result.report(tmp_path).read_text(encoding="utf-8")
