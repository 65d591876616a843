"""What a fit inside a split gets."""

from dataclasses import replace

from workbench.core.sample import Sample
from workbench.core.seeds import stream
from workbench.core.task import Task
from workbench.resampling import Split, Splits


def split_seed(seed: int, position: int) -> int:
    """An independent stream per split, the same for every learner and any number of jobs."""
    return int(stream(seed, "split", position).integers(2**31))


def training_sample(task: Task, splits: Splits, split: Split) -> Sample:
    sample = task.development.select(*split.fitting())
    if splits.design != "bootstrap":
        return sample
    # Tuning must not train on one copy of a redrawn row and validate on another.
    return Sample(sample.features, replace(sample.outcomes, groups=sample.outcomes.groups_or_rows))
