"""The output guard, on its own. `tests/workflows/test_outputs.py` checks that every job uses it."""

import os
import signal
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from workbench.core.errors import FileError, OptionError
from workbench.io import transaction
from workbench.io.output import OutputGuard

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX modes, links or signals.")
FILE_NAMES = ("report.html", "a.csv", "b.csv", "c.csv")


def write_file(path, text="new", input_paths=()):
    with OutputGuard(input_paths).stage_file(path) as staged_path:
        staged_path.write_text(text)


def write_report(directory, names, text="new", input_paths=()):
    with OutputGuard(input_paths).stage_report(directory, FILE_NAMES) as report:
        for name in (*names, "report.html"):
            report.add_file(name).write_text(text)


def read_tree(directory):
    return {
        path.relative_to(directory).as_posix(): path.is_file() and path.read_bytes() for path in directory.rglob("*")
    }


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    return tmp_path


@posix_only
def test_no_spelling_of_an_input_is_overwritten(home):
    Path("d.csv").write_text("data")
    Path("symbolic.csv").symlink_to("d.csv")
    Path("hard.csv").hardlink_to("d.csv")
    Path("deep/deeper").mkdir(parents=True)
    Path("jump").symlink_to("deep/deeper")
    spellings = ["d.csv", "~/d.csv", home / "d.csv", "new/../d.csv", "jump/../../d.csv", "symbolic.csv", "hard.csv"]
    expected = read_tree(home)
    for input_path in spellings:
        for output_path in spellings:
            with pytest.raises(FileError, match="is an input"):
                write_file(output_path, input_paths=[input_path])
    assert read_tree(home) == expected


@posix_only
@pytest.mark.parametrize("output_path", ["parts/new.csv", "parts/year=1/0.parquet", "parts/a/b.csv", "linked.parquet"])
def test_an_input_directory_is_not_written_to(home, output_path):
    Path("parts/year=1").mkdir(parents=True)
    Path("parts/year=1/0.parquet").write_text("data")
    Path("linked.parquet").write_text("data")
    Path("parts/1.parquet").symlink_to(home / "linked.parquet")
    with pytest.raises(FileError, match="is an input"):
        write_file(output_path, input_paths=["parts"])
    write_file("parts.csv", input_paths=["parts"])
    assert Path("parts.csv").read_text() == "new"


def test_home_and_parent_components_are_resolved(home):
    write_file("~/out/a.csv")
    write_file("new/../b.csv")
    assert read_tree(home) == {"out": False, "out/a.csv": b"new", "new": False, "b.csv": b"new"}


@posix_only
def test_mode_and_symbolic_links_are_kept(home):
    Path("store").mkdir()
    Path("store/v1.wbm").write_text("old")
    Path("store/v1.wbm").chmod(0o600)
    os.utime("store/v1.wbm", (0, 0))
    Path("current.wbm").symlink_to("store/v1.wbm")
    Path("dangling.wbm").symlink_to("store/v2.wbm")
    write_file("current.wbm")
    write_file("dangling.wbm")
    Path("plain").touch()
    assert [Path(name).is_symlink() for name in ("current.wbm", "dangling.wbm")] == [True, True]
    assert read_tree(home / "store") == {"v1.wbm": b"new", "v2.wbm": b"new"}
    assert stat.S_IMODE(Path("store/v1.wbm").stat().st_mode) == 0o600
    assert Path("store/v1.wbm").stat().st_mtime > 0
    assert Path("store/v2.wbm").stat().st_mode == Path("plain").stat().st_mode


@posix_only
def test_a_report_keeps_modes_and_links(home):
    write_report("out", ["a.csv"], "old")
    Path("out/a.csv").chmod(0o640)
    Path("elsewhere.csv").write_text("old")
    Path("out/b.csv").symlink_to("../elsewhere.csv")
    write_report("out", ["a.csv", "b.csv"])
    assert stat.S_IMODE(Path("out/a.csv").stat().st_mode) == 0o640
    write_report("out", [])
    assert Path("out/b.csv").is_symlink()
    assert Path("elsewhere.csv").read_text() == "new"
    assert sorted(read_tree(home)) == ["elsewhere.csv", "out", "out/b.csv", "out/report.html"]


