import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import workbench as wb
from workbench.models.extraction.examples import artificial_rows
from workbench.preprocessing.training import Training


def concept(rows, seed):
    """Simulated: three rules decide."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.integers(0, 100, (rows, 4)), columns=["age", "debt", "income", "noise"])
    table["home"] = random.choice(["own", "rent", "other"], rows)
    return table.assign(
        y=table.eval("(age < 30 and debt > 50) or (home == 'rent' and income < 40) or debt > 90", engine="python")
    )


@pytest.mark.parametrize("method", ["pedagogical", "decompositional"])
@pytest.mark.parametrize("name", ["mlp", "svm"])
def test_a_three_rule_concept_is_recovered(name, method):
    task = wb.Task(concept(2000, 0), "y", test=concept(5000, 1))
    model = wb.fit(task, name, settings={"decay": 0.1} if name == "mlp" else {"C": 10})
    found = wb.extract_rules(task, model, method)
    figures, new = found.summary(), task.test
    assert figures["fidelity"]["extracted rules"] == np.mean(
        found.rules.predict(new) == model.predict(new)["predicted"]
    )
    assert figures["fidelity"]["extracted rules"] >= 0.95
    assert figures["accuracy"]["extracted rules"] >= 0.95
    assert figures["fidelity"]["always its usual forecast"] < 0.75
    assert not any("noise" in text for text in found.rules.texts()[:3])


@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
def test_the_rules_are_a_model(kind, simulate, tmp_path):
    task = wb.Task(simulate(kind), "y", costs=wb.Costs(false_negative=3) if kind == "binary" else None)
    found = wb.extract_rules(task, wb.fit(task, "ridge"), max_rules=8)
    loaded = wb.load(wb.save(found.model(), tmp_path / "rules.wbm"))
    assert_array_equal(loaded.predict(task.table)["predicted"], found.rules.predict(task.table))
    assert_frame_equal(loaded.rules().table(), found.rules.table(), check_dtype=False)
    assert len(found.rules) <= 8
    assert found.rules.table()["cases"].sum() == 400
    assert found.summary()["fidelity"]["extracted rules"] > 0.7


def test_figures_are_held_out_from_the_black_box_too():
    random = np.random.default_rng(0)
    task = wb.Task(pd.DataFrame(random.normal(size=(400, 3))).assign(y=np.arange(400) % 2), "y")
    model = wb.fit(task, "cart", settings={"pruning": "none", "min_samples_leaf": 1})
    assert wb.extract_rules(task, model).summary()["accuracy"].max() < 0.6


def test_artificial_rows_keep_types_and_ranges(simulate):
    task = wb.Task(simulate(), "y")
    real, made = task.development.features, artificial_rows(Training.of(task.development), 2000, 0)
    assert all(made.to_frame()[name].isin(real.to_frame()[name]).all() for name in task.inputs)
    assert len(made.to_frame().drop_duplicates()) > 700
    outside = wb.fit(task, make_pipeline(wb.preprocessing.WoeEncoder(), LogisticRegression()))
    assert wb.extract_rules(task, outside).summary()["fidelity"]["extracted rules"] > 0.9
    with pytest.raises(wb.WorkbenchError, match="need a network or an RBF SVM"):
        wb.extract_rules(task, outside, "decompositional")


def test_a_black_boxs_documentation_has_rules(simulate, tmp_path):
    wb.fit(wb.Task(simulate(), "y"), "svm", report=tmp_path)
    assert "Rules that mimic it" in (tmp_path / "report.html").read_text(encoding="utf-8")
