"""Linear constraints on weights, written by name: "debt >= 0", "debt >= 2 * age + 0.1", "home[rent] = home[other]"."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import optimize

from workbench.core.arrays import Array
from workbench.core.errors import OptionError, listing, unknown

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_SIDES = {"<=": [1], "≤": [1], "<": [1], ">=": [-1], "≥": [-1], ">": [-1], "==": [1, -1], "=": [1, -1]}


def parse(text: str, names: Sequence[str]) -> Array:
    """Rows (a, b) that each say a · w + b ≤ 0."""
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    end = r"\s*(?=[-+−<>=≤≥]|$)"
    term = re.compile(
        rf"\s*(?P<sign>[-+−])?\s*(?:(?:(?P<factor>{_NUMBER})\s*\*?\s*)??(?P<name>{known}){end}|(?P<number>{_NUMBER}){end})"
    )
    row, sides, at = np.zeros(len(names) + 1), list[int](), 0
    while True:
        if not (found := term.match(text, at)):
            word = re.split(r"\s[-+]\s|[<>=≤≥]", re.sub(rf"^[-+\s]*({_NUMBER}\s*\*)?", "", text[at:]))[0].strip()
            raise unknown("term", word, names, f"part of the constraint {text!r}")
        size = (-1 if found["sign"] in ("-", "−") else 1) * float(found["factor"] or found["number"] or 1)
        row[names.index(found["name"]) if found["name"] else -1] += -size if sides else size
        at = found.end()
        if relation := re.compile("|".join(_SIDES)).match(text, at):
            if sides:
                break
            sides, at = _SIDES[relation[0]], relation.end()
        elif at == len(text):
            break
    if not sides or at < len(text) or not np.isfinite(row).all():
        raise OptionError(f"A constraint has one of <=, >= and =, as in 'debt >= 0'; {text!r} does not.")
    return np.outer(sides, row)


def check_feasible(constraints: dict[str, Array]) -> None:
    """Names a smallest set that cannot hold together."""

    def feasible(texts: Sequence[str]) -> bool:
        rows = np.vstack([constraints[text] for text in texts])
        return optimize.linprog(
            np.zeros(rows.shape[1]), rows, np.zeros(len(rows)), bounds=[(None, None)] * (rows.shape[1] - 1) + [(1, 1)]
        ).success

    culprits = list(constraints)
    if not culprits or feasible(culprits):
        return
    for text in constraints:
        if (others := [other for other in culprits if other != text]) and not feasible(others):
            culprits = others
    raise OptionError(
        f"No weights can meet {listing(culprits)}{' together' * (len(culprits) > 1)}; drop or loosen one."
    )
