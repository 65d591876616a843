"""How large a file may be. Past these sizes, a clear refusal is better than running out of memory."""

from workbench.core.errors import FileError

LIMITS = {
    "bytes after unpacking": 4_000_000_000,
    "times its packed size": 500,
    "columns": 20_000,
    "cells": 500_000_000,
    "cells in a sheet's used range": 50_000_000,  # a stray far cell makes the reader fill the gap
}


def check_size(size: int, unit: str) -> None:
    if size > LIMITS[unit]:
        raise FileError(f"The file is past the limit of {LIMITS[unit]:,} {unit}; save a smaller part of it.")


def check_shape(rows: int, columns: int) -> None:
    check_size(columns, "columns")
    check_size(rows * columns, "cells")
