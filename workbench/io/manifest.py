"""The list of a report's files and their checksums, kept in a comment at the end of its HTML page."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

MAX_MANIFEST_BYTES = 1 << 16
_ENTRY = re.compile(rb"^<!-- workbench output: ([0-9a-f]{64}) (\w[\w.+-]*) -->\r?$", re.MULTILINE)


def append_manifest(page_path: Path, paths: Iterable[Path]) -> None:
    """Record the name and SHA-256 of each of `paths` in the page."""
    lines = [f"\n<!-- workbench output: {_hash_file(path)} {path.name} -->" for path in paths]
    with page_path.open("ab") as file:
        file.write("".join([*lines, "\n"]).encode())


def read_manifest(page_path: Path) -> dict[str, str]:
    """Return the SHA-256 by file name. It is empty if the page is missing or has no manifest."""
    with suppress(OSError), page_path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - MAX_MANIFEST_BYTES, 0))
        trailer = file.read().rpartition(b"</html>")[2]  # Users' text is all before the closing tag.
        return {name.decode(): digest.decode() for digest, name in _ENTRY.findall(trailer)}
    return {}


def is_unchanged(path: Path, expected_digest: str) -> bool:
    """Return whether `path` is a regular file with this SHA-256. A symbolic link is always the user's own."""
    with suppress(OSError):
        return path.is_file(follow_symlinks=False) and _hash_file(path) == expected_digest
    return False


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
