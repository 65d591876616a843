"""Convert an instant to local time in SQL, independently of the connection's time zone."""

import numpy as np
from sqlglot import exp

from workbench.core.cells.zones import convert_instants
from workbench.deploy.sql.cells.dialects import ParsingDialect, extract_offset
from workbench.deploy.sql.cells.syntax import build_case
from workbench.deploy.sql.query import Query, Sql

TABLE_START = np.datetime64("1900-01-01", "s")
TABLE_END = np.datetime64("2100-01-01", "s")
LAST_YEAR_START = np.datetime64("9999-01-01", "s")  # 9999-12-31 is the usual "no end yet".


def convert_to_local_seconds(query: Query, dialect: ParsingDialect, iso_text: Sql, time_zone: str, error: Sql) -> Sql:
    """Return seconds since 1970 in `time_zone`, of `iso_text` with a UTC offset.

    A database without time zones gets a table of the zone's transitions, and evaluates `error` outside it.
    """
    # PostgreSQL takes a name such as CET for a fixed offset.
    if "/" in time_zone and (seconds := dialect.convert_instant(iso_text, time_zone)) is not None:
        return seconds
    instant = dialect.parse_seconds(iso_text, has_offset=True)
    transitions, offsets = _find_transitions(time_zone)
    if not transitions:
        return instant + offsets[0] if offsets[0] else instant
    instant = query.let(build_case([(extract_offset(iso_text).neq(""), instant)]), "instant")
    last_year_start = int(LAST_YEAR_START.astype(np.int64))
    branches = [
        (instant.is_(exp.null()), None),
        (instant >= last_year_start, int(_get_offsets(np.array([last_year_start]), time_zone)[0])),
        (instant >= int(TABLE_END.astype(np.int64)), error),
    ]
    starts = [int(TABLE_START.astype(np.int64)), *transitions]
    branches += reversed([(instant >= start, offset) for start, offset in zip(starts, offsets, strict=True)])
    return instant + build_case(branches, error)


def _find_transitions(time_zone: str) -> tuple[list[int], list[int]]:
    """Return the instants at which the UTC offset changes, and the offsets before and after them, in seconds."""
    days = np.arange(TABLE_START, TABLE_END, np.timedelta64(1, "D")).astype(np.int64)
    offsets = _get_offsets(days, time_zone)
    indices = np.flatnonzero(np.diff(offsets))
    low = days[indices]
    high = days[indices + 1]
    while (high - low > 1).any():
        middle = (low + high) // 2
        is_before = _get_offsets(middle, time_zone) == offsets[indices]
        low = np.where(is_before, middle, low)
        high = np.where(is_before, high, middle)
    return high.tolist(), [int(offsets[0]), *offsets[indices + 1].tolist()]


def _get_offsets(seconds: np.ndarray, time_zone: str) -> np.ndarray:
    instants = seconds.astype("datetime64[s]").astype("datetime64[us]")
    return (convert_instants(instants, time_zone) - instants) // np.timedelta64(1, "s")
