"""The unused columns are `name`, whose labels start with "zq", and `salary`, whose values are near 7,770,000."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import workbench as wb
from workbench import models
from workbench.deploy.model_file.archive import read_archive
from workbench.models.trees.hand_split import HandSplit

SAVED = Path(__file__).parents[1] / "saved"
MANUAL_BINS = {"name": {"groups": [["zq0"], ["zq1", "zq absent"]]}, "salary": {"edges": [7_770_002.5]}}
# The tree has no node at the second path.
MANUAL_SPLITS = {(): HandSplit("income", (0.0,)), (0, 0): HandSplit("name", groups=(("zq0",),))}
CARD = models.Scorecard(min_iv=0.5, bins=MANUAL_BINS)
TREE = models.TreeClassifier(max_depth=1, pruning="none")
LASSO = models.LassoClassifier(0.1)
FITS = {
    "baseline": ("baseline", {}),
    "best_variable": ("best_variable", {}),
    "burgess": (models.Burgess(min_iv=0.5), {}),
    "scorecard": ("scorecard", {"bins": MANUAL_BINS, "settings": {"min_iv": 0.5}}),
    "scorecard_ensemble": ("scorecard", {"bins": MANUAL_BINS, "settings": {"min_iv": 0.5}, "final": "ensemble"}),
    "stepwise_logit": (models.StepwiseLogit(criterion="bic"), {}),
    "lasso": (LASSO, {}),
    "lasso_with_no_terms": (models.LassoClassifier(50.0), {}),
    "mars": (models.MarsClassifier(max_terms=3), {}),
    "tree": (TREE, {"final": "fold"}),
    "manual_tree": (models.TreeClassifier(splits=MANUAL_SPLITS, finish=False), {}),
    "adaboost": (models.AdaBoostClassifier(n_estimators=2), {}),
    "gradient_boosting": (models.GradientBoostingClassifier(2, max_depth=1, early_stopping=False), {}),
    "random_forest": (models.RandomForestClassifier(2, max_features=None, max_depth=1), {}),
    "bagged_scorecards": (models.BaggingClassifier(CARD, 2, combine="vote"), {}),
    "segmented": (models.SegmentedClassifier(LASSO, by="income", segments=2, min_rows=50, min_events=5), {}),
    "stack": (models.StackClassifier({"card": CARD, "tree": TREE, "lasso": LASSO}), {}),
    "two_stage": (models.TwoStageClassifier(CARD, models.LassoRegressor(50.0), step=1), {}),
    "one_vs_all": (models.OneVersusAll(CARD), {}),
}


@pytest.fixture(scope="module")
def task(simulate):
    table = simulate(rows=600)[["income", "y"]]
    rng = np.random.default_rng(1)
    table.insert(0, "name", rng.choice(["zq0", "zq1", "zq2", "ZQ2"], len(table), p=[0.3, 0.3, 0.35, 0.05]))
    table.insert(0, "salary", 7_770_000.0 + rng.integers(0, 6, len(table)))
    return wb.Task(table, "y")


def read_text(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist())).lower()


def assert_no_unused_values(path):
    assert not re.search(rb"zq[012 ]", read_text(path))
    assert not re.search(rb"(?<![\w.])77700\d\d\b", read_text(path))
    for array in read_archive(path)[1]:
        assert array.dtype.kind != "f" or not (np.abs(array - 7_770_000) < 10).any()


@pytest.mark.parametrize("name", FITS)
def test_file_holds_no_values_of_unused_columns(name, task, tmp_path):
    learner, options = FITS[name]
    model = wb.fit(task, learner, **options)
    assert model.get_unused_columns() >= {"name", "salary"}
    path = wb.save(model, tmp_path / "model.wbm")
    assert_no_unused_values(path)

    loaded = wb.load(path)
    assert loaded.schema.types == model.schema.types
    assert model.schema.columns[1].levels == ("zq0", "zq1", "zq2")
    new = pd.concat([task.table, pd.DataFrame({"salary": [1.0, None], "name": ["new", None], "income": [9, None]})])
    assert_frame_equal(loaded.predict(new), model.predict(new), check_exact=True)
    assert_frame_equal(wb.validate(loaded, task.table).summary(), wb.validate(model, task.table).summary())


def test_file_holds_values_of_used_columns(task, tmp_path):
    path = wb.save(wb.fit(task, "logit"), tmp_path / "model.wbm")
    assert b"zq0" in read_text(path)
    assert any((array == 7_770_000).any() for array in read_archive(path)[1] if array.dtype.kind == "f")


def test_reasons_for_exclusion_stay(task, tmp_path):
    model = wb.fit(task, CARD)
    loaded = wb.load(wb.save(model, tmp_path / "model.wbm"))
    assert loaded.estimator.dropped_ == model.estimator.dropped_
    assert loaded.estimator.dropped_.keys() == {"name", "salary"}


def test_note_on_collinear_terms_names_no_labels(simulate, tmp_path):
    table = simulate().dropna()
    table["copy"] = table["home"].map({"own": "zq0", "rent": "zq1's", "other": 'zq2 "\\'})
    loaded = wb.load(wb.save(wb.fit(wb.Task(table, "y"), "logit"), tmp_path / "model.wbm"))
    assert_no_unused_values(tmp_path / "model.wbm")
    assert loaded.notes == ["Dropped, because other terms determine them: 'copy[redacted]'."]


def test_extracted_rules_hold_no_unused_values(task, tmp_path):
    loaded = wb.load(wb.save(wb.fit(task, TREE), tmp_path / "tree.wbm"))
    rules = wb.extract_rules(task, loaded, max_rules=2).model()
    assert_no_unused_values(wb.save(rules, tmp_path / "rules.wbm"))


def test_unused_formatted_columns_keep_no_spellings(simulate, tmp_path):
    table = simulate()[["income", "y"]]
    table["opened"] = [f"{13 + index % 10}/01/1987" for index in range(len(table))]
    path = wb.save(wb.fit(wb.Task(table, "y", keep=["opened"]), TREE), tmp_path / "model.wbm")
    assert b"/01/1987" not in read_text(path)
    assert len(wb.load(path).estimator.predict(table)) == len(table)


@pytest.mark.parametrize("name", ["baseline", "best_variable"])
def test_format_1_file_is_redacted_when_saved_again(name, tmp_path):
    assert b'"rent"' in read_text(SAVED / f"{name}.wbm")
    assert b'"rent"' not in read_text(wb.save(wb.load(SAVED / f"{name}.wbm"), tmp_path / "model.wbm"))
