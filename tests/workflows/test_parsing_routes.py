"""A cell means the same in training, in `predict`, in a test sample, in `validate` and in every chunk of `score`."""

import io
import unicodedata
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from typer.testing import CliRunner

import workbench as wb
from workbench.cli import load_app
from workbench.io import chunks

LABEL_SPELLINGS = {
    "café": ["café", unicodedata.normalize("NFD", "café"), "café\u200b", " Café"],
    "rent": ["rent", "\ufeffrent", "RENT ", "rent\xa0"],
    "7": ["7", "7.0", "007"],
    None: ["", "NULL", "#N/A", "\\N", "Exempt"],
}
NUMBER_WRITERS = {
    "plain": lambda cents: f"{cents / 100:.2f}",
    "dollars": lambda cents: f"(${-cents / 100:,.2f})" if cents < 0 else f"${cents / 100:,.2f}",
    "euros": lambda cents: f"{cents / 100:,.2f} €".translate(str.maketrans(",.", ".,")).replace(",00", ""),
    "percent": lambda cents: f"{cents}%",
    "months": lambda cents: f" {cents / 100:.2f} months",
}
DATE_WRITERS = {
    "iso": lambda date: f"{date:%Y-%m-%d}",
    "day first": lambda date: f"{date:%d/%m/%Y}",
    "month first": lambda date: f"{date.month}/{date.day}/{date.year}",
    "zoned": lambda date: date.tz_localize("Europe/Berlin").isoformat(),
}
BOOLEAN_SPELLINGS = [("False", "True"), ("0", "1"), ("FALSE", "TRUE"), ("0.0", "1.0")]


def simulate_clean_table(row_count, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "amount": rng.integers(-50, 300, row_count) * rng.choice([1_000, 1_037], row_count) / 100,
            "opened": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 500, row_count), "D"),
            "home": rng.choice(np.array(list(LABEL_SPELLINGS), dtype=object), row_count),
            "flag": rng.random(row_count) < 0.4,
        }
    )
    risk = table["amount"] / 1500 + table["opened"].dt.month / 8 + (table["home"] == "café") + table["flag"] - 2.5
    table["bad"] = (rng.random(row_count) < expit(risk)).astype(int)
    table.loc[rng.random(row_count) < 0.1, "amount"] = np.nan
    return table


def write_cells(table, number_form, date_form, booleans, seed):
    rng = np.random.default_rng(seed)

    def write_amount(value):
        return (
            rng.choice(["", "n/a", "?", "exempt"])
            if np.isnan(value)
            else NUMBER_WRITERS[number_form](round(value * 100))
        )

    def write_label(label):
        spellings = LABEL_SPELLINGS[None if pd.isna(label) else label]
        return spellings[rng.integers(len(spellings))]

    return pd.DataFrame(
        {
            "amount": [str(write_amount(value)) for value in table["amount"]],
            "opened": [DATE_WRITERS[date_form](date) for date in table["opened"]],
            "home": [write_label(label) for label in table["home"]],
            "flag": [booleans[flag] for flag in table["flag"].tolist()],
            "bad": table["bad"].astype(str),
        }
    )


def score_file(model, path, **reading):
    output_path = path.with_name("scores.parquet")
    wb.score(model, path, output_path, **reading)
    scores = pd.read_parquet(output_path)
    return scores["probability" if "probability" in scores else "predicted"].to_numpy()


def fit_identity(cells, values, **options):
    """Return a model that predicts the parsed value of `x`."""
    return wb.fit(wb.Task({"x": cells, "y": values}, "y", kind="regression", **options), "linear")


