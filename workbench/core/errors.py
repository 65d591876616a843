"""The errors that a user can cause. Each names the cause and the way out."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from workbench.core.escaping import escape_control_characters

MAX_LISTED = 12


class WorkbenchError(ValueError):
    """A problem with the user's data or options."""

    def __str__(self) -> str:
        return escape_control_characters(super().__str__())


class FileError(WorkbenchError):
    """A file cannot be read or written."""


class DataError(WorkbenchError):
    """A table's content does not fit the job."""


class OptionError(WorkbenchError):
    """An option is unknown, out of range or at odds with another."""


class UndefinedMeasureError(DataError):
    """A measure has no value on these rows, such as AUC with one class."""


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put a file's name, or another place, before any error."""
    try:
        yield
    except WorkbenchError as error:
        raise type(error)(f"{place}: {error}") from error.__cause__


def listing(items: Iterable[object], *, quote: bool = True) -> str:
    """Join items for a message, and cut a long list short.

    >>> listing(["a", "b", "c"])
    "'a', 'b' and 'c'"
    """
    words = [repr(str(item)) if quote else str(item) for item in items]
    if len(words) > MAX_LISTED:
        words = [*words[:MAX_LISTED], f"{len(words) - MAX_LISTED:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: float, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"


def unknown(what: str, name: object, known: Iterable[object], given_as: str = "") -> OptionError:
    """The error for a name that does not exist, with the nearest one or else the choices."""
    choices = {str(choice).casefold(): str(choice) for choice in known}
    nearest = get_close_matches(str(name).casefold(), choices, n=1)
    hint = f"did you mean {choices[nearest[0]]!r}?" if nearest else f"the choices are {listing(choices.values())}."
    source = f" (given as {given_as})" if given_as else ""
    return OptionError(f"There is no {what} {str(name)!r}{source}; {hint}")
