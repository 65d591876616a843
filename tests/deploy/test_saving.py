import io
import json
import pickle
import subprocess
import sys
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression

import workbench as wb
from workbench.harness import LEARNERS


def test_every_learner_predicts_the_same_in_a_new_process(simulate, tmp_path):
    expected, new = {}, simulate(rows=40, seed=1)
    new.to_parquet(tmp_path / "new.parquet")
    for name, entry in LEARNERS.items():
        model = wb.fit(wb.Task(simulate(entry.kinds[-1], 120), "y"), name)
        expected[wb.save(model, tmp_path / f"{name}.wbm").stem] = model.predict(new)
    script = (
        "import pathlib, pandas, workbench as wb; new = pandas.read_parquet('new.parquet')\n"
        "pandas.to_pickle({p.stem: wb.load(p).predict(new) for p in pathlib.Path().glob('*.wbm')}, 'found')"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    found = pd.read_pickle(tmp_path / "found")
    for name in LEARNERS:
        assert_frame_equal(found[name], expected[name], check_exact=True, obj=name)


def test_the_file_has_the_settings_and_the_record(simulate, tmp_path):
    task = wb.Task(simulate(), "y", cutoff="490 points")
    model = wb.load(
        wb.save(wb.fit(task, "scorecard", settings={"base_points": 500, "base_odds": 50, "pdo": 10}), tmp_path / "m")
    )
    assert model.estimator.scale_.probability(490) == pytest.approx(0.03846, abs=5e-6)
    assert model.lowest_approved == 490
    alone = wb.benchmark(
        task,
        "scorecard",
        repeats=1,
        settings={"scorecard.pdo": 10, "scorecard.base_points": 500, "scorecard.base_odds": 50},
    )
    assert model.record.performance["estimate"]["auc"] == alone.summary("auc")["auc"].item()
    assert model.record.provenance["data"]["sha256"] == task.fingerprint
    assert model.record.variables[1].shares[-1] == task.table["debt"].isna().mean()


def test_saving_says_when_the_file_has_training_rows(simulate, tmp_path, caplog):
    for name in ("logit", "kpclr", "svm"):
        wb.save(wb.fit(wb.Task(simulate(rows=100), "y"), name), tmp_path / name)
    assert [record.args[0].name for record in caplog.records if "training rows" in record.msg] == ["kpclr", "svm"]


def test_an_outside_estimator_is_refused_and_pickles_without_its_rows(simulate, tmp_path):
    model = wb.fit(wb.Task(simulate(rows=20_000), "y"), LogisticRegression())
    with pytest.raises(wb.WorkbenchError, match=r"LogisticRegression is not built in.*joblib\.dump"):
        wb.save(model, tmp_path / "model.wbm")
    assert len(pickle.dumps(model)) < 150_000


@pytest.fixture(scope="module", params=["scorecard", "c45", "gradient_boosting"])
def saved(request, simulate, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "model.wbm"
    settings = {"n_estimators": 4} if request.param == "gradient_boosting" else {}
    with zipfile.ZipFile(wb.save(wb.fit(wb.Task(simulate(), "y"), request.param, settings=settings), path)) as file:
        return path, {name: file.read(name) for name in file.namelist()}


def repacked(path, entries):
    with zipfile.ZipFile(path := path.with_name("changed.wbm"), "w") as file:
        for name, content in entries.items():
            file.writestr(name, content)
    return path


@given(st.data())
def test_any_damage_gives_our_error_or_a_model(saved, data):
    path, entries = saved
    name = data.draw(st.sampled_from(sorted(entries)))
    content, start = bytearray(entries[name]), 128 * name.endswith("npy")
    for at in data.draw(st.lists(st.integers(min(start, len(content) - 1), len(content) - 1), min_size=1, max_size=4)):
        content[at] = data.draw(st.integers(0, 255))
    with suppress(wb.WorkbenchError), np.errstate(all="ignore"):
        assert (
            len(
                wb.load(repacked(path, entries | {name: bytes(content)})).predict(
                    {"income": [9], "debt": [-1], "home": ["own"]}
                )
            )
            == 1
        )


def test_damaged_newer_and_foreign_files_are_named(saved):
    path, entries = saved
    content, pickled = json.loads(entries["model.json"]), io.BytesIO()
    np.save(pickled, np.array([print], dtype=object))
    for change, message in [
        ({"model.json": json.dumps(content | {"format": 99})}, "newer format"),
        ({"model.json": json.dumps(content | {"objects": [{"class": "Popen", "state": {}}]})}, "damaged"),
        ({"0.npy": pickled.getvalue()}, "damaged"),
    ]:
        with pytest.raises(wb.WorkbenchError, match=message):
            wb.load(repacked(path, entries | change))
    path.with_name("short").write_bytes(path.read_bytes()[:-30])
    with pytest.raises(wb.WorkbenchError, match="damaged"):
        wb.load(path.with_name("short"))
