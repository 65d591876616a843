import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import RepeatedKFold

import workbench as wb
from workbench import resampling
from workbench.resampling.choose import tuning_split


def task_for(y, columns=None, **options):
    return wb.Task({"x": np.linspace(0, 1, len(y)), "y": y, **(columns or {})}, "y", **options)


@given(events=st.integers(5, 40), others=st.integers(5, 80), folds=st.integers(2, 5), seed=st.integers(0, 9))
def test_stratified_folds_partition_the_rows_evenly(events, others, folds, seed):
    y = np.repeat([1, 0], [events, others])
    splits = resampling.k_fold(task_for(y), folds, 1, seed=seed)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(y)))
    assert all(sorted([*split.train, *split.test]) == list(range(len(y))) for split in splits)
    assert np.ptp([np.bincount(y[split.test]) for split in splits], axis=0).max() <= 1


def test_small_tables_are_repeated_and_the_seed_decides():
    small, large = task_for([0, 1] * 50), task_for([0, 1] * 2500)
    assert (len(resampling.k_fold(small)), len(resampling.k_fold(large))) == (15, 5)
    prints = [resampling.k_fold(small, seed=seed).fingerprint for seed in (0, 0, 1)]
    assert prints[0] == prints[1] != prints[2]


def test_too_few_events_give_fewer_folds_or_a_refusal():
    splits = resampling.k_fold(task_for([1] * 3 + [0] * 50), repeats=1)
    assert len(splits) == 3
    assert "3 folds instead of 5" in splits.notes[0]
    with pytest.raises(wb.WorkbenchError, match="only 1 row with 'y' = 1"):
        resampling.k_fold(task_for([1] + [0] * 50))


@pytest.mark.parametrize(
    "scheme",
    [
        resampling.k_fold,
        resampling.leave_one_out,
        resampling.bootstrap,
        lambda task: resampling.hold_out(task, 0.3, 0.3),
        lambda task: [tuning_split(task.development.outcomes, 0)],
    ],
)
def test_no_group_is_on_two_sides(scheme):
    random = np.random.default_rng(0)
    who = random.integers(40, size=300)
    for split in scheme(task_for(random.integers(2, size=300), {"who": who}, group="who")):
        parts = [set(who[rows]) for rows in (split.train, split.test, split.validation) if rows is not None]
        assert sum(map(len, parts)) == len(set(who)) == len(set.union(*parts))


def test_three_samples_have_their_shares_of_each_class():
    y = np.repeat([0, 1], [800, 200])
    (split,) = resampling.hold_out(task_for(y), test=0.3, validation=0.3)
    parts = split.train, split.validation, split.test
    assert [np.bincount(y[rows]).tolist() for rows in parts] == [[320, 80], [240, 60], [240, 60]]


def test_time_never_cuts_a_period():
    months = np.random.default_rng(0).permutation(np.arange(8))
    y, month = np.array([0, 1, 0, 1, 0, 1, 0, 1])[months], np.array([1, 1, 1, 2, 2, 2, 2, 3])[months]
    splits = resampling.by_time(task_for(y, {"month": month}, time="month"))
    assert [(set(month[s.train]), set(month[s.test])) for s in splits] == [({1}, {2}), ({1, 2}, {3})]

    day = np.random.default_rng(0).integers(90, size=500)
    splits = resampling.by_time(task_for([0, 1] * 250, {"day": day}, time="day"))
    assert len(splits) == 5
    assert all(day[split.train].max() < day[split.test].min() for split in splits)


def test_a_counted_row_is_dealt_out_case_by_case():
    splits = resampling.k_fold(task_for([0, 1, 0, 1], {"n": [300, 100, 100, 300]}, count="n"), repeats=1)
    for split in splits:
        assert (split.counts["train"] + split.counts["test"]).tolist() == [300, 100, 100, 300]
    assert sum(split.counts["test"] for split in splits).tolist() == [300, 100, 100, 300]


def test_splits_from_a_column():
    columns = {"fold": [1, 1, 2, 2, 3, 3], "part": ["Train", "Train", "val", "val", "test", "test"]}
    task = task_for([0, 1] * 3, columns, exclude=list(columns))
    assert [split.test.tolist() for split in resampling.from_column(task, "fold")] == [[0, 1], [2, 3], [4, 5]]
    (split,) = resampling.from_column(task, "part")
    assert (split.train.tolist(), split.validation.tolist(), split.test.tolist()) == ([0, 1], [2, 3], [4, 5])


def test_given_splits_keep_their_repeats_and_may_not_leak():
    task = task_for([0, 1] * 10, {"who": np.arange(20) // 2}, exclude="who")
    splits = resampling.from_pairs(task, RepeatedKFold(n_splits=2, n_repeats=2, random_state=0))
    assert [(split.repeat, split.fold) for split in splits] == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert resampling.from_pairs(task, [(np.arange(20) < 18, np.arange(20) >= 18)])[0].test.tolist() == [18, 19]
    with pytest.raises(wb.WorkbenchError, match="20 rows"):
        resampling.from_pairs(task, [([0, 1], [20])])
    with pytest.raises(wb.WorkbenchError, match="same row"):
        resampling.from_pairs(task, [([0, 1, 2], [2, 3])])
    with pytest.raises(wb.WorkbenchError, match="same group"):
        resampling.from_pairs(wb.Task(task.table, "y", group="who"), [([0, 1, 2], [3, 4])])
