"""A task from a file and plain options, as a command or a study gives them."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from workbench import datasets
from workbench.core.cells.formats import Parser
from workbench.core.cells.frames import name_in, name_key
from workbench.core.cells.table import Selection, get_parsers
from workbench.core.costs import Costs
from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError
from workbench.core.score_levels import ScoreOrder
from workbench.core.task import Task
from workbench.io.read import read_table


def split_names(given: Sequence[str] | None, whole: Container[str] = ()) -> list[str]:
    """Options may repeat and hold comma-separated names. A name in `whole` keeps its comma."""
    parts = (part.strip() for text in given or () for part in ([text] if text in whole else text.split(",")))
    return [part for part in parts if part]


def split_column_prefix(text: str, names: Sequence[str]) -> tuple[str, str]:
    """Split COLUMN=VALUE, where COLUMN is one of `names`. Any other text is a value, with an empty column name."""
    for index, character in enumerate(text):
        if character == "=" and (name := name_in(pd.Index(names), text[:index].strip())):
            return name, text[index + 1 :]
    return "", text


def parse_score_order(texts: Sequence[str], table: pd.DataFrame, names: Sequence[str]) -> ScoreOrder:
    """Parse each [COLUMN=]LEVELS of --score-order for the columns `names`. A level given alone keeps its commas."""
    columns = filter(None, (name_in(table.columns, name) for name in names))
    labels = {str(label) for name in columns for label in table[name].unique()}
    orders: dict[str, list[str]] = {}
    for text in texts:
        name, levels = split_column_prefix(text, names)
        orders.setdefault(name, []).extend(split_names([levels], labels))
    if "" in orders and len(orders) > 1:
        raise OptionError("With several orders, --score-order needs each one's column, as in risk=Low,Medium,High.")
    return orders.get("", orders)


def task_from(
    data: Path | str, options: Mapping[str, Any], reading: Mapping[str, Any], fold_column: str | None = None
) -> Task:
    """`data` is a file, or the name of a bundled table. `reading` has the options of `read_table`."""
    given, target = dict(options), options.get("target")
    if "cost_fn" in given or "cost_fp" in given:
        given["costs"] = Costs(given.pop("cost_fn", 1.0), given.pop("cost_fp", 1.0))

    def mentioned(*names: str) -> set[str]:
        values = [[given[name]] if isinstance(given[name], str) else given[name] for name in names if name in given]
        return {name for value in values for name in (*value, *split_names(value))}

    # A stray word in a column that nothing computes with must not stop the run.
    unused = mentioned("exclude", "group") | set(as_tuple(fold_column))
    unused |= mentioned("target") if given.get("ignore_label") else set()
    needed = set(map(name_key, mentioned("weight", "count", "time", "score")))
    unused = {name for name in unused if name_key(name) not in needed}
    used = needed | set(map(name_key, mentioned("only", "keep", "target", "protected")))
    protected = {name for name in mentioned("protected") if name_key(name) not in needed}
    parsers = dict.fromkeys(protected, Parser(falls_back_to_category=True))
    as_text: Selection = (lambda name: name in unused or name_key(name) not in used) if "only" in given else unused

    table = (
        datasets.load(data)
        if isinstance(data, str)
        else read_table(data, categorical=mentioned("categorical"), as_text=as_text, parsers=parsers, **reading)
    )
    if "test" in given:
        # The development rows' formats apply, and what is text there is not parsed here.
        parsers = {
            name: parser if parser.type == "category" else replace(parser, type=None)
            for name, parser in get_parsers(table).items()
            if name_key(name) not in set(map(name_key, protected))
        } | parsers
        given["test"] = read_table(
            given["test"], parsers=parsers, as_text=lambda name: name_in(table.columns, name) is None, **reading
        )
    target = target and name_in(table.columns, target)
    labels = (
        set(map(str, table[target].unique())) if target and (given.get("order") or given.get("ignore_label")) else ()
    )
    for name, value in given.items():
        if name == "score_order":
            given[name] = parse_score_order(value, table, sorted(mentioned("score")))
        elif isinstance(value, list):
            given[name] = split_names(value, labels if name in ("order", "ignore_label") else table.columns)
    if fold_column and name_in(table.columns, fold_column):
        given["exclude"] = [*given.get("exclude", ()), fold_column]
    return datasets.task(data, **given) if isinstance(data, str) else Task(table, given.pop("target", None), **given)
