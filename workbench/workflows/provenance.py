"""What is needed to repeat a run, as plain JSON values."""

import math
import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, is_dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import numpy as np

from workbench.core.task import Task
from workbench.core.version import LIBRARIES, __version__
from workbench.harness.learner import Learner
from workbench.report.page import Block, Facts
from workbench.resampling import Splits


def provenance(
    task: Task, splits: Splits | None, learners: Sequence[Learner], run: Mapping[str, Any]
) -> dict[str, Any]:
    options = {f.name: getattr(task, f.name) for f in fields(task) if f.init and f.name not in ("table", "test")}
    test = None if task.test is None else getattr(task.test, "attrs", {}).get("source", "a table")
    options |= {"kind": task.outcome.kind, "event": task.outcome.event, "test": test}
    options["inferred_group"] = task.inferred_group
    record = {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "command": task.table.attrs.get("command", ""),
        **run,
        "data": {"source": task.source, "rows": len(task.table), "sha256": task.fingerprint, "inputs": task.inputs},
        "task": options,
        "splits": splits
        and {"description": splits.description, "count": len(splits), "fingerprint": splits.fingerprint},
        "models": {
            m.name: {
                "estimator": type(m.estimator).__name__,
                "parameters": m.estimator.get_params(),
                "search": m.search,
            }
            for m in learners
        },
        "versions": {"workbench": __version__, "python": platform.python_version()}
        | {name: version(name) for name in LIBRARIES},
    }
    return {key: _plain(value) for key, value in record.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    is_json = value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_json else " ".join(str(value).split())


def repeating_blocks(run: Mapping[str, Any], more: Mapping[str, str] | None = None) -> list[Block]:
    splits = run["splits"]
    facts = {
        "Command": run["command"],
        "Data SHA-256": run["data"]["sha256"],
        "Seed": str(run.get("seed", "")),
        "Splits": splits and f"{splits['description']} (fingerprint {splits['fingerprint']})",
        "Task": "; ".join(f"{name} = {value}" for name, value in run["task"].items() if value not in (None, [])),
        **(more or {}),
        "Versions": ", ".join(f"{name} {version}" for name, version in run["versions"].items()),
        "Created": run["created"],
    }
    return [Facts({name: value for name, value in facts.items() if value})]
