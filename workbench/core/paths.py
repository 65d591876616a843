"""Normalise the paths that users pass."""

import os
from pathlib import Path

from workbench.core.errors import OptionError

type PathArgument = str | os.PathLike[str]


def expand_path(path: object) -> Path:
    """Validate a path argument, and expand a leading `~`."""
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"Give the path of a file, not a {type(path).__name__}.")
    text = os.fsdecode(path)
    if "\0" in text:
        raise OptionError(f"A path cannot contain a null character; got {text!r}.")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on a name like ~$a.xlsx)


def resolve_path(path: object) -> Path:
    """Return the absolute path without `~`, `..` or symbolic links. It need not exist."""
    return expand_path(path).resolve()


def get_source_paths(*tables: object) -> tuple[Path, ...]:
    """Return the paths that `read_table` recorded in the `attrs` of `tables`."""
    paths = [getattr(table, "attrs", {}).get("path") for table in tables]
    return tuple(Path(path) for path in paths if isinstance(path, str | os.PathLike))
