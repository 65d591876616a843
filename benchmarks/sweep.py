"""Time and peak MB of everything on every shape: `python benchmarks/sweep.py PART [--shapes ...] [--only ...]`."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from shapes import SHAPES
from timing import peak_megabytes, shown

import workbench as wb
from workbench.report.pictures import picture

Work = Iterator[tuple[str, Callable[[], Any]]]


def learners(table: pd.DataFrame, folder: Path) -> Work:
    """Tuning and fitting on all rows, and then predicting them."""
    task = wb.Task(table, "y")
    for name, entry in wb.harness.LEARNERS.items():
        if task.outcome.kind in entry.serves:
            yield name, lambda name=name: wb.fit(task, name).predict(table)


def results(table: pd.DataFrame, folder: Path) -> Work:
    """Each measure with its interval, and each plot, for one model on the default folds."""
    task = wb.Task(table, "y")
    # A result remembers what it has computed, so each piece of work gets a new one.
    fresh = partial(wb.benchmark, task, "best_variable")
    for name, metric in wb.metrics.METRICS.items():
        if task.outcome.kind in metric.kinds:
            yield name, partial(fresh().summary, name)
    for name, plot in wb.plots.PLOTS.items():
        if task.outcome.kind in plot.kinds:
            yield f"plot {name}", partial(picture, "", "", partial(fresh().plot, name))


def commands(table: pd.DataFrame, folder: Path) -> Work:
    """From the shell, on a CSV file."""
    table.to_csv(folder / "data.csv", index=False)
    kind = wb.Task(table, "y").outcome.kind
    kind = "multiclass" if kind == "ordinal" else kind
    task = f"data.csv --target y --kind {kind}"
    entries = "".join(f'[datasets.{name}]\nfile = "data.csv"\ntarget = "y"\nkind = "{kind}"\n' for name in "ab")
    (folder / "study.toml").write_text(f'models = ["ridge", "cart", "gradient_boosting"]\n{entries}')
    lines = [
        f"screen {task} --out screen",
        f"fit {task} --model {'scorecard' if kind == 'binary' else 'cart'} --out model.wbm --report fit",
        "score model.wbm data.csv --out scores.csv",
        "export model.wbm --out model.sql",
        "validate model.wbm data.csv --out validate",
        *[f"evaluate {task} --score x2 --out evaluate"] * (kind != "multiclass"),
        *[f"fta {task} --cost-fn 4 --cost-fp 1 --repeats 1 --out fta"] * (kind == "binary"),
        f"benchmark {task} --no-cache --out benchmark",
        "study study.toml --no-cache --out study",
    ]
    for line in lines:
        timed = ["/usr/bin/time", "-f", "%M", sys.executable, "-m", "workbench", *line.split()]
        yield line.split()[0], partial(subprocess.run, timed, cwd=folder, capture_output=True, text=True, check=True)


def measured(work: Callable[[], Any]) -> str:
    answer, start = [], time.perf_counter()
    try:
        peak = peak_megabytes(lambda: answer.append(work()))
    except wb.WorkbenchError as error:
        print(error, file=sys.stderr)
        return "refused"
    if isinstance(answer[0], subprocess.CompletedProcess):
        peak = f"{int(answer[0].stderr.split()[-1]) / 1024:,.0f}"
    return f"{shown(time.perf_counter() - start)}, {peak}"


def main() -> None:
    parts = {part.__name__: part for part in (learners, results, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--only", nargs="+")
    given = parser.parse_args()
    matplotlib.use("Agg")
    found: dict[str, dict[str, str]] = {}
    # The first pass loads the compiled code, and the next replaces its figures.
    for shape in ["1k"] * (given.part != "commands") + given.shapes:
        with tempfile.TemporaryDirectory() as folder:
            for name, work in parts[given.part](SHAPES[shape](), Path(folder)):
                if not given.only or name in given.only:
                    found.setdefault(name, {})[shape] = measured(work)
                    print(shape, name, found[name][shape], file=sys.stderr, flush=True)
    print(f"| | {' | '.join(given.shapes)} |\n" + "| --- " * (len(given.shapes) + 1) + "|")
    for name, cells in found.items():
        print(f"| `{name}` | {' | '.join(cells.get(shape, '–') for shape in given.shapes)} |")


if __name__ == "__main__":
    main()