@posix_only
@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("directory", "is a directory"),
        ("file/a/b.csv", "is a file"),
        ("pipe", "a pipe"),
        ("loop", "symbolic links"),
        ("x" * 300, "too long"),
        ("a\0b", "null character"),
        (7, "not a int"),
    ],
)
def test_unusable_destinations_are_refused(home, path, message):
    Path("directory").mkdir()
    Path("file").touch()
    os.mkfifo("pipe")
    Path("loop").symlink_to("loop")
    with pytest.raises((FileError, OptionError), match=message):
        write_file(path)
    assert sorted(read_tree(home)) == ["directory", "file", "loop", "pipe"]


def test_a_read_only_file_is_refused(home, monkeypatch):
    Path("a.csv").write_text("old")
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).is_dir())  # Modes do not bind root.
    with pytest.raises(FileError, match="read-only"):
        write_file("a.csv")


@pytest.mark.parametrize("paths", [["a", "new/../a"], ["a", "a/report.html"]])
def test_overlapping_outputs_are_refused(home, paths):
    with pytest.raises(FileError, match="overlap"):
        OutputGuard().check_files(paths)


def test_an_undeclared_file_name_is_a_programming_error(home):
    with pytest.raises(KeyError, match=r"other\.csv"):
        write_report("out", ["other.csv"])


@pytest.mark.parametrize("directory", [".", "fresh/deeper"])
def test_an_interrupted_report_changes_nothing(home, directory):
    Path("a.csv").write_text("old")

    def write_and_interrupt():
        with OutputGuard().stage_report(directory, FILE_NAMES) as report:
            report.add_file("a.csv").write_text("new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_and_interrupt()
    assert read_tree(home) == {"a.csv": b"old"}


def intercept_renames(monkeypatch, callback):
    """Call `callback(call_index, source, destination)` before each rename."""
    replace = os.replace
    calls = []

    def replace_with_callback(source, destination):
        calls.append(source)
        callback(len(calls) - 1, Path(source), Path(destination))
        replace(source, destination)

    monkeypatch.setattr(os, "replace", replace_with_callback)


@pytest.mark.parametrize(
    ("directory", "failing_index"),
    [*(("out", index) for index in range(6)), *(("new/out", index) for index in range(3))],
)
def test_a_failed_rename_rolls_the_report_back(home, monkeypatch, directory, failing_index):
    write_report("out", ["a.csv", "b.csv"], "old")
    expected = read_tree(home)

    def fail_once(index, source, destination):
        if index == failing_index:
            raise PermissionError(13, "Permission denied")

    intercept_renames(monkeypatch, fail_once)
    with pytest.raises(FileError, match="no file was changed"):
        write_report(directory, ["a.csv", "c.csv"])
    assert read_tree(home) == expected


@pytest.mark.parametrize("locked_name", ["a.csv", "b.csv", "report.html"])
def test_a_file_that_is_open_on_windows_leaves_the_previous_report(home, monkeypatch, locked_name):
    write_report("out", ["a.csv", "b.csv"], "old")
    expected = read_tree(home)

    def simulate_sharing_violation(index, source, destination):
        if (home / "out" / locked_name).resolve() in (source, destination):
            raise PermissionError(13, "The file is being used by another process")

    intercept_renames(monkeypatch, simulate_sharing_violation)
    with pytest.raises(FileError, match=f"{locked_name} cannot be replaced"):
        write_report("out", ["a.csv", "c.csv"])
    assert read_tree(home) == expected


def test_backups_are_kept_if_the_rollback_fails(home, monkeypatch):
    write_report("out", ["a.csv"], "old")

    def fail_after_first(index, source, destination):
        if index:
            raise OSError(5, "Input/output error")

    intercept_renames(monkeypatch, fail_after_first)
    with pytest.raises(FileError, match="backups are in"):
        write_report("out", ["a.csv"])
    assert [path.read_text() for path in home.glob("out/.workbench-*/*-a.csv")] == ["old"]


@pytest.fixture
def default_interrupt_handler():
    """Install Python's SIGINT handler, which a process that was started in the background lacks."""
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous_handler)


