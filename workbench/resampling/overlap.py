"""The overlap of an inferred group between training and test rows, in splits that it does not govern."""

from dataclasses import replace

import numpy as np

from workbench.core.column_checks.entity_keys import describe_overlap
from workbench.core.task import Task
from workbench.resampling.splits import Splits


def add_overlap_note(splits: Splits, task: Task) -> Splits:
    """Return `splits`, with a note if test rows share the task's inferred group with their training rows."""
    outcomes = task.development.outcomes
    if task.inferred_group is None or outcomes.groups is None:
        return splits
    overlap_count = 0
    for split in splits:
        training_groups = outcomes.groups[outcomes.positions(split.fitting()[0])]
        overlap_count += int(np.isin(outcomes.groups[outcomes.positions(split.test)], training_groups).sum())
    row_count = sum(len(split.test) for split in splits)
    note = describe_overlap(task.inferred_group, overlap_count, row_count, "their split's training rows")
    if not overlap_count or note in splits.notes:
        return splits
    return replace(splits, notes=[*splits.notes, note])
