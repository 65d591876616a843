"""Dates as people write them: 2024-01-31  31/01/2024  Jan 31, 2024  Oct-23  Q3 2023, with or without a time."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.cells.text import Candidates, Cells, among, matches
from workbench.core.cells.zones import DATETIME, MINUTE, convert_instants, infer_time_zone

FIRST_SHORT_YEAR = 1950

MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(MONTHS.split(), 1)
    for spelling in (name, name[:3], str(number), f"{number:02}")
} | {"sept": 9}

DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
MONTH = r"(?P<month>\d\d?)"
NAME = r"(?P<month>[a-z]{3,9})\.?"
YEAR = r"(?P<year>\d{4}|\d\d)"
RECENT_YEAR = r"(?P<year>(?:19|20)\d\d)"  # keeps part numbers such as 4711-03 from passing for months
QUARTER = r"(?P<quarter>[1-4])"
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
TIME = (
    r"(?:(?:t|,? +|:)(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:(?P<utc>z|utc|gmt)|(?P<zone>[-+]\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
EITHER_ORDER = (
    rf"{DAY}[-/]{MONTH}[-/]{YEAR}{TIME}",
    rf"{DAY} {MONTH} {RECENT_YEAR}{TIME}",
    rf"{DAY}\. ?{MONTH}\. ?(?P<year>\d{{4}}){TIME}",
    rf"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d){TIME}",  # 1.2.10 is a version
)
ONE_ORDER = (
    rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?|[a-z]{{3}})[-/.]{DAY}{TIME}",
    rf"{WEEKDAY}{DAY}\.?[-/ ]?{NAME},?[-/ ]?{YEAR}{TIME}",
    rf"{WEEKDAY}{NAME}[-/ ]{DAY},?[-/ ]{YEAR}{TIME}",
    rf"{RECENT_YEAR}[-/m]{MONTH}",
    rf"{MONTH}[-/]{RECENT_YEAR}",
    rf"(?P<month>\d\d)\.{RECENT_YEAR}",
    rf"{RECENT_YEAR}\.(?P<month>\d\d)",
    rf"{NAME}[-/ ]?{RECENT_YEAR}",
    rf"{NAME}(?:[-/]| ?')(?P<year>\d\d)",
    rf"{RECENT_YEAR} {MONTH} {DAY}{TIME}",
    rf"{RECENT_YEAR}[-/ ]?q{QUARTER}",
    rf"q{QUARTER}[-/ ]?{RECENT_YEAR}",
    rf"{QUARTER}q[-/ ]?{YEAR}",
    rf"{RECENT_YEAR}(?P<month>\d\d)(?P<day>\d\d)?",  # a number, unless the column is known to hold dates
)
# Every form starts so. One pass with this spares most text the others.
COULD_BE_DATE = r"(?i)(?:\d|q[1-4]|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun).*\d).*"
# The forms that every database reads.
ISO_DATE = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?"


def read_dates(cells: Cells) -> Candidates:
    """Return each spelling's local time in either date order, and its UTC offset."""
    size = len(cells.text)
    readings = {order: np.full(size, "NaT", DATETIME) for order in ("dmy", "mdy")}
    offsets = np.full(size, np.nan)
    candidates = Candidates(readings, np.zeros(size, dtype=bool), offsets=offsets)
    is_unread = matches(cells.text, COULD_BE_DATE)
    if date_format := cells.cell_format.date_format:
        local_times, offsets[:] = parse_with_format(cells.text, date_format)
        readings["dmy"][:] = readings["mdy"][:] = local_times
        is_unread = is_unread & np.isnat(local_times)
    unread = np.flatnonzero(is_unread)
    if not len(unread):
        return candidates
    with suppress(pa.ArrowInvalid):  # ISO timestamps can be distinct by the million
        text = cells.text.take(unread)
        text[:1].cast(pa.timestamp("us"))
        readings["dmy"][unread] = readings["mdy"][unread] = np.asarray(text.cast(pa.timestamp("us")))
        return candidates

    text = pc.ascii_lower(cells.text.take(unread))
    for form in (*ONE_ORDER, *EITHER_ORDER):
        is_match = matches(text, form)
        if not is_match.any():
            continue
        groups = pc.extract_regex(text.filter(is_match), f"^{form}$")
        parts = {field.name: groups.field(field.name) for field in groups.type}
        indices = unread[is_match]
        readings["dmy"][indices], offsets[indices] = _assemble(parts)
        readings["mdy"][indices] = readings["dmy"][indices]
        if form in EITHER_ORDER:
            readings["mdy"][indices], _ = _assemble(parts | {"day": parts["month"], "month": parts["day"]})
        unread = unread[~is_match]
        text = text.filter(~is_match)
        if matches(parts["year"], r"\d\d").any():
            last_year = FIRST_SHORT_YEAR + 99
            candidates.remarks.append(f"Read the last two digits as a year from {FIRST_SHORT_YEAR} to {last_year}")
    return candidates


