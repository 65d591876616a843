"""Running whole plans. A learner that fails is recorded, and the rest finish."""

import functools
import math
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from itertools import groupby
from numbers import Real

from workbench.core.errors import OptionError
from workbench.core.paths import expand_path
from workbench.harness.running.cell import Cell, Failure, warnings_as_notes
from workbench.harness.running.plan import Job, Plan
from workbench.harness.running.store import Store
from workbench.io.output import OutputGuard
from workbench.io.transaction import discard_transactions_on_termination
from workbench.stats.threads import thread_map, using_jobs


@dataclass(eq=False)
class Outcome:
    """What has come of a plan's jobs."""

    plan: Plan
    store: Store | None
    found: dict[Job, Cell] = field(default_factory=dict)
    failed: dict[Job, Failure] = field(default_factory=dict)
    reused: int = 0

    def cells(self, places: Sequence[int | str] | None = None) -> dict[str, list[Cell]]:
        """Of the learners that never failed; by default for every split."""
        places, failures = range(len(self.plan.splits)) if places is None else places, self.failures
        named = {m.name: number for number, m in enumerate(self.plan.learners) if m.name not in failures}
        return {name: [self.found[Job(number, place)] for place in places] for name, number in named.items()}

    @property
    def failures(self) -> dict[str, str]:
        """Each learner's first."""
        reasons = dict[str, str]()
        for job in sorted(self.plan.jobs if self.failed else (), key=lambda job: job.learner):
            if failure := self.failed.get(job):
                name = self.plan.learners[job.learner].name
                reasons.setdefault(name, f"{self.plan.where(job.place)}: {failure.reason}")
        return reasons

    def is_pointless(self, job: Job) -> bool:
        """Whether its learner has failed in an earlier split, and so will not be ranked."""
        splits = [j.place for j, why in list(self.failed.items()) if j.learner == job.learner and why.in_learner]
        return any(isinstance(one, int) and (isinstance(job.place, str) or one < job.place) for one in splits)


@dataclass(frozen=True)
class Runner:
    """Where cells run. It never changes their numbers."""

    jobs: int | None = None
    processes: bool = False
    time_limit: float | None = None
    scheduler: str | None = None
    cache: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        limit = self.time_limit
        if limit is not None and not (isinstance(limit, Real) and 0 < limit < math.inf):
            raise OptionError(f"--time-limit takes a number of seconds above 0, not {limit!r}.")

    def run(self, plans: Sequence[Plan], advance: Callable[[], None]) -> list[Outcome]:
        guard = OutputGuard(path for plan in plans for path in plan.input_paths)
        outcomes = {
            plan: Outcome(plan, None if self.cache is None else Store(expand_path(self.cache), plan, guard))
            for plan in plans
        }
        work = []
        for plan, outcome in outcomes.items():
            for job in plan.jobs:
                if outcome.store and (cell := outcome.store.read(job)):
                    outcome.found[job], outcome.reused = cell, outcome.reused + 1
                    advance()
                else:
                    work.append((plan, job))

        def finish(plan: Plan, job: Job, result: Cell | Failure) -> None:
            outcome = outcomes[plan]
            if isinstance(result, Failure):
                outcome.failed[job] = result
            else:
                outcome.found[job] = result
                if outcome.store:
                    outcome.store.write(job, result)
            if len(outcome.found) + len(outcome.failed) == len(plan.learners) * len(plan.places):
                plan.release()
            advance()

        def run_all(run: Callable[[Plan, Job], Cell | Failure]) -> None:
            def run_one(plan: Plan, job: Job) -> None:
                finish(plan, job, Failure("It was skipped.") if outcomes[plan].is_pointless(job) else run(plan, job))

            for in_turn, some in groupby(work, lambda pair: run is Plan.run and pair[0].is_large):
                thread_map(lambda pair: run_one(*pair), some, rows=0 if in_turn else math.inf)

        # Worker threads write the cache, and cannot install signal handlers themselves.
        signal_handlers = nullcontext() if self.cache is None else discard_transactions_on_termination()
        with using_jobs(self.jobs), warnings_as_notes(), signal_handlers:
            if work and self.scheduler is not None:
                from workbench.harness.running.cluster import run_on_cluster

                run_on_cluster(self.scheduler, work, self.time_limit, finish)
            elif self.processes or self.time_limit:
                self._in_processes(run_all)
            else:
                run_all(Plan.run)
        return list(outcomes.values())

    def _in_processes(self, run_all: Callable[[Callable[[Plan, Job], Cell | Failure]], None]) -> None:
        from workbench.harness.running.processes import Parcel, Workers

        packed, lock = functools.lru_cache(maxsize=2)(Parcel.of), threading.Lock()

        def run(plan: Plan, job: Job) -> Cell | Failure:
            with lock:
                parcel = packed(plan)
            with workers.borrowed() as worker:
                return worker.run(parcel, job, self.time_limit)

        with closing(Workers()) as workers:
            run_all(run)
