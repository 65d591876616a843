import itertools
import math
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import workbench as wb
from workbench.models import TreeClassifier, TreeRegressor
from workbench.stats.trees.chaid import log_p_value

RAW = {"pruning": "none", "min_samples_leaf": 1, "smoothing": 0}


def discrete(classes, rows=600, seed=0):
    """Random weights leave no tied gains."""
    random = np.random.default_rng(seed)
    x = random.integers(0, 12, (rows, 5)).astype(float)
    y = x[:, 0] / 4 + (x[:, 1] > 5) * x[:, 2] / 5 + random.normal(size=rows)
    return x, pd.qcut(y, classes, labels=False) if classes else y, random.uniform(0.5, 2, rows)


def values(model, x):
    return model.predict_proba(x) if hasattr(model, "predict_proba") else model.predict(x)


def test_the_books_gain(cells):
    table = cells(("a", 200, 400), ("b", 200, 0))
    splits = wb.TreeBuilder(wb.Task(table, "y"), criterion="entropy").splits()
    assert splits["gain"].item() == pytest.approx(0.3113, abs=5e-5)
    assert wb.TreeBuilder(wb.Task(table, "y")).splits()["gain"].item() == pytest.approx(0.5 - 0.75 * 4 / 9)


@pytest.mark.parametrize(
    ("classes", "criterion"), [(0, "squared_error"), *itertools.product((2, 4), ("gini", "entropy"))]
)
@pytest.mark.parametrize("limit", [{"max_depth": 4}, {"max_leaf_nodes": 9}, {"min_samples_leaf": 20}])
def test_cart_equals_scikit_learns(classes, criterion, limit):
    x, y, weight = discrete(classes)
    own, other = (TreeClassifier, DecisionTreeClassifier) if classes else (TreeRegressor, DecisionTreeRegressor)
    ours, theirs = (
        own(criterion=criterion, **RAW | limit).fit(x, y, weight),
        other(criterion=criterion, random_state=0, **limit).fit(x, y, weight),
    )
    assert_allclose(values(ours, x), values(theirs, x), atol=1e-10)
    assert ours.n_leaves_ == theirs.get_n_leaves()


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_cost_complexity_pruning_equals_scikit_learns(classes):
    x, y, weight = discrete(classes)
    own, other = (TreeClassifier, DecisionTreeClassifier) if classes else (TreeRegressor, DecisionTreeRegressor)
    alphas = other(min_samples_leaf=10, random_state=0).cost_complexity_pruning_path(x, y, weight).ccp_alphas
    for alpha in ((alphas[1:] + alphas[:-1]) / 2)[::4]:
        ours = own(ccp_alpha=alpha, min_samples_leaf=10, smoothing=0).fit(x, y, weight)
        theirs = other(ccp_alpha=alpha, min_samples_leaf=10, random_state=0).fit(x, y, weight)
        assert_allclose(values(ours, x), values(theirs, x), atol=1e-10)
        assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-10)


def impurity(y, weight, classes):
    if not classes:
        return weight @ (y - np.average(y, weights=weight)) ** 2
    return weight.sum() - (np.bincount(y, weight) ** 2).sum() / weight.sum()


@given(st.integers(0, 10**6), st.sampled_from([0, 2, 3]))
def test_each_split_equals_brute_force(seed, classes):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"x": random.choice([1, 2, 3, 5, 8, np.nan], 40), "c": random.choice([*"abcde", None], 40)})
    y, weight = random.permutation(40) % classes if classes else random.normal(size=40), random.integers(1, 4, 40) * 1.0
    model = (TreeClassifier if classes else TreeRegressor)(max_depth=3, **RAW).fit(table, y, weight)
    tree, leaves = model.tree_.tree, model.apply(table)

    def rows(node):
        return np.any([rows(child) for child in tree.children(node)], axis=0) | (leaves == node)

    def after(own, left):
        return sum(impurity(y[side], weight[side], classes) for side in (own & left, own & ~left) if side.any())

    sides = [(table["x"] <= cut) | (table["x"].isna() & gap) for cut in range(10) for gap in (False, True)]
    sides += [table["c"].isin(some) for size in range(6) for some in itertools.combinations("abcde", size)]
    for node in np.flatnonzero(~tree.is_leaf):
        best = min(after(rows(node), side.to_numpy()) for side in sides)
        assert after(rows(node), rows(tree.children(node)[0])) == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
