"""What comes of one learner on one split."""

import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from workbench.core.arrays import Array
from workbench.core.errors import WorkbenchError
from workbench.core.sample import Sample
from workbench.harness.model import Model
from workbench.stats.memory import release_freed_memory

_current = threading.local()


@dataclass(frozen=True, eq=False)
class Cell:
    """One model's predictions for one split's test rows."""

    values: Array
    cutoff: float | None = None
    seconds: float = 0.0
    settings: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    model: Model | None = None


@dataclass(frozen=True)
class Failure:
    reason: str
    in_learner: bool = True
    """False where the worker died or ran out of time, which says nothing about the other splits."""

    @classmethod
    def of(cls, error: Exception) -> Failure:
        text = " ".join(str(error).split())
        return cls(text if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {text}")


def run_cell(fit: Callable[[], Model], test: Sample, *, keep_model: bool) -> Cell:
    _current.warnings = heard = list[str]()
    start = time.perf_counter()
    try:
        model = fit()
        values = model.predicts(test.features)
        seconds = time.perf_counter() - start
    finally:
        _current.warnings = None
        release_freed_memory()
    notes = list(dict.fromkeys(model.notes + heard))
    return Cell(values, model.cutoff, seconds, model.settings, notes, model if keep_model else None)


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """Attach each warning raised in a cell to that cell. Python's filters are global, so one caller sets them."""
    with warnings.catch_warnings():
        show = warnings.showwarning

        def record(message: Any, category: type[Warning], *place: Any) -> None:
            heard = getattr(_current, "warnings", None)
            if heard is None:
                show(message, category, *place)
            else:
                heard.append(f"{category.__name__}: {str(message).strip().splitlines()[0]}")

        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = record  # type: ignore[assignment]
        yield
