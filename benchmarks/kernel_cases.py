"""Kernel principal components regression beside scikit-learn, on simulated pretrial cases."""

import warnings
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from sklearn.decomposition import PCA, KernelPCA
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import Case

import workbench as wb
from workbench.models import KPCLR

GAMMAS, DEGREES, SHARES = (0.1, 3), (2, 3), np.arange(30, 100, 5) / 100
PAPER_ROWS, TEST_ROWS, RANK = 175_361, 20_000, 200


def _cases(rows: int) -> tuple[np.ndarray, np.ndarray]:
    cases = wb.datasets.simulate_fta(rows)
    return cases.drop(columns="fta").to_numpy(float), cases["fta"].to_numpy()


def _our_search(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    model = KPCLR("anova", GAMMAS, DEGREES, SHARES, class_weight={0: 2, 1: 1}, selection="cuts", refit=False)
    return (
        model.fit(x[:1000], y[:1000], validation=np.arange(1000) >= 500).candidates_[["components", "cost"]].to_numpy()
    )


def _their_search(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    z, found = (x[:1000] - x[:500].mean(axis=0)) / x[:500].std(axis=0, ddof=1), []
    sums = {gamma: np.zeros((1000, 500)) for gamma in GAMMAS}
    for column in z.T:
        values, places = np.unique(column, return_inverse=True)
        for gamma in GAMMAS:
            sums[gamma] += np.exp(-gamma * (values[:, None] - column[:500]) ** 2)[places]
    for gamma, degree in product(GAMMAS, DEGREES):
        kernel = sums[gamma] ** degree
        pca = KernelPCA(kernel="precomputed").fit(kernel[:500])
        scores = pca.transform(kernel) / np.sqrt(pca.eigenvalues_ / 500)
        for count in np.searchsorted(np.cumsum(pca.eigenvalues_) / pca.eigenvalues_.sum(), SHARES) + 1:
            with warnings.catch_warnings(action="ignore"):
                logit = LogisticRegression(alpha=0, class_weight={0: 2, 1: 1}).fit(scores[:500, :count], y[:500])
            wrong = logit.predict(scores[500:, :count]) != y[500:1000]
            found.append((count, wrong @ (2 - y[500:1000]) / 500))
    return np.array(found)


def _same_path(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Separated fits have no optimum, so their costs may differ."""
    return np.array_equal(ours[:, 0], theirs[:, 0]) and np.median(np.abs(ours[:, 1] - theirs[:, 1])) < 0.002


def _test_auc(model: object, x: np.ndarray, y: np.ndarray) -> float:
    model.fit(x[:PAPER_ROWS], y[:PAPER_ROWS])
    return wb.metrics.auc(y[PAPER_ROWS:], model.predict_proba(x[PAPER_ROWS:])[:, 1])


def kernels() -> Iterator[Case]:
    x, y = _cases(1500)
    name = "The FTA paper's search, 4 kernels × 14 ρ"
    yield Case(name, 2, partial(_our_search, x, y), {"scikit-learn": partial(_their_search, x, y)}, _same_path)

    x, y = _cases(PAPER_ROWS + TEST_ROWS)
    steps = Nystroem(gamma=0.01, n_components=500, random_state=0), PCA(RANK, whiten=True, svd_solver="covariance_eigh")
    peers = {
        "scikit-learn": partial(_test_auc, make_pipeline(StandardScaler(), *steps, LogisticRegression(alpha=0)), x, y)
    }
    for kernel, gamma in (("rbf", 0.01), ("anova", 0.1)):
        ours = partial(_test_auc, KPCLR(kernel, gamma, components=RANK, landmarks=500), x, y)
        name = f"KPCLR, {PAPER_ROWS:,} × 41, {kernel} kernel against rbf, rank {RANK}"
        yield Case(name, 2, ours, peers, lambda ours, theirs: ours > theirs - 0.003)


GROUPS = {"kernels": kernels}
