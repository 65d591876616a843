"""The container: a zip of `model.json`, numbered `.npy` arrays, and a SHA-256 of them all."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import FileError
from workbench.core.state import require
from workbench.deploy.model_file.migration import FORMAT_VERSION, Document
from workbench.io.limits import check_size

DOCUMENT_NAME = "model.json"
CHECKSUM_NAME = "checksum.txt"
# An array with no elements takes no space in the file, whatever its shape.
MAX_EMPTY_ARRAY_LENGTH = 2_000_000


def write_archive(path: Path, document: Document, arrays: Sequence[Array]) -> None:
    """Write `document`, `arrays` and their checksum to `path`."""
    checksum = hashlib.sha256()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in _serialize_entries(document, arrays):
            checksum.update(hashlib.sha256(content).digest())
            archive.writestr(name, content)
        archive.writestr(CHECKSUM_NAME, checksum.hexdigest())


def read_archive(path: Path) -> tuple[Document, list[Array]]:
    """Read the document and the arrays of a model file in any released format, and verify its checksum."""
    with zipfile.ZipFile(path) as archive:
        unpacked_size = sum(entry.file_size for entry in archive.infolist())
        check_size(unpacked_size, "bytes after unpacking")
        check_size(unpacked_size // path.stat().st_size, "times its packed size")

        content = _read_entry(archive, DOCUMENT_NAME)
        checksum = hashlib.sha256(hashlib.sha256(content).digest())
        document = json.loads(content)
        if document["format"] > FORMAT_VERSION:
            raise FileError(
                f"It was saved by workbench {document['workbench']}, in a newer format; upgrade to open it."
            )
        require(document["format"] in range(1, FORMAT_VERSION + 1), "the format number is unknown")

        has_checksum = document["format"] > 1
        arrays = []
        for index in range(len(archive.infolist()) - 1 - has_checksum):
            content = _read_entry(archive, f"{index}.npy")
            checksum.update(hashlib.sha256(content).digest())
            arrays.append(_parse_array(content))
        if has_checksum:
            is_intact = _read_entry(archive, CHECKSUM_NAME) == checksum.hexdigest().encode()
            require(is_intact, "the checksum does not match the content")
    return document, arrays


def _serialize_entries(document: Document, arrays: Sequence[Array]) -> Iterator[tuple[str, bytes]]:
    yield DOCUMENT_NAME, json.dumps(document, allow_nan=False).encode()
    for index, array in enumerate(arrays):
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        yield f"{index}.npy", buffer.getvalue()


def _read_entry(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    # zipfile limits the output of these methods to the requested size, but not that of bzip2 or LZMA.
    require(entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), "an entry is not compressed by Deflate")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size)


def _parse_array(content: bytes) -> Array:
    array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    if array.nbytes == 0:
        require(max(array.shape, default=0) <= MAX_EMPTY_ARRAY_LENGTH, "an empty array has an impossible shape")
    return array
