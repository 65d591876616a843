"""The outcome column: its kind, its classes, and which class is the event."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype

from workbench.core.arrays import Array
from workbench.core.cells import to_numbers, type_table
from workbench.core.cells.formats import DEFAULT_FORMAT, CellFormat, Parser, get_cell_format
from workbench.core.errors import DataError, OptionError, counted, listing, unknown
from workbench.core.labels import (
    UNSEEN,
    describe_merges,
    distinct_labels,
    label_text,
    match_labels,
    other_spellings,
    recode,
)
from workbench.core.spelling import MISSING_MARKERS, folded
from workbench.core.state import require

type Kind = Literal["binary", "multiclass", "ordinal", "regression"]
KINDS: tuple[Kind, ...] = get_args(Kind.__value__)
BINARY: tuple[Kind, ...] = ("binary",)
MANY_CLASSES: tuple[Kind, ...] = ("multiclass", "ordinal")
CLASS_KINDS = BINARY + MANY_CLASSES
NUMERIC: tuple[Kind, ...] = ("regression",)

MAX_CLASSES = 100
# A target of whole numbers with no more distinct values than this is read as classes.
MAX_NUMERIC_CLASSES = 10

OBVIOUS_PAIRS = (("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"))
# "None" and "-" are missing among numbers, but as outcomes they are usually classes.
_NO_OUTCOME = sorted(set(MISSING_MARKERS) - {"", "none", "-"})


@dataclass(frozen=True)
class Target:
    """Class `k` has code `k`. In a binary target the event comes last."""

    name: str
    kind: Kind
    classes: tuple[Any, ...] = ()
    codes: dict[str, int] = field(default_factory=dict, repr=False)
    """The code of every label and spelling seen."""
    left_out: tuple[str, ...] = ()
    """Labels that mean "no outcome"."""
    blank_label: str | None = field(default=None, repr=False)
    """The label that an empty cell stands for."""
    cell_format: CellFormat = field(default=DEFAULT_FORMAT, compare=False, repr=False)

    @property
    def event(self) -> Any:
        return self.classes[1] if self.kind == "binary" else None

    def labels(self, codes: Array) -> Any:
        """The user's own labels for class codes, where -1 is missing."""
        classes = pd.Index(self.classes)
        if codes.min(initial=0) >= 0:
            return classes.take(codes).array
        # A nullable dtype keeps integer and boolean labels from becoming floats or objects.
        labels = pd.array(classes.to_numpy()) if classes.dtype.kind in "iub" else classes.array
        return labels.take(codes, allow_fill=True)

    def encode(self, column: pd.Series) -> Array:
        """Class codes or numbers, as floats with NaN where a row has no outcome."""
        column = _fill_blanks(column, self.blank_label, self.cell_format, [*self.codes, *self.left_out])
        column = _without(column, self.left_out)
        if self.kind == "regression":
            return to_numbers(column, self.cell_format)
        codes, labels = distinct_labels(column)
        matched = match_labels(labels, self.codes)
        if UNSEEN in matched:
            raise DataError(
                f"Column {self.name!r} has the label {labels[matched.index(UNSEEN)]!r}, which the "
                f"development rows lack; use their labels, {listing(self.classes)}, or leave such rows out "
                "with --ignore-label."
            )
        codes = recode(codes, matched)
        return np.where(codes < 0, np.nan, codes)

    def validate_state(self) -> None:
        """Raise StateError unless the kind, the classes and the codes agree."""
        class_count = len(self.classes)
        valid_counts = {"regression": [0], "binary": [2]}.get(self.kind, range(2, MAX_CLASSES + 1))
        require(self.kind in KINDS and class_count in valid_counts, "the target's kind and classes disagree")
        require(len(set(self.classes)) == class_count, "the target's classes must be distinct")
        require(set(self.codes.values()) <= set(range(class_count)), "a target code names no class")


