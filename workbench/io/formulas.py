"""Find the formulas in an xlsx sheet whose result was never computed."""

import posixpath
import re
import zipfile
from xml.etree import ElementTree

FORMULA_CELL = re.compile(
    rb'<c r="(?P<column>[A-Z]{1,3})(?P<row>\d+)"(?P<attributes>[^<>]*)>\s*'
    rb"<f\b[^<>]*(?:/>|>[^<]*</f>)\s*(?:<v\b[^<>/]*>(?P<value>[^<]*)</v>)?"
)


def parse_column_letters(letters: bytes) -> int:
    """Return the 1-based number of a column.

    >>> parse_column_letters(b"AB")
    28
    """
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def find_uncomputed_cells(archive: zipfile.ZipFile, sheet_name: str) -> dict[tuple[int, int], str]:
    """Return the address of each formula with no stored value, by its 0-based row and column.

    openpyxl stores no value. XlsxWriter stores 0 for every formula and requests a recalculation on loading.
    """
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    xml = archive.read(_find_sheet_member(archive, workbook, sheet_name))
    if b"</f>" not in xml:
        return {}
    cells = list(FORMULA_CELL.finditer(xml))
    is_stale = any(element.get("fullCalcOnLoad") in ("1", "true") for element in workbook.iterfind("{*}calcPr"))
    if not (is_stale and all(cell["value"] in (None, b"", b"0") for cell in cells)):
        cells = [cell for cell in cells if not cell["value"] and b't="str"' not in cell["attributes"]]
    return {
        (int(cell["row"]) - 1, parse_column_letters(cell["column"]) - 1): (cell["column"] + cell["row"]).decode()
        for cell in cells
    }


def _find_sheet_member(archive: zipfile.ZipFile, workbook: ElementTree.Element, sheet_name: str) -> str:
    sheet = next(sheet for sheet in workbook.iterfind("{*}sheets/{*}sheet") if sheet.get("name") == sheet_name)
    relationship_id = next(value for key, value in sheet.items() if key.endswith("}id"))
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(entry.attrib["Target"] for entry in relationships if entry.get("Id") == relationship_id)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
