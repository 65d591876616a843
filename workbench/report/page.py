"""The parts of a report, and their rendering. The template escapes all text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import jinja2


@dataclass(frozen=True)
class Value:
    """A table cell with smaller text beneath it, such as an interval."""

    text: str
    detail: str = ""
    strong: bool = False


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str | Value]]
    title: str = ""
    note: str = ""
    text_columns: Sequence[int] = (0,)
    marked_row: int | None = None


@dataclass(frozen=True)
class Picture:
    title: str
    how_to_read: str
    svg_base64: str


@dataclass(frozen=True)
class Grid:
    """Pictures or small tables, side by side."""

    items: Sequence[Picture | Table]
    narrow: bool = False
    """Three to a row, not two."""
    wide_first: bool = False
    full: bool = False
    """One picture at its own size, up to the page's width."""


@dataclass(frozen=True)
class Facts:
    pairs: Mapping[str, str]


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


type Row = list[str | Value]
type Block = str | Table | Grid | Facts | Bullets


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    finding: Sequence[str]
    alerts: Sequence[str] = ()
    sections: Mapping[str, Sequence[Block]] = field(default_factory=dict)
    light: str = ""
    """The worst traffic light. "red", "amber" and "green" set the colour of the finding."""

    def html(self) -> str:
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("workbench.report"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters["kind"] = lambda block: type(block).__name__
        return templates.get_template("page.html").render(page=self)
