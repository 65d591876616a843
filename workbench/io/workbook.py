"""A spreadsheet's data sheet, as a grid of Python objects."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from workbench.core.errors import FileError, WorkbenchError, counted, listing, unknown
from workbench.io.context import ReadContext
from workbench.io.formulas import find_uncomputed_cells, parse_column_letters
from workbench.io.grid import Grid, match_rows
from workbench.io.header import HEAD_ROWS
from workbench.io.layout import iter_table_chunks
from workbench.io.limits import check_size

DOMINANCE = 10  # a sheet with this many times the cells of any other is the data
WIDE_CELL = re.compile(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>')
LAST_CELL = re.compile(rb'(?s).*<c r="[A-Z]+(\d+)"[^>/]*>')


def iter_workbook_chunks(raw: bytes, context: ReadContext) -> Iterator[pd.DataFrame]:
    """Yield the table in a workbook's data sheet, as one chunk."""
    grid, uncomputed = read_workbook(raw, context)
    if uncomputed:
        is_blank = match_rows(grid.cells, [""] * grid.column_count)
        _refuse_uncomputed([address for (row, _), address in uncomputed.items() if row >= len(grid) or is_blank[row]])
    for cells in iter_table_chunks(iter([grid]), lambda: iter([grid]), context):
        # A formula in a title or in a row of totals is skipped with its row.
        addresses_by_column = defaultdict(list)
        for (row, column), address in uncomputed.items():
            if row in cells.index:
                name = cells.columns[column] if column < grid.column_count else f"column {column + 1}"
                addresses_by_column[name].append(address)
        for name, addresses in addresses_by_column.items():
            if context.is_required is None or context.is_required(name):
                _refuse_uncomputed(addresses)
            context.add_note(f"Read {counted(len(addresses), 'formula')} with no stored value in {name!r} as missing.")
        yield cells


def read_workbook(raw: bytes, context: ReadContext) -> tuple[Grid, dict[tuple[int, int], str]]:
    """Return the data sheet, and its formulas with no stored value, which are empty in the grid."""
    sheet = context.options.sheet
    uncomputed = {}
    try:
        has_formulas = raw.startswith(b"PK") and _scan_sheets(raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        chosen = _data_sheet(book) if sheet is None else _named_sheet(book, sheet)
        rows = chosen.to_python(skip_empty_area=False)
        if has_formulas:
            with zipfile.ZipFile(io.BytesIO(raw)) as archive:
                uncomputed = find_uncomputed_cells(archive, chosen.name)
    except WorkbenchError, KeyboardInterrupt, SystemExit, MemoryError:
        raise
    except BaseException as error:  # damage can end in a Rust panic, which is no Exception
        raise FileError(
            f"The file is damaged, password-locked or not a workbook ({error}); save it again as xlsx or CSV."
        ) from error
    cells = np.array(rows or [[""]], dtype=object)
    cells[cells == ""] = None
    for row, column in uncomputed:
        cells[row : row + 1, column : column + 1] = None  # A slice, since the cell may be outside the used range.
    if sheet is None and (others := [other for other in book.sheet_names if other != chosen.name]):
        context.add_note(f"Read sheet {chosen.name!r} and skipped {listing(others)}.")
    return Grid(pd.DataFrame(cells, dtype=object), np.full(len(cells), cells.shape[1])), uncomputed


def _refuse_uncomputed(addresses: list[str]) -> None:
    if addresses:
        raise FileError(
            f"The sheet has formulas with no stored value, in {listing(addresses, quote=False)}; "
            "open it in a spreadsheet program, recalculate it and save it."
        )


def _scan_sheets(raw: bytes) -> bool:
    """Check the size limits, and return whether any sheet has a formula.

    Running out of memory inside calamine ends the process, so what it would allocate is checked first.
    """
    has_formulas = False
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), "bytes after unpacking")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and (last := LAST_CELL.match(xml := archive.read(name))):
                widest = max(set(WIDE_CELL.findall(xml)), key=lambda letters: (len(letters), letters), default=b"Z")
                check_size(parse_column_letters(widest) * int(last[1]), "cells in a sheet's used range")
                has_formulas = has_formulas or b"</f>" in xml
    return has_formulas


def _named_sheet(book: CalamineWorkbook, sheet: str | int) -> CalamineSheet:
    by_number = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
    names: Mapping[str, str] = by_number | {name: name for name in book.sheet_names}
    if str(sheet) not in names:
        raise unknown("sheet", sheet, book.sheet_names, "--sheet")
    return book.get_sheet_by_name(names[str(sheet)], load_merged_cells=False)


def _data_sheet(book: CalamineWorkbook) -> CalamineSheet:
    """The one sheet that looks like the data. Notes are narrow, or all text, or small beside it."""
    listed = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    visible = [entry for entry in listed if entry.visible == SheetVisibleEnum.Visible]
    sheets = [book.get_sheet_by_name(entry.name, load_merged_cells=False) for entry in visible or listed]
    if not sheets:
        raise FileError("The workbook has no worksheet; save the table in one.")
    largest = max(sheet.height * sheet.width for sheet in sheets)
    sheets = [sheet for sheet in sheets if sheet.height * sheet.width * DOMINANCE >= largest]
    if len(sheets) > 1 and largest:
        sheets = [sheet for sheet in sheets if not _looks_like_notes(sheet)] or sheets
        if len(sheets) > 1:
            names = listing(sheet.name for sheet in sheets)
            raise FileError(f"Sheets {names} could each be the data; choose one with --sheet.")
    return sheets[0]


def _looks_like_notes(sheet: CalamineSheet) -> bool:
    is_small = sheet.width <= 2 and sheet.height <= HEAD_ROWS
    return is_small and sum(not isinstance(cell, str) for row in sheet.to_python() for cell in row) < 2
