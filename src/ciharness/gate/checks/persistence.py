"""The record of a write: what the requests carried, and how the database differs after them."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl

from ciharness.browser.snapshot import Exchange
from ciharness.browser.values import NUMBER, Input
from ciharness.browser.words import spaced
from ciharness.database.column_names import LOG_TABLE, STAMP, snake
from ciharness.database.schema import Column, Row

Tables = Mapping[str, list[Row]]
Schema = Mapping[str, Mapping[str, Column]]


@dataclass(frozen=True)
class RowChange:
    table: str
    old: Row | None
    new: Row | None

    @property
    def row(self) -> Row:
        return self.new or self.old or {}

    @property
    def columns(self) -> list[str]:
        """Those that got a new value, but for the stamps that any write may set."""
        changed = (name for name, cell in (self.new or {}).items() if not self.old or self.old[name] != cell)
        return [name for name in changed if not STAMP.fullmatch(snake(name))]

    @property
    def is_log(self) -> bool:
        return bool(LOG_TABLE.search(snake(self.table)))


@dataclass(frozen=True)
class Write:
    """One action, as the database and the network saw it."""

    before: Tables
    after: Tables
    schema: Schema
    calls: Sequence[Exchange] = ()
    page: str = ""
    """What the page says afterwards."""

    @cached_property
    def changes(self) -> list[RowChange]:
        return changes(self.before, self.after, self.schema)

    @cached_property
    def pairs(self) -> list[tuple[str, Any]]:
        return sent_pairs(self.calls)


def changes(before: Tables, after: Tables, schema: Schema) -> list[RowChange]:
    found = []
    for table, rows in after.items():
        if rows == before.get(table):
            continue
        keys = [name for name, column in schema.get(table, {}).items() if column.primary_key]
        old, new = (
            {repr([row[key] for key in keys] or row): row for row in side} for side in (before.get(table, []), rows)
        )
        found += [RowChange(table, old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)]
    return found


def as_number(value: object) -> Decimal | None:
    return Decimal(str(value)) if NUMBER.fullmatch(str(value)) else None


def holds_text(cell: object, typed: str) -> bool:
    """An app may trim a text, change its case or punctuation, or put it inside a longer one."""
    wanted, held = (re.sub(r"[\W_]+|^https?", "", str(text).lower()) for text in (typed, cell))
    return cell is not None and bool(wanted) and wanted in held


def _spellings(entry: Input) -> list[str]:
    if entry.trace != "date":
        return [entry.value.lower(), *(word.lower() for word in entry.value.split()[:1] if len(word) > 5)]
    if day := re.search(r"(\d{4})\D(\d\d?)\D(\d\d?)", entry.value):
        with contextlib.suppress(ValueError):
            middle = date(*map(int, day.groups()))
            return [day[0], *(str(middle + timedelta(days=shift)) for shift in (0, -1, 1))]  # Time zones.
    return [entry.value.partition(" ~ ")[0]]


def _pairs(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _pairs(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _pairs(inner, key)
    else:
        yield spaced(key), value


def sent_pairs(calls: Sequence[Exchange]) -> list[tuple[str, Any]]:
    """Each name and value that the requests carried."""
    pairs: list[tuple[str, Any]] = []
    for call in calls:
        pairs += [(spaced(name), value) for name, value in parse_qsl(call.url.partition("?")[2])]
        try:
            pairs += _pairs(json.loads(call.sent))
        except ValueError:
            parts = re.findall(r'name="([^"]+)"\r\n\r\n(.*?)\r\n--', call.sent) or parse_qsl(call.sent)
            pairs += [(spaced(name), value) for name, value in parts]
    return pairs


def sent_as(entry: Input, pairs: Sequence[tuple[str, Any]]) -> list[str]:
    """The names under which a value was sent."""
    if entry.trace == "number" and (number := as_number(entry.value)) is not None:
        return [name for name, value in pairs if as_number(value) in (number, number * 100, number / 100)]
    if entry.trace == "choice":
        return [
            name for name, value in pairs if str(value).lower() in {entry.value.lower(), entry.label.lower()} - {""}
        ]
    return [name for name, value in pairs if any(spelling in str(value).lower() for spelling in _spellings(entry))]


def fitting_table(entries: Sequence[Input], calls: Sequence[Exchange], schema: Schema) -> str | None:
    """The table that a request is plainly meant for: its path names it, or its values would make a row of it."""
    segments = {spaced(part).rstrip("s") for call in calls if call.writes for part in call.path.split("/")}
    pairs = sent_pairs(calls)
    keys = {name for entry in entries if entry.trace == "text" for name in sent_as(entry, pairs)}
    for table, columns in schema.items():
        names = {spaced(name) for name in columns}
        needed = {
            spaced(name)
            for name, column in columns.items()
            if column.kind == "text" and not (column.nullable or column.default or column.primary_key or column.allowed)
        }
        is_named = spaced(table).rstrip("s") in segments
        if keys and ((is_named and keys & names) or needed <= keys <= names):
            return table
    return None
