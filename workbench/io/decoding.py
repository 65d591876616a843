"""Transcode a text file to UTF-8, with one encoding for the whole file."""

import codecs
from collections.abc import Iterator
from itertools import chain

import numpy as np

from workbench.core.errors import FileError, OptionError
from workbench.io.context import ReadContext
from workbench.io.iterators import peek_bytes

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
SAMPLE_BYTES = 200_000
WINDOWS_NOTE = "Read the file as Windows-1252; if its letters look wrong, pass --encoding."


def iter_utf8_blocks(blocks: Iterator[bytes], context: ReadContext) -> Iterator[bytes]:
    """Yield `blocks` as UTF-8.

    ASCII says nothing about the encoding, so the sample for chardet starts at the first other byte.
    """
    if context.options.encoding is not None:
        yield from _transcode_blocks(blocks, context.options.encoding)
        return
    for block in blocks:
        if block.isascii():
            yield block
            continue
        offset = int(np.argmax(np.frombuffer(block, np.int8) < 0))
        head, remaining_blocks = peek_bytes(chain([block], blocks), offset + 2 * SAMPLE_BYTES)
        yield from _transcode_blocks(remaining_blocks, _detect_encoding(head[offset:], context))


def _detect_encoding(sample: bytes, context: ReadContext) -> str:
    import chardet

    encoding = chardet.detect(sample, include_encodings=ENCODINGS, max_bytes=SAMPLE_BYTES)["encoding"]
    if encoding is None:
        raise FileError(
            "The file is not in a supported format, nor UTF-8, UTF-16 or Windows-1252 text; "
            "if it is text, pass its --encoding."
        )
    if codecs.lookup(encoding).name == "cp1252":
        context.add_note(WINDOWS_NOTE)
    return encoding


def _transcode_blocks(blocks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        "x".encode(encoding)  # Refuses codecs that are not for text.
        yield from map(str.encode, codecs.iterdecode(blocks, encoding))
    except LookupError as error:
        raise OptionError(f"There is no --encoding {encoding!r}; try utf-8, utf-16 or cp1252.") from error
    except UnicodeError as error:
        reason = str(error)
        if isinstance(error, UnicodeDecodeError):
            reason = f"{error.reason} in {error.object[max(error.start - 20, 0) : error.end + 20]!r}"
        raise FileError(f"The file is not {encoding} text ({reason}); pass its --encoding.") from error
