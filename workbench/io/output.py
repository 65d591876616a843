"""The guard through which every output is checked and written. `docs/commands.md` states its rules."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from pathlib import Path

from workbench.core.errors import FileError, listing
from workbench.core.log import logger
from workbench.core.paths import PathArgument, expand_path, resolve_path
from workbench.io.manifest import append_manifest, is_unchanged, read_manifest
from workbench.io.transaction import Transaction, find_existing_ancestor, open_transaction

REPORT_PAGE = "report.html"


class OutputGuard:
    """Check and write the outputs of one job.

    Parameters
    ----------
    input_paths : iterable of str or path-like
        The files and directories that the job reads. No output may replace one, or be inside one.
    """

    def __init__(self, input_paths: Iterable[PathArgument] = ()) -> None:
        self.input_paths = [resolve_path(path) for path in input_paths]

    def check_directory(self, directory: PathArgument) -> None:
        """Raise FileError unless files can be created in `directory`, which need not exist yet."""
        with _convert_os_errors(directory):
            ancestor = find_existing_ancestor(resolve_path(directory))
            if not ancestor.is_dir():
                raise FileError(f"{ancestor} is a file, so the output cannot go into it; name a directory.")
            if input_directory := next(filter(self._is_input, (ancestor, *ancestor.parents)), None):
                raise FileError(f"{input_directory} is an input, so no output can go into it; choose another path.")
            if not os.access(ancestor, os.W_OK):
                raise FileError(f"{ancestor} cannot be written to; choose another directory.")

    def check_files(self, paths: Iterable[PathArgument]) -> None:
        """Raise FileError unless all of `paths` can be written together."""
        destinations = [(expand_path(path), resolve_path(path)) for path in paths]
        for path, destination in destinations:
            self.check_directory(destination.parent)
            with _convert_os_errors(path), suppress(FileNotFoundError):
                self._check_existing_file(path, destination)
        for (path, destination), (other_path, other_destination) in permutations(destinations, 2):
            if other_destination.is_relative_to(destination):
                raise FileError(f"The outputs {path} and {other_path} overlap; choose another path for one.")

    def check_report(self, directory: PathArgument, file_names: Iterable[str]) -> None:
        """Raise FileError unless all of `file_names` can be written in `directory`."""
        self.check_files(expand_path(directory) / name for name in file_names)

    @contextmanager
    def stage_file(self, path: PathArgument) -> Iterator[Path]:
        """Yield a temporary path, whose file replaces `path` when the block ends without an error."""
        self.check_files([path])
        with _convert_os_errors(path), open_transaction() as transaction:
            yield transaction.stage(expand_path(path))
            self.check_files([path])
            transaction.commit()

    @contextmanager
    def stage_report(self, directory: PathArgument, file_names: Collection[str]) -> Iterator[StagedReport]:
        """Yield a report, whose files are published together when the block ends without an error.

        Parameters
        ----------
        directory : str or path-like
            The output directory. Unchanged files of the previous report that this one does not have are removed.
        file_names : collection of str
            Every name that this kind of report can have, as passed to `check_report`.
        """
        self.check_directory(directory)
        with _convert_os_errors(directory), open_transaction() as transaction:
            report = StagedReport(self, transaction, expand_path(directory), file_names, [])
            yield report
            append_manifest(transaction.staged_paths[report.page_path], report.manifest_paths)
            self.check_files(transaction.staged_paths)
            stale_paths = [
                resolve_path(directory) / name
                for name, digest in read_manifest(resolve_path(report.page_path)).items()
                if self._is_leftover(report, name) and is_unchanged(resolve_path(directory) / name, digest)
            ]
            transaction.commit(stale_paths)
        if stale_paths:
            names = listing(path.name for path in stale_paths)
            logger.warning("Removed %s, which the previous report in %s had written.", names, report.directory)
        for name in file_names:
            if self._is_leftover(report, name):
                logger.warning("%s is not part of this report, and was left as it is.", report.directory / name)

    def _is_leftover(self, report: StagedReport, name: str) -> bool:
        path = resolve_path(report.directory / name)
        is_written = path in map(resolve_path, report.transaction.staged_paths)
        return path.exists() and not is_written and not self._is_input(path)

    def _check_existing_file(self, path: Path, destination: Path) -> None:
        mode = destination.stat().st_mode
        if self._is_input(destination):
            raise FileError(f"{path} is an input, and would be overwritten; choose another output path.")
        if stat.S_ISDIR(mode):
            raise FileError(f"{path} is a directory, so a file cannot replace it; choose another output path.")
        if not stat.S_ISREG(mode):
            raise FileError(f"{path} is a device, a pipe or a socket; choose a regular file as the output.")
        if not os.access(destination, os.W_OK):
            raise FileError(f"{path} is read-only; make it writable, or choose another output path.")

    def _is_input(self, path: Path) -> bool:
        file_id = _get_file_id(path)
        # The second test matters in a long run: a deleted input's inode can be reused.
        return file_id in self._inputs_by_id and file_id == _get_file_id(self._inputs_by_id[file_id])

    @cached_property
    def _inputs_by_id(self) -> dict[object, Path]:
        paths = [path for root in self.input_paths for path in (root, *root.rglob("*"))]
        return {file_id: path for path in paths if (file_id := _get_file_id(path))}


@dataclass(frozen=True)
class StagedReport:
    """The files of a report that is not published yet. `OutputGuard.stage_report` creates it."""

    guard: OutputGuard
    transaction: Transaction
    directory: Path
    file_names: Collection[str]
    manifest_paths: list[Path]

    @property
    def page_path(self) -> Path:
        """The path that the HTML page has once it is published."""
        return self.directory / REPORT_PAGE

    def add_file(self, name: str, *, persistent: bool = False) -> Path:
        """Return the temporary path to write `name` to. A later report never removes a `persistent` file."""
        if name not in self.file_names:
            raise KeyError(f"{name!r} is not in file_names, so the check before the run would miss it.")
        self.guard.check_files([self.directory / name])
        staged_path = self.transaction.stage(self.directory / name)
        if name != REPORT_PAGE and not persistent:
            self.manifest_paths.append(staged_path)
        return staged_path


def _get_file_id(path: Path) -> tuple[int, int] | Path | None:
    """Return a key that all hard links and spellings of one file share, or None if it does not exist."""
    with suppress(OSError):
        status = path.stat()
        return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()  # Some network drives report 0.
    return None


@contextmanager
def _convert_os_errors(path: PathArgument) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"The output cannot be written to {path} ({error.strerror or error}).") from error
