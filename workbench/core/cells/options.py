"""The user's options on how cells are written."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from workbench.core.errors import OptionError, listing
from workbench.core.labels import label_text

DECIMAL_MARKS = {".": "with a decimal point", ",": "with a decimal comma"}
DATE_ORDERS = {"dmy": "day first", "mdy": "month first"}


@dataclass(frozen=True)
class ParseOptions:
    """The options of `read_table` and `Task` that say how cells are written. They override a model's formats."""

    decimal: str | None = None
    date_order: str | None = None
    date_format: str | None = None
    na_values: Collection[Any] = ()
    invalid_as_missing: Collection[str] = ()

    def __post_init__(self) -> None:
        _validate_choice("--decimal", self.decimal, DECIMAL_MARKS)
        _validate_choice("--date-order", self.date_order, DATE_ORDERS)
        if self.date_format is not None:
            _validate_date_format(self.date_format)
        for name in ("na_values", "invalid_as_missing"):
            object.__setattr__(self, name, _to_texts(getattr(self, name), name))


def _to_texts(values: Any, parameter: str) -> tuple[str, ...]:
    if values is None:
        return ()
    if isinstance(values, dict | bool):
        raise OptionError(f"{parameter} takes a list of text values; got {values!r}.")
    if isinstance(values, str) or not isinstance(values, Iterable):
        values = [values]
    return tuple(filter(None, map(label_text, values)))


def _validate_choice(option: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise OptionError(f"The choices for {option} are {listing(choices)}, not {value!r}.")


def _validate_date_format(date_format: str) -> None:
    message = f"--date-format takes a strptime pattern with a year, such as '%d %m %Y'; got {date_format!r}"
    if not isinstance(date_format, str) or not any(year in date_format for year in ("%Y", "%y", "%G")):
        raise OptionError(f"{message}.")
    try:
        pd.to_datetime(["x"], format=date_format, errors="coerce")
    except Exception as error:  # A repeated directive raises re.PatternError, which is no ValueError.
        raise OptionError(f"{message} ({error}).") from error
