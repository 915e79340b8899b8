"""Invents a column's sentinel values: plausible, easy to find on a page, and the same in every run of a month."""

import hashlib
import re
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from itertools import count
from typing import Any
from uuid import UUID

from ciharness.database import column_names
from ciharness.database.plausible import is_phone, phone_like, plausible_range, plausible_text
from ciharness.database.schema import Column, Table

# With no `n`, no word can spell NaN, null, None or undefined.
_CONSONANTS, _VOWELS = "bdgklmrstvz", "aeiou"
_TRIES = 60

_RANGES = {
    r"quantity|qty|count|percent|percentage|pct|progress|score|rate|discount|minutes|hours|days": (12, 97),
    r"cents|fen|minor": (11_300, 98_700),
}
_OTHERS = {r".*\[\]": "{}", r"INTERVAL": "1 day", r"INET|CIDR": "192.0.2.1", r"\w*RANGE": "empty", r"TSVECTOR": ""}


class Inventor:
    """Remembers what it gave out, so that no two cells share a value where their types leave room."""

    def __init__(self, today: date) -> None:
        self._today = today
        self._used: set[Any] = set()

    def values(
        self, table: Table, column: Column, rows: int, taken: list[Any], present: Sequence[Any] = ()
    ) -> list[Any]:
        """Up to `rows` different values in ascending order, none of them in `taken`. `present` are the app's own."""
        if column.kind in ("date", "datetime"):
            return [moment for moment in self._moments(table, column, rows) if moment not in taken]
        if column.kind == "other":
            return [next((text for kind, text in _OTHERS.items() if re.match(kind, column.declared.upper())), None)]
        if column.kind == "json":
            plural = column_names.LIST.search(column_names.snake(column.name))
            return [[] if "[]" in (column.default or "") or (plural and "{}" not in (column.default or "")) else {}]
        found: list[Any] = []
        if column.kind == "integer" and not column.unique and (now := self._now(table, column)):
            return [now]
        phones = (cell for cell in present if isinstance(cell, str) and sum(map(str.isdecimal, cell)) > 6)
        phone = next(phones, None) if is_phone(column.name) else None
        for attempt in range(rows * _TRIES):
            seed = _hash(table.name, column.name, attempt)
            value = phone_like(phone, seed) if phone else self._value(column, seed)
            choosy = attempt < rows * _TRIES // 2
            if value in found or value in taken or (choosy and self._confusable(value, found)):
                continue
            found.append(value)
            if len(found) == rows:
                break
        self._used.update(found)
        return sorted(found)

    def _now(self, table: Table, column: Column) -> int | None:
        """A table that is kept by month and year is looked at for this month."""
        has_both = all(any(_named(part, other) for other in table.columns.values()) for part in ("month", "year"))
        parts = {"month": self._today.month, "year": self._today.year} if has_both else {}
        return next((now for part, now in parts.items() if _named(part, column)), None)

    def _confusable(self, value: Any, found: list[Any]) -> bool:
        """A page may shorten a text or round a number, so the values of a column differ from their start."""
        if isinstance(value, Decimal):
            return value in self._used or any(abs(value - other) < 2 for other in found)
        if isinstance(value, str) and value.isalpha() and len(found) < len(_CONSONANTS):  # Then no start is left.
            return value in self._used or any(other[:1] == value[:1] for other in found)
        return value in self._used

    def _value(self, column: Column, seed: int) -> Any:
        match column.kind:
            case "integer" | "decimal":
                return _number(column, seed, self._today)
            case "boolean":
                return bool(seed % 2)
            case "time":
                ending = _named(r"(end|close|closing|finish)\w*", column)
                return time(seed % 4 + (14 if ending else 8), seed // 4 % 49 + 10)
            case "uuid":
                return str(UUID(int=seed % 2**128, version=4))
            case "binary":
                return _word(seed).encode()[: column.length]
        return _text(column, seed)

    def _moments(self, table: Table, column: Column, rows: int) -> list[date]:
        """Later columns get later days, as `starts` and `ends` want. Near noon UTC, most zones agree on the day."""
        name = column_names.snake(column.name)
        dated = [other.name for other in table.columns.values() if other.kind in ("date", "datetime")]
        slot = dated.index(column.name)
        year = self._today.year + bool(column_names.EXPIRY.search(name))
        moments: list[date] = []
        for row in range(rows):
            seed = _hash(table.name, column.name, row)
            day = date(
                1971 + row if column_names.BIRTH.search(name) else year, self._today.month, 2 + (slot * rows + row) % 27
            )
            at_noon = datetime.combine(day, time(10 + seed % 3, seed // 3 % 49 + 10, seed // 147 % 49 + 10))
            moments.append(at_noon if column.kind == "datetime" else day)
        return sorted(set(moments))


def shuffled(values: list[Any], rows: int, turn: int) -> list[Any]:
    """`rows` values, each of the given ones among them, in neither ascending nor descending order.

    Each `turn` gives another order, so that sorting a page by one column undoes its sorting by another.
    """
    orders: list[list[int]] = []
    for attempt in count():
        ranks = sorted(range(rows), key=lambda row: _hash("", str(attempt), row))
        order = [rank % len(values) for rank in ranks]
        if attempt > 200:  # too few values, or too few rows, for another order
            order = orders[turn % len(orders)] if orders else order
            break
        mirror = [max(order) - rank for rank in order]
        if sorted(order) not in (order, order[::-1]) and order not in orders and mirror not in orders:
            orders.append(order)
            if len(orders) > turn:
                break
    return [values[index] for index in order]


def _hash(table: str, column: str, attempt: int) -> int:
    return int.from_bytes(hashlib.sha256(f"{table}.{column}.{attempt}".lower().encode()).digest())


def _named(pattern: str, column: Column) -> bool:
    return bool(re.search(rf"(?:^|_)(?:{pattern})$", column_names.snake(column.name)))


def _word(seed: int, letters: int = 7) -> str:
    word = ""
    for place in range(letters):
        alphabet = _VOWELS if place % 2 else _CONSONANTS
        word += alphabet[_hash(str(seed), "", place) % len(alphabet)]
    return word


def _text(column: Column, seed: int) -> str:
    room = column.length or 10_000
    word = _word(seed, max(7, column.min_length))
    text = plausible_text(column.name, word, seed) or (word if _named("key|id", column) else word.capitalize())
    if _named(r"(avatar|image|img|photo|picture|logo|cover|thumbnail)(_url|_src)?", column):
        text = _picture(seed)  # A picture on another host would be a request that leaves the app.
    elif _named("id", column) and room in (32, 36):
        identifier = UUID(int=seed % 2**128, version=4)
        text = str(identifier) if room == 36 else identifier.hex
    elif "@" in text and len(text) > room:
        text = f"{word[: max(room - 7, 1)]}@x.test"
    return text if column.min_length <= len(text) <= room else word.capitalize()[:room]


def _picture(seed: int) -> str:
    return f"data:image/svg+xml,%3Csvg%20xmlns='http://www.w3.org/2000/svg'%20id='{_word(seed)}'/%3E"


def _number(column: Column, seed: int, today: date) -> int | Decimal:
    """Under 1,000 where it may be, so that no separator splits it, and with no trailing zero for a page to drop."""
    ranges = _RANGES | {"year": (today.year - 25, today.year - 1)}
    usual = next((span for pattern, span in ranges.items() if _named(pattern, column)), (113, 987))
    usual = plausible_range(column.name) or usual
    low, high = Decimal(usual[0]), Decimal(usual[1])
    floor, ceiling = column.minimum, column.maximum
    if ceiling is not None and ceiling < high:
        high = ceiling
        if low * 2 > high:
            low = high / 8 if high > 0 else high - 100
            low = low if floor is None or high - floor > 20 else floor
    if floor is not None and floor > low:
        low = floor
        high = high if high > low * 2 else ceiling if ceiling is not None else low + 874
    scale = 0 if column.kind == "integer" else 2 if column.scale is None else min(column.scale, 2)
    first = int(low.scaleb(scale).to_integral_value(ROUND_CEILING))
    last = max(first, int(high.scaleb(scale).to_integral_value(ROUND_FLOOR)))
    units = first + seed % (last - first + 1)
    if units % 10 == 0 and last - first > 20:
        units += 1 if units < last else -1
    return units if column.kind == "integer" else Decimal(units).scaleb(-scale)