@pytest.mark.usefixtures("default_interrupt_handler")
def test_ctrl_c_during_publication_waits_for_the_whole_report(home, monkeypatch):
    write_report("expected", ["a.csv", "c.csv"])
    write_report("out", ["a.csv", "b.csv"], "old")
    intercept_renames(monkeypatch, lambda *args: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        write_report("out", ["a.csv", "c.csv"])
    assert read_tree(home / "out") == read_tree(home / "expected")


@posix_only
@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_a_signal_leaves_no_partial_file(home, signal_name):
    Path("a.csv").write_text("old")
    code = f"""
import signal
from workbench.io.output import OutputGuard
signal.signal(signal.SIGHUP, signal.SIG_DFL)
signal.signal(signal.SIGINT, signal.default_int_handler)
with OutputGuard().stage_file("a.csv") as path:
    path.write_text("partial")
    signal.raise_signal(signal.{signal_name})
"""
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
    assert process.returncode == -signal.Signals[signal_name]
    assert read_tree(home) == {"a.csv": b"old"}


def test_an_applications_signal_handler_is_kept(home):
    received = []
    previous_handler = signal.signal(signal.SIGTERM, handler := lambda number, frame: received.append(number))
    try:
        with OutputGuard().stage_file("a.csv") as path:
            signal.raise_signal(signal.SIGTERM)
            path.write_text("new")
        assert signal.getsignal(signal.SIGTERM) is handler
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    assert received == [signal.SIGTERM]
    assert read_tree(home) == {"a.csv": b"new"}


@posix_only
@pytest.mark.parametrize(("platform", "expected_mode"), [("linux", 0o700), ("win32", 0o777)])
def test_staging_is_private_except_where_files_would_keep_its_acl(home, monkeypatch, platform, expected_mode):
    modes = []
    mkdir = os.mkdir
    with monkeypatch.context() as patch:
        patch.setattr(transaction.sys, "platform", platform)
        patch.setattr(os, "mkdir", lambda path, mode: (modes.append(mode), mkdir(path, mode)))
        write_file("a.csv")
    assert modes == [expected_mode]


def test_files_of_a_report_without_a_manifest_are_kept_and_named(home, caplog):
    Path("report.html").write_text("<html></html>")
    Path("b.csv").write_text("old")
    write_report(".", ["a.csv"])
    assert Path("b.csv").read_text() == "old"
    assert caplog.messages == ["b.csv is not part of this report, and was left as it is."]


def test_a_previous_output_that_is_now_an_input_is_kept(home):
    write_report(".", ["a.csv", "b.csv"], "old")
    write_report(".", [], input_paths=["a.csv"])
    write_report(".", [])
    assert sorted(read_tree(home)) == ["a.csv", "report.html"]


def test_a_manifest_cannot_name_a_file_outside_its_directory(home):
    write_report("out", ["a.csv"], "old")
    Path("a.csv").write_text("old")
    page = Path("out/report.html")
    page.write_text(page.read_text().replace("a.csv", "../a.csv"))
    write_report("out", [])
    assert Path("a.csv").exists()


table_names = st.sets(st.sampled_from(FILE_NAMES[1:]))


@given(st.lists(st.tuples(table_names, table_names), min_size=1, max_size=4))
@example([(set(), {"a.csv", "b.csv"}), ({"a.csv"}, set())])
def test_a_directory_holds_the_last_report_and_the_users_files(steps):
    user_files = {}
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        for index, (edited_names, written_names) in enumerate(steps):
            for name in edited_names:
                user_files[name] = f"edit {index}".encode()
                (directory / name).write_bytes(user_files[name])
            write_report(directory, written_names, f"run {index}")
            user_files = {name: content for name, content in user_files.items() if name not in written_names}
            files = read_tree(directory)
            del files["report.html"]
            assert files == user_files | dict.fromkeys(written_names, f"run {index}".encode())