def run_command(*arguments):
    result = CliRunner().invoke(load_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "PART_BYTES", 300)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    number_form=st.sampled_from(list(NUMBER_WRITERS)),
    date_form=st.sampled_from(list(DATE_WRITERS)),
    booleans=st.sampled_from(BOOLEAN_SPELLINGS),
    chunk_bytes=st.sampled_from([200, 500, 1 << 20]),
    seed=st.integers(0, 1000),
)
def test_every_route_gives_one_probability(number_form, date_form, booleans, chunk_bytes, seed, tmp_path, monkeypatch):
    clean_training = simulate_clean_table(300, seed)
    clean_later = simulate_clean_table(30, seed + 1)
    training = write_cells(clean_training, number_form, date_form, BOOLEAN_SPELLINGS[0], seed)
    training["home"] = training["home"].replace("007", "7")  # In training, other zeros make another code.
    later = write_cells(clean_later, number_form, date_form, booleans, seed)
    training.to_csv(tmp_path / "training.csv", index=False)
    later.to_csv(path := tmp_path / "later.csv", index=False)
    clean_model = wb.fit(wb.Task(clean_training, "bad", keep="opened"), "logit")
    expected = clean_model.predict(clean_later)["probability"]

    table = wb.read_table(tmp_path / "training.csv", na_values="Exempt")
    task = wb.Task(table, "bad", keep="opened", test=later)
    model = wb.load(wb.save(wb.fit(task, "logit"), tmp_path / "model.wbm"))
    monkeypatch.setattr(chunks, "PART_BYTES", chunk_bytes)
    in_memory_model = wb.fit(wb.Task(training, "bad", keep="opened", na_values="Exempt"), "logit")
    routes = {
        "text": model.predict(later)["probability"],
        "bytes": model.predict(later.map(str.encode))["probability"],
        "categorical": model.predict(later.astype("category"))["probability"],
        "clean": model.predict(clean_later)["probability"],
        "dict": [model.predict(row)["probability"].item() for row in later.to_dict("records")],
        "series": [model.predict(row)["probability"].item() for _, row in later.iterrows()],
        "read_table": model.predict(wb.read_table(path, parsers=model.parsers))["probability"],
        "score": score_file(model, path),
        "test sample": model.predicts(task.held_out.features),
        "validate": wb.validate(model, later).subject.values,
        "estimator": model.estimator.predict_proba(later)[:, 1],
        "task in memory": in_memory_model.predict(later)["probability"],
    }
    for route, probabilities in routes.items():
        assert_allclose(probabilities, expected, atol=1e-7, err_msg=route)


@pytest.mark.parametrize("seed", range(2))
def test_exports_give_one_probability(seed, tmp_path, dialects, run_sql, recalculate_workbooks):
    rng = np.random.default_rng(seed)
    expected_by_path = {}
    for index, number_form in enumerate(NUMBER_WRITERS):
        date_form = rng.choice(list(DATE_WRITERS))
        booleans = BOOLEAN_SPELLINGS[rng.integers(len(BOOLEAN_SPELLINGS))]
        clean_training = simulate_clean_table(300, 10 * seed + index)
        clean_later = simulate_clean_table(30, 100 + 10 * seed + index)
        training = write_cells(clean_training, number_form, date_form, BOOLEAN_SPELLINGS[0], seed)
        training["home"] = training["home"].replace("007", "7")
        later = write_cells(clean_later, number_form, date_form, booleans, seed)
        task = wb.Task(training, "bad", keep="opened", na_values="Exempt")
        model = wb.fit(task, "scorecard", settings={"min_iv": 0})
        expected = model.predict(later)["probability"]
        for dialect in dialects:
            for route, table in {"text": later, "typed": clean_later}.items():
                probabilities = run_sql(model, table, dialect)["probability"]
                assert_allclose(probabilities, expected, atol=1e-9, err_msg=f"{dialect} {route} {number_form}")
        expected_by_path[wb.export(model, tmp_path / f"{index}.xlsx", data=later)] = expected
    for sheet, expected in zip(recalculate_workbooks(expected_by_path), expected_by_path.values(), strict=True):
        assert_allclose(sheet["probability"].astype(float), expected, atol=1e-9)


def test_bare_estimator_and_pipeline_clean_labels():
    table = simulate_clean_table(400, 0).fillna({"home": "other"})
    dirty = table.assign(home=[LABEL_SPELLINGS.get(label, [label, label])[1] for label in table["home"]])
    estimator = wb.models.Scorecard().fit(table[["home", "flag"]], table["bad"])
    assert_array_equal(estimator.predict_proba(dirty), estimator.predict_proba(table))
    assert_array_equal(estimator.predict_proba(dirty.iloc[0]), estimator.predict_proba(table[:1]))
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), ["home"])), LogisticRegression())
    model = wb.fit(wb.Task(table, "bad", only="home"), pipeline)
    assert_array_equal(model.predict(dirty)["probability"], model.predict(table)["probability"])


