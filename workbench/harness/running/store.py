"""Finished cells on disk, under keys that change with anything that could change their numbers."""

import hashlib
import inspect
import io
import json
import os
import pickle
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.version import LIBRARIES, compute_source_digest
from workbench.harness.learner import Learner
from workbench.harness.running.cell import Cell
from workbench.harness.running.plan import Job, Plan
from workbench.io.output import OutputGuard
from workbench.io.signals import defer_signals

PACKAGE = "workbench"
CHECKSUM_BYTES = hashlib.sha256().digest_size


class Store:
    def __init__(self, folder: Path, plan: Plan, guard: OutputGuard) -> None:
        guard.check_directory(folder)
        self.guard = guard
        self.folder, self.plan, task, known = folder, plan, plan.task, plan.task.development.outcomes
        rules = repr((task.costs, task.decision, task.keep, plan.seed, plan.splits.design, plan.splits.fingerprint))
        shared = _digest(code_version(), task.fingerprint, rules, known.rows, known.count, known.sampling_weight)
        found = [_identity(learner) for learner in plan.learners]
        raw = _raw_cells(plan) if any(one and one[1] for one in found) else ""
        self._keys = [one and _digest(shared, one[0], raw * one[1]) for one in found]

    def _path(self, job: Job) -> Path | None:
        key, final = self._keys[job.learner], self.plan.finals.get(str(job.place))
        return self.folder / f"{_digest(key, repr((job.place, final)))[:32]}.npz" if key else None

    def read(self, job: Job) -> Cell | None:
        """A damaged file counts as none, and is made again."""
        path = self._path(job)
        if path is None:
            return None
        try:
            content = path.read_bytes()
        except OSError:
            return None
        archive = content[:-CHECKSUM_BYTES]
        if content != _append_checksum(archive):  # The archive's own CRCs do not cover its headers.
            return None
        with np.load(io.BytesIO(archive), allow_pickle=False) as stored:
            return Cell(stored["values"], **json.loads(stored["about"].item()))

    def write(self, job: Job, cell: Cell) -> None:
        if path := self._path(job):
            settings = {k: v if type(v) in (int, float, bool) else str(v) for k, v in cell.settings.items()}
            about = {"cutoff": cell.cutoff, "seconds": cell.seconds, "settings": settings, "notes": cell.notes}
            np.savez(buffer := io.BytesIO(), values=cell.values, about=json.dumps(about))
            with defer_signals(), self.guard.stage_file(path) as staged_path:
                staged_path.write_bytes(_append_checksum(buffer.getvalue()))


def _append_checksum(content: bytes) -> bytes:
    return content + hashlib.sha256(content).digest()


@cache
def code_version() -> str:
    """It follows the source itself, since a version number stays the same between releases."""
    package_directory = Path(inspect.getfile(sys.modules[PACKAGE])).parent
    return _digest(*map(version, LIBRARIES), compute_source_digest(package_directory))


def _digest(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        content = part.tobytes() if isinstance(part, np.ndarray) else part
        digest.update(hashlib.sha256(content if isinstance(content, bytes) else repr(content).encode()).digest())
    return digest.hexdigest()


def _raw_cells(plan: Plan) -> str:
    """An outside pipeline sees the dtypes as they were given, which the task's fingerprint does not."""
    frames = [sample.features.to_frame() for sample in (plan.task.development, plan.task.held_out) if sample]
    types = [(str(dtype), list(getattr(dtype, "categories", ()))) for frame in frames for dtype in frame.dtypes]
    return _digest(types, *(pd.util.hash_pandas_object(frame).to_numpy() for frame in frames))


def _identity(learner: Learner) -> tuple[str, bool] | None:
    """A digest of its settings and code, and whether any of that is from outside. None if it cannot be pinned down."""
    with suppress(pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError, OSError):
        describer = _Describer(file := io.BytesIO(), protocol=4)
        describer.fast = True  # With no memo, equal settings give equal bytes.
        describer.dump((learner.estimator, dict(learner.search)))
        return _digest(file.getvalue()), describer.met_outside_code
    return None


class _Describer(pickle.Pickler):
    """Its bytes are only hashed. Where pickle would write the name of code or of a file, it adds the content."""

    met_outside_code = False

    def persistent_id(self, value: Any) -> str | None:
        if isinstance(value, str | os.PathLike) and os.path.isfile(value):  # noqa: PTH113 (any text is a fair try)
            return _digest(os.fspath(value), Path(value).read_bytes())
        if not (inspect.isclass(value) or inspect.isfunction(value)):
            return None
        package = value.__module__.partition(".")[0]
        if package == "__main__" or "<" in value.__qualname__:  # It may read any variable of a script or notebook.
            raise pickle.PicklingError
        if package in (PACKAGE, "numpy", *sys.stdlib_module_names):
            return None
        self.met_outside_code = True
        modules = [sys.modules.get(one.__module__) for one in getattr(value, "__mro__", [value])]
        sources = [Path(name).read_bytes() for module in modules if (name := getattr(module, "__file__", None))]
        return _digest(value.__qualname__, str(getattr(sys.modules.get(package), "__version__", "")), *sources)
