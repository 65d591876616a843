import os
import sqlite3

import numpy as np
import pandas as pd
import pytest
import sqlglot
from pandas.testing import assert_frame_equal

import workbench as wb

SMALL = {"n_estimators": 6}
ENSEMBLES = ["bagging", "adaboost", "random_forest", "gradient_boosting"]
EVERY_KIND = ["baseline", "best_variable", "lasso", "mars", "cart", "c45", "chaid"]
CASES = [
    *((name, kind, {}) for name in EVERY_KIND for kind in ("binary", "multiclass", "regression")),
    *((name, kind, SMALL) for name in ENSEMBLES for kind in ("binary", "multiclass", "regression")),
    *((name, "binary", {}) for name in ("scorecard", "burgess", "logit", "probit", "cloglog", "stepwise_logit", "lp")),
    ("scorecard", "binary", {"special": [0]}),
    ("scorecard", "multiclass", {}),
    ("linear", "regression", {}),
    ("multinomial_logit", "multiclass", {}),
    ("ordinal_logit", "ordinal", {}),
    ("cart", "binary", {"pruning": "none", "min_samples_leaf": 1}),
    ("segmented", "binary", {"by": "home", "min_rows": 50, "min_events": 10}),
    ("segmented", "regression", {"method": "tree", "min_rows": 100}),
    ("bagging", "binary", SMALL | {"estimator": "logit", "combine": "vote"}),
    ("adaboost", "multiclass", SMALL | {"estimator": "multinomial_logit", "variant": "m1"}),
]


@pytest.fixture
def check_scores(dialects, run_sql):
    def check(model, table, **options):
        expected = model.predict(table, **options)
        expected = expected.astype({name: object for name in expected if expected[name].dtype.kind == "O"})
        for dialect in dialects:
            scores = run_sql(model, table, dialect, **options)
            assert_frame_equal(scores, expected, check_dtype=False, rtol=1e-12, atol=1e-9, obj=dialect)

    return check


@pytest.mark.parametrize(("name", "kind", "settings"), CASES)
def test_sql_gives_what_python_does(name, kind, settings, awkward, check_scores):
    task, new = awkward(kind)
    check_scores(wb.fit(task, name, settings=settings), new)


@pytest.mark.skipif("WORKBENCH_TEST_POSTGRES" not in os.environ, reason="It needs a PostgreSQL server; see .ci/run.")
def test_postgres_takes_extreme_values(awkward, check_scores):
    task, new = awkward()
    for name in ("logit", "probit", "cloglog"):
        check_scores(wb.fit(task, name), new.assign(debt=np.resize([1e100, -1e100], len(new))))


@pytest.mark.parametrize("settings", [{}, {"grades": 1}, {"grade_floors": [500, 520.5, 540]}])
def test_grades_are_those_of_python(settings, awkward, check_scores):
    task, new = awkward()
    check_scores(wb.fit(task, "scorecard", settings=settings), new, grades=True)


def test_only_a_scorecard_exports_grades(awkward, tmp_path):
    with pytest.raises(wb.WorkbenchError, match="drop --grades"):
        wb.export(wb.fit(awkward()[0], "cart"), tmp_path / "model.sql", grades=True)


def test_rules_folds_and_a_moved_cutoff(awkward, check_scores):
    task, new = awkward()
    check_scores(wb.extract_rules(task, wb.fit(task, "logit")).model(), new)
    check_scores(wb.fit(task, "scorecard", final="ensemble"), new)
    for name in ("scorecard", "cart"):
        model = wb.fit(task, name)
        model.cutoff = "30%"  # This is the very probability of some rows.
        check_scores(model, new)


def test_truth_values_dates_and_codes_stored_as_numbers(check_scores):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"flag": random.random(300) < 0.5, "branch": random.choice([10.0, 20.0, 0.0], 300)})
    table["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(400, size=300), "D")
    y = table["flag"] + (table["branch"] == 10) / 1 + (table["day"] > "2020-07-01") + random.normal(size=300) > 1.5
    task = wb.Task(table.assign(y=y), "y", categorical="branch", keep="day")
    check_scores(wb.fit(task, "scorecard"), table)


def test_a_deep_tree_does_not_overflow_sqlite(check_scores):
    table = pd.DataFrame({"x": np.arange(200.0) + 0.5, "y": np.arange(200) % 2})
    model = wb.fit(wb.Task(table, "y"), "cart", settings={"pruning": "none", "min_samples_leaf": 1})
    assert model.estimator.tree_.nodes()["depth"].max() > 100
    check_scores(model, table)


def test_a_missing_column_is_an_error_in_sqlite_too(awkward, run_sql):
    task, new = awkward()
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        run_sql(wb.fit(task, "logit"), new.drop(columns="home"), "sqlite")


@pytest.mark.parametrize("dialect", ["mysql", "tsql", "snowflake", "bigquery", "oracle", "spark"])
def test_other_dialects_parse(dialect, awkward, tmp_path):
    path = wb.export(wb.fit(awkward()[0], "scorecard"), tmp_path / "card.sql", dialect=dialect)
    assert sqlglot.parse_one(path.read_text("utf-8"), dialect).named_selects[:2] == ["probability", "predicted"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("mlp", {"to": "sql"}, "cannot hold this MLPClassifier"),
        ("logit", {"to": "xlsx"}, "A workbook holds"),
        ("logit", {"to": "rules"}, "Only a tree or a rule set"),
        ("logit", {"to": "sql", "dialect": "postgress"}, "did you mean 'postgres'"),
        ("logit", {}, "no format"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(name, options, message, awkward, tmp_path):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.export(wb.fit(awkward()[0], name), tmp_path / "model", **options)
    assert not list(tmp_path.iterdir())


def test_too_many_nodes_are_refused(simulate, tmp_path):
    with pytest.raises(wb.WorkbenchError, match="past the limit of 50,000"):
        wb.export(wb.fit(wb.Task(simulate(rows=5000), "y"), "random_forest"), tmp_path / "forest.sql")


def test_empty_rows_unseen_points_and_reasons_at_a_high_cutoff(awkward, check_scores):
    task, new = awkward()
    model = wb.fit(task, "scorecard", settings={"unseen": "riskiest"})
    model.cutoff = "85%"
    assert model.predict(new)["predicted"].isna().sum() == 1
    check_scores(model, new)


@pytest.mark.parametrize("name", ["logit", "mars", "cart", "chaid", "gradient_boosting", "scorecard", "burgess"])
def test_queries_follow_special_codes(coded, name, check_scores):
    table, new_rows = coded()
    table["y"] = table["y"].map({0: "good", 1: "bad"})
    params = SMALL if name in ENSEMBLES else {}
    check_scores(wb.fit(wb.Task(table, "y", event="bad", special=[-9, -8, -7]), name, settings=params), new_rows)
