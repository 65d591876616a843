"""Running plans under a progress bar on standard error."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from workbench.harness.running.plan import Plan
from workbench.harness.running.runner import Outcome, Runner


def run_plans(plans: Sequence[Plan], runner: Runner, show: bool | None) -> list[Outcome]:
    with show_progress(sum(len(plan.jobs) for plan in plans), show) as advance:
        return runner.run(plans, advance)


@contextmanager
def show_progress(steps: int, show: bool | None, label: str = "Fitting") -> Iterator[Callable[[], None]]:
    """Yields the function that advances it. By default it shows only in a terminal."""
    if not (sys.stderr is not None and sys.stderr.isatty() if show is None else show):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=show is None) as bar:
        job = bar.add_task("", total=steps)
        yield lambda: bar.advance(job)
