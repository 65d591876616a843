"""Simulated tables of many sizes and shapes, with numbers, categories and gaps."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd


def table(
    rows: int, columns: int = 40, *, levels: int = 8, events: float = 0.2, missing: float = 0.02, classes: int = 2
) -> pd.DataFrame:
    """Every fifth column is a category; the first has `levels` levels. With no classes, `y` is a number."""
    random, cells, risk = np.random.default_rng(0), {}, np.zeros(rows)
    for position in range(columns):
        gaps = random.random(rows) < missing
        if position % 5 == 0:
            count = levels if position == 0 else 4
            codes = random.integers(count, size=rows)
            effect = random.normal(size=count)[codes]
            cells[f"x{position}"] = pd.Categorical.from_codes(
                np.where(gaps, -1, codes), [f"c{i}" for i in range(count)]
            )
        else:
            effect = random.normal(size=rows)
            cells[f"x{position}"] = np.where(gaps, np.nan, (np.exp(effect) if position % 5 == 1 else effect).round(3))
        risk += effect * (0.3 + 0.4 * (risk > 0.5)) if position < 10 else 0
    risk += random.logistic(size=rows)
    shares = [1 - events] if classes == 2 else np.arange(1, classes) / max(classes, 1)
    y = np.searchsorted(np.quantile(risk, shares), risk) if classes else risk
    return pd.DataFrame(cells | {"y": pd.Categorical(y, ordered=True) if classes > 2 else y})


SHAPES: dict[str, Callable[[], pd.DataFrame]] = {
    "1k": partial(table, 1000),
    "100k": partial(table, 100_000),
    "1M": partial(table, 1_000_000),
    "wide": partial(table, 20_000, 500),
    "levels": partial(table, 100_000, levels=5000),
    "rare": partial(table, 100_000, events=0.002),
    "gaps": partial(table, 100_000, missing=0.5),
    "classes": partial(table, 20_000, classes=20),
    "numbers": partial(table, 100_000, classes=0),
}
