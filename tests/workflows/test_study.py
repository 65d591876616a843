import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.multitest import multipletests

import workbench as wb
from workbench.plots.study import undivided_groups

MODELS = ["baseline", "best_variable", "logit", "scorecard"]
ODD = "<b>50%_of|$x$ & co"


@pytest.fixture(scope="module")
def tasks(simulate):
    return {name: wb.Task(simulate(rows=200, seed=seed), "y") for seed, name in enumerate([ODD, *"bcdef"])}


@pytest.fixture(scope="module")
def result(tasks):
    return wb.study(tasks, MODELS, folds=3, repeats=1)


def test_each_figure_is_that_of_a_benchmark(tasks, result):
    alone = wb.benchmark(tasks["c"], MODELS, folds=3, repeats=1).summary()
    for measure in ("auc", "brier"):
        assert result.table(measure)["c"].to_dict() == alone[measure].to_dict()


def test_ranks_and_tests_match_scipy_and_statsmodels(result):
    aucs = result.table()
    assert result.ranks()["auc"].to_dict() == aucs.rank(ascending=False).mean(axis=1).to_dict()
    assert result.ranks()["brier"].to_dict() == result.table("brier").rank().mean(axis=1).to_dict()
    assert result.friedman()[:2] == pytest.approx(tuple(stats.friedmanchisquare(*aucs.to_numpy())))
    pairs = result.compare()
    assert len(pairs) == 6
    assert_allclose(pairs["p_unadjusted"], 2 * stats.norm.sf(pairs["difference"] / np.sqrt(4 * 5 / 36)))
    assert_allclose(pairs["p_value"], multipletests(pairs["p_unadjusted"], method="holm")[1])
    assert ((pairs["nemenyi_p"] < 0.05) == (pairs["difference"] > result.friedman().critical_difference)).all()


def test_a_control_narrows_the_tests(tasks):
    pairs = wb.study(tasks, MODELS[:3], control="best_variable", folds=2, repeats=1).compare()
    assert np.sign(pairs["difference"]).to_dict() == {"logit": -1, "baseline": 1}
    assert set(pairs["against"]) == {"best_variable"}


def test_the_report_and_its_tables_keep_text_as_text(result, tmp_path):
    page = result.report(tmp_path).read_text(encoding="utf-8")
    assert "&lt;b&gt;50%_of" in page
    assert "<b>50%" not in page
    assert page.count("<img") == 2
    assert "Clearly worse than logit: best_variable and baseline." in page
    assert_allclose(pd.read_csv(tmp_path / "auc.csv", index_col="model"), result.table())
    best = f"{result.table()[ODD].max():.3f}"
    latex, markdown = ((tmp_path / f"auc.{ending}").read_text(encoding="utf-8") for ending in ("tex", "md"))
    assert r"\textless{}b\textgreater{}50\%\_of\textbar{}\$x\$ \& co" in latex
    assert rf"\textbf{{{best}}}" in latex
    assert r"\<b\>50%\_of\|\$x\$ \& co" in markdown
    assert f"**{best}**" in markdown
    assert {text.get_text() for text in result.plot("time").texts} == set(MODELS)
    plt.close("all")


def test_bars_join_the_longest_runs_within_the_critical_difference():
    assert undivided_groups(np.array([1, 1.5, 2.2, 2.4, 5, 7, 7.5]), 1) == [(0, 1), (1, 3), (5, 6)]


def test_a_failed_model_ranks_last_where_it_failed(tasks, simulate, tmp_path):
    class Picky(LogisticRegression):
        def fit(self, X, y):
            if len(X) < 100:
                raise ValueError("Too small")
            return super().fit(X, y)

    sets = {"large": tasks["b"], "small": wb.Task(simulate(rows=90), "y")}
    found = wb.study(sets, [Picky(), "baseline"], folds=3, repeats=1)
    assert found.ranks()["auc"].tolist() == [1.5, 1.5]
    assert found.efficiency()["auc"]["Picky"] == found.table()["large"]["Picky"]
    assert "Picky failed on small, and ranks last there" in found.report(tmp_path).read_text(encoding="utf-8")


def test_a_file_gives_what_python_does(simulate, tmp_path):
    table = simulate().assign(y=lambda rows: rows["y"].map({0: "good", 1: "bad"}), part=np.arange(400) % 2)
    table.to_csv(tmp_path / "loans.csv", sep=";", decimal=",", index=False)
    (tmp_path / "s.toml").write_text(
        """
        models = ["logit", "small=cart"]
        measures = "cost"
        folds = 3
        repeats = 1
        seed = 4
        [settings]
        small.max_depth = 2
        [datasets.loans]
        file = "loans.csv"
        target = "y"
        event = "bad"
        exclude = "home"
        cost-fn = 3
        fold_column = "part"
        [datasets.again]
        bundled = "german"
        folds = 2
        """,
        encoding="utf-8-sig",
    )
    found = wb.study(tmp_path / "s.toml").table()
    shared = {"models": ["logit", "small=cart"], "settings": {"small.max_depth": 2}, "seed": 4}
    loans = wb.Task(table, "y", event="bad", exclude="home", costs=wb.Costs(3, 1))
    for name, alone in {
        "loans": wb.benchmark(loans, fold_column="part", **shared),
        "again": wb.benchmark(wb.datasets.task("german"), folds=2, repeats=1, **shared),
    }.items():
        assert found[name].to_dict() == pytest.approx(alone.summary("cost")["cost"].to_dict())


def test_the_bundled_study_runs():
    found = wb.study(models=["baseline", "scorecard"], folds=2)
    assert found.table().shape == (2, 5)
    assert found.ranks()["auc"].to_dict() == {"scorecard": 1, "baseline": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("models = [logit]", "not valid TOML"),
        ("", r"\[datasets.loans\]"),
        ("modles = []\n[datasets.german]", "did you mean 'models'"),
        ("folds = '5'\n[datasets.german]", "folds takes a whole number"),
        ("models = ['logit']\n[datasets.german]", "at least two"),
        ("control = 'nobody'\n[datasets.german]", "no model 'nobody'"),
        ("measures = ['rmse']\n[datasets.german]", "does not serve a binary task"),
        ("[datasets.loans]", "'loans': It needs a file"),
        ("[datasets.loans]\nfile = 'none.csv'", "none.csv"),
        ("[datasets.german]\nexclude = 'agee'", "data set 'german': .* did you mean 'age'"),
        ("[datasets.german]\n[datasets.lending_club]\ntarget = 'int_rate'", "a study each"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, message, tmp_path):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.study(tmp_path / "s.toml")
