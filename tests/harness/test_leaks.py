import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import workbench as wb
from workbench.harness.leaks import find_leaks


def simulate_leak(form, row_count=2000, coverage=0.3, event_rate=0.3, seed=0):
    """Simulate loans whose column `suspect` marks `coverage` of the events, and no other row."""
    rng = np.random.default_rng(seed)
    y = rng.random(row_count) < event_rate
    is_marked = y & (rng.random(row_count) < coverage)
    noise = rng.random(row_count)
    suspect = {
        "amount": np.where(is_marked, 1000 * noise, 0),
        "negative": np.where(is_marked, -noise, noise),
        "middle": np.where(is_marked, 0.5, noise),
        "missing": np.where(is_marked, np.nan, noise),
        "present": np.where(is_marked, noise, np.nan),
        "level": np.where(is_marked, "charged off", rng.choice(["a", "b"], row_count)),
        "missing level": np.where(is_marked, None, rng.choice(["a", "b"], row_count)),
        "many levels": np.where(is_marked, rng.integers(12, size=row_count).astype(str) + "r", "none given"),
    }[form]
    return pd.DataFrame({"x": rng.normal(size=row_count) + y, "suspect": suspect, "bad": 1 * y})


FORMS = ["amount", "negative", "middle", "missing", "present", "level", "missing level", "many levels"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("event", [0, 1])
def test_pure_bin_is_suspected(form, event):
    assert list(find_leaks(wb.Task(simulate_leak(form), "bad", event=event))) == ["suspect"]


@pytest.mark.parametrize(("coverage", "expected"), [(0.07, []), (0.13, ["suspect"])])
@pytest.mark.parametrize("row_count", [10_000, 120_000])
def test_bin_must_hold_a_tenth_of_the_events(coverage, expected, row_count):
    assert list(find_leaks(wb.Task(simulate_leak("amount", row_count, coverage), "bad"))) == expected


@pytest.mark.parametrize(("non_event_count", "expected"), [(10, ["x"]), (11, [])])
def test_bin_must_be_99_percent_events(cells, non_event_count, expected):
    table = cells((0, 8000, 2000), (1, non_event_count, 990))
    assert list(find_leaks(wb.Task(table, "y"))) == expected
    counts = table.value_counts().rename("n").reset_index()
    assert list(find_leaks(wb.Task(counts, "y", count="n"))) == expected


def test_purity_is_that_of_the_population(cells):
    table = cells((0, 2000, 1000), (1, 5, 995))
    assert find_leaks(wb.Task(table, "y"))
    assert not find_leaks(wb.Task(table, "y", population_rate=0.02))


def test_heavy_rows_are_no_evidence(cells):
    table = cells((0, 800, 200), (1, 0, 2))
    assert not find_leaks(wb.Task(table.assign(w=np.where(table["x"], 100, 1)), "y", weight="w"))


def test_rows_of_one_group_are_one_observation(cells):
    table = cells((0, 40, 15), (1, 0, 3)).rename_axis("who").reset_index()
    assert not find_leaks(wb.Task(pd.concat([table] * 20), "y", group="who"))


def test_informative_missing_values_are_no_leak(cells):
    table = cells((np.nan, 481, 786), (30, 4290, 324), (50, 0, 79))
    assert not find_leaks(wb.Task(table, "y"))


def test_small_sample_with_a_clear_leak():
    assert list(find_leaks(wb.Task(simulate_leak("amount", 120, 0.6), "bad"))) == ["suspect"]


def test_many_classes(simulate):
    table = simulate("multiclass", 900)
    table["suspect"] = (table["y"] == "high") * np.random.default_rng(0).integers(3, size=900)
    assert "'y' is 'high'" in find_leaks(wb.Task(table, "y"))["suspect"]


def test_numeric_target():
    rng = np.random.default_rng(0)
    loss = rng.lognormal(0, 3, 2000) * (rng.random(2000) < 0.7)
    table = {"x": rng.normal(size=2000), "cured": 1 * (loss == 0), "fee": np.log1p(loss), "loss": loss}
    assert list(find_leaks(wb.Task(table, "loss"))) == ["cured", "fee"]


def test_confirmed_predictor_is_not_suspected():
    assert not find_leaks(wb.Task(simulate_leak("amount"), "bad", confirm_predictor="SUSPECT"))
    with pytest.raises(wb.WorkbenchError, match="--confirm-predictor"):
        wb.Task(simulate_leak("amount"), "bad", confirm_predictor="absent")


def test_evidence_lists_no_identifier_labels():
    table = simulate_leak("level")
    table["suspect"] = table["suspect"].str.replace(" ", "") + "@example.com"
    assert "@" not in find_leaks(wb.Task(table, "bad"))["suspect"]


@settings(max_examples=100)
@given(
    st.sampled_from([20, 40, 100, 400, 2000]),
    st.sampled_from([-3, -1, 0, 3]),
    st.sampled_from([0, 1.2]),
    st.integers(0, 10_000),
)
def test_noise_and_ordinary_predictors_are_not_suspected(row_count, intercept, slope, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(row_count, 10))).add_prefix("x")
    table["area"] = rng.integers(row_count // 3, size=row_count).astype(str) + "a"
    table["y"] = 1 * (rng.random(row_count) < expit(intercept + slope * table["x0"]))
    table.loc[:1, "y"] = [0, 1]
    assert not find_leaks(wb.Task(table, "y"))
