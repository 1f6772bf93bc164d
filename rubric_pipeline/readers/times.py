"""Dates and times, in their usual spellings, as UTC."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

TIME = pa.timestamp("us")

_CLOCK = (
    r"(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?P<half>am|pm)? ?(?P<zone>[a-z]{1,4}|(?:utc|gmt)?[+-]\d{1,2}(?::?\d\d)?)?"
)
_THEN_CLOCK = rf"(?:(?:t|,? |,? at ){_CLOCK})?$"
_WEEKDAY = r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _MONTH_NAME, _YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})\.?", r"(?P<year>\d{4}|\d\d)"
_SPELLINGS = (
    rf"^(?P<year>\d{{4}})[-/.](?P<month>\d{{1,2}})[-/.](?P<day>\d{{1,2}}){_THEN_CLOCK}",
    rf"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d){_THEN_CLOCK}",
    rf"{_WEEKDAY}{_DAY}\.?[- ]{_MONTH_NAME},?[- ]{_YEAR}{_THEN_CLOCK}",
    rf"{_WEEKDAY}{_MONTH_NAME} {_DAY},? {_YEAR}{_THEN_CLOCK}",
    rf"{_WEEKDAY}{_MONTH_NAME} +{_DAY} {_CLOCK} (?P<year>\d{{4}})$",
)
_YEAR_LAST = r"^\s*(?P<{}>\d\d?)[-/.](?P<{}>\d\d?)[-/.](?P<year>\d{{4}}|\d\d)"
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for spelling in (name, name[:3], name[:4], str(number), f"{number:02}")
}
# CST, IST and BST each name several zones, and so are not here.
_ZONE_HOURS = {"": 0, "z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "jst": 9}
_ZONE_HOURS |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_DAY_SECONDS = 86_400
_COUNTS = (
    # From, to, microseconds in a unit, and the count at 1970: a spreadsheet's days, then Unix time in four units.
    (36_526, 73_051, _DAY_SECONDS * 1e6, 25_569),
    (1e9, 4e9, 1e6, 0),
    (1e12, 4e12, 1e3, 0),
    (1e15, 4e15, 1, 0),
    (1e18, 4e18, 1e-3, 0),
)


def date_orders(cells: pa.Array) -> tuple[set[str], str | None]:
    """The orders that dates such as 31/01/2026 prove, and a date that cannot be read without knowing the order."""
    cells = cells.filter(pc.match_substring_regex(cells, r"^\s*\d\d?[-/.]\d\d?[-/.]\d\d"))
    if not len(cells):
        return set(), None
    parts = pc.extract_regex(cells, _YEAR_LAST.format("first", "second"))
    first, second, year = (_integers(parts.field(name)) for name in ("first", "second", "year"))
    # With a year of two digits, 26/01/03 may as well have the year first.
    proofs = {"day_first": (first > 12) & (second <= 12), "month_first": (second > 12) & (first <= 12)}
    open_to_doubt = np.flatnonzero((first != second) | (year < 100))
    proved = {order for order, proves in proofs.items() if (proves & (year >= 100)).any()}
    return proved, cells[open_to_doubt[0]].as_py() if len(open_to_doubt) else None


def times(cells: pa.Array, date_order: str | None) -> pa.Array:
    """Each cell's time, or null. One without a zone is taken as UTC."""
    for kind in (TIME, pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            cells[:1].cast(kind)  # Arrow is slow to fail on many.
            return cells.cast(kind).cast(TIME)
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(pc.replace_substring(cells, "\u202f", " ")))
    year_last = _YEAR_LAST.format(*(("month", "day") if date_order == "month_first" else ("day", "month")))
    found = _counted(cells)
    for spelling in (year_last + _THEN_CLOCK, *_SPELLINGS):
        fits = pc.match_substring_regex(cells, spelling) if found.null_count else None
        if fits is not None and fits.true_count:
            found = pc.replace_with_mask(found, fits, _assembled(pc.extract_regex(cells.filter(fits), spelling)))
    return found


def _counted(cells: pa.Array) -> pa.Array:
    is_number = pc.match_substring_regex(cells, r"^\d{5,19}(\.\d+)?$")
    counts = pc.if_else(is_number, cells, "0").cast(pa.float64()).to_numpy()
    found = np.zeros(len(cells))
    for low, high, unit, origin in _COUNTS:
        fits = (low <= counts) & (counts < high)
        # A day's fraction is seldom written finely enough to hit its second.
        found[fits] = np.round((counts[fits] - origin) * unit, -6 if origin else 0)
    return pa.array(found.astype(np.int64), TIME, mask=found == 0)


def _integers(digits: pa.Array) -> NDArray[np.int64]:
    return pc.utf8_lpad(digits, 1, "0").cast(pa.int64()).to_numpy()


def _looked_up(words: pa.Array, meaning: Any) -> NDArray[np.float64]:
    """NaN for a word that has no meaning."""
    coded = words.dictionary_encode()
    return np.array(list(map(meaning, coded.dictionary.to_pylist())), float)[coded.indices.to_numpy()]


def _zone_hours(zone: str) -> float | None:
    if offset := re.search(r"([+-])(\d{1,2}):?(\d\d)$", zone) or re.search(r"([+-])(\d+)()$", zone):
        hours, minutes = int(offset[2]), int(offset[3] or 0)
        return (hours + minutes / 60) * int(offset[1] + "1") if hours <= 14 and minutes < 60 else None
    return _ZONE_HOURS.get(zone)


def _assembled(parts: pa.StructArray) -> pa.Array:
    year, day, hour, minute, second = (_integers(parts.field(n)) for n in ("year", "day", "hour", "minute", "second"))
    microsecond = _integers(pc.utf8_rpad(pc.utf8_slice_codeunits(parts.field("fraction"), 0, 6), 6, "0"))
    month, zone = _looked_up(parts.field("month"), _MONTH_NUMBERS.get), _looked_up(parts.field("zone"), _zone_hours)
    half = _looked_up(parts.field("half"), {"am": 0, "pm": 12}.get)
    is_real = ~np.isnan(month + zone) & (hour < np.where(np.isnan(half), 24, 13)) & (minute < 60) & (second <= 60)
    hour = np.where(np.isnan(half), hour, hour % 12 + half)
    months = ((np.where(year < 100, year + 2000, year) - 1970) * 12 + np.nan_to_num(month) - 1).astype(np.int64)
    date = months.astype("datetime64[M]").astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    is_real &= date.astype("datetime64[M]").astype(np.int64) == months
    seconds = np.rint((hour - np.nan_to_num(zone)) * 3600).astype(np.int64) + minute * 60 + second
    return pa.array((date.astype(np.int64) * _DAY_SECONDS + seconds) * 10**6 + microsecond, TIME, mask=~is_real)
