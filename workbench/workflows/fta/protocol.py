"""Running the protocol: three equal samples, the two methods, and what else a court could do."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit
from scipy.special import logit as log_odds

from workbench import datasets
from workbench.core.errors import DataError, OptionError, listing
from workbench.core.rivals import Rival
from workbench.core.sample import Outcomes
from workbench.core.task import Task
from workbench.harness.across_folds import AcrossFolds
from workbench.harness.learner import Learner
from workbench.harness.manual_bins import ManualBins
from workbench.harness.one_sample import OneSample
from workbench.harness.predictions import Predictions
from workbench.harness.resolve import named_models, resolve_learners
from workbench.harness.running.cell import Cell
from workbench.harness.running.plan import Plan
from workbench.harness.running.runner import Runner
from workbench.metrics.registry import get_metric
from workbench.models import Logit
from workbench.models.kernel.components import FEWER_LANDMARKS, MAX_EXACT_ROWS
from workbench.preprocessing.bin_file import GivenBins
from workbench.resampling import Splits, hold_out
from workbench.workflows.benchmark import Benchmark
from workbench.workflows.checks import check_inputs, checked_task
from workbench.workflows.evaluation import Evaluation
from workbench.workflows.fta.result import DETAIN, KERNEL, RELEASE, STEPWISE, FtaResult
from workbench.workflows.progress import run_plans

PAPER = {
    f"{KERNEL}.class_weight": "costs",
    f"{KERNEL}.refit": False,
    f"{KERNEL}.max_exact_rows": MAX_EXACT_ROWS,
    f"{KERNEL}.landmarks": FEWER_LANDMARKS,
    f"{STEPWISE}.split_sample": True,
}
# The splits by default, up to so many cases. A large test sample says enough by itself.
REPEATS = {3000: 20, 10_000: 10, 50_000: 5, np.inf: 3}
MIN_CLASS_CASES = 15


def fta(
    task: Task | None = None,
    models: Any = None,
    *,
    repeats: int | None = None,
    selection: str = "cuts",
    settings: Mapping[str, Any] | None = None,
    bins: GivenBins = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool | None = None,
) -> FtaResult:
    """Set KPCLR against a stepwise logit under unequal costs, on equal training, validation and test samples.

    Parameters
    ----------
    task : a binary task with costs. By default, 1,500 simulated cases with the paper's costs.
    models : more learners to put beside the two. They tune on the validation sample, and refit on both.
    repeats : the number of random splits. The first is reported as in the paper.
    selection : of the kernel model, by the paper's two "cuts" or by validation log "loss".
    settings : parameters by "model.parameter", such as {"kpclr.gamma": [0.01, 0.1, 3, 100]}.
    bins : manual bins, for those of `models` that bin.

    >>> fta(repeats=1).confusion("release everyone")[1].sum().item()
    0.0
    """
    task = _checked(datasets.task("simulated_fta") if task is None else task).take_snapshot()
    kind, known = task.outcome.kind, task.development.outcomes
    named = {KERNEL: KERNEL, STEPWISE: STEPWISE} | ({} if models is None else named_models(models))
    settings = {**PAPER, f"{KERNEL}.selection": selection, **(settings or {})}
    learners, manual = ManualBins.of(task, bins).given_to(resolve_learners(named, kind, settings), task)
    if clash := [name for name in task.score if name in (RELEASE, DETAIN, *(m.name for m in learners))]:
        raise OptionError(f"A model and a score are both named {listing(clash)}; rename one.")
    repeats = next(count for most, count in REPEATS.items() if known.cases <= most) if repeats is None else repeats
    splits = hold_out(task, 1 / 3, 1 / 3, repeats, stratify=False, seed=seed)
    if not all(known.varies_in(split.part(name)[0]) for split in splits for name in ("train", "validation", "test")):
        raise DataError("Some third of the rows has only one outcome; the protocol needs more cases of each.")
    plan = Plan(task, learners, splits, seed, kept_models=1)
    (outcome,) = run_plans([plan], Runner(jobs), progress)
    cells, failures = outcome.cells(), outcome.failures
    if failed := [name for name in (KERNEL, STEPWISE) if name in failures]:
        raise DataError(f"{failed[0]} could not be fitted. {failures[failed[0]]}")
    metric = get_metric("cost")
    rerun = partial(Benchmark(plan, metric, "refit", None, manual).rerun_without, jobs=jobs)
    evaluation = partial(
        Evaluation, task, metric=metric, seed=seed, failures=failures, jobs=jobs, manual_bins=manual, rerun=rerun
    )
    return replace(_result(task, learners, splits, cells, evaluation, seed), progress=progress)


def _checked(task: Task) -> Task:
    check_inputs(checked_task(task))
    if task.outcome.kind != "binary":
        raise OptionError(f"fta needs a target with two classes, and {task.target!r} is {task.outcome.kind}.")
    if task.cutoff is not None:
        raise OptionError("fta takes its cut-off from the costs; give --cost-fn and --cost-fp instead of --cutoff.")
    if task.costs is None:
        raise OptionError(
            "The costs are a policy choice, so give both: --cost-fn for releasing someone who then fails to appear, "
            "and --cost-fp for detaining someone who would have come. The paper used 1 and 2."
        )
    known = task.development.outcomes
    if (fewest := np.bincount(known.y, known.count, 2).min()) < MIN_CLASS_CASES:
        raise DataError(f"Three samples need at least {MIN_CLASS_CASES} cases of each outcome, and one has {fewest:g}.")
    return task


def _result(
    task: Task, learners: Sequence[Learner], splits: Splits, cells: dict[str, list[Cell]], evaluation: Any, seed: int
) -> FtaResult:
    known = task.development.outcomes
    fitting = [known.select(*split.fitting()) for split in splits]
    tested = [known.select(*split.part("test")) for split in splits]
    # Every score is a probability from here on.
    judged = copy.copy(task)
    judged.rivals = [Rival(rival.name, is_probability=True) for rival in task.rivals]

    def predictions(parts: list[Outcomes], found: dict[str, list[Cell]]) -> Predictions:
        others = [_without_a_model(task, seen, part) for seen, part in zip(fitting, parts, strict=False)]
        found = {name: own[: len(parts)] for name, own in found.items()}
        found |= {name: [cell[name] for cell in others] for name in others[0]}
        return Predictions(judged, parts, [(repeat, 0) for repeat in range(len(parts))], found)

    later = None
    if task.held_out is not None:
        models = {name: own[0].model for name, own in cells.items()}
        found = {name: [Cell(m.predicts(task.held_out.features), m.cutoff)] for name, m in models.items() if m}
        later = OneSample(predictions([task.held_out.outcomes], found))
    one = OneSample(predictions(tested[:1], cells))
    many = AcrossFolds(predictions(tested, cells), splits) if len(splits) > 1 else one
    first = evaluation(development=one, test=later, splits=replace(splits, splits=splits.splits[:1]), learners=learners)
    return FtaResult(first, evaluation(development=many, test=None, splits=splits, learners=learners))


def _without_a_model(task: Task, seen: Outcomes, tested: Outcomes) -> dict[str, Cell]:
    """The trivial rules, and each rival's score."""
    assert task.costs is not None
    rate = np.full(len(tested), np.average(seen.y, weights=seen.weight))
    cells = {rival.name: _as_probability(rival, seen, tested, task.costs.cutoff) for rival in task.rivals}
    known = task.development.outcomes
    if np.average(known.y, weights=known.weight) > task.costs.cutoff:
        cells[DETAIN] = Cell(rate, -np.inf)
    return cells | {RELEASE: Cell(rate, np.inf)}


def _as_probability(rival: Rival, seen: Outcomes, tested: Outcomes, cutoff: float) -> Cell:
    """A score on another scale is calibrated by a logit, which keeps its order, so that the costs can cut it."""
    level, slope = 0.0, 0.0
    if not rival.is_probability:
        seen = seen.select(seen.rows[~np.isnan(seen.scores[rival.name])])
        if not seen.varies_in(seen.rows):
            raise DataError(f"Too few rows have the score {rival.name!r} to put it on the scale of the costs.")
        score = rival.turned(seen.scores[rival.name])
        logit = Logit().fit(score[:, None], seen.y, seen.weight)
        level, slope = float(logit.intercept_), float(logit.term_coef_.sum())
        if slope <= 0:  # A score that points the wrong way is never turned round: it gets almost no slope.
            slope = 1e-6 / (score.std() or 1)
            level = log_odds(np.average(seen.y, weights=seen.weight)) - slope * score.mean()

    def probability(values: Any) -> Any:
        return rival.turned(values) if rival.is_probability else expit(level + slope * rival.turned(values))

    own = cutoff if rival.cutoff is None else float(probability(np.array(rival.cutoff)))
    return Cell(probability(tested.scores[rival.name]), own)
