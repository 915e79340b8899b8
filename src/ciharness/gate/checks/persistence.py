"""Whether the database holds what was saved, and has lost what was deleted."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, Literal
from urllib.parse import parse_qsl

from ciharness.browser.snapshot import Exchange
from ciharness.browser.values import NUMBER, Input, column_for
from ciharness.browser.words import spaced
from ciharness.database.schema import Column, Row

Tables = Mapping[str, list[Row]]
Schema = Mapping[str, Mapping[str, Column]]
PersistenceResult = Literal["stored", "dropped", "unsent", "unknown"]
"""`dropped` reached the server and not the database; `unsent` never left the page."""


@dataclass(frozen=True)
class RowChange:
    table: str
    old: Row | None
    new: Row | None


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


def _decimal(value: object) -> Decimal | None:
    return Decimal(str(value)) if NUMBER.fullmatch(str(value)) else None


def _has_number(wanted: Decimal, change: RowChange, columns: Mapping[str, Column]) -> bool:
    """As it is, as a share, in a smaller whole unit such as cents, or as the amount by which a balance moved."""
    for name, cell in (change.new or {}).items():
        if (number := _decimal(cell)) is not None:
            old = _decimal((change.old or {}).get(name)) or 0
            factors = (60, 100, 1000) if columns[name].kind == "integer" else ()
            if {abs(number), abs(number - old)} & {wanted, wanted / 100, *(wanted * factor for factor in factors)}:
                return True
        elif str(cell).startswith(("{", "[")) and re.search(rf"(?<![\d.]){wanted}(?!\d)", str(cell)):
            return True
    return False


def _spellings(entry: Input) -> list[str]:
    if entry.trace != "date":
        return [entry.value.lower(), *(word.lower() for word in entry.value.split()[:1] if len(word) > 5)]
    if day := re.search(r"(\d{4})\D(\d\d?)\D(\d\d?)", entry.value):
        with contextlib.suppress(ValueError):
            middle = date(*map(int, day.groups()))
            return [day[0], *(str(middle + timedelta(days=shift)) for shift in (0, -1, 1))]  # Time zones.
    return [entry.value.partition(" ~ ")[0]]


def _has_choice(entry: Input, change: RowChange, tables: Tables, schema: Schema) -> bool:
    for name, cell in (change.new or {}).items():
        parts = {str(cell).lower(), *re.split(r"[\s,;|\[\]\"']+", str(cell).lower())} - {""}
        if isinstance(cell, bool | Decimal):
            parts.add(f"{float(cell):g}")
        if {entry.value.lower(), entry.label.lower()} & parts:
            return True
        column = schema.get(change.table, {}).get(name)
        if column and column.foreign_key and entry.label:
            table, key = column.foreign_key
            parent = next((row for row in tables.get(table, []) if row.get(key) == cell), {})
            if any(isinstance(text, str) and len(text) > 1 and text in entry.label for text in parent.values()):
                return True
    return False


def is_stored(entry: Input, written: Sequence[RowChange], tables: Tables, schema: Schema) -> bool:
    if entry.trace == "number" and (number := _decimal(entry.value)) is not None:
        return any(_has_number(abs(number), change, schema[change.table]) for change in written)
    if entry.trace == "choice":
        return any(_has_choice(entry, change, tables, schema) for change in written)
    cells = [str(cell).lower() for change in written for cell in (change.new or {}).values()]
    return any(spelling in cell for spelling in _spellings(entry) for cell in cells)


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
    if entry.trace == "number" and (number := _decimal(entry.value)) is not None:
        return [name for name, value in pairs if _decimal(value) in (number, number * 100, number / 100)]
    if entry.trace == "choice":
        return [
            name for name, value in pairs if str(value).lower() in {entry.value.lower(), entry.label.lower()} - {""}
        ]
    return [name for name, value in pairs if any(spelling in str(value).lower() for spelling in _spellings(entry))]


def _is_on(value: object) -> bool:
    return str(value).lower() not in ("0", "false", "none", "", "n", "no", "off", "b'\\x00'")


def _flag_result(
    entry: Input, written: Sequence[RowChange], pairs: Sequence[tuple[str, Any]], schema: Schema
) -> PersistenceResult:
    for change in written:
        column = column_for(
            entry.widget, {spaced(name): column for name, column in schema.get(change.table, {}).items()}
        )
        if change.new and column and column.kind == "boolean" and entry.widget.kind == "checkbox":
            if _is_on(change.new[column.name]) == bool(entry.value):
                return "stored"
            sent = any(name == spaced(column.name) and _is_on(value) == bool(entry.value) for name, value in pairs)
            return "dropped" if sent else "unsent"
    return "unknown"


def persistence_result(
    entry: Input, written: Sequence[RowChange], calls: Sequence[Exchange], tables: Tables, schema: Schema
) -> PersistenceResult:
    """What became of one field's value. Only text is sure to be stored as it was typed, so the rest needs more."""
    pairs = sent_pairs(calls)
    if entry.trace == "flag":
        return _flag_result(entry, written, pairs, schema)
    if entry.trace == "none":
        return "unknown"
    if is_stored(entry, written, tables, schema):
        return "stored"
    names = sent_as(entry, pairs)
    if not entry.value:  # A library's option whose value the gate could not read.
        return "unknown"
    if entry.trace == "text":
        return "dropped" if names or any(call.carries(entry.value) for call in calls) else "unsent"
    columns = {spaced(name): column for change in written for name, column in schema.get(change.table, {}).items()}
    named = [columns.get(name) for name in names] if names else [column_for(entry.widget, columns)]
    if entry.trace == "number" and any(column and _is_in_cents(entry, column, written) for column in named):
        return "unsent"
    untouched = any(column and _is_untouched(column, written) for column in named)
    return "unknown" if not untouched else "dropped" if names else "unsent"


def _is_in_cents(entry: Input, column: Column, written: Sequence[RowChange]) -> bool:
    """A column with decimals holds the amount itself, so a hundred times that is a mix-up of units."""
    cells = (_decimal(change.new.get(column.name)) for change in written if change.new)
    return any(cell and cell / 100 == _decimal(entry.value) for cell in cells)


def _is_untouched(column: Column, written: Sequence[RowChange]) -> bool:
    """Whether the column holds what it would without the save. Anything else may be our value, transformed."""
    for change in written:
        if change.new and column.name in change.new:
            cell = change.new[column.name]
            if change.old:
                return bool(cell == change.old[column.name])
            return cell in (None, "", 0) or bool(column.allowed) or str(cell) in (column.default or "")
    return False


def removals(written: Sequence[RowChange], table: str | None) -> list[RowChange]:
    """Rows that are gone, or changed as a soft delete would."""
    return [change for change in written if change.old and table in (None, change.table)]


def wrong_row(row_text: str, removed: Sequence[RowChange], after: Tables) -> bool:
    """Whether another row went in place of the one whose text this is."""

    def is_shown(row: Row, others: Sequence[Row]) -> bool:
        marks = [(name, cell) for name, cell in row.items() if isinstance(cell, str) and len(cell) > 4]
        return any(cell in row_text and all(other[name] != cell for other in others) for name, cell in marks)

    gone = [change for change in removed if change.old and not change.new]
    if len(gone) != 1 or len(removed) != 1 or gone[0].old is None:
        return False
    left, old = after[gone[0].table], gone[0].old
    spared = any(is_shown(row, [old, *(other for other in left if other is not row)]) for row in left[:200])
    return spared and not is_shown(old, left)
