"""Time zones of date columns."""

import datetime as dt
import zoneinfo
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

DATETIME = np.dtype("datetime64[us]")  # Microseconds reach 9999-12-31, the usual "no end yet".
MINUTE = np.timedelta64(1, "m")
# Many IANA zones share their rules. These are tried first, since their names are the best known.
COMMON_ZONES = (
    *("Europe/London", "Europe/Berlin", "Europe/Athens", "Australia/Sydney", "Pacific/Auckland"),
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
)
# Dates outside this range are placeholders, whose offsets identify no zone.
EVIDENCE_RANGE = np.datetime64("1970-01-01"), np.datetime64("2100-01-01")


def get_time_zone(column: pd.Series) -> str | None:
    """Return the name or the offset of a datetime column's zone, or None if it has none."""
    time_zone = getattr(pa.array(column[:0]).type, "tz", None)
    return "UTC" if time_zone == "+00:00" else time_zone


def to_local_times(column: pd.Series, time_zone: str | None = None) -> np.ndarray:
    """Return a datetime column as datetime64[us], in `time_zone` or else in the column's own zone."""
    values = np.array(pa.array(column).cast(pa.timestamp("us"), safe=False), DATETIME)
    own_zone = get_time_zone(column)
    if own_zone is None:
        return values
    return convert_instants(values, time_zone or own_zone)


def convert_instants(instants: np.ndarray, time_zone: str) -> np.ndarray:
    """Return the local times in `time_zone` of datetime64 values in UTC."""
    clipped = np.minimum(instants, np.datetime64("9999-01-01"))  # zoneinfo overflows at the end of that year.
    local_times = pd.DatetimeIndex(clipped, tz="UTC").tz_convert(time_zone).tz_localize(None).to_numpy()
    return instants + (local_times - clipped)


def infer_time_zone(instants: np.ndarray, offsets: np.ndarray, counts: np.ndarray) -> tuple[str, bool]:
    """Find the zone in which each instant has the UTC offset that it was written with.

    Parameters
    ----------
    instants : datetime64 array
        In UTC.
    offsets : int array
        In minutes.
    counts : int array
        The number of rows with each instant.

    Returns
    -------
    time_zone : str
    is_exact : bool
        False if no zone has all the offsets. The zone is then the most frequent offset.
    """
    is_evidence = (instants >= EVIDENCE_RANGE[0]) & (instants < EVIDENCE_RANGE[1])
    if is_evidence.any():
        instants = instants[is_evidence]
        offsets = offsets[is_evidence]
        counts = counts[is_evidence]
    distinct, first_indices, codes = np.unique(offsets, return_index=True, return_inverse=True)
    if len(distinct) > 1 and is_evidence.any():
        for time_zone in _iter_candidate_zones(instants[first_indices], distinct):
            if np.array_equal(convert_instants(instants, time_zone), instants + offsets * MINUTE):
                return time_zone, True
    most_frequent = int(distinct[np.bincount(codes, counts).argmax()])
    return _format_offset(most_frequent), len(distinct) == 1


def _iter_candidate_zones(instants: np.ndarray, offsets: np.ndarray) -> Iterator[str]:
    probes = [instant.replace(tzinfo=dt.UTC) for instant in instants.tolist()]
    expected = [dt.timedelta(minutes=offset) for offset in offsets.tolist()]
    for time_zone in _iter_zone_names():
        zone = zoneinfo.ZoneInfo(time_zone)
        if all(probe.astimezone(zone).utcoffset() == offset for probe, offset in zip(probes, expected, strict=True)):
            yield time_zone


def _iter_zone_names() -> Iterator[str]:
    yield from COMMON_ZONES
    yield from sorted(name for name in zoneinfo.available_timezones() if "/" in name)


def _format_offset(offset: int) -> str:
    hours, minutes = divmod(abs(offset), 60)
    sign = "-" if offset < 0 else "+"
    return f"{sign}{hours:02}:{minutes:02}" if offset else "UTC"
