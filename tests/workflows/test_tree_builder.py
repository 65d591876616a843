import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import workbench as wb


@pytest.fixture
def task(simulate):
    return wb.Task(simulate(rows=1500), "y")


@pytest.mark.parametrize("algorithm", ["cart", "c45", "chaid"])
def test_taking_the_best_split_everywhere_gives_the_algorithms_tree(algorithm, task):
    builder = wb.TreeBuilder(task, algorithm, pruning="none").split(0)
    for node in builder.model().estimator.tree_.tree.children(0):
        if (found := builder.splits(node)).get("p_value", 0 * found["gain"]).min() <= 0.05:
            builder.split(node)
    alone = wb.fit(task, algorithm, settings={"max_depth": 2, "pruning": "none"})
    assert_frame_equal(builder.model().predict(task.table), alone.predict(task.table))


def test_the_list_has_the_five_best_variables():
    splits = wb.TreeBuilder(wb.datasets.task("german")).splits()
    assert splits["variable"].nunique() == 5
    assert splits["gain"].is_monotonic_decreasing
    assert splits["cases"][1] == [457, 543]


def test_own_splits_stay_when_it_finishes_alone(task, tmp_path):
    builder = (
        wb.TreeBuilder(task).split(0, "debt", at=[-0.123, 1.5]).split(1, "home", groups=[["OWN", "other"]], missing=0)
    )
    debt, home = task.table["debt"], task.table["home"]
    sizes = [
        (debt.between(-0.123, 1.5)).sum(),
        (debt > 1.5).sum(),
        debt.isna().sum(),
        ((debt <= -0.123) & (home != "rent")).sum(),
    ]
    before = builder.model().estimator.tree_.nodes()
    assert before["cases"][[2, 3, 4, 5]].tolist() == sizes
    after = builder.prune(3).finish().model().estimator.tree_.nodes()
    assert after["condition"][before.index].tolist() == before["condition"].tolist()
    assert after["leaf"][3]
    assert not after["leaf"][2]
    loaded = wb.load(wb.save(builder.model(), tmp_path / "tree.wbm"))
    assert_frame_equal(loaded.predict(task.table), builder.model().predict(task.table))
    assert wb.benchmark(task, [builder.learner()], repeats=1).summary("auc")["auc"].item() > 0.7


def test_a_node_that_the_algorithm_grew_can_be_pruned(task):
    builder = wb.TreeBuilder(task, pruning="none", max_depth=4).finish()
    nodes = builder.model().estimator.tree_.nodes()
    node = nodes.query("depth == 2 and not leaf").index[0]
    leaves = builder.prune(node).model().estimator.tree_.nodes().query("leaf and depth == 2")
    assert nodes["cases"][node] in leaves["cases"].tolist()


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((9,), {}, "no node 9"),
        ((0, "incom"), {}, "did you mean 'income'"),
        ((0, 7), {}, "no split 7"),
        ((0, "income"), {"at": 99}, "in one branch"),
        ((0, "income"), {"groups": ["a"]}, "a category takes groups"),
        ((0, "home"), {"at": 1}, "a category takes groups"),
        ((0, "home"), {"groups": ["tent"]}, "no level of home 'tent'"),
    ],
)
def test_a_refusal_names_the_cause_and_changes_nothing(arguments, options, message, task):
    builder = wb.TreeBuilder(task).split(0)
    before = repr(builder)
    with pytest.raises(wb.WorkbenchError, match=message):
        builder.split(*arguments, **options)
    assert repr(builder) == before
    assert np.isfinite(builder.splits(1)["gain"]).all()
