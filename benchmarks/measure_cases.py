"""Measures beside rapidstats, scikit-learn and scipy."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
from scipy import special, stats
from sklearn import calibration, metrics
from timing import Case

from workbench import metrics as ours


def scores(rows: int, rate: float = 0.3) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    y = (random.random(rows) < rate).astype(np.int64)
    return y, special.expit(random.normal(size=rows) + y - 1), random.uniform(0.5, 2, rows)


def auc() -> Iterator[Case]:
    import rapidstats

    def case(name: str, goal: float, y: np.ndarray, score: np.ndarray, weight: np.ndarray | None = None) -> Case:
        peers = {"rapidstats": rapidstats.metrics.roc_auc, "scikit-learn": metrics.roc_auc_score}
        calls = {key: partial(peer, y, score, sample_weight=weight) for key, peer in peers.items()}
        return Case(name, goal, partial(ours.auc, y, score, sample_weight=weight), calls)

    yield case("AUC, 1,000 rows", 10, *scores(1000)[:2])
    yield case("AUC, 100,000 rows", 2, *scores(100_000)[:2])
    y, score, weight = scores(5_000_000)
    yield case("AUC, 5M rows", 8, y, score)
    yield case("AUC, 5M rows, weighted", 2, y, score, weight)
    y, score, _ = scores(5_000_000, rate=0.002)
    yield case("AUC, 5M rows, 20 grades, 0.2% events", 2, y, np.floor(score * 20))


def bootstrap() -> Iterator[Case]:
    import rapidstats

    for rows, goal in ((1000, 2), (50_000, 50)):
        y, score, _ = scores(rows)
        yield Case(
            f"AUC interval, 1,000 bootstraps of {rows:,} rows",
            goal,
            partial(ours.bootstrap_interval, y, score),
            {"rapidstats": partial(rapidstats.Bootstrap(1000, method="percentile", seed=0).roc_auc, y, score)},
            lambda a, b: np.allclose([a.low, a.high], [b[0], b[2]], atol=(a.high - a.low) / 8),
        )


def _ks(y: np.ndarray, score: np.ndarray, sample_weight: np.ndarray | None) -> float:
    if sample_weight is None:
        return stats.ks_2samp(score[y == 1], score[y == 0], method="asymp").statistic
    false_positive, true_positive, _ = metrics.roc_curve(y, score, sample_weight=sample_weight)
    return np.abs(true_positive - false_positive).max()


def measures() -> Iterator[Case]:
    for rows in (1000, 1_000_000):
        y, score, weights = scores(rows)
        random = np.random.default_rng(1)
        classes, number = random.integers(5, size=rows), score + random.normal(size=rows)
        shares = special.softmax(random.normal(size=(rows, 5)) + np.eye(5)[classes], axis=1)
        binary, forecast, numeric, many = (y, score), (y, 1 * (score > 0.5)), (number, score), (classes, shares)
        pairs = {
            "KS": (ours.ks, _ks, binary),
            "Average precision": (ours.average_precision, metrics.average_precision_score, binary),
            "Brier score": (ours.brier, metrics.brier_score_loss, binary),
            "Log loss": (ours.log_loss, metrics.log_loss, binary),
            "Confusion matrix": (ours.confusion_matrix, metrics.confusion_matrix, forecast),
            "Accuracy": (ours.accuracy, metrics.accuracy_score, forecast),
            "Precision": (ours.precision, metrics.precision_score, forecast),
            "ROC curve": (
                lambda *a, **k: ours.roc_curve(*a, **k)["sensitivity"],
                lambda *a, **k: metrics.roc_curve(*a, **k, drop_intermediate=False)[1],
                binary,
            ),
            "AUC of 5 classes": (ours.auc_one_vs_all, partial(metrics.roc_auc_score, multi_class="ovr"), many),
            "RMSE": (ours.rmse, metrics.root_mean_squared_error, numeric),
            "Mean absolute deviation": (ours.mad, metrics.mean_absolute_error, numeric),
            "R²": (ours.r2, metrics.r2_score, numeric),
        }
        for weight in (None, weights):
            for name, (own, peer, arrays) in pairs.items():
                yield Case(
                    f"{name}, {rows:,} rows" + ", weighted" * (weight is not None),
                    2,
                    partial(own, *arrays, sample_weight=weight),
                    {
                        "scipy" if peer is _ks and weight is None else "scikit-learn": partial(
                            peer, *arrays, sample_weight=weight
                        )
                    },
                )
        yield Case(
            f"Correlation, {rows:,} rows",
            2,
            partial(ours.correlation, *numeric),
            {"scipy": partial(stats.pearsonr, *numeric)},
            lambda a, b: np.isclose(a, b.statistic),
        )
        yield Case(
            f"Calibration curve, {rows:,} rows",
            2,
            partial(ours.calibration_curve, *binary),
            {"scikit-learn": partial(calibration.calibration_curve, *binary, n_bins=10, strategy="quantile")},
            lambda a, b: np.allclose(a["observed"], b[0]),
        )


# rapidstats has no build for Python 3.15, so its groups run only where it is installed.
RAPIDSTATS_GROUPS = {"auc": auc, "bootstrap": bootstrap} if find_spec("rapidstats") else {}
GROUPS = RAPIDSTATS_GROUPS | {"measures": measures}
