"""Scores and grades of ordered levels, on simulated data."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import workbench as wb
from workbench.workflows.task_file import parse_score_order

LEVELS = ["Low", "Medium", "High"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    probability = rng.uniform(0.05, 0.65, 600)
    rank = np.digitize(probability, [0.3, 0.5])
    y = 1 * (rng.random(600) < probability)
    return pd.DataFrame({"risk": np.array(LEVELS)[rank], "rank": rank, "pd": probability, "y": y})


def compute_auc(table, **options):
    return wb.evaluate(wb.Task(table, "y", **{"score": "risk"} | options)).summary().loc["risk", "auc"]


def test_each_source_of_order_gives_the_auc_of_the_ranks(table):
    expected = pytest.approx(roc_auc_score(table["y"], table["rank"]))
    assert compute_auc(table, score_order=LEVELS) == expected
    assert compute_auc(table, score_order={"Risk": LEVELS[::-1]}, higher_is_safer="risk") == expected
    assert compute_auc(table.assign(risk=pd.Categorical(table["risk"], LEVELS, ordered=True))) == expected
    assert compute_auc(table, score=["risk", "pd"]) == expected
    assert compute_auc(table.assign(pd=-table["pd"]), score=["risk", "pd"], higher_is_safer="pd") == expected
    assert compute_auc(table.assign(risk=np.array([7, 2, 5])[table["rank"]]), score_order=[7, 2, 5]) == expected


@given(st.permutations(LEVELS))
def test_declared_order_overrides_outcomes_and_dtype(table, order):
    ordered = table.assign(risk=pd.Categorical(table["risk"], LEVELS, ordered=True))
    task = wb.Task(ordered, "y", score="risk", score_order=order, only="y")
    assert task.development.outcomes.scores["risk"].tolist() == [order.index(label) + 1 for label in table["risk"]]


@pytest.mark.parametrize(
    ("options", "flagged"),
    [
        ({"score_order": LEVELS, "score_cutoff": "low"}, ["Medium", "High"]),
        ({"score_order": LEVELS, "score_cutoff": {"risk": "Medium"}}, ["High"]),
        ({"score_order": LEVELS[::-1], "higher_is_safer": "risk", "score_cutoff": "Medium"}, ["High"]),
    ],
)
def test_cutoff_names_a_level(table, options, flagged):
    result = wb.evaluate(wb.Task(table, "y", score="risk", **options))
    assert result.confusion("risk").to_numpy()[:, 1].sum() == table["risk"].isin(flagged).sum()


def test_riskier_of_two_levels_is_flagged_by_default(table):
    subset = table[table["risk"] != "Medium"]
    result = wb.evaluate(wb.Task(subset, "y", score="risk", score_order=["Low", "High"]))
    assert result.confusion("risk").to_numpy()[:, 1].sum() == (subset["risk"] == "High").sum()


def test_test_table_uses_the_development_order(table):
    test = table[table["risk"] != "Low"].assign(risk=lambda rows: rows["risk"].str.upper())
    task = wb.Task(table, "y", score="risk", score_order=LEVELS, test=test)
    assert task.held_out.outcomes.scores["risk"].tolist() == (test["rank"] + 1).tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "order is unknown; list them in --score-order"),
        ({"score_order": ["Low", "High"]}, "has 'Medium', which the order"),
        ({"score_order": [*LEVELS, "Low"]}, "each listed once"),
        ({"score_order": ["A", "B"]}, "no level of 'risk'"),
        ({"score_order": {"pd": LEVELS}}, "names 'pd', which --score does not"),
        ({"score_order": LEVELS, "score_cutoff": "Mediun"}, "did you mean 'Medium'"),
        ({"score": "pd", "score_cutoff": "Low"}, "takes a number"),
        ({"score": (), "score_order": LEVELS}, "needs --score"),
    ],
)
def test_invalid_order_or_cutoff_is_rejected(table, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.Task(table, "y", **{"score": "risk"} | options)


@pytest.mark.parametrize(
    "options", [{"score": "pd"}, {"score": "risk", "score_order": LEVELS}, {"score_order": LEVELS}]
)
def test_validation_lists_grades_in_order_whatever_the_outcomes(table, options):
    flipped = table.assign(y=1 - table["y"])
    assert wb.validate(None, flipped, target="y", grade="risk", **options).grades().index.tolist() == LEVELS


def test_validation_measures_a_score_of_levels(table):
    result = wb.validate(None, table[300:], target="y", score="risk", score_order=LEVELS, reference=table[:300])
    expected = [roc_auc_score(rows["y"], rows["rank"]) for rows in (table[:300], table[300:])]
    assert result.performance()["auc"].tolist() == pytest.approx(expected)
    assert result.grades().index.tolist() == LEVELS


def test_grades_without_an_order_are_listed_by_frequency(table):
    result = wb.validate(None, table, target="y", grade="risk")
    assert result.grades()["cases"].is_monotonic_decreasing


def test_command_line_order_keeps_commas_and_equals_signs_in_levels():
    table = pd.DataFrame({"band": ["<=1,000", ">1,000"], "risk": ["a", "b"]})
    assert parse_score_order(["<=1,000", ">1,000"], table, ["band"]) == ["<=1,000", ">1,000"]
    assert parse_score_order(["risk=a,b"], table, ["band", "risk"]) == {"risk": ["a", "b"]}
