"""What every registered learner promises, on every kind of task that it serves."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import workbench as wb
from workbench.harness import LEARNERS
from workbench.harness.resolve import resolve_learners

every_learner = pytest.mark.parametrize(
    ("name", "kind"), [(name, kind) for name, entry in LEARNERS.items() for kind in entry.kinds]
)


@pytest.fixture(autouse=True)
def _a_light_stack(monkeypatch):
    """Its usual members take thirty fits, and each has these tests of its own."""

    def members(kind):
        tree = wb.models.TreeRegressor if kind == "regression" else wb.models.TreeClassifier
        return {f"depth_{depth}": tree(pruning="none", max_depth=depth) for depth in (1, 3)}

    monkeypatch.setitem(LEARNERS, "stack", replace(LEARNERS["stack"], members=members))


def numbers(predicted):
    return (
        predicted.filter(regex="^probability").to_numpy()
        if len(predicted.filter(regex="^probability").columns)
        else predicted["predicted"].to_numpy()
    )


@every_learner
def test_scoring(name, kind, simulate, tmp_path):
    model = wb.fit(wb.Task(simulate(kind, 200), "y"), name)
    new = simulate(kind, 30, seed=1).drop(columns="y")
    new.loc[0], new.loc[1], new.loc[2] = [np.nan, np.nan, None], [0.0, 0.0, "houseboat"], [1e6, 0.0, "own"]
    batch = model.predict(new)

    assert np.isfinite(model.predicts(model.encode(new))).all()
    is_empty = new[list(model.required_columns)].isna().all(axis=1)
    assert is_empty[0]
    assert batch["predicted"].isna().equals(is_empty)
    used = [name for name in model.inputs.names if name not in model.get_unused_columns()]
    assert batch["flags"][:3].tolist() == [
        "; ".join(f"missing: {name}" for name in used),
        "unseen: home" * ("home" in used),
        "out of range: income" * ("income" in used),
    ]
    assert_frame_equal(model.predict(new[["home", "debt", "income"]].assign(other=1)), batch)
    assert_frame_equal(wb.load(wb.save(model, tmp_path / "model.wbm")).predict(new), batch, check_exact=True)
    assert_allclose(numbers(model.predict(new[::-1]))[::-1], numbers(batch), atol=1e-10)
    for row in range(4):
        assert_allclose(numbers(model.predict(new.iloc[[row]])), numbers(batch)[[row]], atol=1e-10)
    if kind != "regression":
        assert np.all((numbers(batch) >= 0) & (numbers(batch) <= 1))
    if kind in ("multiclass", "ordinal"):
        assert_allclose(numbers(batch).sum(axis=1), 1)


@every_learner
def test_a_count_is_the_row_repeated(name, kind, simulate):
    table = simulate(kind, 150).assign(n=np.arange(150) % 4)
    (learner,) = resolve_learners(name, kind)
    untuned = wb.Learner(name, learner.estimator)  # Tuning splits at random, so it differs between the two.
    counted = wb.fit(wb.Task(table, "y", count="n"), untuned).predict(table)
    repeated = wb.fit(wb.Task(table.loc[table.index.repeat(table["n"])], "y", exclude="n"), untuned).predict(table)
    assert_allclose(numbers(counted), numbers(repeated), atol=1e-6)


@every_learner
def test_sampling_weights_act_and_have_no_unit(name, kind, simulate):
    table = simulate(kind, 150)
    weight = np.where(table["income"] > 0, 4.0, 1.0)
    found = [
        numbers(wb.fit(wb.Task(table.assign(w=w), "y", weight="w"), name).predict(table))
        for w in (weight, weight / 128, 1)
    ]
    assert_allclose(found[0], found[1], atol=1e-9)
    assert np.abs(found[0] - found[2]).max() > 0.02


@every_learner
def test_the_same_seed_gives_the_same_results_for_any_number_of_jobs(name, kind, simulate):
    task = wb.Task(simulate(kind, 150), "y")
    one, two = (wb.benchmark(task, name, folds=3, repeats=1, jobs=jobs).predictions for jobs in (1, 2))
    assert_frame_equal(one, two, check_exact=True)


@pytest.mark.parametrize("name", [name for name, entry in LEARNERS.items() if "binary" in entry.kinds])
def test_noise_earns_nothing(name):
    aucs = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(200, 200))).assign(y=random.permutation(200) % 2)
        aucs.append(wb.benchmark(wb.Task(table, "y"), name, repeats=1).summary("auc")["auc"].item())
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.08)


@every_learner
def test_it_beats_the_baseline_on_a_real_signal(name, kind, simulate):
    result = wb.benchmark(wb.Task(simulate(kind), "y"), {"null": "baseline", "it": name}, repeats=1)
    assert result.finding.leader == ("null" if name == "baseline" else "it")


@pytest.mark.parametrize("name", [name for name, entry in LEARNERS.items() if "binary" in entry.kinds])
def test_a_gap_that_training_never_saw_is_not_read_as_zero(name, simulate):
    table = simulate().eval("income = income + 50")
    found = wb.fit(wb.Task(table, "y"), name).predict(table.assign(income=np.nan))["probability"]
    assert 0.1 < found.mean() < 0.7
