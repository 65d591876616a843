"""Which of the rows to validate are the model's own development or test rows."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.core.errors import counted
from workbench.core.schema import Features
from workbench.harness.model import Model
from workbench.harness.row_sketch import RowHashes, estimate_overlap, find_block
from workbench.workflows.validation.later import Later

MIN_OVERLAP = 0.1
# Above this fraction of duplicates in a sample, the test has little power against a partial overlap.
MAX_DUPLICATE_FRACTION = 0.2
# Fewer bins than this can have the same proportions in two samples by chance.
MIN_MATCHING_BINS = 8


@dataclass(frozen=True)
class Overlap:
    """What the rows to validate share with the rows that they are compared with.

    Attributes
    ----------
    samples : str
        The shared samples, such as "development" or "development and test". Empty if the rows are new.
    fraction : float
        The fraction of the rows that are shared.
    is_complete : bool
        Whether no row is new, so that no check gets a light.
    undetermined_samples : str
        The samples of which the rows may be a subset, where the test cannot decide.
    """

    samples: str = ""
    fraction: float = 0.0
    is_complete: bool = False
    undetermined_samples: str = ""

    def describe(self) -> list[str]:
        """Return the sentence that opens the finding, if the rows are not new."""
        if self.is_complete:
            return [f"These are the {self.samples} rows, not later ones, so no check gets a light."]
        if self.samples:
            return [
                f"About {self.fraction:.0%} of these rows are {self.samples} rows, judging by their predictors. That "
                "can hide a change, so no check is green. Validate on later rows alone: --test-from DATE selects them."
            ]
        return []

    def format_warnings(self) -> list[str]:
        """Return a warning if the test cannot decide whether the rows are new."""
        if not self.undetermined_samples:
            return []
        return [
            f"Cannot tell whether these are {self.undetermined_samples} rows: their predictors have too few distinct "
            "combinations. The lights are valid only if the rows are new."
        ]


def separate_known_rows(model: Model, sample: Later, features: Features) -> tuple[Later, Features, Overlap]:
    """Leave out a block of the model's own rows if new rows remain, and describe the overlap of the rest."""
    sketches = model.record.row_sketches
    if not sketches:
        overlap = _compare_distributions(model, sample, features)
        note = "A format 1 model cannot detect a subset of its development rows, or a partial overlap with them."
        return sample if overlap.samples else sample.with_notes([note]), features, overlap
    indices = np.arange(len(features)) if sample.y is None else sample.known
    hashes = RowHashes.from_features(
        features if len(indices) == len(features) else features.take(indices),
        model.predicts.get_used_columns(),
        sample.rows.cases[indices],
        None if sample.y is None else sample.y[indices],
    )
    for names in (list(sketches), *([name] for name in sketches)):
        block = find_block([sketches[name] for name in names], hashes)
        if block is None:
            continue
        samples = " and ".join(names)
        if len(indices[block]) == len(indices):
            return sample, features, Overlap(samples, 1.0, is_complete=True)
        remaining = np.setdiff1d(np.arange(len(features)), indices[block], assume_unique=True)
        note = f"Left out: {counted(len(indices[block]), 'row')} that are the model's {samples} rows."
        return separate_known_rows(model, sample.take(remaining).with_notes([note]), features.take(remaining))

    estimates = {name: estimate_overlap(sketch, hashes.predictors) for name, sketch in sketches.items()}
    fractions = {name: fraction for name, fraction in estimates.items() if fraction}
    if sum(fractions.values()) < MIN_OVERLAP:
        if undetermined_names := [name for name, fraction in estimates.items() if fraction is None]:
            return sample, features, Overlap(undetermined_samples=" or ".join(undetermined_names))
        notes = [
            f"A partial overlap with the {name} rows may go undetected, since {sketch.duplicate_fraction:.0%} of them "
            "have the same predictors as another."
            for name, sketch in sketches.items()
            if sketch.duplicate_fraction > MAX_DUPLICATE_FRACTION
        ]
        return sample.with_notes(notes), features, Overlap()
    # A whole sample whose outcomes have changed since the fit can still fail a backtest.
    has_new_outcomes = any(find_block([sketch], replace(hashes, labelled=None)) for sketch in sketches.values())
    is_complete = max(fractions.values()) == 1 and not has_new_outcomes
    return sample, features, Overlap(" and ".join(fractions), min(sum(fractions.values()), 1.0), is_complete)


def _compare_distributions(model: Model, sample: Later, features: Features) -> Overlap:
    """Recognise the development rows of a format 1 model, which has no sketch, by their exact proportions."""
    used_names = model.predicts.get_used_columns()
    bin_count = 0
    for expected in model.record.variables:
        if expected.column.name in used_names:
            actual = expected.on(features.column(expected.column.name), sample.rows)
            if not (np.allclose(actual.shares, expected.shares, 0, 1e-12) and np.isclose(actual.cases, expected.cases)):
                return Overlap()
            bin_count += int(np.count_nonzero(expected.shares))
    return Overlap("development", 1.0, is_complete=True) if bin_count >= MIN_MATCHING_BINS else Overlap()
