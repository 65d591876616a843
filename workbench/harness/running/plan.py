"""The cells of one comparison, and the one function that runs any of them."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from workbench.core.errors import OptionError
from workbench.core.sample import Sample
from workbench.core.task import Task
from workbench.harness.final import final_model
from workbench.harness.learner import Learner
from workbench.harness.model import Model
from workbench.harness.running.cell import Cell, Failure, run_cell
from workbench.harness.running.folds import split_seed, training_sample
from workbench.resampling import Splits

# Above this many cells, threads work inside one fit at a time, so that memory does not grow with the cores.
LARGE_TABLE = 15_000_000

_lock = threading.Lock()


class Job(NamedTuple):
    learner: int
    place: int | str
    """A split's position, or the sample that a final model predicts: "development" or "test"."""


@dataclass(eq=False)
class Plan:
    task: Task
    learners: Sequence[Learner]
    splits: Splits
    seed: int
    finals: Mapping[str, str] = field(default_factory=dict)
    """Which kind of final model predicts which sample."""
    kept_models: int = 0
    """The models of this many folds stay in their cells, where these are run in this process."""
    input_paths: tuple[Path, ...] = ()
    """The files that the task and the learners were read from."""
    _latest: dict[int, tuple[Sample, Sample]] = field(default_factory=dict, init=False)

    @property
    def is_large(self) -> bool:
        return self.task.development.features.values.size > LARGE_TABLE

    @property
    def places(self) -> list[int | str]:
        return [*range(len(self.splits)), *self.finals]

    @property
    def jobs(self) -> list[Job]:
        """Split by split, so that neighbours share their rows; the slowest first, so that no core ends up idle."""
        order = sorted(range(len(self.learners)), key=lambda number: -self.learners[number].complexity)
        return [Job(number, place) for place in self.places for number in order]

    def run(self, job: Job) -> Cell | Failure:
        """The same on a thread, in a process and on another machine."""
        learner, place = self.learners[job.learner], job.place
        try:
            if isinstance(place, int):
                train, test = self.samples(place)
                keep = place < self.kept_models and self.splits[place].repeat == 0
                return run_cell(lambda: self.fit(learner, place, train), test, keep_model=keep)
            sample = self.task.held_out if place == "test" else self.task.development
            assert sample is not None
            given = learner, self.task, self.finals[place], self.splits, self.seed
            return run_cell(lambda: final_model(*given), sample, keep_model=False)
        except OptionError:
            raise  # A bad setting is the user's to correct, not a finding about the model.
        except Exception as error:  # An outside estimator may raise anything.
            return Failure.of(error)

    def fit(self, learner: Learner, position: int, train: Sample) -> Model:
        return learner.fit(self.task, train, split_seed(self.seed, position), self.splits[position])

    def samples(self, position: int) -> tuple[Sample, Sample]:
        """A split's training and test rows. Its learners share one copy."""
        with _lock:
            if position not in self._latest:
                self._latest.clear()
                split = self.splits[position]
                test = self.task.development.select(*split.part("test"))
                self._latest[position] = training_sample(self.task, self.splits, split), test
            return self._latest[position]

    def release(self) -> None:
        with _lock:
            self._latest.clear()

    def where(self, place: int | str) -> str:
        return "In the final fit" if isinstance(place, str) else f"In split {place + 1} of {len(self.splits)}"
