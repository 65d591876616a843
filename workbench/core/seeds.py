"""From one seed to independent random streams."""

import zlib

import numpy as np

from workbench.core.errors import OptionError


def check_seed(seed: int) -> None:
    if not (isinstance(seed, int | np.integer) and 0 <= seed < 2**32):
        raise OptionError(f"--seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")


def stream(seed: int | None, *purpose: object) -> np.random.Generator:
    """A generator for one purpose. With no seed it is different every time.

    A bare `default_rng(0)` would repeat the very numbers from which a user simulated the table, and a
    "random" subsample would then follow one of its columns.
    """
    if seed is None:
        return np.random.default_rng()
    check_seed(seed)
    return np.random.default_rng([seed, zlib.crc32(repr(purpose).encode())])
