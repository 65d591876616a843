"""Weka's ARFF files, by liac-arff."""

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any

import arff
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.errors import FileError, WorkbenchError
from workbench.io.context import ReadContext
from workbench.io.records import check_declared_shape

BATCH_CELLS = 500_000  # The library makes a Python object of each cell.
ATTRIBUTE_TYPE = re.compile(r"""(?i)(@attribute (?:'.*?'|".*?"|\S+)) +(?:integer|(date)\b *(.*))""")
# From Java's SimpleDateFormat to strptime. A column with any other letters is left to the cell parser.
DATE_DIRECTIVES = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMM": "%b",
    "MM": "%m",
    "dd": "%d",
    "HH": "%H",
    "mm": "%M",
    "ss": "%S",
    "SSS": "%f",
    "'T'": "T",
}
DATE_TOKEN = re.compile(r"'T'|([A-Za-z])\1*")


def iter_arff_tables(blocks: Iterator[bytes], context: ReadContext) -> Iterator[pa.Table]:
    """Yield the rows in UTF-8 `blocks`, dense or sparse, with nominal attributes as categories."""
    lines = ArffLines(blocks)
    try:
        content = arff.load(lines, return_type=arff.DENSE_GEN)
        names = [name for name, _ in content["attributes"]]
        check_declared_shape(0, len(names), context)
        chunk_rows = min(context.get_chunk_rows(len(names)) or BATCH_CELLS, BATCH_CELLS // len(names))
        for rows in batched(content["data"], chunk_rows, strict=False):
            columns = []
            for index, values in enumerate(zip(*rows, strict=True)):
                column = _convert_values(values, content["attributes"][index][1])
                if index in lines.date_patterns:
                    column = _parse_dates(column, lines.date_patterns[index])
                columns.append(column)
            yield pa.table(columns, names=names)
    except WorkbenchError:
        raise
    except (arff.ArffException, ValueError, TypeError, IndexError) as error:
        raise FileError(
            f"The ARFF file is invalid at or before line {lines.line_count:,} ({type(error).__name__}); "
            "check it against the @attribute lines. Relational attributes and instance weights are not supported."
        ) from error


class ArffLines:
    """The lines of a file, with the declarations rewritten that liac-arff refuses (date) or truncates (integer)."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self.line_count = 0
        self.date_patterns: dict[int, str] = {}

    def __iter__(self) -> Iterator[str]:
        attribute_count = 0
        for line in self._iter_lines():
            self.line_count += 1
            if line.startswith("@"):
                line = line.replace("\t", " ")
                if declaration := ATTRIBUTE_TYPE.fullmatch(re.sub(" +", " ", line, count=1)):
                    line = f"{declaration[1]} {'string' if declaration[2] else 'numeric'}"
                    if declaration[2]:
                        self.date_patterns[attribute_count] = declaration[3].strip("\"'")
                if line.lower().startswith("@attribute"):
                    attribute_count += 1
            yield line

    def _iter_lines(self) -> Iterator[str]:
        remainder = b""
        for block in self._blocks:
            *lines, remainder = (remainder + block).splitlines(keepends=True) or [b""]
            for line in lines:
                yield line.removeprefix(codecs.BOM_UTF8).decode().strip()
        yield remainder.decode().strip()


def _convert_values(values: Sequence[Any], attribute_type: str | list[str]) -> pa.Array:
    if attribute_type in ("NUMERIC", "REAL"):
        return pa.array(values, pa.float64())
    texts = pa.array(values, pa.string())
    if attribute_type == "STRING":
        return texts
    categories = pa.array(attribute_type, pa.string()).drop_null().unique()
    return pa.DictionaryArray.from_arrays(pc.index_in(texts, categories), categories)


def _parse_dates(texts: pa.Array, java_pattern: str) -> pa.Array:
    tokens = {token[0] for token in DATE_TOKEN.finditer(java_pattern)}
    if not tokens or not tokens <= DATE_DIRECTIVES.keys():
        return texts
    date_format = DATE_TOKEN.sub(lambda token: DATE_DIRECTIVES[token[0]], java_pattern)
    return pa.array(pd.to_datetime(texts.to_pandas(), format=date_format), pa.timestamp("us"))
