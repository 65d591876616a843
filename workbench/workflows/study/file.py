"""A study as a TOML file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench import datasets
from workbench.core.errors import OptionError, naming, unknown
from workbench.core.paths import expand_path
from workbench.core.task import Task
from workbench.io.source import read_toml
from workbench.workflows.task_file import split_names, task_from

TEXT, WHOLE, NUMBER, NAMES, LABELS = "text", "a whole number", "a number", "a list of names", "a list of labels"
VALUE, TABLE = "one value", "a table"
BOOLEAN = "true or false"
_TYPES: dict[str, Any] = {TEXT: str, WHOLE: int, NUMBER: int | float, TABLE: dict}

STUDY = {"models": NAMES, "measures": NAMES, "metric": TEXT, "control": TEXT, "seed": WHOLE, "settings": TABLE}
SPLITS = {"split": TEXT, "folds": WHOLE, "repeats": WHOLE, "test_share": NUMBER, "validation_share": NUMBER}
READING = {"sheet": VALUE, "header_row": WHOLE, "header": BOOLEAN, "column_names": NAMES} | dict.fromkeys(
    ("delimiter", "decimal", "date_order", "encoding"), TEXT
)
READING |= {"date_format": TEXT, "na_values": LABELS, "invalid_as_missing": NAMES}
TASK = {
    **dict.fromkeys(("target", "kind", "weight", "count", "group", "time"), TEXT),
    **dict.fromkeys(("exclude", "only", "keep", "confirm_predictor", "protected", "categorical"), NAMES),
    **dict.fromkeys(("order", "ignore_label", "special"), LABELS),
    **dict.fromkeys(("population_rate", "cost_fn", "cost_fp"), NUMBER),
    **dict.fromkeys(("event", "blank_label", "cutoff"), VALUE),
    "infer_group": BOOLEAN,
}
DATASET = {"file": TEXT, "bundled": TEXT, "fold_column": TEXT} | SPLITS | READING | TASK


@dataclass(frozen=True)
class StudyFile:
    options: dict[str, Any]
    """Arguments of `study`."""
    tasks: dict[str, Task]
    splits: dict[str, dict[str, Any]]
    """The options on splits that a data set has for itself."""

    @classmethod
    def read(cls, path: Path) -> StudyFile:
        content = read_toml(path)
        entries = content.pop("datasets", None)
        with naming(path):
            options = _checked(content, STUDY | SPLITS | {"datasets": TABLE})
            entries = _by_name(entries)
        options |= {key: split_names(options[key]) for key in ("models", "measures") if key in options}
        options["settings"] = dict(_flattened(options.get("settings", {})))
        tasks, splits = {}, {}
        for name, entry in entries.items():
            with naming(f"{path}, data set {name!r}"):
                given = _checked(entry, DATASET)
                task, reading = ({key: given[key] for key in keys if key in given} for keys in (TASK, READING))
                splits[name] = {key: given[key] for key in (*SPLITS, "fold_column") if key in given}
                tasks[name] = task_from(_source(name, given, path.parent), task, reading, given.get("fold_column"))
        return cls(options, tasks, splits)


def _by_name(entries: Any) -> dict[str, dict[str, Any]]:
    """From `[datasets.NAME]` tables, or a list of bundled names."""
    if isinstance(entries, list) and all(isinstance(name, str) for name in entries):
        entries = {name: {} for name in entries}
    if not (entries and isinstance(entries, dict) and all(isinstance(entry, dict) for entry in entries.values())):
        raise OptionError('Give each data set a table, such as [datasets.loans] with file = "loans.csv" and a target.')
    return entries


def _source(name: str, given: Mapping[str, Any], folder: Path) -> Path | str:
    if "file" in given and "bundled" in given:
        raise OptionError("Give file or bundled, not both.")
    if "file" in given:
        return folder / expand_path(given["file"])
    if "bundled" not in given and name not in datasets.DATASETS:
        raise OptionError('It needs a file, as in file = "loans.csv", or a bundled table, as in bundled = "german".')
    return given.get("bundled", name)


def _checked(given: Mapping[str, Any], known: Mapping[str, str]) -> dict[str, Any]:
    checked = {}
    for written, value in given.items():
        if (key := written.replace("-", "_")) not in known:
            raise unknown("key", written, known)
        wanted, items = known[key], value if isinstance(value, list) else [value]
        if wanted in (NAMES, LABELS):
            fits = all(isinstance(item, str if wanted == NAMES else str | int | float) for item in items)
            value = list(map(str, items))
            if key == "column_names" and len(value) == 1:
                value = value[0].split(",")
        elif wanted == BOOLEAN:
            fits = isinstance(value, bool)
        elif wanted == VALUE:
            fits = isinstance(value, str | int | float)
        else:
            fits = isinstance(value, _TYPES[wanted]) and not isinstance(value, bool)
        if not fits:
            raise OptionError(f"{written} takes {wanted}, not {given[written]!r}.")
        checked[key] = value
    return checked


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads kpclr.gamma = 3 as a table within a table."""
    for key, value in settings.items():
        yield from _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
