import pandas as pd
import pytest

from workbench.io import chunks
from workbench.io.read import read_table
from workbench.io.source import SourceOptions


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Return a function that reads text or bytes as the file loans.csv."""
    path = tmp_path_factory.mktemp("files") / "loans.csv"

    def read_content(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read_content


@pytest.fixture(scope="session")
def read_chunked():
    """Return a function that concatenates a file's chunks of `size` bytes or cells, and their notes."""

    def read_path(path, size, **options):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(chunks, "PART_BYTES", size)
            patch.setattr(chunks, "PART_CELLS", size)
            frames, notes = zip(*chunks.iter_cell_chunks(path, SourceOptions(**options)), strict=True)
        return pd.concat(frames), [note for chunk_notes in notes for note in chunk_notes]

    return read_path
