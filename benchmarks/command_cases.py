"""Start-up, and reading a file."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from model_cases import inputs, mixed_frame
from timing import Case, close

import workbench as wb


def _exit_code(*command: str) -> int:
    return subprocess.run(command, capture_output=True, check=True).returncode


def startup() -> Iterator[Case]:
    program = str(Path(sys.executable).with_name("workbench"))
    peers = {"pandas": partial(_exit_code, sys.executable, "-c", "import pandas")}
    for words in (["--help"], ["benchmark", "--help"]):
        name = f"`workbench {' '.join(words)}`, against `import pandas`"
        yield Case(name, 1, partial(_exit_code, program, *words), peers, in_process=False)


def reading() -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        mixed_frame(inputs(1_000_000, 40)[0].round(3)).to_csv(path, index=False)
        yield Case(
            "Reading and typing a CSV, 1M × 40",
            0.8,
            partial(wb.read_table, path),
            {"pandas": partial(pd.read_csv, path)},
            lambda ours, theirs: close(ours.sum(numeric_only=True), theirs.sum(numeric_only=True)),
        )


def iter_wide_cases() -> Iterator[Case]:
    """Time should grow in proportion to the column count."""
    with tempfile.TemporaryDirectory() as directory:
        for column_count in (500, 5_000, 20_000):
            path = Path(directory, f"{column_count}.csv")
            values = np.random.default_rng(0).normal(size=(200, column_count)).round(4)
            pd.DataFrame(values).add_prefix("x").to_csv(path, index=False)
            yield Case(
                f"Reading and typing a CSV, 200 × {column_count:,}",
                0.8,
                partial(wb.read_table, path),
                {"pandas": partial(pd.read_csv, path)},
            )


GROUPS = {"startup": startup, "reading": reading, "wide": iter_wide_cases}