def read_target(
    column: pd.Series,
    kind: str | None,
    event: object,
    order: Sequence[object],
    ignored: Sequence[object],
    blank_label: object = None,
) -> tuple[Target, list[str]]:
    """Settle the target from its values and the user's options. Also returns notes on what was assumed."""
    name = str(column.name)
    if kind is not None and kind not in KINDS:
        raise unknown("kind of task", kind, KINDS)
    if is_datetime64_any_dtype(column.dtype):
        raise DataError(f"The target {name!r} holds dates; name a column of classes or numbers.")
    cell_format = replace(get_cell_format(column), raw_spellings=())
    named = {folded(label_text(label)) for label in (event, *order, blank_label)}
    left_out = tuple(map(label_text, ignored))
    blank_text = None if blank_label is None else label_text(blank_label)
    if blank_text == "":
        raise OptionError("--blank-label takes the label that an empty cell stands for, such as N.")
    if blank_text is None:
        left_out += tuple(text for text in _NO_OUTCOME if text not in named)
    column = _without(_fill_blanks(column, blank_text, cell_format, [*named, *left_out]), left_out)
    ordered = bool(order) or bool(getattr(column.dtype, "ordered", False))
    if ignored and not ordered and not _is_number(column):
        # Without a label such as "rejected", the rest may turn out to be numbers.
        column = type_table(column.astype(object).to_frame(name), parsers={name: Parser(None, cell_format)})[0][name]
        cell_format = replace(get_cell_format(column), raw_spellings=())
    values = column.dropna().unique()
    if len(values) == 0:
        raise DataError(f"The target {name!r} has no values; name a column that holds the outcomes.")

    numeric = _is_number(column)
    free = kind is None and event is None and not ordered
    if kind == "regression" or (free and numeric and not look_like_classes(values)):
        if event is not None or order:
            raise OptionError("A regression has no event and no class order; drop --event and --order.")
        if len(values) == 1:
            raise DataError(f"The target {name!r} is {values[0]} in every row, so there is nothing to predict.")
        return Target(name, "regression", left_out=left_out, blank_label=blank_text, cell_format=cell_format), []

    codes, labels = distinct_labels(column)
    spellings = other_spellings(codes, labels)
    blank_count = int(np.count_nonzero(codes < 0))
    if event is not None and spellings and _are_case_sensitive_codes(codes, labels, blank_count):
        spellings = {}
    notes = [describe_merges(name, spellings)] if spellings else []
    sizes: dict[str, int] = {label: 0 for label in labels if label not in spellings}
    for label, size in zip(labels, np.bincount(codes[codes >= 0]).tolist(), strict=True):
        sizes[spellings.get(label, label)] += size
    _check_class_count(name, sizes, 0 if ignored else blank_count)

    settled: Any = kind or (
        "binary" if event is not None or len(sizes) == 2 else "ordinal" if ordered else "multiclass"
    )
    if settled == "binary":
        if event is None and order:
            event = _in_order(name, sizes, order)[-1]
            notes.append(f"The event is {event!r}, the last class in the given order.")
        elif event is None:
            event = _obvious_event(name, sizes)
            notes.append(f"The event is {event!r}, as usual for the labels {listing(sizes)}.")
        classes = _two_classes(name, sizes, event, pool_others=kind == "binary")
    elif event is not None:
        raise OptionError(f"--event applies to a binary task, not to a {settled} one; drop one of the options.")
    else:
        if settled == "ordinal" and not (ordered or numeric):
            raise OptionError(f"Give the order of the classes {listing(sizes)} with --order, lowest first.")
        if free and numeric:
            notes.append(
                f"The {len(sizes)} values of {name!r} were read as classes; "
                "--kind ordinal or --kind regression says otherwise."
            )
        classes = _in_order(name, sizes, order) if order else list(sizes)

    own_value = {label_text(value): _plain(value) for value in values.tolist()}
    position = {label: code for code, label in enumerate(classes)}
    coding = {label: position.get(spellings.get(label, label), 0) for label in labels}
    own_classes = tuple(own_value.get(label, label) for label in classes)
    return Target(name, settled, own_classes, coding, left_out, blank_text, cell_format), notes


def check_ignored(column: pd.Series, ignored: Sequence[object]) -> None:
    """A misspelt label would otherwise stay in as a class."""
    for label in ignored:
        if _without(column, [label_text(label)]).count() == column.count():
            raise unknown(f"{column.name} label", label, distinct_labels(column)[1], "--ignore-label")


def _is_number(column: pd.Series) -> bool:
    return is_numeric_dtype(column.dtype) and not is_bool_dtype(column.dtype)


