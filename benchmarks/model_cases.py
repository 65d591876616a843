"""Models beside statsmodels."""

import operator
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import special
from sklearn import linear_model
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.miscmodels.ordinal_model import OrderedModel
from timing import Case, close

from workbench import datasets, metrics, models


def inputs(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Correlated columns, and an outcome that depends on them."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns)) + random.normal(size=(rows, 1)) / 2
    log_odds = x @ random.normal(size=columns) / np.sqrt(columns) - 1
    return x, (random.random(rows) < special.expit(log_odds)).astype(np.int64)


def mixed_frame(x: np.ndarray) -> pd.DataFrame:
    """The first four columns become categories, and the next four lose a tenth of their values."""
    frame = pd.DataFrame(x).add_prefix("x")
    for name in frame.columns[:4]:
        frame[name] = pd.qcut(frame[name], 5, labels=list("abcde"))
    for name in frame.columns[4:8]:
        frame[name] = frame[name].mask(np.random.default_rng(int(name[1:])).random(len(frame)) < 0.1)
    return frame


def _ours(model: type, x: np.ndarray | pd.DataFrame, y: np.ndarray) -> np.ndarray:
    return model().fit(x, y).std_errors_.ravel()


def _logit(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return sm.Logit(y, np.column_stack([np.ones(len(x)), x]), check_rank=False).fit(disp=False).bse


def _logit_on_frame(frame: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    gaps = frame.columns[frame.isna().any()]
    filled = frame.fillna(frame[gaps].median()).join(frame[gaps].isna().add_suffix("_missing"))
    return _logit(pd.get_dummies(filled, drop_first=True).to_numpy(float), y)


def _same_errors(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return close(np.sort(ours), np.sort(np.ravel(theirs)))


def logit() -> Iterator[Case]:
    for rows, columns, goal in ((1000, 42, 2), (50_000, 42, 2), (500_000, 42, 3), (20_000, 300, 2)):
        x, y = inputs(rows, columns)
        name = f"Logit with standard errors, {rows:,} × {columns}"
        yield Case(name, goal, partial(_ours, models.Logit, x, y), {"statsmodels": partial(_logit, x, y)})
    for rows, goal in ((1000, 2), (500_000, 3)):
        x, y = inputs(rows, 26)
        frame = mixed_frame(x)
        name = f"Logit from a frame with categories and gaps, {rows:,} × 42 terms"
        peers = {"statsmodels": partial(_logit_on_frame, frame, y)}
        yield Case(name, goal, partial(_ours, models.Logit, frame, y), peers, _same_errors)


def regression() -> Iterator[Case]:
    random = np.random.default_rng(1)
    x = inputs(50_000, 20)[0]
    y = (x @ random.normal(size=(20, 7)) / 5 + random.gumbel(size=(len(x), 7))).argmax(axis=1)
    # statsmodels takes the first class as its base, and we take the last.
    peers = {"statsmodels": lambda: sm.MNLogit(6 - y, sm.add_constant(x), check_rank=False).fit(disp=False).bse}
    yield Case(
        "Multinomial logit, 50,000 × 20, 7 classes",
        3,
        partial(_ours, models.MultinomialLogit, x, y),
        peers,
        _same_errors,
    )

    wide, number = inputs(500_000, 42)
    peers = {"statsmodels": lambda: sm.OLS(number, np.column_stack([np.ones(len(wide)), wide])).fit(method="qr").bse}
    yield Case(
        "Least squares with standard errors, 500,000 × 42", 2, partial(_ours, models.Linear, wide, number), peers
    )


def _backward_by_refits(x: np.ndarray, y: np.ndarray) -> list[str]:
    def aic(columns: list[int]) -> float:
        return sm.Logit(y, np.column_stack([np.ones(len(x)), x[:, columns]]), check_rank=False).fit(disp=False).aic

    kept = list(range(x.shape[1]))
    best = aic(kept)
    while kept and (move := min((aic([c for c in kept if c != out]), out) for out in kept))[0] < best:
        best = move[0]
        kept.remove(move[1])
    return [f"x{column}" for column in kept]


def stepwise() -> Iterator[Case]:
    for rows, goal in ((1000, 2), (5000, 20)):
        cases = datasets.simulate_fta(rows)
        x, y = cases.drop(columns="fta").to_numpy(float), cases["fta"].to_numpy()
        yield Case(
            f"Backward stepwise, {rows:,} × 41",
            goal,
            lambda x=x, y=y: models.StepwiseLogit().fit(x, y).selected_,
            {"statsmodels": partial(_backward_by_refits, x, y)},
            operator.eq,
        )


def ordinal() -> Iterator[Case]:
    for rows, goal in ((1000, 2), (50_000, 10)):
        x, random = inputs(rows, 20)[0], np.random.default_rng(1)
        y = np.digitize(x @ random.normal(size=20) / 5 + random.logistic(size=rows), np.arange(-2.5, 3))
        peer = partial(OrderedModel(y, x, distr="logit").fit, method="lbfgs", disp=False)
        yield Case(
            f"Ordinal logit, {rows:,} × 20, 7 classes",
            goal,
            lambda x=x, y=y: models.OrdinalLogit().fit(x, y).std_errors_[0, 6:],
            {"statsmodels": lambda peer=peer: peer().bse[:20]},
            partial(np.allclose, rtol=1e-3),
        )


def _test_loss(build: Callable[[], Any], x: np.ndarray, y: np.ndarray) -> float:
    half = len(x) // 2
    with warnings.catch_warnings(action="ignore"):
        model = build().fit(x[:half], y[:half])
    if y.dtype.kind == "f":
        return np.sqrt(np.mean((model.predict(x[half:]) - y[half:]) ** 2))
    return metrics.log_loss(y[half:], model.predict_proba(x[half:])[:, 1])


def shrinkage() -> Iterator[Case]:
    logit = partial(linear_model.LogisticRegressionCV, scoring="neg_log_loss")
    pairs = {
        "Ridge": (models.RidgeRegressor, partial(linear_model.RidgeCV, np.geomspace(1e-2, 1e5, 22))),
        "Lasso": (models.LassoRegressor, partial(linear_model.LassoCV, alphas=25)),
        "Ridge logit": (models.RidgeClassifier, logit),
        "Lasso logit": (models.LassoClassifier, partial(logit, l1_ratios=[1], solver="liblinear")),
    }
    for rows in (1000, 100_000):
        x, y = inputs(2 * rows, 40)
        for name, (ours, theirs) in pairs.items():
            target = y if "logit" in name else 1.0 * y
            peer = partial(_test_loss, lambda theirs=theirs: make_pipeline(StandardScaler(), theirs()), x, target)
            timed = partial(_test_loss, ours, x, target)
            yield Case(f"{name}, tuned, {rows:,} × 40", 2, timed, {"scikit-learn": peer}, lambda a, b: a < 1.01 * b)


GROUPS = {"logit": logit, "regression": regression, "stepwise": stepwise, "ordinal": ordinal, "shrinkage": shrinkage}
