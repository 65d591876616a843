"""The rows that an estimator learns from, and the ways in which it may split them to tune itself."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array, has_fractions, or_ones
from workbench.core.costs import Costs
from workbench.core.errors import DataError
from workbench.core.sample import Outcomes, Sample
from workbench.core.schema import Features
from workbench.core.seeds import stream
from workbench.core.target import Kind, Target
from workbench.resampling import Split
from workbench.resampling.at_random import TEST_SHARE, k_fold
from workbench.resampling.by_time import by_time
from workbench.resampling.choose import tuning_split
from workbench.stats.bin_counts import Response
from workbench.stats.homogeneity import estimate_intraclass_correlation
from workbench.stats.row_hashes import row_hashes

# More rows than this seldom change which settings win.
MAX_TUNING_ROWS = 20_000
# Below this many cases, one validation sample is too noisy to tune on.
FOLDS_BELOW_CASES = 10_000


@dataclass(frozen=True, eq=False)
class Training:
    """Checked rows. Rows of zero weight are gone, and classes are the codes 0 to K−1."""

    features: Features
    y: Array
    classes: int
    """0 for a numeric target."""
    sample_weight: Array | None = None
    counts: Array | None = None
    groups: Array | None = None
    time: Array | None = None
    validation: Array | None = None
    """Where the user set a validation sample, how many of each row's cases belong to it."""
    costs: Costs | None = None
    labels: tuple[Any, ...] = ()
    """What the user calls each class."""

    @classmethod
    def of(cls, sample: Sample, split: Split | None = None, costs: Costs | None = None) -> Training:
        known, validation = sample.outcomes, None
        if split is not None and split.validation is not None:
            at, validation = known.positions(split.validation), np.zeros(len(known))
            validation[at] = split.counts.get("validation", or_ones(known.count, len(known))[at])
        per_row = known.weight, known.counts, known.groups, known.time, validation
        return cls(sample.features, known.y, len(known.target.classes), *per_row, costs, known.target.classes)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def weight(self) -> Array:
        return or_ones(self.sample_weight, len(self.y))

    @property
    def observed(self) -> Array:
        """The cases that each row really stands for."""
        return self.weight if self.counts is None else self.counts

    @property
    def cases(self) -> float:
        return float(self.observed.sum())

    @property
    def varies(self) -> bool:
        return bool(np.any(self.y != self.y[:1]))

    @cached_property
    def response(self) -> Response:
        return Response.of(self.y, self.classes, self.sample_weight, self.counts)

    @cached_property
    def test_response(self) -> Response:
        """The outcomes as significance tests should see them.

        A number is replaced by its rank, since a few extreme rows would pass for an effect. The cases of a group are
        divided by its design effect: it is one case if its outcomes are all alike, and all of them if unrelated.
        """
        response = self.response
        if not self.classes:
            codes = np.unique(response.y, return_inverse=True)[1]
            weight = np.bincount(codes, self.weight)
            response = replace(response, y=((np.cumsum(weight) - weight / 2) / weight.sum() - 0.5)[codes])
        if self.groups is None:
            return response
        groups = np.unique(self.groups, return_inverse=True)[1]
        tally = response.tally(groups, int(groups.max()) + 1)
        design_effects = 1 + np.maximum(tally.size - 1, 0) * estimate_intraclass_correlation(tally)
        cases = or_ones(response.weight if response.counts is None else response.counts, len(groups))
        return replace(response, counts=cases / design_effects[groups])

    def take(self, rows: Array) -> Training:
        per_row: dict[str, Any] = {name: v[rows] for name, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, features=self.features.take(rows), **per_row)

    def with_cases(self, cases: Array) -> Training:
        """So many of each row's cases."""
        rows = np.flatnonzero(cases)
        part, cases = replace(self.take(rows), validation=None), cases[rows]
        if np.array_equal(cases, part.observed):
            return part
        return replace(
            part, sample_weight=part.weight / part.observed * cases, counts=None if self.counts is None else cases
        )

    def thinned(self, most: int) -> Training:
        """At most this many rows, evenly spread."""
        return self if len(self) <= most else self.take(np.linspace(0, len(self) - 1, most).astype(np.intp))

    def thinned_by_class(self, most: int) -> Training:
        """As `thinned`, but rare classes keep their rows. Each class keeps its share of the weight."""
        if len(self) <= most or not self.classes:
            return self.thinned(most)
        sizes, room = np.bincount(self.y, minlength=self.classes), most
        kept = np.zeros(self.classes, np.intp)
        for place, code in enumerate(np.argsort(sizes, kind="stable")):
            kept[code] = min(sizes[code], max(room // (self.classes - place), 2))
            room -= kept[code]
        spread = [
            np.flatnonzero(self.y == k)[np.linspace(0, sizes[k] - 1, kept[k]).astype(np.intp)]
            for k in np.flatnonzero(sizes)
        ]
        part = self.take(np.sort(np.concatenate(spread)))
        weight = part.weight * (np.bincount(self.y, self.weight)[part.y] / np.bincount(part.y, part.weight)[part.y])
        cases = part.whole_cases
        return replace(part, sample_weight=weight * (cases.sum() / weight.sum()), counts=cases)

    def mean_and_spread(self) -> tuple[float, float]:
        """Of a numeric target. A constant has the spread 1."""
        mean = float(np.average(self.y, weights=self.weight))
        return mean, float(np.average((self.y - mean) ** 2, weights=self.weight) ** 0.5) or 1.0

    def balanced_weight(self) -> Array:
        """With the same total, and an equal share for each class."""
        totals = np.bincount(self.y, self.weight)
        return self.weight / totals[self.y] * (totals.sum() / np.count_nonzero(totals))

    def predicting(self, y: Array, labels: Sequence[Any] = ()) -> Training:
        """Other outcomes: the codes of these labels, or with none a number."""
        return replace(self, y=y, classes=len(labels), labels=tuple(labels))

    def canonical(self) -> Training:
        """Identical rows as one counted row, so that random draws treat a count and repeated rows alike."""
        if self.counts is not None or self.validation is not None or has_fractions(self.sample_weight):
            return self
        hashes = row_hashes(_index_special_codes(self.features), self.y, self.groups, self.time)
        if self.sample_weight is None and np.all(np.diff(np.sort(hashes))):
            return self
        _, first, places = np.unique(hashes, return_index=True, return_inverse=True)
        return replace(self.take(first), sample_weight=np.bincount(places, self.weight))

    @cached_property
    def sample(self) -> Sample:
        """The same rows in the form that splits and measures take."""
        kind: Kind = "regression" if not self.classes else "binary" if self.classes == 2 else "multiclass"
        count, sampling = self.sample_weight, None
        if self.counts is not None:
            count, sampling = self.counts if np.any(self.counts != 1) else None, self.weight / self.counts
        elif has_fractions(count):
            count, sampling = None, count
        target, rows = Target("y", kind, self.labels or tuple(range(self.classes))), np.arange(len(self))
        return Sample(self.features, Outcomes(target, rows, self.y, count, sampling, self.groups, self.time))

    @property
    def whole_cases(self) -> Array:
        """The cases of each row that a split or a draw can divide. A weight with fractions is one case."""
        return or_ones(self.sample.outcomes.count, len(self))

    def parts(self, split: Split) -> tuple[Training, Training]:
        train, test = (Training.of(self.sample.select(*split.part(n)), costs=self.costs) for n in ("train", "test"))
        return train, test

    def case_parts(self, split: Split) -> tuple[Array, Array]:
        """As `parts`, but as each row's number of cases in either, for a model that shares work between them."""
        cases = np.zeros((2, len(self)))
        for part, (rows, counts) in zip(cases, map(split.part, ("train", "test")), strict=True):
            part[rows] = self.whole_cases[rows] if counts is None else counts
        return cases[0], cases[1]

    def splits(self, seed: int | None, share: float = TEST_SHARE, *, several: bool = False) -> list[Split]:
        """A split to tune on, which respects groups and time, or with `several` and few rows some. Maybe none."""
        known = self.sample.outcomes
        if self.validation is not None and self.validation.any() and np.any(self.observed - self.validation):
            held = self.validation if known.count is not None else np.sign(self.validation)
            parts = {"train": self.whole_cases - held, "test": held}
            counts = {} if known.count is None else {name: cases[cases > 0] for name, cases in parts.items()}
            return [Split(np.flatnonzero(parts["train"]), np.flatnonzero(held), counts=counts)]
        if several and self.cases < FOLDS_BELOW_CASES:
            with suppress(DataError):
                splits = k_fold(known, repeats=1, seed=seed or 0) if self.time is None else by_time(known, folds=3)
                if usable := [split for split in splits if known.varies_in(split.train)]:
                    return usable
        return [split] if (split := tuning_split(known, seed or 0, share)) else []

    def split(self, seed: int | None, share: float = TEST_SHARE) -> tuple[Training, Training] | None:
        """Rows to fit and rows to validate on. None if they are too few."""
        return next(map(self.parts, self.splits(seed, share)), None)

    def tuning_split(self, seed: int | None, most: int = MAX_TUNING_ROWS) -> tuple[Training, Training] | None:
        """As `split`, on about `most` of the rows unless the user set the validation sample."""
        share = most / len(self)
        if share >= 1 or self.validation is not None:
            return self.split(seed)
        if self.classes == 2 and np.bincount(self.y, minlength=2).min() < len(self) / 20:  # Every rare event counts.
            return self.thinned_by_class(most).split(seed)
        return self.take(np.flatnonzero(stream(seed or 0, "tuning rows").random(len(self)) < share)).split(seed)

    def trials(self, seed: int | None) -> list[tuple[Training, Training]]:
        """Several such pairs where the rows are few, and one where they are many. It may be empty."""
        return [self.parts(split) for split in self.splits(seed, several=True)]


def _index_special_codes(features: Features) -> Array:
    """Return the values with special codes as indices in extra columns, so that no draw depends on a code's value."""
    schema = features.schema
    if not schema.special_code_indices:
        return features.values
    code_indices = [
        pd.Index(schema.columns[index].special_codes).get_indexer(features.values[:, index])
        for index in schema.special_code_indices
    ]
    return np.column_stack([schema.mask_special_codes(features.values), *code_indices])
