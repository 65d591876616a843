"""Categories whose labels may identify people. They can be inputs, but outputs do not list their labels."""

import re
from collections.abc import Sequence

from workbench.core.column_checks.names import ColumnName

# A column with a personal name, such as `address`, and no more levels than this holds types, not identifiers.
MAX_PLAIN_LEVELS = 20
# Any column with this many levels, and fewer cases per level on average, describes individuals or very small groups.
MIN_SPARSE_LEVELS = 100
MIN_CASES_PER_LEVEL = 20

_EMAIL_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")


def has_email_labels(levels: Sequence[str]) -> bool:
    """Return whether most labels are e-mail addresses."""
    return 2 * sum(1 for level in levels if "@" in level and _EMAIL_ADDRESS.fullmatch(level)) > len(levels)


def has_personal_labels(name: str, levels: Sequence[str]) -> bool:
    """Return whether most labels are e-mail addresses, or there are many and the column's name says whose they are."""
    return has_email_labels(levels) or (len(levels) > MAX_PLAIN_LEVELS and ColumnName.parse(name).is_personal)


def is_identifier(name: str, levels: Sequence[str], case_count: float) -> bool:
    """Return whether a category has personal labels, or many levels that each cover few of `case_count` cases."""
    level_count = len(levels)
    is_sparse = level_count >= MIN_SPARSE_LEVELS and case_count < MIN_CASES_PER_LEVEL * level_count
    return is_sparse or has_personal_labels(name, levels)


def describe_identifier(name: str) -> str:
    """Return the note that says why the labels of the column `name` are not shown."""
    return (
        f"Column {name!r} looks like an identifier, so its labels are not listed unless a model uses it "
        "(--exclude leaves it out; --categorical lists them)."
    )
