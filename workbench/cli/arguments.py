"""From typed options to the arguments of the Python functions."""

import ast
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench.cli.options import FileOptions, ScreenOptions, TaskOptions
from workbench.core.errors import OptionError
from workbench.core.task import Task
from workbench.workflows.task_file import split_column_prefix, task_from
from workbench.workflows.task_file import split_names as split_names


def read_task(
    data: Path | None,
    options: TaskOptions,
    file: FileOptions,
    fold_column: str | None = None,
    *,
    inputs: bool = True,
    dataset: str = "german",
) -> Task:
    """With no file, a bundled `dataset`. Without `inputs`, only the named columns are used."""
    given = {name: value for name, value in vars(options).items() if value is not None}
    if not inputs:
        given["only"] = [options.target] if options.target else []
    if options.score_cutoff:
        given["score_cutoff"] = _score_cutoffs(split_names(options.score_cutoff), split_names(options.score))
    task = task_from(data or dataset, given, vars(file), fold_column)
    task.table.attrs["command"] = shlex.join(["workbench", *sys.argv[1:]])
    return task


def screen_arguments(options: ScreenOptions) -> dict[str, Any]:
    given = {name: value for name, value in vars(options).items() if value is not None}
    if options.top is not None:
        try:
            given["top"] = float(options.top.removesuffix("%")) / (100 if options.top.endswith("%") else 1)
        except ValueError:
            raise OptionError(
                f"--top takes a number of variables or a share such as 10%, not {options.top!r}."
            ) from None
        if options.top.endswith("%") and given["top"] >= 1:
            given["top"] = sys.maxsize
    return given


def parse_score_cutoff(text: str) -> float | str:
    """Return a cut-off as a number or, if it is none, as the name of a level."""
    try:
        return float(text)
    except ValueError:
        return text.strip()


def _score_cutoffs(texts: Sequence[str], score_names: Sequence[str]) -> float | str | dict[str, float | str]:
    pairs = (split_column_prefix(text, score_names) for text in texts)
    cutoffs = {name: parse_score_cutoff(value) for name, value in pairs}
    if len(cutoffs) < len(texts):
        raise OptionError("--score-cutoff takes one value per score; name each, as in bureau=600.")
    return cutoffs[""] if list(cutoffs) == [""] else cutoffs


def parse_settings(texts: Sequence[str] | None) -> dict[str, Any]:
    """
    >>> parse_settings(["kpclr.gamma=0.1,3", "kpclr.kernel=rbf"])
    {'kpclr.gamma': [0.1, 3], 'kpclr.kernel': 'rbf'}
    """
    settings = {}
    for text in texts or ():
        key, equals, value = text.partition("=")
        if not equals:
            raise OptionError(f"--set takes model.parameter=value, such as kpclr.gamma=3, not {text!r}.")
        values = [_literal(part) for part in ([value] if value.lstrip()[:1] in "[{" else value.split(","))]
        settings[key.strip()] = values if len(values) > 1 else values[0]
    return settings


def _literal(text: str) -> Any:
    text = text.strip()
    try:
        return ast.literal_eval({"true": "True", "false": "False", "null": "None"}.get(text, text))
    except ValueError, SyntaxError:
        return text
