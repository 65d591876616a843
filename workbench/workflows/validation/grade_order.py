"""The order of the levels and grades that were made elsewhere."""

from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.core.cells import type_table
from workbench.core.rivals import Rival
from workbench.core.schema import Column
from workbench.core.score_levels import (
    ScoreLevels,
    ScoreOrder,
    encode_score,
    get_declared_levels,
    has_numbers,
    order_by_mean,
    resolve_score_levels,
)
from workbench.workflows.validation.later import Later


def resolve_levels(
    table: pd.DataFrame, score: str | None, grade: str | None, score_order: ScoreOrder
) -> dict[str, ScoreLevels]:
    """Return the declared levels of the columns `score` and `grade`. A score of text levels must have an order."""
    names = [name for name in dict.fromkeys((score, grade)) if name is not None]
    levels = get_declared_levels(table[names], score_order)
    if score is not None and score not in levels:
        levels |= resolve_score_levels(table[[score]], ())
    if grade in levels:
        levels[grade].encode(table[grade])  # Raises if the order lacks a grade.
    return levels


def order_grades(sample: Later, name: str, rival: Rival | None) -> ScoreLevels:
    """Order the grades in column `name` by their mean score, safest first; else by value, or else by frequency."""
    cells = type_table(sample.table[[name]], categorical=[name])[0][name]
    if rival is not None:
        risk = rival.turned(encode_score(sample.table[rival.name], rival.levels))
        return replace(order_by_mean(cells, risk, rival.name, sample.rows.weight), source="their mean forecast risk")
    if has_numbers(cells):
        return replace(order_by_mean(cells, encode_score(cells, None), name), source="value")
    column, codes = Column.learn(cells, np.zeros(len(cells)))
    frequencies = pd.Series(codes[codes >= 0]).value_counts()
    labels = tuple(column.levels[int(code)] for code in frequencies.index)
    return ScoreLevels(replace(column, levels=labels), "frequency (--score-order gives their order of risk)")
