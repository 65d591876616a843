"""Binning beside optbinning, under the same constraints."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from model_cases import inputs, mixed_frame
from sklearn.linear_model import LogisticRegression
from timing import Case

import workbench as wb
from workbench.preprocessing import WoeEncoder

MAX_BINS, MIN_SHARE = 8, 0.05


def _ours(frame: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    return np.array([bins.iv for bins in WoeEncoder(MAX_BINS, MIN_SHARE).fit(frame, y).bins_.values()])


def _optbinning(frame: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    from optbinning import BinningProcess

    process = BinningProcess(
        list(frame),
        categorical_variables=list(frame.select_dtypes("category")),
        max_n_bins=MAX_BINS,
        min_bin_size=MIN_SHARE,
        binning_fit_params={name: {"monotonic_trend": "auto_asc_desc"} for name in frame.select_dtypes("number")},
        n_jobs=-1 if frame.size > 1e6 and frame.shape[1] > 1 else None,
    )
    return (
        process.fit(frame.astype(dict.fromkeys(process.categorical_variables, object)), y)
        .summary()["iv"]
        .to_numpy(float)
    )


def _as_informative(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return ours.sum() >= 0.99 * theirs.sum()


def binning() -> Iterator[Case]:
    def case(name: str, goal: float, frame: pd.DataFrame, y: np.ndarray) -> Case:
        peers = {"optbinning": partial(_optbinning, frame, y)}
        return Case(f"Monotone binning, {name}", goal, partial(_ours, frame, y), peers, _as_informative)

    for rows, columns, goal in ((1000, 20, 2), (1_000_000, 1, 10), (100_000, 100, 10)):
        x, y = inputs(rows, columns)
        yield case(f"{rows:,} × {columns}", goal, pd.DataFrame(x).add_prefix("x"), y)
    x, y = inputs(200_000, 12)
    rare = y * (np.arange(len(y)) % 30 == 0)
    yield case("200,000 × 12 with categories, gaps, ties and 1% events", 2, mixed_frame(np.exp(x)).round(1), rare)


def scoring() -> Iterator[Case]:
    """Ours gives points, probability, forecast, flags and reasons, and the peer points alone."""
    from optbinning import BinningProcess, Scorecard

    x, _ = inputs(1_000_000, 20)
    y = 1 * (x.sum(axis=1) / 5 - 1 > np.random.default_rng(1).logistic(size=len(x)))  # So that all 20 stay on the card.
    frame, names = mixed_frame(x), [f"x{position}" for position in range(20)]
    plain = frame.astype(dict.fromkeys(names[:4], object))
    ours = wb.fit(wb.Task(frame[:20_000].assign(y=y[:20_000]), "y"), "scorecard", settings={"min_iv": 0})
    theirs = Scorecard(BinningProcess(names), LogisticRegression()).fit(plain[:20_000], y[:20_000])
    for rows, goal in ((1, 10), (1_000_000, 3)):
        yield Case(
            f"Scoring a scorecard, {rows:,} × 20",
            goal,
            partial(ours.predict, frame[:rows]),
            {"optbinning": partial(theirs.score, plain[:rows])},
            lambda own, other: len(own) == 1 or wb.metrics.auc(y, -own["points"]) > wb.metrics.auc(y, other) - 0.003,
        )


GROUPS = {"binning": binning, "scoring": scoring}
