"""Special codes are never amounts, in any learner, saved model or export. All data is simulated."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import workbench as wb
from workbench.core.errors import OptionError
from workbench.stats.trees.chaid import bonferroni

SMALL_ENSEMBLE = {"n_estimators": 20}
LEARNERS = {
    **{name: {} for name in ("logit", "lasso", "mars", "cart", "c45", "chaid", "scorecard", "best_variable", "mlp")},
    "svm": {"C": 1.0, "sigma": 2.0},
    "kpclr": {},
    "random_forest": SMALL_ENSEMBLE,
    "rotation_forest": SMALL_ENSEMBLE,
    "gradient_boosting": {},
}
OTHER_CODES = {-9: 999_999, -8: 20.5, -7: -1000}


@pytest.mark.parametrize("name", LEARNERS)
def test_predictions_follow_the_risk_of_each_code_and_not_its_value(coded, name):
    table, new_rows = coded()
    model = wb.fit(wb.Task(table, "y", special=list(OTHER_CODES)), name, settings=LEARNERS[name])
    recoded_task = wb.Task(table.replace({"months": OTHER_CODES}), "y", special=list(OTHER_CODES.values()))
    recoded_model = wb.fit(recoded_task, name, settings=LEARNERS[name])
    scores = model.predict(new_rows)
    recoded_scores = recoded_model.predict(new_rows.replace({"months": OTHER_CODES, "income": OTHER_CODES}))
    assert_frame_equal(scores, recoded_scores, atol=1e-6)
    probability = model.predict(table)["probability"].groupby(table["months"]).mean()
    assert probability[-9] > 0.6
    assert probability[-8] < 0.3


@pytest.mark.parametrize("name", ["logit", "cart", "scorecard", "gradient_boosting"])
def test_saved_model_flags_only_the_codes_that_training_lacked(coded, name, tmp_path):
    table, new_rows = coded()
    fitted = wb.fit(wb.Task(table, "y", special=["-9", "-8", "-7"]), name)
    model = wb.load(wb.save(fitted, tmp_path / "model.wbm"))
    assert_frame_equal(model.predict(new_rows), fitted.predict(new_rows))
    flags = model.predict(pd.DataFrame({"months": [-9, -8, -7, -5, 10], "income": 50.0}))["flags"]
    assert flags.tolist() == ["", "", "unseen: months", "out of range: months", ""]


def test_regression_has_a_term_per_code(coded):
    model = wb.fit(wb.Task(coded()[0], "y", special=[-9, -8, -7]), "logit")
    assert {"months", "months[code -9]", "months[code -8]", "months[missing]"} <= set(model.summary().index)
    assert model.summary().loc["months", "coefficient"] == pytest.approx(0.1, abs=0.03)


def test_rules_name_the_codes_and_cover_each_row_once(coded):
    table, new_rows = coded()
    model = wb.fit(wb.Task(table, "y", special=[-9, -8, -7]), "cart")
    rules = model.rules()
    assert "code -9" in rules.text()
    assert "code -7" not in rules.text()
    assert "code -7" in rules.text(complete=True)
    np.testing.assert_allclose(rules.predict_proba(new_rows)[:, 1], model.predict(new_rows)["probability"])


@pytest.mark.parametrize("algorithm", ["cart", "chaid"])
def test_manual_split_keeps_the_branch_of_each_code(coded, algorithm, tmp_path):
    builder = wb.TreeBuilder(wb.Task(coded()[0], "y", special=[-9, -8, -7]), algorithm)
    builder.split(0, "months")
    model = wb.load(wb.save(builder.model(), tmp_path / "tree.wbm"))
    probability = model.predict(pd.DataFrame({"months": [-9, -8], "income": 50.0}))["probability"]
    assert probability[0] > 0.7
    assert probability[1] < 0.35


def test_monotone_boosting_leaves_codes_outside_the_trend(coded):
    task = wb.Task(coded()[0], "y", special=[-9, -8])
    model = wb.fit(task, "gradient_boosting", settings={"increasing": ["months"]})
    probability = model.predict(pd.DataFrame({"months": [-9, *range(41)], "income": 50.0}))["probability"]
    assert (np.diff(probability[1:]) >= 0).all()
    assert probability[0] > probability[1] + 0.4


def test_pipeline_gets_missing_values_unless_it_starts_with_bins(coded):
    task = wb.Task(coded()[0], "y", special=[-9, -8])
    rows = pd.DataFrame({"months": [-9, -8, np.nan], "income": 50.0})
    imputing = wb.fit(task, make_pipeline(SimpleImputer(), LogisticRegression()))
    assert imputing.predict(rows)["probability"].nunique() == 1
    binning = wb.fit(task, make_pipeline(wb.preprocessing.WoeEncoder(), LogisticRegression()))
    assert binning.predict(rows)["probability"].nunique() == 3


def test_task_reports_and_validates_its_codes(coded):
    table = coded()[0]
    task = wb.Task(table, "y", special=[-9, -7])
    assert "-9 (in 1 column)" in task.notes[-2]
    assert "'-7', which no predictor holds" in task.notes[-1]
    assert task.fingerprint != wb.Task(table, "y").fingerprint
    with pytest.raises(OptionError, match="finite numbers or labels"):
        wb.Task(table, "y", special=[np.nan])
    with pytest.raises(OptionError, match="limit of 50"):
        wb.Task(table, "y", special=range(51))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 3), st.integers(1, 3), st.integers(2, 3))
def test_chaid_counts_the_merges_of_floating_categories(ordered_count, floating_count, group_count):
    category_count = ordered_count + floating_count
    partitions = set()
    for groups in itertools.product(range(group_count), repeat=category_count):
        runs = [group for group, _ in itertools.groupby(groups[:ordered_count])]
        if len(set(groups)) == group_count and len(runs) == len(set(runs)):
            partitions.add(tuple(pd.factorize(np.array(groups))[0]))
    assert bonferroni(category_count, group_count, ordered=True, floating=floating_count) == len(partitions)