def test_categorical_training_labels_are_cleaned():
    home = pd.Categorical(["café", unicodedata.normalize("NFD", "café"), "NULL", "rent"] * 10)
    (column,) = wb.Task({"home": home, "y": [0, 1] * 20}, "y").development.features.schema
    assert column.levels == ("café", "rent")


def test_stored_decimal_mark_settles_a_later_file(tmp_path):
    (path := tmp_path / "loans.csv").write_text("x;y;form\n5.500;5500;1.2\n1.250;1250;1.2\n7.000;7000;1.3\n")
    model = wb.fit(
        wb.Task(wb.read_table(path, decimal=",", as_text="form"), "y", kind="regression", only="x"), "linear"
    )
    assert_allclose(score_file(model, path), [5500, 1250, 7000])
    assert_allclose(model.predict(wb.read_table(path))["predicted"], [5500, 1250, 7000])
    assert_allclose(score_file(model, path, decimal="."), [5.5, 1.25, 7])


@pytest.mark.parametrize(
    ("text", "expected"), [("x;z\n5.500;0.5\n", 5.5), ("x;z\n5.500;0,5\n", 5500), ("x;z\n5.500;1\n0,5;1\n", 5500)]
)
def test_later_file_in_another_locale_overrides_the_stored_mark(text, expected, tmp_path):
    table = {"x": ["0.5", "1.25", "7.5", "2"], "z": ["0.5", "3.5", "1.5", "9"], "y": [0.5, 1.25, 7.5, 2]}
    model = wb.fit(wb.Task(table, "y"), "linear")
    (path := tmp_path / "later.csv").write_text(text)
    assert score_file(model, path)[0] == pytest.approx(expected)


def test_later_file_with_decimal_points_overrides_a_stored_comma(tmp_path):
    table = {"x": ["0,5", "1,25", "7,5", "2"], "z": ["0,5", "3,5", "1,5", "9"], "y": [0.5, 1.25, 7.5, 2]}
    model = wb.fit(wb.Task(table, "y"), "linear")
    (path := tmp_path / "later.csv").write_text("x,z\n5.500,0.5\n")
    assert_allclose(score_file(model, path), 5.5)
    assert_allclose(model.predict(wb.read_table(path))["predicted"], 5.5)


def test_unused_column_that_contradicts_the_stored_mark_is_ambiguous(tmp_path):
    model = fit_identity(["0.5", "1.25", "7.5"], [0.5, 1.25, 7.5])
    (path := tmp_path / "later.csv").write_text("x;other\n5.500;0,5\n")
    with pytest.raises(wb.WorkbenchError, match="--decimal"):
        score_file(model, path)


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize("training", [[0.5, 1.25, 7.5], ["0.5", "1.25", "7.5"]])
def test_last_row_proves_the_decimal_mark_for_every_chunk(training, tmp_path):
    (path := tmp_path / "later.csv").write_text("id;x\n" + "1;5.500\n" * 500 + "1;5.500,50\n")
    assert_allclose(score_file(fit_identity(training, [0.5, 1.25, 7.5]), path), [5500] * 500 + [5500.5])


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize(
    ("first", "second"),
    [("$5", "¥5"), ("12%", "12"), ("12", "12%"), ("12%", "0.12"), ("0.5", '"0,5"'), ("true", "7"), ("980", "1.234")],
)
def test_file_that_changes_its_form_is_refused_in_any_chunk(first, second, tmp_path):
    (path := tmp_path / "later.csv").write_text("id,x\n" + f"1,{first}\n" * 300 + f"1,{second}\n" * 300, "utf-8")
    with pytest.raises(wb.WorkbenchError, match="'x' holds"):
        wb.read_table(path, types={"x": "number"})
    with pytest.raises(wb.WorkbenchError, match="'x' holds"):
        score_file(fit_identity([0.5, 1.25, 7.5], [0.5, 1.25, 7.5]), path)


