"""Time stamps as people spell them, to the wall-clock time and the zone that they state."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser
from numpy.typing import NDArray

from sensors.arrays import Mask, Times
from sensors.errors import InputError
from sensors.numbers import as_text, is_number

NAT = np.datetime64("NaT", "us")
STAMP = (
    r"(?i)^(?:(?P<day>.*?)[T\s_,:-]+)??(?P<clock>\d{1,2}:\d\d(?::\d\d)?)"
    r"(?:[.,](?P<fraction>\d+))?\s*(?P<half>[ap]\.?\s?m\b\.?)?(?P<rest>[^\d.].*)?$"
)
CLOCK = r"\d{1,2}:\d\d"
WEEKDAY = r"(?i:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|mo|di|mi|do|fr|sa|so)\.?,?\s+"
TRIPLE = re.compile(r"(\d{1,4})\s*([-/.年])\s*(\d{1,2})\s*[-/.月]\s*(\d{1,4})[.日]?")
WITH_COLONS = (
    (r"^((?:19|20)\d\d)([01]\d)([0-3]\d)[T _]?(\d\d)(\d\d)(\d\d)?", r"\1-\2-\3 \4:\5:\6"),  # 20240315T0600
    (r"(\d[\s,T]+\d\d?)[.h](\d\d)(?:\.(\d\d))?($|\s|\.\d)", r"\1:\2:\3\4"),  # 15.3.2024 6.00
    (r":(\D|$)", r"\1"),
)
ORDERS = {"day_first": (2, 1, 0), "month_first": (2, 0, 1), "year_first": (0, 1, 2)}  # where year, month and day stand
# Numbers that are times: their range, their zero, microseconds to the unit, and their zone.
COUNTS = (
    (25_000, 80_000, "1899-12-30", 86_400e6, ""),  # a spreadsheet's days
    *((3e8 * 1e3**i, 4.2e9 * 1e3**i, "1970-01-01", 1e6 / 1e3**i, "UTC") for i in range(4)),  # Unix time, s to ns
)


def is_date(cell: str) -> bool:
    """Whether a cell is a date, with or without a time of day. For finding the time column."""
    cell = cell.strip(" \"'")
    if not 6 <= len(cell) <= 60:
        return False
    day = re.sub(rf"[T\s,]*{CLOCK}.*?((?:\s\d{{4}})?)$", r"\1", cell)
    numeric = re.match(rf"(?:{CLOCK}\S*\s+)?(?:{WEEKDAY})?{TRIPLE.pattern}(?!\d)|\d{{8}}[T _]\d{{4}}", cell)
    return bool((numeric and not is_number(cell)) or (not day.isdigit() and _spelt_date(day)))


def is_believable(times: Times) -> Mask:
    return (times >= np.datetime64("1900")) & (times < np.datetime64("2200"))


def is_clock(cell: str) -> bool:
    return bool(re.fullmatch(r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?)?", cell.strip(), re.IGNORECASE))


def is_count(cell: str) -> bool:
    """Whether a number could be a time."""
    with suppress(ValueError):
        number = float(cell.replace(",", "."))
        return any(low <= number <= high for low, high, *_ in COUNTS) or bool(re.fullmatch(r"(19|20)\d{6,12}", cell))
    return False


def parse_stamps(cells: pa.Array, order: str | None) -> tuple[Times, pa.Array]:
    """Wall-clock times, NaT where unreadable, and the zone written beside each."""
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        zone = "UTC" if getattr(cells.type, "tz", None) else ""
        return _times(cells.cast(pa.timestamp("us"), safe=False)), pa.repeat(zone, len(cells))
    text = pc.utf8_trim(as_text(cells), " \t\0\"'\N{NO-BREAK SPACE}")
    for zone in ("", "UTC"):
        with suppress(pa.ArrowInvalid):
            text[:100].cast(pa.timestamp("us", zone or None))  # Arrow is slow to fail on a whole column
            return _times(text.cast(pa.timestamp("us", zone or None))), pa.repeat(zone, len(cells))
    distinct = text.fill_null("").dictionary_encode()
    wall, zones = _counts(distinct.dictionary) or _spelt_stamps(distinct.dictionary, order)
    return wall[distinct.indices.to_numpy()], zones.take(distinct.indices)


def _times(cells: pa.Array) -> Times:
    return np.asarray(cells.to_numpy(zero_copy_only=False), dtype="datetime64[us]")


def _counts(text: pa.Array) -> tuple[Times, pa.Array] | None:
    numeric = pc.match_substring_regex(text, r"^\d+([.,]\d+)?([eE]\+?\d+)?$")
    if 2 * numeric.true_count < pc.match_substring_regex(text, r"\d").true_count or not numeric.true_count:
        return None
    numbers = pc.replace_substring(pc.if_else(numeric, text, None), ",", ".").cast(pa.float64())
    numbers = numbers.to_numpy(zero_copy_only=False)
    for low, high, zero, scale, zone in COUNTS:
        fits = (numbers >= low) & (numbers <= high)
        if fits.sum() >= 0.9 * numeric.true_count:
            step = 1e3 if zone else 1e6  # a spreadsheet's days are rounded, so 10:00 may be 09:59:59.997
            elapsed = np.round(np.where(fits, numbers, np.nan) * scale / step) * step
            return np.datetime64(zero, "us") + elapsed.astype("timedelta64[us]"), pa.repeat(zone, len(text))
    return None


def _spelt_stamps(text: pa.Array, order: str | None) -> tuple[Times, pa.Array]:
    """Split each stamp into its parts, of which there are few distinct ones to read."""
    text = pc.replace_substring_regex(text, "[\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]", " ")
    if pc.match_substring(text, ":").false_count > len(text) / 2:
        for pattern, replacement in WITH_COLONS:
            text = pc.replace_substring_regex(text, pattern, replacement)
    parts = pc.extract_regex(text, STAMP)
    day, clock, fraction, half, rest = (part.fill_null("") for part in parts.flatten())
    date_follows = pc.match_substring_regex(rest, r"^[\s,]+\d")
    day = pc.if_else(date_follows, pc.binary_join_element_wise(day, rest, ""), day)
    whole = pc.or_(parts.is_null(), pc.equal(day, ""))  # a date alone
    blank = pa.scalar("", text.type)
    days = _each(pc.if_else(whole, text, day), lambda distinct: _dates(distinct, order))
    clocks = pc.if_else(whole, "0:00", pc.binary_join_element_wise(clock, half, " "))
    seconds = _each(clocks, lambda distinct: np.array([_seconds(cell) for cell in distinct]))
    part_second = pc.binary_join_element_wise("0.", pc.if_else(whole, blank, fraction), "0", "").cast(pa.float64())
    elapsed = np.round((seconds + part_second.to_numpy()) * 1e6).astype("timedelta64[us]")
    return days + elapsed, pc.if_else(pc.or_(whole, date_follows), blank, pc.utf8_trim_whitespace(rest))


def _each(cells: pa.Array, read: Callable[[list[str]], NDArray]) -> NDArray:
    distinct = cells.dictionary_encode()
    return read(distinct.dictionary.to_pylist())[distinct.indices.to_numpy()]


def _seconds(clock: str) -> float:
    hour, minute, second = [*map(int, re.findall(r"\d+", clock)), 0][:3]
    if clock[-1] in "mM.":
        hour = hour % 12 + 12 * ("p" in clock.lower()) if hour <= 12 else hour
    seconds = 3600 * hour + 60 * minute + second
    return seconds if minute < 60 and second <= 60 and seconds <= 86400 else np.nan


def _dates(cells: list[str], setting: str | None) -> Times:
    found = {cell: TRIPLE.fullmatch(re.sub(f"^{WEEKDAY}", "", cell.strip(" ,"))) for cell in cells}
    triples = {cell: (match[1], match[3], match[4]) for cell, match in found.items() if match}
    year_first = {cell: _date(triple, "year_first") for cell, triple in triples.items() if len(triple[0]) == 4}
    open_ = {cell: triple for cell, triple in triples.items() if cell not in year_first}
    order = _date_order(open_, setting) if open_ else ""
    dates = year_first | {cell: _date(triple, order) for cell, triple in open_.items()}
    if year_first and open_:
        _refuse_half_converted([dates[cell] for cell in year_first], [dates[cell] for cell in open_])
    return np.array([dates[cell] if cell in dates else _spelt_date(cell) for cell in cells], dtype="datetime64[us]")


def _date(triple: tuple[str, str, str], order: str) -> date | None:
    year, month, day = (triple[i] for i in ORDERS[order])
    with suppress(ValueError):
        century = {2: 1900 if int(year) >= 70 else 2000, 4: 0}.get(len(year))
        return None if century is None else date(century + int(year), int(month), int(day))
    return None


def _date_order(triples: dict[str, tuple[str, str, str]], setting: str | None) -> str:
    example = next(iter(triples))
    readings = {order: [_date(triple, order) for triple in triples.values()] for order in ORDERS}
    fewest = min(dates.count(None) for dates in readings.values())
    possible = [order for order, dates in readings.items() if dates.count(None) == fewest]
    if "." in example and "day_first" in possible and setting != "year_first":
        return "day_first"
    if setting in possible:
        return str(setting)
    if setting:
        misfit = next(cell for cell, day in zip(triples, readings[setting], strict=True) if day is None)
        raise InputError(f"the date {misfit!r} is not {setting}, which export.date_order says in the plant file")
    # Two-digit years come last, unless the last field is what changes, or dashes hint at ISO's order.
    firsts, _, lasts = (len(set(field)) for field in zip(*triples.values(), strict=True))
    if len(possible) > 1 and lasts + ("-" in example) <= firsts:
        possible = [order for order in possible if order != "year_first"]
    if any(readings[order] != readings[possible[0]] for order in possible):
        raise InputError(
            f"the date {example!r} is ambiguous: no date in the file tells the day from the month"
            f"{' and year' * ('year_first' in possible)}. "
            f"Set export.date_order to {' or '.join(possible)} in the plant file"
        )
    return possible[0]


def _refuse_half_converted(converted: list[date | None], left: list[date | None]) -> None:
    """A spreadsheet in the wrong locale swaps day and month where it can, and leaves the other dates as text."""
    if all(day.day <= 12 for day in converted if day) and all(day.day > 12 for day in left if day):
        raise InputError(
            "dates up to the 12th are stored in one way and later ones in another, so a spreadsheet has probably "
            "swapped day and month in the early ones. Use the historian's own file"
        )


def _spelt_date(cell: str) -> date | None:
    """A date with its month in letters, or in eight digits. Parsing it twice shows that no part was left to guess."""
    if len(cell) < 60 and re.search(r"^\d{8}$|^(?=.*\d\d).*[^\W\d]{3}", cell):
        with suppress(ValueError, OverflowError):
            first, second = (parser.parse(cell, default=datetime(y, y, y), ignoretz=True).date() for y in (1, 3))
            return first if first == second else None
    return None
