"""Open a file, and unpack gzip and zip containers."""

import gzip
import io
import lzma
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from workbench.core.errors import FileError, WorkbenchError, listing
from workbench.core.paths import expand_path
from workbench.io.context import ReadContext
from workbench.io.limits import check_size

GZIP_SIGNATURE = b"\x1f\x8b"
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
COPY_BYTES = 1 << 24
MIN_PACKED_BYTES = 200_000  # The limit on the compression ratio treats a smaller file as this size.
WORKBOOK_MEMBER = re.compile(r"(?i)\[Content_Types\]\.xml|mimetype|xl/workbook\.\w+")
HIDDEN_MEMBER = re.compile(r"(?:^|/)(?:\.[^/]|__MACOSX/)|/$")
DOCUMENT_MEMBER = re.compile(r"(?i)(?:^|/)(?:readme|licen[cs]e|codebook)[^/]*$|\.(?:names|md|pdf|docx?|html?|rtf)$")
# zipfile raises RuntimeError for an encrypted member or an unknown compression method.
ARCHIVE_ERRORS = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)

# Yields a file's content from its start, in blocks of the given size.
type BlockReader = Callable[[int], Iterator[bytes]]


@contextmanager
def open_file(path: Path) -> Iterator[IO[bytes]]:
    """Open `path` for reading, or raise FileError."""
    path = expand_path(path)
    try:
        if path.is_dir():
            raise FileError("This is a directory; name a file in it.")
        file = path.open("rb")
    except FileNotFoundError:
        raise FileError("There is no such file; check the path.") from None
    except OSError as error:
        raise FileError(f"The file cannot be opened ({error.strerror}); check the path and its rights.") from error
    with file:
        yield file


def get_file_size(file: IO[bytes]) -> int:
    """Return the size in bytes, which is 0 for a pipe."""
    return os.fstat(file.fileno()).st_size


def iter_file_blocks(file: IO[bytes], block_size: int) -> Iterator[bytes]:
    """Yield the content of `file` from its start."""
    try:
        if file.seekable():
            file.seek(0)
        yield from iter(partial(file.read, block_size), b"")
    except OSError as error:
        raise FileError(f"The file cannot be read ({error.strerror or error}).") from error


def copy_blocks(blocks: Iterator[bytes], destination: IO[bytes], *, is_limited: bool = True) -> None:
    """Write `blocks` to `destination`, within the limit on bytes if `is_limited`."""
    for block in blocks:
        destination.write(block)
        if is_limited:
            check_size(destination.tell(), "bytes after unpacking")


def join_blocks(blocks: Iterator[bytes]) -> bytes:
    """Return `blocks` as one, within the limit on bytes."""
    buffer = io.BytesIO()
    copy_blocks(blocks, buffer)
    return buffer.getvalue()


@contextmanager
def spool_blocks(blocks: Iterator[bytes], context: ReadContext) -> Iterator[IO[bytes]]:
    """Copy `blocks` to an anonymous temporary file, for a reader that needs random access."""
    with tempfile.TemporaryFile() as file:
        try:
            copy_blocks(blocks, file, is_limited=not context.is_chunked)
            file.seek(0)
        except OSError as error:
            raise FileError(f"The file cannot be copied to {tempfile.gettempdir()} ({error.strerror}).") from error
        yield file


def find_packed_content(file: IO[bytes], context: ReadContext) -> BlockReader | None:
    """Return a reader of the content of a gzip or zip file, or None if `file` is neither."""
    signature = next(iter_file_blocks(file, 4), b"")
    if signature.startswith(GZIP_SIGNATURE):
        return partial(_iter_gzip_blocks, file)
    if signature not in ZIP_SIGNATURES:
        return None
    with _translate_archive_errors("zip or xlsx"), zipfile.ZipFile(file) as archive:
        members = archive.infolist()
    if any(WORKBOOK_MEMBER.fullmatch(member.filename) for member in members):
        return None
    member = _select_table_member(members, context)
    _check_compression_ratio(member.file_size, min(member.compress_size, get_file_size(file)))
    return partial(_iter_zip_blocks, file, member)


def _select_table_member(members: list[zipfile.ZipInfo], context: ReadContext) -> zipfile.ZipInfo:
    visible = [member for member in members if not HIDDEN_MEMBER.search(member.filename)]
    tables = [member for member in visible if not DOCUMENT_MEMBER.search(member.filename)]
    if not tables:
        raise FileError("The zip file holds no table; check the export that made it.")
    if len(tables) > 1:
        names = listing(member.filename for member in tables)
        raise FileError(f"The zip file holds {names}; unpack it, and name the one to read.")
    [table] = tables
    if skipped := [member.filename for member in visible if member is not table]:
        context.add_note(f"Read {table.filename!r} from the zip file and skipped {listing(skipped)}.")
    return table


def _iter_gzip_blocks(file: IO[bytes], block_size: int) -> Iterator[bytes]:
    file.seek(0)
    with _translate_archive_errors("gzip"), gzip.open(file) as stream:
        while block := stream.read(block_size):
            _check_compression_ratio(stream.tell(), file.tell())
            yield block


def _iter_zip_blocks(file: IO[bytes], member: zipfile.ZipInfo, block_size: int) -> Iterator[bytes]:
    with _translate_archive_errors("zip"), zipfile.ZipFile(file) as archive, archive.open(member) as stream:
        yield from iter(partial(stream.read, block_size), b"")


def _check_compression_ratio(unpacked_size: int, packed_size: int) -> None:
    check_size(unpacked_size // max(packed_size, MIN_PACKED_BYTES), "times its packed size")


def _translate_archive_errors(format_name: str) -> AbstractContextManager[None]:
    return translate_read_errors(format_name, ARCHIVE_ERRORS)


@contextmanager
def translate_read_errors(format_name: str, error_types: tuple[type[Exception], ...]) -> Iterator[None]:
    """Turn a library's `error_types` into a FileError that names the format."""
    try:
        yield
    except WorkbenchError:
        raise
    except error_types as error:
        reason = " ".join(str(error).split())[:200]
        raise FileError(
            f"The {format_name} file is damaged, truncated or unsupported ({reason}); download or write it again."
        ) from error
