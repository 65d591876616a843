"""The options and the state of one read of a file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from workbench.core.errors import OptionError


@dataclass(frozen=True)
class SourceOptions:
    """The options of `read_table` that locate the cells in a file."""

    sheet: str | int | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    header: bool = True
    column_names: Sequence[str] | None = ()

    def __post_init__(self) -> None:
        names = () if self.column_names is None else self.column_names
        if isinstance(names, str):
            names = names.split(",")
        try:
            object.__setattr__(self, "column_names", tuple(names))
        except TypeError:
            raise OptionError(f"--column-names takes a list of names; got {names!r}.") from None
        if self.header not in (True, False):
            raise OptionError(f"header must be True or False; got {self.header!r}. To choose a row, pass header_row.")
        if not self.header and self.header_row is not None:
            raise OptionError("--no-header and --header-row contradict each other; pass one of them.")

    @property
    def has_header(self) -> bool:
        """Whether a row of a text file or a sheet holds column names."""
        return self.header_row is not None or (bool(self.header) and not self.column_names)


@dataclass
class ReadContext:
    """What the stages of one read share.

    Attributes
    ----------
    options : SourceOptions
    chunk_bytes, chunk_cells : int or None
        The chunk size of text and of typed formats. None reads the file as one chunk.
    column_types : mapping of str to str or None
        The columns that a model or the caller expects, with their types where known. Such a column is never
        redundant, and one of numbers gets no value labels.
    is_required : callable or None
        Whether the job needs the values of the column of that name. None means every column.
    notes : list of str
        What was skipped or reinterpreted. Complete once the last chunk has been read.
    redundant_columns : list of str
        Empty columns with no heading, and identical copies of a column. Known after the last chunk.
    """

    options: SourceOptions
    chunk_bytes: int | None = None
    chunk_cells: int | None = None
    column_types: Mapping[str, str | None] = field(default_factory=dict)
    is_required: Callable[[str], bool] | None = None
    notes: list[str] = field(default_factory=list)
    redundant_columns: list[str] = field(default_factory=list)

    @property
    def is_chunked(self) -> bool:
        """Whether memory is bounded by the chunk size, so that the limits on bytes and cells do not apply."""
        return self.chunk_bytes is not None

    def add_note(self, note: str) -> None:
        """Record `note` once, also if the file is read twice."""
        if note not in self.notes:
            self.notes.append(note)

    def get_chunk_rows(self, column_count: int) -> int | None:
        """Return the number of rows in a chunk of a typed format, or None for all rows."""
        if self.chunk_cells is None:
            return None
        return max(self.chunk_cells // max(column_count, 1), 1)
