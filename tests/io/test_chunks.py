"""A file gives the same rows, notes and refusals whatever the chunk size."""

import gzip
import os
import threading

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from workbench.core.errors import WorkbenchError
from workbench.io import decoding
from workbench.io.source import SourceOptions, read_cells

HEADERS = ["id,amount,note", "Loans\n\nid,amount,note", "id,amount,", "amount,note", "id,amount,amount"]
VALID_LINES = [
    "",
    ",,",
    "id,amount,note",
    "Section two",
    "Loans of another kind,,",
    '7,0,5" disk',
    '7,0,"two\nlines, too"',
    '7,0,"a ""b""\r\n\nc"',
    '7,0,"a"b',
    '7,0, "a"',
    '"7","",""',
    "7,0,château",
    "Total Ltd,0,x",
]
INVALID_LINES = ["7,0", "7", "7,0,a,b", '7,0,"open', ",,,,", "7,0,a\rb"]
FOOTERS = ["", "Total,{total},\n", "Total Ltd,17,x\n", ",,\n", "\nSource: the ledger\n", '7,0,"open', "7,0,end"]


def build_file(header, row_count, insertions, footer, line_end="\n", encoding="utf-8"):
    lines = [f"{index},{index % 9},x" for index in range(row_count)]
    for index, line in insertions:
        lines.insert(index % (row_count + 1), line)
    total = sum(index % 9 for index in range(row_count))
    text = "\n".join([header, *lines, footer.format(total=total)])
    return text.replace("\n", line_end).encode(encoding)


def compare_readers(path, size, read_chunked):
    """Assert that both readers agree, and return the cells, or None if both refuse the file."""
    try:
        expected, expected_notes = read_cells(path, SourceOptions())
    except WorkbenchError:
        with pytest.raises(WorkbenchError):
            read_chunked(path, size)
        return None
    cells, notes = read_chunked(path, size)
    assert notes == expected_notes
    assert cells.index.tolist() == expected.index.tolist()
    assert cells[expected.columns].to_dict("list") == expected.to_dict("list")
    return expected


def build_files(lines):
    return st.builds(
        build_file,
        st.sampled_from(HEADERS),
        st.sampled_from([3, 229, 260, 330]),
        st.lists(st.tuples(st.integers(-40, 400), st.sampled_from(lines)), max_size=6),
        st.sampled_from(FOOTERS),
        st.sampled_from(["\n", "\r\n", "\r"]),
        st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    )


@settings(derandomize=True, deadline=None, max_examples=100)
@given(build_files(VALID_LINES) | build_files(VALID_LINES + INVALID_LINES), st.integers(100, 900))
@example(b"age\n" + b"31\n\n\n" * 300, 101)
def test_chunk_size_changes_nothing(tmp_path_factory, read_chunked, content, size):
    path = tmp_path_factory.getbasetemp() / "chunked.csv"
    path.write_bytes(content)
    compare_readers(path, size, read_chunked)


@pytest.mark.parametrize("size", [17, 64, 257, 1000])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_valid_line_is_read_at_any_boundary(tmp_path, read_chunked, size, pack):
    path = tmp_path / "loans.csv"
    insertions = [(210 + 3 * index, line) for index, line in enumerate(VALID_LINES)]
    path.write_bytes(pack(build_file(HEADERS[0], 300, insertions, "Total,{total},\n,,\n")))
    cells = compare_readers(path, size, read_chunked)
    assert len(cells) == 308
    assert {'5" disk', "two\nlines, too", 'a "b"\r\n\nc', "château"} <= set(cells["note"])
    notes = " ".join(read_chunked(path, size)[1])
    for expected in ("3 blank rows", "2 section titles", "1 repeat", "as totals"):
        assert expected in notes


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_first_accent_after_a_long_ascii_start_is_decoded(tmp_path, read_chunked, encoding):
    path = tmp_path / "loans.csv"
    path.write_bytes(("id,home\n" + "1,own\n" * decoding.SAMPLE_BYTES + "2,château\n").encode(encoding))
    assert compare_readers(path, 300_001, read_chunked)["home"].iloc[-1] == "château"


def test_late_change_of_encoding_is_refused(tmp_path, read_chunked):
    path = tmp_path / "loans.csv"
    path.write_bytes(("id,home\n" + "1,é\n" * decoding.SAMPLE_BYTES).encode() + "2,château\n".encode("cp1252"))
    assert compare_readers(path, 300_001, read_chunked) is None
    with pytest.raises(WorkbenchError, match=r"not utf-8 text .*teau.*--encoding"):
        read_chunked(path, 300_001)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_totals_are_verified_in_a_pipe(tmp_path, read_chunked):
    path = tmp_path / "pipe"
    os.mkfifo(path)
    writer = threading.Thread(target=path.write_bytes, args=[build_file(HEADERS[0], 400, [], FOOTERS[1])])
    writer.start()
    cells, _ = read_chunked(path, 500)
    writer.join()
    assert len(cells) == 400
