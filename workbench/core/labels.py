"""Category labels: their text, their order, and matching other spellings to them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.spelling import NO_VALUE, cell_text, folded

MISSING = -1
UNSEEN = -2

# A spelling stays apart when its outcomes lie this many standard errors from the usual spelling's.
DISTINCT_CODE_Z = 3.5

# 2.0 and 2 are one code: a gap in a column is enough to make a program write the first.
INTEGER_WITH_POINT = r"(-?[0-9]+)\.0"
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_ZERO_WITH_EXPONENT = re.compile(r"0E-\d+")  # As Java writes a decimal zero.
_BOOLEAN_KEYS = (("true", ("1", "")), ("false", ("", "")))

type LooseKey = str | tuple[str, str]


def label_text(value: object) -> str:
    """Return the text of a label, so that 1, 1.0, "1.0" and " 1" are one category."""
    text = cell_text(value)
    return text[:-2] if text.endswith(".0") and re.fullmatch(INTEGER_WITH_POINT, text) else text


def _loose(text: str) -> LooseKey:
    """Forgets what a file format may lose: letter case, and zeros around a number."""
    if _ZERO_WITH_EXPONENT.fullmatch(text):
        text = "0"
    if not _NUMBER.fullmatch(text):
        return folded(text)
    whole, _, fraction = text.partition(".")
    return whole.lstrip("+0"), fraction.rstrip("0")


def _natural(text: str) -> tuple[int, float, str, str]:
    return (0, float(text), "", text) if _NUMBER.fullmatch(text) else (1, 0.0, folded(text), text)


def recode(codes: Array, new_codes: Sequence[int] | Array) -> Array:
    """Replace each code by its entry in `new_codes`. Missing stays missing."""
    return np.array([*new_codes, MISSING], dtype=np.intp).take(codes)


def distinct_labels(column: pd.Series, missing_labels: Collection[str] = NO_VALUE) -> tuple[Array, list[str]]:
    """A code per row, and the clean labels that occur: sorted, or in a categorical's own order."""
    categorical = isinstance(column.dtype, pd.CategoricalDtype)
    if categorical:
        codes, values = column.array.codes, column.dtype.categories
    else:
        try:
            codes, values = pd.factorize(column)
        except TypeError, NotImplementedError, UnicodeError:  # Lists cannot be hashed, nor surrogates encoded.
            codes, values = pd.factorize(np.array([cell_text(cell) for cell in column.tolist()], dtype=object))
    # `tolist` would widen a float32 0.1 to 0.10000000149.
    texts = [label_text(value) for value in (values.array if values.dtype.kind == "f" else values.tolist())]
    codes, occurs = codes.astype(np.intp), np.zeros(len(texts) + 1, dtype=bool)
    occurs[codes] = True
    present = (text for text, is_used in zip(texts, occurs, strict=False) if is_used and text not in missing_labels)
    labels = list(dict.fromkeys(present))
    if not categorical:
        labels.sort(key=_natural)
    position = {label: code for code, label in enumerate(labels)}
    return recode(codes, [position.get(text, MISSING) for text in texts]), labels


def loose_codes(known: Mapping[str, int]) -> dict[LooseKey, int]:
    """Return the codes by folded text, or by a numeral's whole and fractional digits.

    A key that two codes share gives `UNSEEN`. In a column with no other labels, true and false equal 1 and 0.
    """
    loose: dict[LooseKey, int] = {}
    for text, code in known.items():
        if loose.setdefault(_loose(text), code) != code:
            loose[_loose(text)] = UNSEEN
    if all(any(key in pair for pair in _BOOLEAN_KEYS) for key in loose):
        for word, numeral in _BOOLEAN_KEYS:
            if word in loose:
                loose.setdefault(numeral, loose[word])
            elif numeral in loose:
                loose[word] = loose[numeral]
    return loose


def match_labels(texts: Sequence[str], known: Mapping[str, int]) -> list[int]:
    """The code of each text: by its recorded spelling, else loosely where that is unambiguous."""
    if all(text in known for text in texts):
        return [known[text] for text in texts]
    loose = loose_codes(known)
    return [known[text] if text in known else loose.get(_loose(text), UNSEEN) for text in texts]


def has_case_variants(labels: Sequence[str]) -> bool:
    """Return whether any two labels differ only in ASCII letter case."""
    return len(set(map(folded, labels))) < len(labels)


def other_spellings(codes: Array, labels: Sequence[str], outcome: Array | None = None) -> dict[str, str]:
    """Map each label that differs from a commoner one only by letter case to that one.

    Where the outcomes of any such pair clearly differ, case is part of the column's codes and
    nothing is merged. An `outcome` of integers holds class codes.
    """
    if not has_case_variants(labels):
        return {}
    keys = [folded(label) for label in labels]
    slots = codes + 1
    size = np.bincount(slots, minlength=len(labels) + 1)[1:]
    usual: dict[str, int] = {}
    for code in np.argsort(-size, kind="stable"):
        usual.setdefault(keys[code], code)
    main = np.array([usual[key] for key in keys])
    for values in _iter_outcome_measures(outcome):
        mean = np.bincount(slots, values, len(labels) + 1)[1:] / size
        error = values.std() * np.sqrt(1 / size + 1 / size[main])
        # One odd row can lie far out when events are rare, so a code needs a few rows.
        if np.any((np.abs(mean - mean[main]) > DISTINCT_CODE_Z * error) & (size >= 10)):
            return {}
    return {label: labels[main[code]] for code, label in enumerate(labels) if main[code] != code}


def _iter_outcome_measures(outcome: Array | None) -> Iterator[Array]:
    """Yield a numeric outcome, or each class's indicator: the mean of class codes hides a difference in their mix."""
    if outcome is None:
        return
    yield outcome
    if outcome.dtype.kind in "iu" and outcome.max() > 1:
        yield from (outcome == code for code in np.unique(outcome))


def describe_merges(column: str, merges: Mapping[str, str]) -> str:
    pairs = [f"{spelling!r} as {label!r}" for spelling, label in merges.items()]
    return f"In column {column!r}, other spellings were merged: {', '.join(pairs)}."
