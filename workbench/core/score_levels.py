"""The order of a score's levels or of rating grades. It never depends on outcomes or on alphabetical order."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.cells import to_numbers
from workbench.core.cells.formats import get_cell_format
from workbench.core.cells.frames import name_in
from workbench.core.cells.text import CellError
from workbench.core.declaration import as_tuple
from workbench.core.errors import DataError, OptionError, listing, unknown
from workbench.core.labels import UNSEEN, label_text, match_labels
from workbench.core.schema import Column

type ScoreOrder = Sequence[Any] | Mapping[str, Sequence[Any]]

MAX_INFERRED_LEVELS = 100


@dataclass(frozen=True)
class ScoreLevels:
    """The ordered levels of a column. A level's score is its rank, from 1.

    Attributes
    ----------
    column : Column
        Its `levels` are in ascending order.
    source : str
        Where the order came from, for notes.
    """

    column: Column
    source: str

    @classmethod
    def from_labels(cls, cells: pd.Series, labels: Sequence[Any], source: str) -> ScoreLevels:
        """Create the levels of `cells` from `labels`, which are in ascending order."""
        levels = tuple(map(label_text, labels))
        return cls(Column(str(cells.name), "category", levels, cell_format=get_cell_format(cells)), source)

    def encode(self, cells: pd.Series) -> Array:
        """Return each cell's rank, or NaN if it is missing. Raise DataError for a label that is not a level."""
        codes = self.column.encode(cells)
        if (is_unseen := codes == UNSEEN).any():
            labels = dict.fromkeys(map(label_text, cells[is_unseen].unique()))
            raise DataError(
                f"Column {self.column.name!r} has {listing(labels)}, which the order from {self.source} lacks; "
                "list every level in --score-order, or name labels that mean no score in --na-values."
            )
        return codes + 1

    def get_rank(self, label: object) -> float:
        """Return the rank of the level `label`, which was given as a cut-off."""
        (code,) = match_labels([label_text(label)], self.column.codes)
        if code == UNSEEN:
            raise unknown(f"{self.column.name!r} level", label_text(label), self.column.levels, "--score-cutoff")
        return code + 1.0

    def describe(self) -> str:
        """Return a note that states the order and its source."""
        return f"The levels of {self.column.name!r} are ordered by {self.source}: {listing(self.column.levels)}."


def encode_score(cells: pd.Series, levels: ScoreLevels | None) -> Array:
    """Return a score column as numbers: its own values, or the ranks of its `levels`."""
    return to_numbers(cells).copy() if levels is None else levels.encode(cells)


def resolve_score_levels(
    table: pd.DataFrame, score_order: ScoreOrder, higher_is_safer: Sequence[str] = ()
) -> dict[str, ScoreLevels]:
    """Return the ordered levels of each score column that is not read as numbers.

    Parameters
    ----------
    table : DataFrame
        The score columns.
    score_order : sequence or mapping
        The levels, lowest first, or such a sequence by column name.
    higher_is_safer : sequence of str
        The scores that fall as risk rises.

    Returns
    -------
    dict of str to ScoreLevels
        Ordered by `score_order`, else by an ordered dtype, else by the mean of the first numeric score.
    """
    levels = get_declared_levels(table, score_order)
    text_names = [name for name in table if name not in levels and not has_numbers(table[name])]
    numeric_name = next((name for name in table if name not in levels and name not in text_names), None)
    for name in text_names:
        column, _ = Column.learn(table[name])
        is_numeral = pd.to_numeric(pd.Series(column.levels, dtype=object), errors="coerce").notna().to_numpy()
        if is_numeral.any():
            words = [label for label, is_number in zip(column.levels, is_numeral, strict=True) if not is_number]
            raise DataError(
                f"Score {name!r} has {listing(words)} among numbers; name labels that mean no score in --na-values, "
                "or list all levels in --score-order, lowest first."
            )
        if numeric_name is None or len(column.levels) > MAX_INFERRED_LEVELS:
            raise OptionError(
                f"Score {name!r} has the levels {listing(column.levels)}, whose order is unknown; "
                "list them in --score-order, lowest first."
            )
        sign = 1 if (name in higher_is_safer) == (numeric_name in higher_is_safer) else -1
        levels[name] = order_by_mean(table[name], sign * to_numbers(table[numeric_name]), numeric_name)
    return levels


def get_declared_levels(table: pd.DataFrame, score_order: ScoreOrder) -> dict[str, ScoreLevels]:
    """Return the levels of the columns of `table` that `score_order` or an ordered dtype of labels puts in order."""
    levels = {
        str(name): ScoreLevels.from_labels(cells, cells.cat.categories, "its ordered type")
        for name, cells in table.items()
        if getattr(cells.dtype, "ordered", False) and not has_numbers(cells)
    }
    for name, labels in _assign_orders(table, score_order).items():
        levels[name] = ScoreLevels.from_labels(table[name], labels, "--score-order")
        if len(set(levels[name].column.levels)) < max(len(labels), 2):
            raise OptionError(f"--score-order needs at least two levels, each listed once; got {listing(labels)}.")
    return levels


def order_by_mean(cells: pd.Series, score: Array, score_name: str, weight: Array | None = None) -> ScoreLevels:
    """Return the levels of `cells` in ascending order of the mean `score`. A level with no score comes last."""
    column, codes = Column.learn(cells, np.zeros(len(cells)))
    is_usable = (codes >= 0) & ~np.isnan(score)
    codes = codes[is_usable].astype(np.intp)
    weight = np.ones(len(codes)) if weight is None else weight[is_usable]
    level_count = len(column.levels)
    with np.errstate(invalid="ignore"):
        means = np.bincount(codes, weight * score[is_usable], level_count) / np.bincount(codes, weight, level_count)
    labels = tuple(column.levels[index] for index in np.argsort(means, kind="stable"))
    return ScoreLevels(replace(column, levels=labels), f"the mean of {score_name!r}")


def has_numbers(cells: pd.Series) -> bool:
    """Return whether every cell that is not missing is a number."""
    with suppress(CellError):
        to_numbers(cells)
        return True
    return False


def _assign_orders(table: pd.DataFrame, score_order: ScoreOrder) -> dict[str, tuple[Any, ...]]:
    """Return the labels by column name. An order without a name applies to the columns that have its labels."""
    if isinstance(score_order, Mapping):
        orders = {name_in(table.columns, name) or name: as_tuple(labels) for name, labels in score_order.items()}
        if unknown_names := [name for name in orders if name not in table]:
            raise OptionError(f"--score-order names {listing(unknown_names)}, which --score does not.")
        return orders
    labels = as_tuple(score_order)
    if not labels:
        return {}
    text_names = [name for name in table if not has_numbers(table[name])]
    candidates = text_names or list(table)
    names = [
        name
        for name in candidates
        if (ScoreLevels.from_labels(table[name], labels, "").column.encode(table[name]) >= 0).any()
    ]
    if not names:
        raise OptionError(f"--score-order lists {listing(labels)}, but no level of {listing(candidates)}.")
    return dict.fromkeys(names, labels)