def parse_with_format(text: pa.Array, date_format: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the local times (or NaT) and the UTC offsets (or NaN) of `text` under a `strptime` pattern."""
    strings = pd.Index(text.to_pandas())
    strings = strings.where(strings.str.contains(r"\d"))  # pandas reads "now" and "today" under any pattern.
    instants = pd.to_datetime(strings, format=date_format, errors="coerce", utc=True).tz_localize(None)
    if "%z" not in date_format:
        return np.asarray(instants, DATETIME), np.full(len(text), np.nan)
    local_times = pd.to_datetime(strings, format=date_format.replace("%z", ""), errors="coerce", exact=False)
    local_times = local_times.where(instants.notna())
    return np.asarray(local_times, DATETIME), np.asarray(local_times - instants) / MINUTE


def to_zoned_dates(
    local_times: np.ndarray, offsets: np.ndarray, counts: np.ndarray, training_zone: str | None
) -> tuple[pd.DatetimeIndex, list[str]]:
    """Return dates of which some or all have a UTC offset, and remarks on how they were read.

    If all have an offset, the result has the time zone that keeps their local times. Otherwise it holds local times
    without a zone: in `training_zone`, or if that is None in the zone of the dates that have an offset.
    """
    is_present = ~np.isnat(local_times)
    has_offset = is_present & ~np.isnan(offsets)
    minutes = np.where(has_offset, offsets, 0).astype(np.int64)
    instants = local_times - minutes * MINUTE
    is_mixed = bool((is_present & ~has_offset).any())
    time_zone, is_exact = training_zone, True
    if time_zone is None or not is_mixed:
        time_zone, is_exact = infer_time_zone(instants[has_offset], minutes[has_offset], counts[has_offset])
    remarks = [] if is_exact else [f"Converted times from several zones to the most frequent offset, {time_zone},"]
    if is_mixed:
        return pd.DatetimeIndex(np.where(has_offset, convert_instants(instants, time_zone), local_times)), remarks
    return pd.DatetimeIndex(instants, tz="UTC").tz_convert(time_zone), remarks


def _assemble(parts: dict[str, pa.Array]) -> tuple[np.ndarray, np.ndarray]:
    def number(name: str, default: int = 0) -> np.ndarray:
        if name not in parts:
            return np.full(len(parts["year"]), float(default))
        given = pc.if_else(among(parts[name], {""}), None, parts[name])
        return np.asarray(given.cast(pa.float64()).fill_null(default))

    year = number("year").astype(np.int64)
    year = np.where(matches(parts["year"], r"\d\d"), FIRST_SHORT_YEAR + (year - FIRST_SHORT_YEAR) % 100, year)
    if "quarter" in parts:
        month = 3 * number("quarter").astype(np.int64) - 2
    else:
        spelling = pc.index_in(parts["month"], pa.array(list(MONTH_NUMBERS))).fill_null(-1)
        month = np.array([*MONTH_NUMBERS.values(), 0])[np.asarray(spelling)]
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months + (number("day", 1).astype(np.int64) - 1).astype("timedelta64[D]")

    hour = number("hour")
    valid = (year > 0) & (month > 0) & (days.astype(months.dtype) == months) & (hour < 24)
    if "half" in parts:
        hour = np.where(among(parts["half"], {"am"}) & (hour == 12), 0, hour)
        hour = np.where(among(parts["half"], {"pm"}) & (hour < 12), hour + 12, hour)
    offsets = np.full(len(year), np.nan)
    if "zone" in parts:
        has_offset = ~among(parts["zone"], {""}) | ~among(parts["utc"], {""})
        minutes = number("zone") * 60 + np.copysign(number("zone_minute"), number("zone"))
        valid &= np.abs(minutes) < 24 * 60
        offsets[has_offset] = minutes[has_offset]
    seconds = (hour * 60 + number("minute")) * 60 + number("second")
    local_times = days + np.rint(seconds * 1e6).astype(np.int64).astype("timedelta64[us]")
    return np.where(valid, local_times, np.array("NaT", DATETIME)), offsets