def test_another_unit_is_refused_by_every_route(tmp_path):
    model = fit_identity(["36 months", "60 months", "1 month"], [36, 60, 1])
    (path := tmp_path / "later.csv").write_text("x,y\n60 days,1\n")
    routes = [
        lambda: model.predict({"x": "60 days"}),
        lambda: model.predict(wb.read_table(path)),
        lambda: wb.validate(model, pd.read_csv(path)),
        lambda: score_file(model, path),
    ]
    for route in routes:
        with pytest.raises(wb.WorkbenchError, match=r"unit 'day'.*unit 'month'"):
            route()
    assert_allclose(model.predict({"x": ["60", "12 month"]})["predicted"], [60, 12])


def test_currency_code_matches_its_symbol():
    assert_allclose(fit_identity(["$36", "$60", "$1"], [36, 60, 1]).predict({"x": "USD 5"})["predicted"], 5)


def test_percentage_without_its_sign_must_be_a_fraction(tmp_path):
    model = fit_identity(["5%", "12%", "110%"], [0.05, 0.12, 1.1])
    assert_allclose(model.predict({"x": ["0.12", "1.2"]})["predicted"], [0.12, 1.2])
    (text_path := tmp_path / "later.csv").write_text("id,x\n1,15.5\n")
    pd.read_csv(text_path).to_parquet(stored_path := tmp_path / "later.parquet")
    routes = [
        lambda: model.predict({"x": "15.5"}),
        lambda: model.predict({"x": 15.5}),
        lambda: model.predict(wb.read_table(text_path)),
        lambda: score_file(model, text_path),
        lambda: score_file(model, stored_path),
    ]
    for route in routes:
        with pytest.raises(wb.WorkbenchError, match=r"'15\.5'.*unit '%'"):
            route()
    text_path.write_text("id,x\n1,1550%\n")
    assert_allclose(score_file(model, text_path), 15.5)
    assert_allclose(model.predict(wb.read_table(text_path))["predicted"], 15.5)


def test_percent_sign_is_accepted_only_for_a_column_of_fractions(tmp_path):
    assert_allclose(fit_identity([0.05, 0.5, 1.2], [0.05, 0.5, 1.2]).predict({"x": "19%"})["predicted"], 0.19)
    model = fit_identity([0.5, 12.5, 30], [0.5, 12.5, 30])
    (path := tmp_path / "later.csv").write_text("id,x\n1,19%\n")
    for route in (lambda: model.predict(wb.read_table(path)), lambda: score_file(model, path)):
        with pytest.raises(wb.WorkbenchError, match="unit '%', but the training data had numbers above 1"):
            route()


