"""Which of an estimator's two classes is the event."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, Protocol

import pandas as pd

from workbench.core.errors import OptionError, listing
from workbench.core.labels import UNSEEN, label_text, match_labels
from workbench.core.spelling import folded
from workbench.core.target import OBVIOUS_PAIRS

# Each pair is (non-event, event).
DEFAULT_PAIRS = (*OBVIOUS_PAIRS, ("good", "bad"))


class DescribesEvent(Protocol):
    def describe_event(self) -> str | None:
        """Return the heading that names the event, or None if the target does not have two classes."""


def find_event_index(labels: Sequence[Any], event: Any) -> int:
    """Return the index of `event` in `labels`. If it is None, return that of the customary event, or else 1.

    Raises
    ------
    OptionError
        If `event` is given, and is not one of exactly two labels.

    Examples
    --------
    >>> find_event_index(["bad", "good"], None), find_event_index([0, 1], None), find_event_index([0, 1], 0)
    (0, 1, 0)
    """
    if event is None:
        reversed_keys = tuple(folded(label_text(label) or "") for label in reversed(labels))
        return 0 if reversed_keys in DEFAULT_PAIRS else 1
    if len(labels) != 2:
        raise OptionError(f"event={event!r} needs a target with two classes; leave it unset.")
    if not pd.api.types.is_scalar(event):
        raise OptionError(f"event must be one label, not {event!r}.")
    if event in labels:
        return labels.index(event)
    codes = {label_text(label) or "": index for index, label in enumerate(labels)}
    (index,) = match_labels([label_text(event) or ""], codes)
    if index == UNSEEN:
        raise OptionError(
            f"event={event!r} is not a label of the target, which has {listing(labels)}. "
            "Under a Task, which sets the event itself, leave it unset."
        )
    return int(index)


def validate_event(labels: Sequence[Any], event: Any) -> None:
    """Raise OptionError if `event` contradicts `labels`, in which a task or an outer model has put its event last."""
    if event is not None and find_event_index(labels, event) != 1:
        raise OptionError(
            f"event={event!r} contradicts the event {labels[1]!r} of the task or the outer model; set it there."
        )


def with_event_heading[Estimator: DescribesEvent, **Params](
    summary: Callable[Concatenate[Estimator, Params], pd.DataFrame],
) -> Callable[Concatenate[Estimator, Params], pd.DataFrame]:
    """Decorate a `summary` method, so that the table's column axis is named after the event."""

    @functools.wraps(summary)
    def name_columns(self: Estimator, /, *args: Params.args, **kwargs: Params.kwargs) -> pd.DataFrame:
        return summary(self, *args, **kwargs).rename_axis(columns=self.describe_event())

    return name_columns