def _plain(value: Any) -> Any:
    if isinstance(value, str | bytes):
        return label_text(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _are_case_sensitive_codes(codes: Array, labels: Sequence[str], blank_count: int) -> bool:
    """Return whether the only labels are two classes such as "a" and "A", and not one class beside empty cells."""
    is_flag = any(folded(labels[0]) in pair for pair in OBVIOUS_PAIRS)
    return len(labels) == 2 and not is_flag and bool(blank_count < np.bincount(codes[codes >= 0]).min())


def _fill_blanks(column: pd.Series, label: str | None, cell_format: CellFormat, known: Sequence[str]) -> pd.Series:
    """Return `column` with `label` in each cell that is missing, or that is a missing-value marker not in `known`."""
    if cell_format.na_values:
        column = _without(column, cell_format.na_values)
    if label is None:
        return column
    column = _without(column, sorted(set(_NO_OUTCOME) - set(map(folded, known))))
    if _is_number(column) and pd.notna(number := pd.to_numeric(label, errors="coerce")):
        return column.astype(float).fillna(number)
    is_blank = distinct_labels(column)[0] < 0
    if getattr(column.dtype, "ordered", False) and label in column.cat.categories:
        return column.mask(is_blank, label)
    return column.astype(object).mask(is_blank, label)


def _without(column: pd.Series, labels: Sequence[str]) -> pd.Series:
    if _is_number(column):
        dropped = pd.to_numeric(pd.Series(labels, dtype=object), errors="coerce").dropna()
        return column.mask(column.isin(dropped)) if len(dropped) else column
    codes, found = distinct_labels(column)
    drop = recode(codes, match_labels(found, dict.fromkeys(labels, 1))) == 1
    return column.mask(drop) if drop.any() else column


def look_like_classes(values: Any) -> bool:
    return len(values) == 2 or (len(values) <= MAX_NUMERIC_CLASSES and all(v % 1 == 0 for v in values))


def _with_sizes(sizes: dict[str, int]) -> str:
    return listing([f"{label!r} ({counted(size, 'row')})" for label, size in sizes.items()], quote=False)


def _check_class_count(name: str, sizes: dict[str, int], blank_count: int) -> None:
    if len(sizes) < 2:
        content = f"only one class, {_with_sizes(sizes)}" if sizes else "no values"
        message = f"The target {name!r} has {content}, and a model needs at least two."
        if sizes and blank_count:
            message += (
                f" It is empty in {counted(blank_count, 'row')}; if those are the other class, name it with "
                "--blank-label."
            )
        raise DataError(message)
    if len(sizes) > MAX_CLASSES:
        raise DataError(
            f"The target {name!r} has {len(sizes):,} different labels, past the limit of {MAX_CLASSES} "
            "classes; for a number, use --kind regression and no --event."
        )


def _obvious_event(name: str, sizes: dict[str, int]) -> str:
    by_key = {folded(label): label for label in sizes}
    for pair in OBVIOUS_PAIRS:
        if set(by_key) == set(pair):
            return by_key[pair[1]]
    raise OptionError(f"Say with --event which label of {name!r} is the event: {_with_sizes(sizes)}.")


def _find(name: str, sizes: dict[str, int], wanted: Sequence[object], role: str) -> list[str]:
    labels, texts = list(sizes), [label_text(label) for label in wanted]
    found = match_labels(texts, {label: code for code, label in enumerate(labels)})
    if UNSEEN in found:
        raise OptionError(
            f"The {role} {texts[found.index(UNSEEN)]!r} is not a label of {name!r}, which has {_with_sizes(sizes)}."
        )
    return [labels[code] for code in found]


def _two_classes(name: str, sizes: dict[str, int], event: object, pool_others: bool) -> list[str]:
    (label,) = _find(name, sizes, [event], "event")
    others = [other for other in sizes if other != label]
    if len(others) > 1 and not pool_others:
        raise DataError(
            f"The target {name!r} has more than two labels, {_with_sizes(sizes)}; leave some out with "
            f"--ignore-label, or set {label!r} against all the rest with --kind binary."
        )
    return [others[0] if len(others) == 1 else f"not {label}", label]


def _in_order(name: str, sizes: dict[str, int], order: Sequence[object]) -> list[str]:
    classes = _find(name, sizes, order, "class")
    if sorted(classes) != sorted(sizes):
        raise OptionError(f"--order must name each class of {name!r} once: {listing(sizes)}.")
    return classes
