"""Look-ahead on streams of blocks and chunks."""

from collections.abc import Iterable, Iterator
from itertools import chain


def mark_last[Item](items: Iterable[Item]) -> Iterator[tuple[Item, bool]]:
    """Yield each item with a flag that is true for the last.

    >>> list(mark_last("ab"))
    [('a', False), ('b', True)]
    """
    pending: list[Item] = []
    for item in items:
        if pending:
            yield pending.pop(), False
        pending.append(item)
    if pending:
        yield pending.pop(), True


def peek_bytes(blocks: Iterator[bytes], size: int) -> tuple[bytes, Iterator[bytes]]:
    """Return the first `size` bytes, whatever the block size, and an iterator over all blocks."""
    consumed = []
    pieces = []
    for block in blocks:
        consumed.append(block)
        pieces.append(block[:size])
        size -= len(pieces[-1])
        if not size:
            break
    return b"".join(pieces), chain(iter(consumed), blocks)
