"""How a stored cell stands to the number or date that was typed."""

import contextlib
import re
from datetime import date, datetime, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Literal

from ciharness.database.cells import from_stored
from ciharness.database.column_names import ENDING, MINOR_UNIT, POSITION, snake
from ciharness.database.schema import Column
from ciharness.gate.checks.persistence import as_number

Likeness = Literal["same", "converted", "rounded", "off", "hundredfold", "shifted", "unlike"]
"""`converted` is in another unit. All from `rounded` to `shifted` are the typed value, damaged."""
DAMAGED = ("rounded", "off", "hundredfold", "shifted")
UNITS = tuple(Decimal(factor) for factor in (100, 1000, 60, 3600, 1024, 10_000))
WIDEST_ZONE = timedelta(hours=14)
DAY = timedelta(days=1)


def number_likeness(typed: Decimal, cell: object, old: object, column: Column) -> Likeness:
    """The sign is the app's to choose, and a balance holds the amount by which it moved."""
    if (number := as_number(cell)) is None:
        return "same" if re.search(rf"(?<![\w.]){re.escape(str(typed))}0*(?!\d)", str(cell)) else "unlike"
    typed, name = abs(typed), snake(column.name)
    # A float column gives 23.47 back as 23.469999.
    held = {round(each, 5) for each in (abs(number), abs(number - (as_number(old) or 0)))}
    if typed in held:
        return "same"
    if typed * 100 in held and column.kind == "decimal" and not MINOR_UNIT.search(name):
        return "hundredfold"
    if any(typed * unit in held or round(typed / unit, 5) in held for unit in UNITS):
        return "converted"
    if typed % 1:
        wholes = {
            typed.quantize(place, way) for place in (Decimal(1), Decimal("0.1")) for way in (ROUND_FLOOR, ROUND_CEILING)
        }
        if held & {*wholes, *(whole * 100 for whole in wholes), typed * 100 - 1, typed - Decimal("0.01")}:
            return "rounded"
    is_off = abs(abs(number) - typed) == 1 or (typed > 2 and held & {typed - 1, typed + 1})
    return "off" if is_off and not POSITION.search(name) else "unlike"


def typed_moments(text: str) -> list[date]:
    """The day or instant in a field, or both ends of its range. None where the year does not come first."""
    moments: list[date] = []
    for *day, hour, minute in re.findall(r"(\d{4})\D(\d\d?)\D(\d\d?)(?:[T ](\d\d):(\d\d))?", text):
        year, month, number = map(int, day)
        with contextlib.suppress(ValueError):
            moments.append(datetime(year, month, number, int(hour), int(minute)) if hour else date(year, month, number))
    return moments


def date_likeness(typed: date, cell: object, column: Column) -> Likeness:
    day = typed.date() if isinstance(typed, datetime) else typed
    if not isinstance(cell, date):
        if str(day) in str(cell):
            return "same"
        is_epoch = isinstance(cell, int) and cell > 10**8
        has_clock = isinstance(cell, str) and len(cell) > 10
        kind: Literal["datetime", "date"] = "datetime" if is_epoch or has_clock else "date"
        cell = from_stored(Column(column.name, kind, kind), cell) if is_epoch or isinstance(cell, str) else None
    if isinstance(cell, datetime):
        return _instant_likeness(typed, cell, column)
    if not isinstance(cell, date):
        return "unlike"
    return "same" if cell == day else "shifted" if _is_near(day, cell) else "unlike"


def _instant_likeness(typed: date, cell: datetime, column: Column) -> Likeness:
    """The database's zone is not known, so an instant may lie some hours from what was typed."""
    if isinstance(typed, datetime):
        gap = abs(cell.replace(second=0, microsecond=0) - typed)
        if gap <= WIDEST_ZONE and not gap % timedelta(minutes=15):
            return "same"
        return "shifted" if gap <= DAY + WIDEST_ZONE or _is_near(typed.date(), cell.date()) else "unlike"
    since = cell - datetime.combine(typed, datetime.min.time())
    last = DAY + WIDEST_ZONE if ENDING.search(snake(column.name)) else DAY - timedelta(microseconds=1)
    if -WIDEST_ZONE <= since <= last:
        return "same"
    return "shifted" if abs(since) < 2 * DAY or _is_near(typed, cell.date()) else "unlike"


def _is_near(typed: date, stored: date) -> bool:
    """A day or a month off, or with day and month exchanged."""
    months = (stored.year - typed.year) * 12 + stored.month - typed.month
    exchanged = (stored.year, stored.month, stored.day) == (typed.year, typed.day, typed.month)
    return abs(stored - typed) == DAY or (stored.day == typed.day and abs(months) == 1) or exchanged
