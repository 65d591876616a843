"""Files in format 1 open and score as they did when they were written. Never rewrite them.

`saved/new.csv` has simulated rows, and `saved/NAME.csv` their scores by `saved/NAME.wbm`.
"""

from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import workbench as wb

SAVED = Path(__file__).with_name("saved")
FILES = sorted(SAVED.glob("*.wbm"))


def test_every_learner_has_a_file():
    assert set(wb.harness.LEARNERS) <= {path.stem for path in FILES}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_it_scores_as_it_did_and_can_be_validated(path, tmp_path):
    model = wb.load(path)
    wb.score(model, SAVED / "new.csv", tmp_path / "scores.csv")
    assert_frame_equal(pd.read_csv(tmp_path / "scores.csv"), pd.read_csv(path.with_suffix(".csv")), rtol=1e-6)
    assert wb.validate(model, wb.read_table(SAVED / "new.csv")).summary()["value"].notna().all()


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_format_1_model_predicts_the_same_after_saving_in_current_format(path, tmp_path):
    model = wb.load(path)
    table = wb.read_table(SAVED / "new.csv")
    migrated = wb.load(wb.save(model, tmp_path / path.name))
    # The ranges of unused columns are dropped, and their flags with them.
    ignored_columns = ["flags"] if model.get_unused_columns() else []
    expected = model.predict(table).drop(columns=ignored_columns)
    assert_frame_equal(migrated.predict(table).drop(columns=ignored_columns), expected, check_exact=True)


@pytest.mark.parametrize("name", ["scorecard", "logit", "cart"])
def test_format_1_model_scores_the_same_in_sql(name, dialect, run_sql):
    scores = run_sql(wb.load(SAVED / f"{name}.wbm"), wb.read_table(SAVED / "new.csv"), dialect)
    expected = pd.read_csv(SAVED / f"{name}.csv", keep_default_na=False)
    assert_frame_equal(scores, expected, check_dtype=False, rtol=1e-6)
