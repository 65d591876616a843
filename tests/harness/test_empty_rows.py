"""A row with every input missing gets no prediction, by every route."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression

import workbench as wb

SAVED = Path(__file__).parents[1] / "deploy" / "saved"
NEW_ROWS = pd.DataFrame({"income": [np.nan, np.nan, 0.5], "debt": [np.nan, 1.0, 0.2], "home": [None, None, "own"]})


@pytest.mark.parametrize(
    ("learner", "kind"),
    [
        *((name, "binary") for name in ("scorecard", "burgess", "logit", "cart", "svm", "baseline")),
        (LogisticRegression(), "binary"),
        ("multinomial_logit", "multiclass"),
        ("gradient_boosting", "regression"),
    ],
)
def test_empty_row_gets_no_prediction(learner, kind, simulate):
    scores = wb.fit(wb.Task(simulate(kind), "y"), learner).predict(NEW_ROWS)
    assert scores["predicted"].isna().tolist() == [True, False, False]
    assert learner == "baseline" or "missing: income" in scores["flags"][0]


def test_empty_row_gets_no_grade_or_reasons(simulate, run_sql, dialects, recalculate_workbooks, tmp_path):
    model = wb.fit(wb.Task(simulate(), "y"), "scorecard", settings={"unseen": "riskiest"})
    names = ["grade", "reason_1", "reason_2", "reason_3", "reason_4"]
    assert model.estimator.reasons(NEW_ROWS)["reason_1"][0] == "income"
    expected = model.predict(NEW_ROWS, grades=True)[names].astype(object).fillna("").to_numpy().tolist()
    assert expected[0] == [""] * len(names)
    assert all(expected[1][:2])
    tables = [run_sql(model, NEW_ROWS, dialect, grades=True) for dialect in dialects]
    tables += recalculate_workbooks([wb.export(model, tmp_path / "card.xlsx", grades=True, data=NEW_ROWS)])
    for table in tables:
        assert table[names].fillna("").to_numpy().tolist() == expected


def test_empty_row_is_decided_if_training_had_one(simulate):
    table = simulate()
    table.loc[:5, ["income", "debt", "home"]] = None
    assert wb.fit(wb.Task(table, "y"), "scorecard").predict(NEW_ROWS)["predicted"].notna().all()


def test_unused_column_does_not_make_a_row_decidable(simulate):
    model = wb.fit(wb.Task(simulate().assign(constant=1.0), "y", keep="constant"), "logit")
    assert model.predict(NEW_ROWS.assign(constant=1.0))["predicted"].isna().tolist() == [True, False, False]


@pytest.mark.parametrize("labels", [(0, 1), (False, True), ("good", "bad")])
def test_file_row_with_only_a_key_keeps_the_labels_of_the_others(labels, simulate, tmp_path):
    table = simulate()
    model = wb.fit(wb.Task(table.assign(y=np.take(labels, table["y"])), "y", event=labels[1]), "scorecard")
    model = wb.load(wb.save(model, tmp_path / "card.wbm"))
    (tmp_path / "new.csv").write_text("id,income,debt,home\n1,,,\n2,-3,3,rent\n", "utf-8")
    (tmp_path / "full.csv").write_text("id,income,debt,home\n2,-3,3,rent\n", "utf-8")

    assert wb.score(model, tmp_path / "new.csv", tmp_path / "scores.csv").undecided_count == 1
    wb.score(model, tmp_path / "full.csv", tmp_path / "expected.csv")
    scores = pd.read_csv(tmp_path / "scores.csv", dtype=str, keep_default_na=False)
    assert scores["predicted"].tolist() == ["", pd.read_csv(tmp_path / "expected.csv", dtype=str)["predicted"][0]]
    wb.score(model, tmp_path / "new.csv", tmp_path / "scores.parquet")
    assert pd.read_parquet(tmp_path / "scores.parquet")["predicted"].dropna().tolist() == [labels[1]]


def test_format_1_scorecard_keeps_its_decisions_and_reasons_after_saving(tmp_path):
    model = wb.load(wb.save(wb.load(SAVED / "scorecard.wbm"), tmp_path / "card.wbm"))
    table = wb.read_table(SAVED / "new.csv")
    reasons = model.predict(table).filter(like="reason")
    model.cutoff = "90%"
    assert_frame_equal(model.predict(table).filter(like="reason"), reasons)
    assert model.predict(dict.fromkeys(model.inputs.names))["predicted"].notna().all()
