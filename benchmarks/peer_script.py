"""The default benchmark as a script on scikit-learn, optbinning and LightGBM, which whole.py runs.

It has the same families, folds and searches, on every core. It makes no intervals and no tests, and only one plot.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from lightgbm import LGBMClassifier, early_stopping
from matplotlib.figure import Figure
from optbinning import BinningProcess
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA, KernelPCA
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit, train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

HOLD_OUT = StratifiedShuffleSplit(1, test_size=0.3, random_state=0)


def searched(model, grid, x, y, cv=HOLD_OUT, **options):
    return GridSearchCV(model, grid, scoring="roc_auc", cv=cv, **options).fit(x, y)


def kpclr(x, y):
    """One decomposition per kernel serves every share of the variance."""

    def components(gamma):
        if len(x) <= 1000:
            return KernelPCA(kernel="rbf", gamma=gamma, remove_zero_eig=True)
        return make_pipeline(Nystroem(gamma=gamma, n_components=300, random_state=0), PCA())

    def logit(scores, y):
        return LogisticRegression(alpha=1e-4).fit(scores, y)

    x_fit, x_held, y_fit, y_held = train_test_split(x[:20_000], y[:20_000], test_size=0.3, random_state=0)
    tried = []
    for gamma in (0.003, 0.01, 0.03, 0.1):
        fitted = (axes := components(gamma)).fit_transform(x_fit)
        held, shares = axes.transform(x_held), np.cumsum(fitted.var(axis=0)) / fitted.var(axis=0).sum()
        for count in np.unique(np.searchsorted(shares, np.arange(0.3, 0.96, 0.05)) + 1):
            chances = logit(fitted[:, :count], y_fit).predict_proba(held[:, :count])[:, 1]
            tried.append((metrics.log_loss(y_held, chances), gamma, count))
            if count > 2 * min(one for one in tried if one[1] == gamma)[2] + 40:
                break
    _, gamma, count = min(tried)
    model = logit((axes := components(gamma)).fit_transform(x)[:, :count], y)
    return lambda new: model.predict_proba(axes.transform(new)[:, :count])


def svm(x, y):
    grid = {"gamma": [sigma**-2.0 for sigma in (2, 5, 10, 25)], "C": [0.1, 0.5, 1, 5, 10]}
    best = searched(SVC(class_weight="balanced"), grid, x[:2000], y[:2000], refit=False).best_params_
    model = SVC(class_weight="balanced", **best)
    if len(x) > 2000:
        landmarks = Nystroem(gamma=best["gamma"], n_components=300, random_state=0)
        model = make_pipeline(landmarks, LinearSVC(C=best["C"], class_weight="balanced"))
    return CalibratedClassifierCV(model, cv=3).fit(x, y).predict_proba


def boosting(x, y):
    x_fit, x_held, y_fit, y_held = train_test_split(x, y, test_size=0.3, random_state=0)
    model = LGBMClassifier(n_estimators=1000, n_jobs=1, verbose=-1)
    model.fit(x_fit, y_fit, eval_set=[(x_held, y_held)], callbacks=[early_stopping(20, verbose=False)])
    return model.set_params(n_estimators=model.best_iteration_).fit(x, y).predict_proba


def scorecard(frame, y):
    return make_pipeline(BinningProcess(list(frame)), LogisticRegression()).fit(frame, y).predict_proba


def cart(x, y):
    grid, cv = {"ccp_alpha": [1e-4, 3e-4, 1e-3, 3e-3, 1e-2]}, 5 if len(x) < 10_000 else HOLD_OUT
    return searched(DecisionTreeClassifier(min_samples_leaf=20, random_state=0), grid, x, y, cv).predict_proba


def mlp(x, y):
    model = MLPClassifier(activation="tanh", early_stopping=True, learning_rate_init=0.01, random_state=0)
    return searched(model, {"hidden_layer_sizes": list(range(1, 11))}, x, y).predict_proba


FAMILIES = {
    "logit": lambda x, y: LogisticRegression().fit(x, y).predict_proba,
    "random_forest": lambda x, y: RandomForestClassifier(min_samples_leaf=3, random_state=0).fit(x, y).predict_proba,
    "adaboost": lambda x, y: AdaBoostClassifier(n_estimators=100, random_state=0).fit(x, y).predict_proba,
} | {family.__name__: family for family in (mlp, svm, kpclr, boosting, cart, scorecard)}


def run(name, frame, y, train, test):
    warnings.simplefilter("ignore")
    seen, new = frame.iloc[train], frame.iloc[test]
    if name != "scorecard":
        numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
        levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        inputs = make_column_transformer((numbers, make_column_selector(dtype_include="number")), remainder=levels)
        seen, new = inputs.fit_transform(seen), inputs.transform(new)
    chances = FAMILIES[name](seen, y[train])(new)[:, 1]
    measures = {"auc": metrics.roc_auc_score, "brier": metrics.brier_score_loss, "log_loss": metrics.log_loss}
    found = {key: measure(y[test], chances) for key, measure in measures.items()}
    return {"model": name, **found}, pd.DataFrame({"row": test, "model": name, "y": y[test], "probability": chances})


def folds(file, rows):
    tests = [part["row"].to_numpy() for _, part in pd.read_csv(file).groupby(["repeat", "fold"])]
    return [(np.setdiff1d(np.arange(rows), test), test) for test in tests]


def main(file, target, event, fold_file, out):
    frame = pd.read_csv(file).drop(columns="ID", errors="ignore")
    y = 1 * (frame.pop(target).astype(str) == event).to_numpy()
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), object))
    jobs = [delayed(run)(name, frame, y, *fold) for fold in folds(fold_file, len(y)) for name in FAMILIES]
    rows, parts = zip(*Parallel(-1)(jobs), strict=True)
    summary, predictions = pd.DataFrame(rows).groupby("model").mean(), pd.concat(parts)
    ax = Figure().add_subplot()
    for name, own in predictions.groupby("model"):
        ax.plot(*metrics.roc_curve(own["y"], own["probability"])[:2], label=name)
    Path(out).mkdir(exist_ok=True)
    ax.figure.savefig(Path(out, "roc.png"))
    summary.to_csv(Path(out, "summary.csv"))
    predictions.to_csv(Path(out, "predictions.csv"))


if __name__ == "__main__":
    main(*sys.argv[1:])
