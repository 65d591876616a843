"""Every job writes through the output guard, from Python and from the shell. All data is simulated."""

import errno
import os
import pickle
import shlex
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import matplotlib
import pytest
from typer.testing import CliRunner

import workbench as wb
from workbench.cli import load_app
from workbench.harness.running.runner import Runner

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX links, limits or signals.")
BINS = "[income]\nedges = [0]\n"
STUDY = 'models = ["logit", "baseline"]\nrepeats = 1\n[datasets.a]\nfile = "{}"\ntarget = "y"\n'


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, simulate):
    """Make a home and working directory with `d.csv` and `b.toml`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLCONFIGDIR", matplotlib.get_cachedir())  # Its default is in the home directory.
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    simulate().to_csv("d.csv", index=False)
    Path("b.toml").write_text(BINS)
    return tmp_path


def read_task(path="d.csv", **options):
    return wb.Task(wb.read_table(path), "y", **options)


def run_command(line):
    return CliRunner().invoke(load_app(), shlex.split(line), catch_exceptions=False)


def read_tree(directory):
    return {
        path.relative_to(directory).as_posix(): path.is_file() and path.read_bytes() for path in directory.rglob("*")
    }


def list_names(directory):
    return sorted(path.name for path in Path(directory).iterdir())


def fit_card(**options):
    return wb.fit(read_task(), "scorecard", **options)


# By name: the input, the output that is a hard link to it, and the job.
JOBS = {
    "score data": ("d.csv", "o.csv", lambda: wb.score(wb.load("m.wbm"), "~/d.csv", "o.csv")),
    "score training data": ("d.csv", "o.csv", lambda: wb.score(fit_card(), "copy.csv", "new/../o.csv")),
    "score model": ("m.wbm", "o.csv", lambda: wb.score(wb.load("m.wbm"), "d.csv", "o.csv")),
    "save data": ("d.csv", "o", lambda: wb.save(wb.fit(read_task("~/d.csv"), "logit"), "o")),
    "save test": ("copy.csv", "o", lambda: wb.save(wb.fit(read_task(test=wb.read_table("copy.csv")), "logit"), "o")),
    "save bins": ("b.toml", "o", lambda: wb.save(fit_card(bins="~/b.toml"), "o")),
    "save bins parameter": ("b.toml", "o", lambda: wb.save(fit_card(settings={"bins": "b.toml"}), "o")),
    "save benchmark": (
        "b.toml",
        "o",
        lambda: wb.save(wb.benchmark(read_task(), "scorecard", bins="b.toml").model(), "o"),
    ),
    "export model": ("m.wbm", "o", lambda: wb.export(wb.load("~/m.wbm"), "o", "sql")),
    "export data": ("copy.csv", "o", lambda: wb.export(fit_card(), "o", "xlsx", data=wb.read_table("copy.csv"))),
    "fit report": ("b.toml", "card.html", lambda: fit_card(bins="b.toml", report="~")),
    "benchmark": ("d.csv", "predictions.csv", lambda: wb.benchmark(read_task(), "baseline").report(".")),
    "evaluate": ("d.csv", "run.json", lambda: wb.evaluate(read_task(score="income")).report(".")),
    "screen": ("b.toml", "bins.csv", lambda: wb.screen(read_task(), bins="b.toml").report(".")),
    "validate model": ("m.wbm", "bins.csv", lambda: wb.validate(wb.load("m.wbm"), wb.read_table("d.csv")).report(".")),
    "validate reference": (
        "copy.csv",
        "groups.csv",
        lambda: wb.validate(None, wb.read_table("d.csv"), score="income", reference=wb.read_table("copy.csv")).report(
            "."
        ),
    ),
    "study file": ("s.toml", "ranks.md", lambda: wb.study("~/s.toml").report(".")),
    "study data": ("d.csv", "auc.csv", lambda: wb.study("s.toml").report(".")),
}


@pytest.fixture
def input_files():
    Path("copy.csv").write_bytes(Path("d.csv").read_bytes())
    Path("s.toml").write_text(STUDY.format("d.csv"))
    wb.save(fit_card(), "m.wbm")


@pytest.mark.usefixtures("input_files")
@pytest.mark.parametrize("name", JOBS)
def test_no_function_overwrites_an_input(home, name):
    input_name, output_name, run_job = JOBS[name]
    Path(output_name).hardlink_to(input_name)
    expected = read_tree(home)
    with pytest.raises(wb.WorkbenchError, match=f"{output_name} is an input"):
        run_job()
    assert read_tree(home) == expected


@pytest.mark.usefixtures("input_files")
@pytest.mark.parametrize(
    ("input_name", "output_name", "line"),
    [
        ("d.csv", "predictions.csv", "benchmark ~/d.csv --target y --out ."),
        ("copy.csv", "run.json", "benchmark d.csv --target y --test copy.csv --out new/.."),
        ("b.toml", "groups.csv", "fta d.csv --target y --bins b.toml --out ~"),
        ("d.csv", "summary.csv", "evaluate d.csv --target y --score income --out ."),
        ("b.toml", "bins.csv", "screen d.csv --target y --bins ~/b.toml --out ."),
        ("d.csv", "o", "fit d.csv --target y --model logit --out new/../o"),
        ("d.csv", "model.csv", "fit d.csv --target y --model logit --out o --report ."),
        ("d.csv", "o.csv", "score m.wbm d.csv --out ~/o.csv"),
        ("m.wbm", "o", "export ~/m.wbm --to sql --out o"),
        ("copy.csv", "groups.csv", "validate d.csv --score income --reference copy.csv --out ."),
        ("d.csv", "auc.tex", "study s.toml --out ."),
    ],
)
def test_commands_refuse_before_any_work(home, monkeypatch, input_name, output_name, line):
    Path(output_name).hardlink_to(input_name)
    expected = read_tree(home)
    monkeypatch.setattr(Runner, "run", None)
    for name in ("fit", "screen", "evaluate", "load", "validate"):
        monkeypatch.setattr(wb, name, None)
    result = run_command(line)
    assert (result.exit_code, f"{output_name} is an input" in result.stderr) == (2, True)
    assert read_tree(home) == expected


def test_the_model_file_cannot_be_part_of_the_report():
    result = run_command("fit d.csv --target y --model logit --out out/report.html --report out")
    assert (result.exit_code, "overlap" in result.stderr) == (2, True)


def test_nothing_is_written_into_a_parquet_directory(home, simulate):
    Path("parts").mkdir()
    for seed in range(2):
        simulate(seed=seed).to_parquet(f"parts/{seed}.parquet")
    task = read_task("~/parts")
    model = wb.fit(task, "logit")
    expected = read_tree(home)
    for write in [
        lambda: wb.benchmark(task, "baseline", cache="parts/cache"),
        lambda: wb.screen(task).report("parts/report"),
        lambda: wb.save(model, "parts/m.wbm"),
        lambda: wb.score(fit_card(), "parts", "parts/0.parquet"),
        lambda: wb.score(fit_card(), "parts", "parts/scores.parquet"),
    ]:
        with pytest.raises(wb.WorkbenchError, match="parts is an input"):
            write()
    assert "parts is an input" in run_command("screen parts --target y --out parts").stderr
    assert read_tree(home) == expected
    assert wb.score(model, "~/parts", "parts.parquet").rows == 800


def test_a_loaded_model_can_replace_its_own_file():
    wb.save(fit_card(), "m.wbm")
    model = wb.load("m.wbm")
    model.cutoff = 0.2
    wb.save(model, "m.wbm")
    assert wb.load("m.wbm").cutoff == 0.2


def test_home_is_expanded_in_every_path():
    model = wb.fit(read_task("~/d.csv"), "scorecard", bins="~/b.toml", report="~/card")
    model = wb.load(wb.save(model, "~/m.wbm"))
    wb.score(model, "~/d.csv", "~/scores.csv")
    assert wb.export(model, "~/m.sql").is_file()
    assert wb.benchmark(read_task(), "baseline", cache="~/cache").report("~/out").is_file()
    assert run_command("datasets german --out ~/g.csv").exit_code == 0
    assert list_names(".") == ["b.toml", "cache", "card", "d.csv", "g.csv", "m.sql", "m.wbm", "out", "scores.csv"]


def test_a_model_file_holds_no_input_path(home, monkeypatch):
    arguments = ["fit", str(home / "d.csv"), f"--test={home / 'd.csv'}", "--target", "y", "--model", "scorecard"]
    arguments += ["--set", f"bins={home / 'b.toml'}", "--out", "m.wbm"]
    monkeypatch.setattr(sys, "argv", ["workbench", *arguments])
    assert run_command(shlex.join(arguments)).exit_code == 0
    with zipfile.ZipFile("m.wbm") as archive:
        assert not any(home.name.encode() in archive.read(name) for name in archive.namelist())
    model = wb.load("m.wbm")
    assert model.record.provenance["command"].startswith("workbench fit d.csv --test=d.csv --target y")
    assert home.name.encode() not in pickle.dumps([model, fit_card(bins=home / "b.toml")])


def test_a_users_own_card_is_kept_and_a_stale_one_is_removed():
    Path("out").mkdir()
    Path("out/card.html").write_text("mine")
    wb.fit(read_task(), "logit", report="out")
    assert Path("out/card.html").read_text() == "mine"
    fit_card(report="out")
    wb.fit(read_task(), "logit", report="out")
    assert list_names("out") == ["model.csv", "report.html", "summary.csv"]


def test_another_command_removes_stale_tables_but_never_the_bin_file():
    wb.screen(read_task()).report("out")
    wb.benchmark(read_task(), "baseline").report("out")
    wb.evaluate(read_task(score="income")).report("out")
    assert list_names("out") == ["bins.toml", "report.html", "run.json", "summary.csv"]


def test_bins_that_were_edited_in_python_replace_their_unedited_file():
    wb.screen(read_task()).report("out")
    screening = wb.screen(read_task(), bins="~/out/bins.toml")
    screening["income"].set(edges=[0.125])
    screening.report("out")
    assert "0.125" in Path("out/bins.toml").read_text()


@posix_only
@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_during_scoring_leaves_nothing(home, signal_number):
    wb.save(fit_card(), "m.wbm")
    expected = read_tree(home)
    code = f"""
