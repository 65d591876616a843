import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import workbench


def run(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True, check=True
    )


def test_it_runs_where_no_cache_can_be_written_and_says_that_it_compiles():
    # With only this locator numba finds no place for a cache, as in a read-only install.
    code = (
        "import numba.core.caching as caching; caching.CacheImpl._locator_classes = []\n"
        "import workbench as wb; print(wb.metrics.auc([0, 1, 1], [1, 2, 0]))"
    )
    done = run(code)
    assert done.stdout.strip() == "0.5"
    assert done.stderr.count("Compiling") == 1


def test_help_and_imports_load_nothing_heavy():
    code = "import sys, workbench.cli.commands; print(*{'numpy', 'pandas', 'sklearn'} & set(sys.modules))\n"
    code += "import workbench.workflows.benchmark; print(*{'numba', 'matplotlib'} & set(sys.modules))"
    assert run(code).stdout.split() == []


@pytest.fixture
def package_copy(tmp_path, monkeypatch):
    """Return the `stats` directory of a copy of the package, with a compiled caller and callee in two files."""
    package = tmp_path / "workbench"
    shutil.copytree(Path(workbench.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    header = "from workbench.stats.jit import compiled\n"
    (package / "stats/callee.py").write_text(f"{header}@compiled\ndef get_size(): return 125\n")
    header += "from workbench.stats.callee import get_size\n"
    (package / "stats/caller.py").write_text(f"{header}@compiled\ndef count_nodes(): return get_size()\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    return package / "stats"


def call_compiled_function(setup=""):
    """Return its result, and whether it was compiled."""
    process = run(f"{setup}\nfrom workbench.stats.caller import count_nodes; print(count_nodes())")
    return int(process.stdout), "Compiling" in process.stderr


def test_a_change_in_a_callee_invalidates_the_callers_cache(package_copy):
    assert [call_compiled_function(), call_compiled_function()] == [(125, True), (125, False)]
    callee = package_copy / "callee.py"
    callee.write_text(callee.read_text().replace("125", "53"))
    assert call_compiled_function() == (53, True)
    assert len(list(package_copy.glob("__pycache__/caller.*.nb[ic]"))) == 2


def test_a_truncated_cache_is_compiled_again(package_copy):
    call_compiled_function()
    for path in package_copy.glob("__pycache__/*.nb[ic]"):
        path.write_bytes(path.read_bytes()[:40])
    assert [call_compiled_function(), call_compiled_function()] == [(125, True), (125, False)]


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a POSIX resource limit.")
@pytest.mark.usefixtures("package_copy")
def test_a_full_disk_costs_only_the_cache():
    setup = "import resource, sys; sys.dont_write_bytecode = True; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))"
    assert call_compiled_function(setup) == (125, True)


def test_the_cache_key_covers_all_compiled_code():
    package = Path(workbench.__file__).parent
    users = [path for path in package.rglob("*.py") if "stats.jit import" in path.read_text(encoding="utf-8")]
    assert {path.relative_to(package).parts[0] for path in users} == {"stats"}