@pytest.mark.parametrize("algorithm", ["cart", "c45", "chaid"])
def test_a_tree_and_its_rules_agree_on_every_row(algorithm, kind, simulate):
    task = wb.Task(simulate(kind, 1500), "y")
    model = wb.fit(task, algorithm, settings={"pruning": "none", "min_samples_leaf": 8})
    new = simulate(kind, 3000, seed=1)
    new.loc[::7, "income"], new.loc[::5, "home"] = np.nan, "houseboat"
    new.loc[1::7, "debt"] = np.resize(model.estimator.tree_.coder.keys[1], len(new.loc[1::7]))  # On the edges.
    rules, tree, features = model.rules(), model.estimator.tree_, model.schema.encode(new)
    assert_array_equal(rules(features), model.predicts(features) if kind != "multiclass" else tree(features))
    is_empty = new[list(model.required_columns)].isna().all(axis=1)
    assert_array_equal(rules.predict(new[~is_empty]), model.predict(new[~is_empty])["predicted"])
    assert_array_equal(tree.leaves(features), tree.tree.leaves(tree.coder(features)))
    met = sum(np.all([c.holds(features.column(c.column.name)) for c in rule], axis=0) for rule in rules.rules)
    assert (met == 1).all()
    assert_allclose(np.bincount(rules.matches(task.table)), rules.table()["cases"])
    assert all(len({c.column.name for c in rule}) == len(rule) for rule in rules.rules)


def test_c45_grows_quinlans_weather_tree():
    days = "SHWn SHSn OHWy RHWy RNWy RNSn ONSy SHWn SNWy RNWy SNSy OHSy ONWy RHSn"
    table = pd.DataFrame([list(day) for day in days.split()], columns=["outlook", "humidity", "wind", "play"])
    tree = TreeClassifier("c45").fit(table.drop(columns="play"), table["play"])
    assert tree.rules().texts() == [
        "outlook is O",
        "outlook is R and wind is S",
        "outlook is R and wind is W",
        "outlook is S and humidity is H",
        "outlook is S and humidity is N",
    ]
    assert_array_equal(tree.predict(table), table["play"])
    assert 0.05 < tree.predict_proba(table).min() < 0.5


@pytest.mark.skipif(not shutil.which("weka"), reason="It needs Weka.")
def test_c45_is_within_two_points_of_wekas_j48(german, tmp_path):
    x, y, right = german.drop(columns="status"), german["status"], np.zeros(2)
    types = {
        n: "numeric" if c.dtype.kind in "if" else f"{{{','.join(map(repr, c.unique()))}}}" for n, c in german.items()
    }
    header = "@relation g\n" + "".join(f"@attribute {name} {types[name]}\n" for name in [*x, "status"]) + "@data\n"
    for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(x, y):
        for name, rows in {"train": train, "test": test}.items():
            text = german[[*x, "status"]].iloc[rows].to_csv(index=False, header=False, quoting=2)
            (tmp_path / f"{name}.arff").write_text(header + text)
        command = "java -cp /usr/share/java/weka.jar weka.classifiers.trees.J48 -o -v -t train.arff -T test.arff"
        printed = subprocess.run(command.split(), cwd=tmp_path, capture_output=True, text=True, check=True).stdout
        ours = TreeClassifier("c45").fit(x.iloc[train], y.iloc[train]).predict(x.iloc[test])
        right += (ours == y.iloc[test]).sum(), int(re.search(r"Correctly Classified Instances\s+(\d+)", printed)[1])
    assert abs(right[0] - right[1]) <= 20


@pytest.mark.parametrize("model", [TreeClassifier, TreeRegressor])
def test_chaid_seldom_splits_noise(model):
    random = np.random.default_rng(0)
    tables = [pd.DataFrame({"c": pd.Categorical(random.integers(10, size=400))}) for _ in range(200)]
    assert np.mean([model("chaid").fit(table, random.integers(2, size=400)).n_leaves_ > 1 for table in tables]) <= 0.06


