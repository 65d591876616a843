"""Replace a set of files together, or leave all of them unchanged."""

import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from workbench.core.errors import FileError
from workbench.io.signals import clean_up_on_termination, defer_signals

STAGING_PREFIX = ".workbench-"

_open_transactions: set[Transaction] = set()


class Transaction:
    """Files that are written to staging directories, and then renamed to their destinations by `commit`.

    Attributes
    ----------
    staged_paths : dict of Path to Path
        The staged file of each destination.
    """

    def __init__(self) -> None:
        self.staged_paths: dict[Path, Path] = {}
        self._staging_directories: dict[Path, Path] = {}

    def stage(self, path: Path) -> Path:
        """Return the path to write in place of `path`. It has the same name."""
        # A rename cannot cross file systems, so a link's content is staged beside the link's target.
        parent = find_existing_ancestor(path.resolve().parent)
        if parent not in self._staging_directories:
            self._create_staging_directory(parent)
        self.staged_paths[path] = self._staging_directories[parent] / path.name
        return self.staged_paths[path]

    def commit(self, stale_paths: Iterable[Path] = ()) -> None:
        """Publish the staged files and remove `stale_paths`. On an error, undo both."""
        moves = [(staged_path, path.resolve()) for path, staged_path in self.staged_paths.items()]
        replaced_paths = []
        for staged_path, destination in moves:
            if destination.exists():
                _copy_permissions(destination, staged_path)
                replaced_paths.append(destination)
        stale_paths = list(stale_paths)
        with defer_signals():
            if len(moves) + len(stale_paths) > 1:  # A single rename is atomic, and needs no backup.
                # Windows cannot rename an open file. Backups come first, so that this fails before any file is new.
                moves = [(path, self._get_backup_path(path)) for path in (*replaced_paths, *stale_paths)] + moves
            parents = [
                path.parent for destination in self.staged_paths for path in (destination.resolve(), destination)
            ]
            with _create_directories(parents):
                self._rename_all(moves)

    def discard(self) -> None:
        """Remove the staging directories, with any backups and unpublished files."""
        for staging_directory in list(self._staging_directories.values()):
            shutil.rmtree(staging_directory, ignore_errors=True)

    def _create_staging_directory(self, parent: Path) -> None:
        # On Windows, mode 0o700 sets an owner-only ACL, which the files would keep after the rename.
        mode = 0o777 if sys.platform == "win32" else 0o700
        with defer_signals():
            self._staging_directories[parent] = parent / f"{STAGING_PREFIX}{uuid.uuid4().hex[:12]}"
            self._staging_directories[parent].mkdir(mode)

    def _get_backup_path(self, path: Path) -> Path:
        if path.parent not in self._staging_directories:
            self._create_staging_directory(path.parent)
        return self._staging_directories[path.parent] / f"{uuid.uuid4().hex[:8]}-{path.name[-40:]}"

    def _rename_all(self, moves: list[tuple[Path, Path]]) -> None:
        for index, (source, destination) in enumerate(moves):
            try:
                source.replace(destination)
            except OSError as error:
                self._roll_back(moves[:index])
                path = destination if source in self.staged_paths.values() else source
                raise FileError(
                    f"{path} cannot be replaced ({error.strerror or error}), so no file was changed; "
                    "close it in any program that has it open."
                ) from error

    def _roll_back(self, moves: list[tuple[Path, Path]]) -> None:
        errors = []
        for source, destination in reversed(moves):
            try:
                destination.replace(source)
            except OSError as error:
                errors.append(error)
        if errors:
            directories = ", ".join(map(str, self._staging_directories.values()))
            self._staging_directories.clear()  # They hold the only copies of the previous files.
            raise FileError(
                f"The output was not written, and not all previous files could be restored ({errors[0]}); "
                f"their backups are in {directories}."
            ) from errors[0]


@contextmanager
def open_transaction() -> Iterator[Transaction]:
    """Yield a transaction that is discarded on exit, on Ctrl-C and on a termination signal."""
    transaction = Transaction()
    with discard_transactions_on_termination():
        try:
            _open_transactions.add(transaction)
            yield transaction
        finally:
            with defer_signals():
                transaction.discard()
                _open_transactions.discard(transaction)


def discard_transactions_on_termination() -> AbstractContextManager[None]:
    """Handle termination signals for the transactions of all threads. Call it on the main thread."""

    def discard_all() -> None:
        for transaction in list(_open_transactions):
            transaction.discard()

    return clean_up_on_termination(discard_all)


def find_existing_ancestor(path: Path) -> Path:
    """Return the absolute `path` if it exists, or else its nearest parent that does."""
    return next((ancestor for ancestor in (path, *path.parents) if ancestor.exists()), Path(path.anchor))


@contextmanager
def _create_directories(directories: Iterable[Path]) -> Iterator[None]:
    """Create `directories` with their parents, and remove the new ones again on an error."""
    created_directories = []
    try:
        for directory in dict.fromkeys(directories):
            for path in (*reversed(directory.parents), directory):
                if not path.is_dir():
                    path.mkdir(exist_ok=True)
                    created_directories.append(path)
        yield
    except BaseException:
        for path in reversed(created_directories):
            with suppress(OSError):
                path.rmdir()
        raise


def _copy_permissions(source: Path, destination: Path) -> None:
    """Copy the mode and, where the process may set them, the owner, the group and a POSIX ACL."""
    if sys.platform != "win32":
        status = source.stat()
        with suppress(OSError):
            os.chown(destination, -1, status.st_gid)
            os.chown(destination, status.st_uid, -1)
    with suppress(PermissionError):  # File systems such as FAT have no modes.
        shutil.copystat(source, destination)
        destination.touch()  # copystat also copies the modification time.
