"""Splits as a value: every model meets the same rows, so comparisons are paired."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import DataError


@dataclass(frozen=True, eq=False)
class Split:
    """Rising row numbers of the user's table."""

    train: Array
    test: Array
    validation: Array | None = None
    """Where there is one, learners tune on it and are then refitted on it and `train` together."""
    counts: dict[str, Array] = field(default_factory=dict)
    """Per part, how many cases of each row it has, where a row's cases were divided or redrawn."""
    repeat: int = 0
    fold: int = 0

    def __post_init__(self) -> None:
        if any(rows is not None and len(rows) == 0 for rows in (self.train, self.test, self.validation)):
            raise DataError("There are too few rows or groups to give every part of the split some.")

    def part(self, name: str) -> tuple[Array, Array | None]:
        return getattr(self, name), self.counts.get(name)

    def fitting(self) -> tuple[Array, Array | None]:
        """The training and validation rows together."""
        if self.validation is None:
            return self.part("train")
        rows, places = np.unique(np.append(self.train, self.validation), return_inverse=True)
        if not self.counts:
            return rows, None
        return rows, np.bincount(places, np.append(self.counts["train"], self.counts["validation"]))


@dataclass(frozen=True, eq=False)
class Splits:
    """Row numbers for each split, which every model in a comparison shares."""

    splits: list[Split]
    description: str
    design: Literal["folds", "pooled", "bootstrap"] = "folds"
    """`pooled` folds are too small to measure one by one."""
    seed: int | None = None
    """None unless the splits were drawn at random."""
    notes: list[str] = field(default_factory=list)

    def __iter__(self) -> Iterator[Split]:
        return iter(self.splits)

    def __len__(self) -> int:
        return len(self.splits)

    def __getitem__(self, position: int) -> Split:
        return self.splits[position]

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for split in self:
            for values in (split.train, split.test, split.validation, *split.counts.values()):
                digest.update(b"|" if values is None else np.asarray(values, "<i8").tobytes() + b"|")
        return digest.hexdigest()[:16]

    def __repr__(self) -> str:
        return f"<Splits: {self.description}, {self.fingerprint}>"
