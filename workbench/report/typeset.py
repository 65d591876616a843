"""A report's table as Markdown or LaTeX, for a paper. Users' text stays text."""

import re
from collections.abc import Callable

from workbench.report.page import Table, Value

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "−": "$-$",
    "–": "--",
    "²": "$^2$",
}


def _cells(table: Table, escaped: Callable[[str], str], strong: str) -> list[list[str]]:
    def shown(cell: str | Value) -> str:
        value = cell if isinstance(cell, Value) else Value(cell)
        text = escaped(" ".join(value.text.split()))
        return strong % text if value.strong else text

    return [[shown(cell) for cell in row] for row in (table.header, *table.rows)]


def as_markdown(table: Table) -> str:
    header, *rows = _cells(table, lambda text: re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", text), "**%s**")
    rule = [":--" if position in table.text_columns else "--:" for position in range(len(header))]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def as_latex(table: Table) -> str:
    """A `tabular` for the package booktabs."""
    cells = _cells(table, lambda text: text.translate(str.maketrans(_LATEX)), r"\textbf{%s}")
    header, *rows = (" & ".join(row) + r" \\" for row in cells)
    layout = "".join("l" if position in table.text_columns else "r" for position in range(len(table.header)))
    lines = [rf"\begin{{tabular}}{{{layout}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([f"% {table.title}", *lines, r"\end{tabular}", ""])