def test_commands_warn_of_an_input_on_another_scale(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame({"x": np.arange(100) % 10 + 1, "y": ["no", "yes", "no", "no"] * 25})
    table.to_csv("loans.csv", index=False)
    table.assign(x=table["x"] * 100).to_csv("later.csv", index=False)
    output = run_command(
        "fit", "loans.csv", "--target", "y", "--test", "later.csv", "--model", "logit", "--out", "m.wbm"
    )
    assert "'x' is outside its development range in 100%" in output
    assert "'x' is out of range in 100%" in run_command("score", "m.wbm", "later.csv", "--out", "scores.csv")
    assert "Warning" not in run_command("score", "m.wbm", "loans.csv", "--out", "scores.csv")


def test_validate_ignores_a_label_that_development_lacked():
    table = pd.DataFrame({"x": np.arange(100) % 10, "y": ["no", "yes", "no", "no"] * 25})
    model = wb.fit(wb.Task(table, "y"), "logit")
    later = table.assign(x=table["x"] + 1, y=["no", "yes", "open", "no"] * 25)
    with pytest.raises(wb.WorkbenchError, match="--ignore-label"):
        wb.validate(model, later)
    assert len(wb.validate(model, later, ignore_label="open").subject.later.known) == 75


@pytest.mark.parametrize("training", BOOLEAN_SPELLINGS)
@pytest.mark.parametrize("later", [*BOOLEAN_SPELLINGS, (False, True), (0, 1)])
@pytest.mark.parametrize("categorical", [(), "x"])
def test_booleans_match_ones_and_zeros(training, later, categorical):
    model = fit_identity(list(training) * 3, [2.5, 4.5] * 3, categorical=categorical)
    assert_allclose(model.predict({"x": list(later)})["predicted"], [2.5, 4.5])


@pytest.mark.parametrize("labels", [["36 months", "60 months"], ["Oct-23", "Nov-23"], ["5%", "7%"]])
def test_labels_that_a_later_read_parses_still_match(labels, tmp_path):
    model = fit_identity(labels * 3, [2.5, 4.5] * 3, categorical="x")
    (path := tmp_path / "later.csv").write_text("id,x\n" + "".join(f"1,{label}\n" for label in labels))
    assert_allclose(model.predict(wb.read_table(path))["predicted"], [2.5, 4.5])


def test_decimal_objects_match_their_levels():
    model = fit_identity([0, 1.5] * 3, [2.5, 4.5] * 3, categorical="x")
    assert_allclose(model.predict({"x": [Decimal("0E-10"), Decimal("1.5000000000")]})["predicted"], [2.5, 4.5])


@pytest.mark.parametrize("cell", [[1, 2], {"a": 1}, np.array([1, 2]), {1}])
def test_container_cells_are_labels(cell):
    model = fit_identity([cell, "b"] * 3, [2.5, 4.5] * 3)
    assert_allclose(model.predict({"x": [cell, "b"]})["predicted"], [2.5, 4.5])


def test_periods_follow_the_local_time_of_the_column():
    months = ["2024-01-01 00:00:00+01:00", "2024-02-01 00:00:00+01:00", "2024-03-01 00:00:00+01:00"]
    months.append("2024-04-01 00:00:00+02:00")
    table = simulate_clean_table(1200, 0).assign(month=np.repeat(months, 300))
    zoned = table.assign(month=pd.to_datetime(table["month"], utc=True).dt.tz_convert("Europe/Paris"))
    for data in (table, zoned):
        for start in ("2024-03-01", "2024-02-29T23:00Z"):
            task = wb.Task(data, "bad", time="month", test_from=start)
            assert (len(task.development), len(task.held_out)) == (600, 600)
        periods = wb.validate(wb.fit(task, "logit"), data).subject.later.periods
        assert periods.astype(str).unique().tolist() == ["2024-01", "2024-02", "2024-03", "2024-04"]


def test_commands_apply_the_training_formats_to_every_role(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    amounts = rng.integers(1_000, 9_000, 200)
    ages = ["24_"] * 3 + [index % 9 for index in range(197)]
    lines = [
        f"{amount / 1000:.3f};01/0{1 + index // 50}/2024;1.500;{(amount + index % 7) / 1000:.3f};{ages[index]}"
        for index, amount in enumerate(amounts)
    ]
    (tmp_path / "loans.csv").write_text("\n".join(["amount;month;w;loss;age", *lines]))
    reading = ["--decimal", ",", "--date-order", "dmy", "--invalid-as-missing", "age"]
    roles = ["--target", "loss", "--time", "month", "--weight", "w"]
    output = run_command("fit", "loans.csv", *roles, *reading, "--model", "linear", "--out", "model.wbm")
    assert "Read 3 invalid cells in 'age' as missing." in output
    assert "Read 3 invalid cells" in run_command("score", "model.wbm", "loans.csv", "--out", "scores.csv")
    assert_allclose(pd.read_csv("scores.csv")["predicted"], amounts, atol=10)
    run_command("validate", "model.wbm", "loans.csv", "--out", "check")
    text = pd.read_csv(io.StringIO((tmp_path / "loans.csv").read_text()), sep=";", dtype=str)
    later = wb.validate(wb.load("model.wbm"), text).subject.later
    assert_allclose(later.y, amounts, atol=7)
    assert later.periods.astype(str).unique().tolist() == ["2024-01", "2024-02", "2024-03", "2024-04"]
    assert "2024-04" in (tmp_path / "check" / "stability_by_period.csv").read_text()
