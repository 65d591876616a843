import shutil
import subprocess
import sys
from pathlib import Path

import workbench
from workbench.harness.running.store import code_version


def test_the_code_version_is_the_same_for_a_wheel_and_a_crlf_clone(tmp_path):
    package = tmp_path / "workbench"
    shutil.copytree(Path(workbench.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for path in package.rglob("*.py"):
        path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    for name in ("_data/__init__.py", ".ipynb_checkpoints/task-checkpoint.py"):
        (package / name).parent.mkdir(exist_ok=True)
        (package / name).write_text('"""Not source."""')

    def compute_version():
        code = "from workbench.harness.running.store import code_version; print(code_version())"
        process = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
        return process.stdout.strip()

    assert compute_version() == code_version()
    with (package / "core/seeds.py").open("a") as file:
        file.write("EDITED = True\n")
    assert compute_version() != code_version()
