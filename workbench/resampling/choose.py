"""From the options of a run to its splits."""

from numbers import Integral, Real
from typing import Any

from workbench.core.errors import DataError, OptionError, unknown
from workbench.core.sample import Outcomes
from workbench.core.seeds import check_seed
from workbench.core.task import Task
from workbench.resampling.at_random import TEST_SHARE, bootstrap, hold_out, k_fold, leave_one_out
from workbench.resampling.by_time import by_time
from workbench.resampling.given import checked, from_column, from_pairs
from workbench.resampling.splits import Split, Splits

MIN_TUNING_SHARE = 0.05
# Each scheme, with the options that it takes.
SCHEMES = {
    "stratified": ("folds", "repeats"),
    "kfold": ("folds", "repeats"),
    "holdout": ("test_share", "validation_share", "repeats"),
    "time": ("folds",),
    "loo": (),
    "oob": ("repeats",),
    "632": ("repeats",),
    "632+": ("repeats",),
}


def choose_splits(task: Task, split: Any, fold_column: str | None, seed: int, **options: Any) -> Splits:
    """`split` is a scheme's name, ready splits, or None for the scheme that the other options imply."""
    check_seed(seed)
    options = {name: value for name, value in options.items() if value is not None}
    if fold_column is not None and split is not None:
        raise OptionError("Give --fold-column or --split, not both.")
    if split is None and fold_column is None:
        by_date = task.time is not None and task.test_from is None
        shares = {"test_share", "validation_share"} & set(options)
        split = "holdout" if shares else "time" if by_date else "stratified"
    if isinstance(split, str) and split not in SCHEMES:
        raise unknown("split", split, SCHEMES)
    for name, value in options.items():
        kind, noun = (Real, "number") if name.endswith("share") else (Integral, "whole number")
        if not isinstance(value, kind):
            raise OptionError(f"{name} must be a {noun}, not {value!r}.")
        if not isinstance(split, str) or name not in SCHEMES[split]:
            scheme = f"--split {split}" if isinstance(split, str) else "folds that are already given"
            raise OptionError(f"--{name.replace('_', '-')} does not apply to {scheme}.")

    if fold_column is not None:
        return from_column(task, fold_column)
    if isinstance(split, Splits):
        return checked(split, task)
    if not isinstance(split, str):
        return from_pairs(task, split)
    if split in ("stratified", "kfold"):
        return k_fold(task, **options, stratify=split == "stratified", seed=seed)
    if split == "holdout":
        return hold_out(task, **{name.removesuffix("_share"): v for name, v in options.items()}, seed=seed)
    if split == "time":
        return by_time(task, **options)
    if split == "loo":
        return leave_one_out(task)
    return bootstrap(task, *options.values(), seed=seed)


def tuning_split(known: Outcomes, seed: int, share: float = TEST_SHARE) -> Split | None:
    """The split of training rows on which a learner tunes, or None if they are too few to split."""
    schemes = [lambda: hold_out(known, share, seed=seed)]
    if known.time is not None:
        schemes.insert(0, lambda: by_time(known, folds=2))
    for scheme in schemes:
        try:
            split = scheme()[-1]
        except DataError:
            continue
        # A split by time tests only new groups, of which a panel can have next to none.
        if known.groups is not None and scheme is not schemes[-1] and len(split.test) < MIN_TUNING_SHARE * len(known):
            continue
        if known.varies_in(split.train) and known.varies_in(split.test):
            return split
    return None
