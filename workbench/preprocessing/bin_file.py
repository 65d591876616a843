"""Manual bins as a TOML file that a person can edit."""

import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.core.errors import OptionError
from workbench.core.paths import resolve_path
from workbench.io.source import read_toml
from workbench.preprocessing.bin_choices import BinChoice

type GivenBins = Mapping[str, BinChoice | Mapping[str, Any]] | str | os.PathLike[str] | None

GUIDE = """\
# Edit this file, and pass it to screen, benchmark, fta or fit with --bins. Under each variable:
#
#   selected = true                      or false: whether the variable enters a scorecard
#   edges = [25, 40]                     a number's cut points; a bin ends at its edge
#   groups = [["own"], ["rent", "free"]] a category's bins; levels in no group share one more
#   special = [-9, -8]                   codes that get a bin of their own
#   trend = "rising"                     or falling, monotone, peak, valley, auto or none; it may merge your bins
#   missing = "riskiest"                 or safest; by default missing values stay apart
#   missing_with = 25                    or they join the bin of this value
#   reason = "Policy: 25 and under"      reports show it
#
# Delete a variable's edges, groups or selected to have them found from the data. An identifier's groups are not listed.
"""


def as_choices(given: GivenBins) -> dict[str, BinChoice]:
    """From a file, or from a mapping of variables to `BinChoice`s or to dicts of their settings."""
    if isinstance(given, str | os.PathLike):
        given = read_toml(Path(given))
    if not isinstance(given, Mapping | None):
        raise OptionError("bins takes the path of a bins.toml, or a dict such as {'age': {'edges': [25, 40]}}.")
    return {str(name).strip(): BinChoice.of(name, choice) for name, choice in (given or {}).items()}


def get_bin_paths(bins: GivenBins) -> tuple[Path, ...]:
    """Return the resolved path of `bins` if it names a file."""
    return (resolve_path(bins),) if isinstance(bins, str | os.PathLike) else ()


def as_toml(choices: Mapping[str, BinChoice]) -> str:
    import tomlkit

    def plain(value: Any) -> Any:
        if isinstance(value, tuple):
            return [plain(item) for item in value]
        value = value.item() if hasattr(value, "item") else value
        return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value

    tables = []
    for name, choice in choices.items():
        entry = tomlkit.table()
        if choice.selected is not None:
            entry["selected"] = choice.selected
        entry.update({key: plain(value) for key, value in choice.stated().items()} | {"reason": choice.reason})
        if choice.groups:
            entry["groups"].multiline(True)
        tables.append(tomlkit.dumps({name: entry}))
    text = "\n".join([GUIDE, *tables])
    return text + _seal(text)


def _seal(text: str) -> str:
    return f"\n# Once this file is edited, screen will not overwrite it ({zlib.crc32(text.encode()):08x}).\n"


def is_edited(path: Path) -> bool:
    text = path.read_text(encoding="utf-8", errors="replace")
    body = text[: -len(_seal(""))]
    return text != body + _seal(body)
