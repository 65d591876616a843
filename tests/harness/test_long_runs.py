"""Resuming, worker processes and Dask all give the numbers of a plain run."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import workbench as wb
from workbench.harness.running import cluster, store
from workbench.harness.running.cell import Cell
from workbench.io.output import OutputGuard
from workbench.workflows.benchmark import Benchmark

MODELS = ["logit", "scorecard", "cart"]
FOLDS = {"folds": 3, "repeats": 1}


@pytest.fixture(scope="module")
def task(simulate):
    return wb.Task(simulate(), "y", test=simulate(rows=100, seed=1))


@pytest.fixture(scope="module")
def plain(task):
    return wb.benchmark(task, MODELS, **FOLDS)


def troubled(act, when):
    """A logit that calls `act` first in the fits for which `when` holds. Being local, it travels by value."""

    class Troubled(LogisticRegression):
        def fit(self, X, y):
            if when(X):
                act()
            return super().fit(X, y)

    return Troubled()


def first_time(marker):
    def is_first(X):
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    return is_first


def test_a_second_run_reuses_every_fit(task, plain, tmp_path):
    first, second = (wb.benchmark(task, MODELS, cache=tmp_path, **FOLDS) for _ in range(2))
    assert (first.reused, second.reused) == (0, 12)
    assert_frame_equal(second.predictions, plain.predictions, check_exact=True)
    assert_frame_equal(second.timings, first.timings)
    assert_frame_equal(second.importance("cart"), plain.importance("cart"))
    assert wb.benchmark(task, ["baseline", "renamed=logit"], cache=tmp_path, **FOLDS).reused == 4


def test_nothing_stale_is_reused(simulate, tmp_path, monkeypatch):
    table = simulate().assign(n=1 + np.arange(400) % 2 * 2).eval("n = n / 2")
    task, cache, bins = wb.Task(table, "y", exclude="n"), tmp_path / "cache", tmp_path / "bins.toml"

    def reused(task=task, **changes):
        return wb.benchmark(task, "scorecard", cache=cache, **{**FOLDS, **changes}).reused

    assert (reused(), reused()) == (0, 3)
    edited = table.copy()
    edited.loc[7, "income"] += 1e-9
    others = [
        replace(task, table=edited),
        replace(task, table=table.assign(y=table["y"].shift(fill_value=0))),
        replace(task, event=0),
        replace(task, exclude=["n", "home"]),
        replace(task, keep="home"),
        replace(task, exclude=(), weight="n"),
        replace(task, population_rate=0.1),
        replace(task, costs=wb.Costs(3, 1)),
        replace(task, cutoff="20%"),
    ]
    assert [reused(other) for other in others] == [0] * len(others)
    assert [reused(seed=1), reused(folds=4), reused(settings={"scorecard.max_bins": 3})] == [0, 0, 0]
    for edge in (0, 1):
        bins.write_text(f"[income]\nedges = [{edge}]")
        assert [reused(bins=bins), reused(settings={"scorecard.bins": str(bins)})] == [0, 0]
    monkeypatch.setattr(store, "code_version", lambda: "another")
    assert reused() == 0


def test_outside_code_is_part_of_the_key(task, tmp_path, monkeypatch):
    def reused(model, task=task):
        return wb.benchmark(task, [model], cache=tmp_path / "cache", **FOLDS).reused

    source = tmp_path / "own_model.py"
    source.write_text("from sklearn.dummy import DummyClassifier\nclass Own(DummyClassifier): pass")
    monkeypatch.syspath_prepend(tmp_path)
    from own_model import Own

    assert [reused(Own()), reused(Own()), reused(DummyClassifier())] == [0, 4, 0]
    source.write_text(source.read_text() + "\n# Edited.")
    assert reused(Own()) == 0
    local = troubled(None, lambda X: False)
    assert [reused(local), reused(local)] == [0, 0]

    pipeline = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression())
    columns = [task.table["home"].astype(dtype) for dtype in ("str", "category")]
    tasks = [wb.Task(task.table.assign(home=home), "y", only="home") for home in columns]
    assert tasks[0].fingerprint == tasks[1].fingerprint
    assert [reused(pipeline, one) for one in (*tasks, tasks[0])] == [0, 0, 3]


@pytest.mark.parametrize("keep", [0, 10, -30])
def test_a_damaged_fold_is_fitted_again(task, plain, tmp_path, keep):
    wb.benchmark(task, MODELS, cache=tmp_path, **FOLDS)
    file = min(tmp_path.iterdir())
    file.write_bytes(file.read_bytes()[:keep])
    again = wb.benchmark(task, MODELS, cache=tmp_path, **FOLDS)
    assert again.reused == 11
    assert_frame_equal(again.predictions, plain.predictions, check_exact=True)


def test_no_flipped_bit_in_a_fold_is_read(task, tmp_path):
    plan = Benchmark.of(task, "baseline", **FOLDS).plan
    cache = store.Store(tmp_path, plan, OutputGuard())
    job = plan.jobs[0]
    cache.write(job, Cell(np.array([0.25, 0.75])))
    assert cache.read(job).values.tolist() == [0.25, 0.75]
    (path,) = tmp_path.iterdir()
    content = path.read_bytes()
    for offset in range(len(content)):
        damaged = bytearray(content)
        damaged[offset] ^= 1 << offset % 8
        path.write_bytes(damaged)
        assert cache.read(job) is None


@pytest.mark.skipif(sys.platform == "win32", reason="It waits on a pipe with select.")
def test_a_worker_exits_with_its_parent_where_getppid_never_changes(tmp_path):
    # As on Windows, the workers' getppid keeps returning the parent's id.
    (tmp_path / "sitecustomize.py").write_text("import os\nparent = os.getppid()\nos.getppid = lambda: parent\n")
    code = """