def test_chaid_merges_like_levels_and_tests_as_scipy_does(cells):
    table = cells(("a", 90, 10), ("b", 50, 50), ("c", 88, 12), ("d", 10, 90), ("e", 52, 48))
    (best,) = wb.TreeBuilder(wb.Task(table, "y"), "chaid").splits().to_dict("records")
    assert best["branches"] == "x is a or c | x is b or e | x is d"
    test = stats.chi2_contingency([[178, 22], [102, 98], [10, 90]], correction=False)
    assert math.log(best["p_value"]) == pytest.approx(math.log(25 * test.pvalue))
    groups = [np.random.default_rng(seed).normal(seed / 3, size=30) for seed in range(3)]
    sums = np.array([[len(group), group.sum(), group @ group] for group in groups])
    assert log_p_value(sums, numeric=True) == pytest.approx(math.log(stats.f_oneway(*groups).pvalue))


def test_chaid_ranks_splits_whose_p_values_underflow():
    random = np.random.default_rng(0)
    y = random.integers(2, size=20_000)
    x = np.column_stack([y ^ (random.random(len(y)) < noise) for noise in (0.2, 0.05, 0.1)])
    assert TreeClassifier("chaid", max_depth=1).fit(x, y).importances().index[0] == "x1"


@pytest.mark.parametrize("algorithm", ["cart", "c45", "chaid"])
def test_limits_hold(algorithm, simulate):
    table = simulate(rows=3000)

    def grown(**settings):
        return TreeClassifier(algorithm, pruning="none", **settings).fit(table.drop(columns="y"), table["y"])

    paths = [[step.column.name for step in path] for _, path in grown(read_once=True).tree_.walk()]
    assert all(len(set(path)) == len(path) for path in paths)
    assert max(map(len, paths)) == 3
    assert grown(branching="binary").tree_.tree.branches.max() == 2
    assert 3 <= grown(max_leaf_nodes=5).n_leaves_ <= 5
    assert grown(max_depth=2).tree_.nodes()["depth"].max() == 2
    assert grown(min_samples_leaf=0.05, branching="binary").summary()["cases"].min() >= 150
    assert grown(min_samples_leaf=1).predict_proba(table).min() > 0


def test_it_stops_where_the_validation_sample_is_best(simulate):
    table = simulate(rows=2000)
    x, y, held = table.drop(columns="y"), table["y"], np.arange(2000) % 3 == 0
    tree = TreeClassifier(stop_by="error").fit(x, y, validation=held)
    chosen = tree.curve_[tree.curve_["chosen"]]
    assert chosen.index.item() == tree.n_leaves_ == tree.curve_["validation"].idxmin()
    assert chosen["validation"].item() == pytest.approx(1 - tree.score(x[held], y[held]))
    assert chosen["training"].item() == pytest.approx(1 - tree.score(x[~held], y[~held]))
    assert TreeClassifier(stop_by="error", tolerance=0.2).fit(x, y, validation=held).n_leaves_ < tree.n_leaves_


def test_stopping_by_cost_uses_the_tasks_costs(simulate):
    task = wb.Task(simulate(rows=2000), "y", costs=wb.Costs(false_negative=5))
    curve = wb.fit(task, "cart", settings={"stop_by": "cost"}).estimator.curve_
    assert curve["training"][1] == pytest.approx(1 - task.table["y"].mean(), abs=0.002)  # The root flags everyone.


def test_leaves_have_means_or_medians_with_intervals():
    x, y = np.repeat([0, 1], 101)[:, None], np.random.default_rng(0).lognormal(np.repeat([0, 2], 101))
    means, medians = (TreeRegressor(pruning="none", leaf=leaf).fit(x, y) for leaf in ("mean", "median"))
    interval = stats.t.interval(0.95, 100, y[:101].mean(), stats.sem(y[:101]))
    assert_allclose(means.summary()[["mean_low", "mean_high"]].iloc[0], interval)
    assert_allclose(medians.predict([[0], [1]]), [np.median(y[:101]), np.median(y[101:])])
    assert_allclose(medians.summary()[["median_low", "median_high"]].iloc[0], np.sort(y[:101])[[40, 60]])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algorithm": "id3"}, "no algorithm 'id3'"),
        ({"criterion": "f_test"}, "no criterion"),
        ({"max_depth": 0}, "max_depth must be a whole number of at least 1"),
        ({"min_samples_leaf": -1}, "above 0"),
        ({"stop_by": "rmse"}, "does not serve a binary task"),
    ],
)
def test_bad_settings_are_named(settings, message, simulate):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.fit(wb.Task(simulate(), "y"), "cart", settings=settings)
