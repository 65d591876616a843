"""Random splits. Each keeps a group's rows together where the task has groups."""

import numpy as np

from workbench.core.errors import DataError, OptionError, counted
from workbench.core.sample import Outcomes
from workbench.core.seeds import stream
from workbench.core.task import Task
from workbench.resampling.splits import Split, Splits
from workbench.resampling.units import Units, outcomes_of

FOLDS = 5
# One pass over a small table depends much on the luck of the draw, so it is repeated.
REPEATS, REPEAT_BELOW_ROWS = 3, 5000
TEST_SHARE = 0.3
BOOTSTRAP_FITS = 50
MAX_LEAVE_ONE_OUT = 5000


def _describe(units: Units, stratify: bool, name: str) -> str:
    stratified = stratify and units.outcomes.target.kind != "regression"
    return "stratified " * stratified + name + ", with each group kept whole" * (units.noun == "group")


def _most_parts(units: Units, needed: int) -> tuple[int, str]:
    """How many parts can each hold both classes of a binary task, and what sets that limit."""
    target = units.outcomes.target
    most, scarce = len(units), counted(len(units), units.noun)
    if target.kind == "binary":
        most, code = min((units.holding(code), code) for code in (0, 1))
        scarce = f"{counted(most, units.noun)} with {target.name!r} = {target.classes[code]!r}"
    if most < needed:
        raise DataError(f"The table has only {scarce}, too few to both fit and test a model.")
    return most, scarce


def k_fold(
    data: Task | Outcomes, folds: int = FOLDS, repeats: int | None = None, *, stratify: bool = True, seed: int = 0
) -> Splits:
    """Cross-validation. By default it is repeated three times below 5,000 rows."""
    if folds < 2 or (repeats is not None and repeats < 1):
        raise OptionError("--folds must be at least 2, and --repeats at least 1.")
    units, random, notes = Units.of(outcomes_of(data)), stream(seed, "splits"), []
    repeats = repeats or (REPEATS if units.outcomes.cases < REPEAT_BELOW_ROWS else 1)
    most, scarce = _most_parts(units, 2)
    if most < folds:
        notes.append(f"The table has only {scarce}, so there are {most} folds instead of {folds}.")
        folds = most

    splits = []
    for repeat in range(repeats):
        hands = np.tile(np.arange(folds), (-(-len(units) // folds), 1))
        if units.noun == "group":  # Groups seldom tie in size, so their order alone would hardly vary.
            hands = random.permuted(hands, axis=1)
        fold_of = np.empty(len(units), dtype=np.intp)
        fold_of[units.shuffled(random, stratify)] = hands.ravel()[: len(units)]
        splits += [units.split(repeat, k, train=fold_of != k, test=fold_of == k) for k in range(folds)]
    name = f"{folds}-fold cross-validation" + (f", repeated {repeats} times" if repeats > 1 else "")
    return Splits(splits, _describe(units, stratify, name), seed=seed, notes=notes)


def hold_out(
    data: Task | Outcomes,
    test: float = TEST_SHARE,
    validation: float = 0.0,
    repeats: int = 1,
    *,
    stratify: bool = True,
    seed: int = 0,
) -> Splits:
    """Training and test rows and, given a share for it, a validation sample to tune on."""
    if not (test > 0 and validation >= 0 and test + validation < 1 and repeats >= 1):
        raise OptionError(
            "--test-share must be above 0, its sum with --validation-share below 1, and --repeats at least 1."
        )
    units, random = Units.of(outcomes_of(data)), stream(seed, "splits")
    _most_parts(units, 3 if validation else 2)
    splits = []
    for repeat in range(repeats):
        remaining, parts = units.shuffled(random, stratify), {}
        for name, share in {"test": test, "validation": validation / (1 - test)}.items():
            if share:
                # Evenly spaced picks along the order give every stratum its share.
                size = max(round(share * len(remaining)), 1)
                picks = ((np.arange(size) + random.random()) * len(remaining) / size).astype(np.intp)
                parts[name] = np.bincount(remaining[picks], minlength=len(units)) > 0
                remaining = np.delete(remaining, picks)
        splits.append(units.split(repeat, 0, train=np.bincount(remaining, minlength=len(units)) > 0, **parts))
    shares = f"{validation:.0%} to tune and " * bool(validation) + f"{test:.0%} to test"
    name = f"hold-out of {shares}" + (f", repeated {repeats} times" if repeats > 1 else "")
    return Splits(splits, _describe(units, stratify, name), seed=seed)


def leave_one_out(data: Task | Outcomes) -> Splits:
    """One fit per row or group. Measures of ranking are refused, since no two rows share a model."""
    units = Units.of(outcomes_of(data))
    _most_parts(units, 2)
    if len(units) > MAX_LEAVE_ONE_OUT:
        raise OptionError(
            f"Leave-one-out would need {len(units):,} fits of each model, past the limit of "
            f"{MAX_LEAVE_ONE_OUT:,}; use --folds instead."
        )
    each = np.arange(len(units))
    splits = [units.split(0, int(k), train=each != k, test=each == k) for k in each]
    return Splits(splits, f"leave-one-out cross-validation over {counted(len(units), units.noun)}", "pooled")


def bootstrap(data: Task | Outcomes, replicates: int = BOOTSTRAP_FITS, *, seed: int = 0) -> Splits:
    """Fit on draws with replacement, and test on the rows that each draw missed."""
    if replicates < 2:
        raise OptionError("A bootstrap needs --repeats of at least 2.")
    units, random = Units.of(outcomes_of(data)), stream(seed, "splits")
    _most_parts(units, 5)
    splits: list[Split] = []
    while len(splits) < replicates:
        times = np.bincount(random.integers(len(units), size=len(units)), minlength=len(units))
        if not times.all():
            split = units.split(len(splits), 0, train=times, test=times == 0)
            splits += [split] * units.outcomes.varies_in(split.train)
    name = f"bootstrap with {replicates} replicates"
    return Splits(splits, _describe(units, False, name), "bootstrap", seed)