import time, workbench as wb
from sklearn.dummy import DummyClassifier
class Sleeper(DummyClassifier):
    def fit(self, X, y):
        print("fitting", flush=True)
        time.sleep(120)
wb.benchmark(wb.datasets.task("german"), [Sleeper()], processes=True, jobs=1)
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", code], env=environment, **pipes) as parent:
        assert parent.stdout.readline() == b"fitting\n"
        parent.kill()
        # The worker shares the pipe, so end-of-file means that it has exited.
        assert select.select([parent.stdout], [], [], 60)[0]
        assert parent.stdout.read() == b""


@pytest.mark.parametrize("command", ["benchmark", "study"])
def test_a_killed_command_resumes_with_the_same_numbers(command, tmp_path):
    models = ["logit", "random_forest"]
    (tmp_path / "study.toml").write_text(f'models = {models}\ndatasets = ["german"]')
    words = ["--models", ",".join(models)] if command == "benchmark" else ["study.toml"]
    line = [sys.executable, "-m", "workbench", command, *words, "--jobs", "1", "--out", "out"]
    with subprocess.Popen(line, cwd=tmp_path) as run:
        while len(list(tmp_path.glob("out/.folds/*.npz"))) < 3 and run.poll() is None:
            time.sleep(0.005)
        run.kill()
    finished = len(list(tmp_path.glob("out/.folds/*.npz")))
    assert 3 <= finished < 30
    printed = subprocess.run([*line, "--threads"], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert f"{finished} fits came from an earlier run" in printed
    found = pd.read_csv(tmp_path / "out/summary.csv").set_index("model")["auc"]
    expected = wb.benchmark(wb.datasets.task("german"), models).summary("auc")["auc"]
    assert found.to_dict() == pytest.approx(expected.to_dict(), abs=1e-14)


def test_a_dying_or_endless_fit_costs_only_itself(task, plain, tmp_path):
    parent = os.getpid()

    def die():
        assert os.getpid() != parent
        os._exit(1)

    def in_final_fit(X):
        return len(X) == 400

    models = {name: name for name in MODELS} | {
        "unlucky": troubled(die, first_time(tmp_path / "died")),
        "lucky": LogisticRegression(),
        "doomed": troubled(die, in_final_fit),
    }
    result = wb.benchmark(task, models, processes=True, **FOLDS)
    assert result.failures == {"doomed": "In the final fit: Its worker process died twice, as when memory runs out."}
    by_model = result.predictions.set_index("model")
    assert_frame_equal(by_model.loc[MODELS], plain.predictions.set_index("model").loc[MODELS], check_exact=True)
    assert by_model["probability"]["unlucky"].tolist() == by_model["probability"]["lucky"].tolist()

    fits = tmp_path / "fits"

    def is_first(X):
        fits.write_text(fits.read_text() + "." if fits.exists() else ".")
        return fits.read_text() == "."

    endless = troubled(lambda: time.sleep(600), is_first)
    result = wb.benchmark(task, {"endless": endless, "lucky": LogisticRegression()}, time_limit=4, jobs=1, **FOLDS)
    assert result.failures == {"endless": "In split 1 of 3: It ran past the time limit of 4 seconds."}
    assert fits.read_text() == "...."


def test_bad_options_are_refused(task, tmp_path):
    with pytest.raises(wb.WorkbenchError, match="seconds above 0"):
        wb.benchmark(task, "logit", time_limit=0)
    (tmp_path / "file").touch()
    with pytest.raises(wb.WorkbenchError, match="is a file"):
        wb.benchmark(task, "logit", cache=tmp_path / "file")
    with pytest.raises(wb.WorkbenchError, match="max_depth"):
        wb.benchmark(task, "cart", settings={"cart.max_depth": -1}, processes=True, jobs=1)


@contextmanager
def dask_program(*words):
    program = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
    program += ["--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen(program, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="It kills a worker by a POSIX signal.")
def test_a_cluster_gives_the_same_numbers_though_a_worker_is_killed(task, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "WAIT_SECONDS", 2)
    with ExitStack() as running:
        running.enter_context(dask_program("scheduler", "--port", "0", "--scheduler-file", tmp_path / "at.json"))
        client = distributed.Client(scheduler_file=str(tmp_path / "at.json"), set_as_default=False)
        address = running.enter_context(client).scheduler.address
        with pytest.raises(wb.WorkbenchError, match="has no workers"):
            wb.benchmark(task, "logit", scheduler=address)
        words = ("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path)
        workers = [running.enter_context(dask_program(*words)) for _ in range(2)]
        client.wait_for_workers(2, 60)
        ours = [worker.pid for worker in workers]

        def kill_own_worker():
            assert os.getppid() in ours
            os.kill(os.getppid(), signal.SIGKILL)

        models, killer = {name: name for name in MODELS}, troubled(kill_own_worker, first_time(tmp_path / "killed"))
        remote = wb.benchmark(task, models | {"other": killer}, scheduler=address, **FOLDS)
        assert {worker.poll() for worker in workers} == {None, -signal.SIGKILL}
        local = wb.benchmark(task, models | {"other": LogisticRegression()}, **FOLDS)
        assert_frame_equal(remote.predictions, local.predictions, check_exact=True)

        monkeypatch.setattr(cluster, "code_version", lambda: "another")
        with pytest.raises(wb.WorkbenchError, match="other versions"):
            wb.benchmark(task, "logit", scheduler=address)
    with pytest.raises(wb.WorkbenchError, match="No Dask scheduler answers"):
        wb.benchmark(task, "logit", scheduler=address)
