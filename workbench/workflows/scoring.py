"""Scoring a file."""

import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from workbench.core.declaration import Names, as_tuple, column_named
from workbench.core.errors import OptionError, listing, naming
from workbench.core.paths import expand_path
from workbench.harness.model import Model, checked_model
from workbench.io.carry import prepare_carried_column
from workbench.io.output import OutputGuard
from workbench.io.parts import ChunkReader
from workbench.io.writers import write_table

MIN_WARNING_ROWS = 10


@dataclass
class Scoring:
    rows: int = 0
    flags: Counter[str] = field(default_factory=Counter)
    """The rows with each flag, such as "missing: age"."""
    notes: list[str] = field(default_factory=list)
    undecided_count: int = 0
    """The rows with no `predicted`, because every input is missing."""

    @property
    def warnings(self) -> list[str]:
        """The inputs that are unseen or out of range in most rows, which suggests other codes or another unit."""
        warnings = []
        for flag, count in self.flags.most_common():
            problem, _, name = flag.partition(": ")
            if problem != "missing" and count >= MIN_WARNING_ROWS and 2 * count > self.rows:
                share = count / self.rows
                warnings.append(f"Column {name!r} is {problem} in {share:.0%} of the rows; check its codes and unit.")
        return warnings


def score(
    model: Model,
    data: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    carry: Names = (),
    grades: bool = False,
    **reading: Any,
) -> Scoring:
    """Write `model.predict` of a file's rows to a .csv or .parquet file, a part at a time.

    `carry` names columns to copy through as they are, and `reading` takes the options of `read_table`.
    """
    checked_model(model)
    if grades:
        model.grades()  # A model without grades is refused here, since the file is not the cause.
    guard = OutputGuard([data, *model.input_paths])
    is_csv = expand_path(out).suffix.lower() == ".csv"
    done = Scoring()
    reader = ChunkReader(expand_path(data), model.inputs.parsers, reading, list(map(str, as_tuple(carry))))

    def scored() -> Iterator[pd.DataFrame]:
        for part in _ahead(iter(reader)):
            with naming(data):
                found = model.predict(part.typed, grades=grades)
                names = list(dict.fromkeys(column_named(part.cells, str(name), "carry") for name in as_tuple(carry)))
            if clash := [name for name in names if name in found]:
                raise OptionError(f"--carry names {listing(clash)}, which the scores have too; rename it in the file.")
            for text, count in found["flags"].value_counts().items():
                done.flags.update(dict.fromkeys(filter(None, text.split("; ")), count))
            done.undecided_count += int(found["predicted"].isna().sum())
            carried = [prepare_carried_column(part.cells[name], is_csv=is_csv) for name in names]
            yield pd.concat([*carried, found], axis=1)

    done.rows = write_table(scored(), expand_path(out), guard)
    done.notes = reader.notes
    return done


def _ahead[Item](items: Iterator[Item]) -> Iterator[Item]:
    """The next item is made while this one is in use."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