import os, signal, time, workbench as wb
signal.signal(signal.SIGINT, signal.default_int_handler)
model = wb.load("m.wbm")
model.predict = lambda *args, **kwargs: (os.kill(os.getpid(), {int(signal_number)}), time.sleep(60))
wb.score(model, "d.csv", "new/scores.csv")
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=False).returncode == -signal_number
    assert read_tree(home) == expected


@posix_only
def test_sigterm_while_a_thread_writes_the_cache_leaves_only_whole_folds():
    code = """
import os, signal, time, workbench as wb
replace = os.replace
def replace_after_signal(source, destination):
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(0.2)
    replace(source, destination)
task = wb.Task(wb.read_table("d.csv"), "y")
wb.benchmark(task, "baseline")
os.replace = replace_after_signal
wb.benchmark(task, "baseline", cache="cache", jobs=2)
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == -signal.SIGTERM
    assert {path.suffix for path in Path().glob("cache/*")} == {".npz"}
    assert list_names(".") == ["b.toml", "cache", "d.csv"]


@posix_only
def test_a_full_disk_is_our_own_error_for_every_output(home):
    wb.save(fit_card(), "m.wbm")
    expected = read_tree(home)
    code = """
import resource, workbench as wb
task, model = wb.Task(wb.read_table("d.csv"), "y"), wb.load("m.wbm")
result = wb.benchmark(task, "baseline")
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
for write in [
    lambda: wb.export(model, "o.xlsx"),
    lambda: wb.export(model, "o.sql"),
    lambda: wb.save(model, "m.wbm"),
    lambda: wb.score(model, "d.csv", "o.csv"),
    lambda: wb.score(model, "d.csv", "o.parquet"),
    lambda: result.report("out"),
    lambda: wb.benchmark(task, "baseline", cache="cache"),
]:
    try:
        write()
    except wb.WorkbenchError as error:
        print(error)
"""
    process = subprocess.run([sys.executable, "-B", "-c", code], capture_output=True, text=True, check=True)
    assert process.stdout.count(os.strerror(errno.EFBIG)) == 7
    assert "Traceback" not in process.stderr
    assert read_tree(home) == expected


@posix_only
def test_an_undecodable_file_name_does_not_stop_a_report():
    name = os.fsdecode(b"caf\xe9.csv")
    Path("d.csv").rename(name)
    assert r"caf\udce9.csv" in wb.screen(read_task(name)).report("out").read_text(encoding="utf-8")
