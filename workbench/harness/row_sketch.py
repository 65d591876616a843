"""A summary of a sample that recognises its rows in a later table, and from which no row can be read back."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from workbench.core.arrays import Array
from workbench.core.schema import Features
from workbench.core.state import require
from workbench.stats.row_hashes import row_hashes

HASH_RANGE = 2**64
MAX_FILTER_ROWS = 16_384
# Two samples with fewer distinct rows than this can have the same checksum by chance.
MIN_DISTINCT_ROWS = 4
# The same limit for a search, which tries every offset of a longer table.
MIN_DISTINCT_ROWS_FOR_SEARCH = 100
OVERLAP_P_VALUE = 1e-9
MATCH_RATE_CONFIDENCE = 0.99


@dataclass(frozen=True, eq=False)
class RowHashes:
    """One hash per row.

    Attributes
    ----------
    predictors : ndarray of uint64
        Of the predictors that the model uses, and the frequency weight.
    labelled : ndarray of uint64 or None
        Of the outcome too. None if the rows have no outcomes.
    """

    predictors: Array
    labelled: Array | None

    @classmethod
    def from_features(cls, features: Features, names: set[str], frequency_weight: Array, y: Array | None) -> RowHashes:
        """Hash the columns in `names`. The hash function is part of the model format."""
        columns = [features.column(name) for name in features.schema.names if name in names]
        predictors = row_hashes(frequency_weight[:, None], *columns)
        labelled = None if y is None else row_hashes(frequency_weight[:, None], *columns, y)
        return cls(predictors, labelled)


@dataclass(frozen=True, eq=False)
class RowSketch:
    """Two checksums over all rows, and a Bloom filter that also accepts half of the rows that it never saw.

    The filter estimates the overlap of a whole table, but cannot confirm any single row, and holds no outcome.

    Attributes
    ----------
    row_count, distinct_count : int
    predictor_checksum, labelled_checksum : str
        The sums of the rows' hashes, in hexadecimal. They do not depend on the order of the rows.
    duplicate_fraction : float
        The fraction of the rows that equal another, which estimates the probability that a new case equals an old one.
    filter_bits : ndarray of bool
    filter_stride : int
        The filter covers one hash value in this many, which bounds its size.
    """

    row_count: int
    distinct_count: int
    predictor_checksum: str
    labelled_checksum: str
    duplicate_fraction: float
    filter_bits: Array
    filter_stride: int

    @classmethod
    def from_hashes(cls, hashes: RowHashes) -> RowSketch:
        """Summarise rows that have outcomes."""
        assert hashes.labelled is not None
        distinct, counts = np.unique(hashes.predictors, return_counts=True)
        stride = math.ceil(len(distinct) / MAX_FILTER_ROWS)
        bits = np.zeros(math.ceil(len(distinct) / stride / math.log(2)), dtype=bool)
        bits[_get_bit_indices(distinct, stride, len(bits))] = True
        return cls(
            row_count=len(hashes.predictors),
            distinct_count=len(distinct),
            predictor_checksum=f"{hashes.predictors.sum():016x}",
            labelled_checksum=f"{hashes.labelled.sum():016x}",
            duplicate_fraction=float(counts[counts > 1].sum() / counts.sum()),
            filter_bits=bits,
            filter_stride=stride,
        )

    def validate_state(self) -> None:
        """Raise StateError unless the counts, the checksums and the filter can be used."""
        require(0 < self.distinct_count <= self.row_count, "a row sketch's counts are invalid")
        require(0 < self.filter_stride <= self.row_count < 2**62, "a row sketch's stride is invalid")
        require(len(self.filter_bits) and 0 <= self.duplicate_fraction <= 1, "a row sketch's filter is invalid")
        for checksum in (self.predictor_checksum, self.labelled_checksum):
            require(len(checksum) == 16 and set(checksum) <= set("0123456789abcdef"), "a checksum is invalid")


def find_block(sketches: list[RowSketch], hashes: RowHashes) -> slice | None:
    """Return the consecutive rows of `hashes` that are exactly the rows of all `sketches`, in any order."""
    if hashes.labelled is None:
        values = hashes.predictors
        checksums = [sketch.predictor_checksum for sketch in sketches]
        distinct_count = max(sketch.distinct_count for sketch in sketches)
    else:
        values = hashes.labelled
        checksums = [sketch.labelled_checksum for sketch in sketches]
        distinct_count = len(pd.unique(values))
    row_count = sum(sketch.row_count for sketch in sketches)
    if row_count > len(values) or distinct_count < MIN_DISTINCT_ROWS:
        return None
    if row_count < len(values) and max(sketch.distinct_count for sketch in sketches) < MIN_DISTINCT_ROWS_FOR_SEARCH:
        return None
    expected = np.uint64(sum(int(checksum, 16) for checksum in checksums) % HASH_RANGE)
    cumulative = np.cumulative_sum(values, include_initial=True)
    starts = np.flatnonzero(cumulative[row_count:] - cumulative[:-row_count] == expected)
    return slice(starts[0], starts[0] + row_count) if len(starts) else None


def estimate_overlap(sketch: RowSketch, hashes: Array) -> float | None:
    """Estimate the fraction of `hashes` that are rows of `sketch`, beyond the matches expected of new rows.

    Returns
    -------
    float or None
        0 if chance explains the matches, and exactly 1 only if the filter accepts every row.
        None if the filter accepts every row but could accept as many new rows by chance.
    """
    # The test counts distinct rows, which are independent trials and match less often than rows do. A shift of new
    # rows towards a few frequent values is therefore not significant.
    is_accepted = _query_filter(sketch, pd.unique(hashes))
    accepted_count = int(is_accepted.sum())
    false_positive_rate = sketch.filter_bits.mean()
    expected_rejection_rate = (1 - sketch.duplicate_fraction) * (1 - false_positive_rate)
    min_rejection_rate = (1 - _compute_match_rate_bound(sketch)) * (1 - false_positive_rate)
    if special.bdtrc(accepted_count - 1, len(is_accepted), 1 - min_rejection_rate) > OVERLAP_P_VALUE:
        return None if is_accepted.all() else 0.0
    rejection_rate = 1 - _query_filter(sketch, hashes).mean()
    return max(float(1 - rejection_rate / expected_rejection_rate), 0.0)


def _compute_match_rate_bound(sketch: RowSketch) -> float:
    """Return an upper confidence bound on the Good-Turing probability that a new row equals a row of `sketch`."""
    if sketch.duplicate_fraction == 1:
        return 1.0
    # Duplicates arise in pairs, which halves the effective sample size.
    effective_count = sketch.row_count / 2
    duplicate_count = sketch.duplicate_fraction * effective_count
    return float(special.betaincinv(duplicate_count + 1, effective_count - duplicate_count, MATCH_RATE_CONFIDENCE))


def _query_filter(sketch: RowSketch, hashes: Array) -> Array:
    """Return whether the filter accepts each of the `hashes` that its stride covers."""
    return sketch.filter_bits[_get_bit_indices(hashes, sketch.filter_stride, len(sketch.filter_bits))]


def _get_bit_indices(hashes: Array, stride: int, bit_count: int) -> Array:
    quotients, remainders = np.divmod(hashes, np.uint64(stride))
    return (quotients[remainders == 0] % np.uint64(bit_count)).astype(np.intp)
