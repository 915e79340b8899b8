"""The records that a page holds in its own state, as tables. They stand in for a database where there is none."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ciharness.browser.values import Input
from ciharness.database.cells import from_stored
from ciharness.database.column_names import EXCLUSIVE, POSITION, snake
from ciharness.database.schema import Column, Kind, Row
from ciharness.gate.checks.listing import Records
from ciharness.gate.checks.own_row import OwnRows
from ciharness.gate.checks.persistence import RowChange, Schema, Tables, Write, as_number, holds_text
from ciharness.gate.checks.written_values import TracedValue, trace_values

Collections = Mapping[str, Sequence[Mapping[str, Any]]]
"""Arrays of records, as js/state.js finds them."""

TEXT_KINDS: tuple[tuple[Kind, str], ...] = (("date", r"\d{4}-\d\d-\d\d"), ("datetime", r"\d{4}-\d\d-\d\d(T\d\d:.*)?"))


def _kind(cells: Sequence[object]) -> Kind:
    types = set(map(type, cells))
    if types == {bool}:
        return "boolean"
    if types and types <= {int, float}:
        return "integer" if types == {int} else "decimal"
    if types - {str}:
        return "other"
    dated = (kind for kind, form in TEXT_KINDS if cells and all(re.fullmatch(form, str(cell)) for cell in cells))
    return next(dated, "text")


def _schema(*states: Collections) -> Schema:
    schema: dict[str, dict[str, Column]] = {}
    for table in dict.fromkeys(table for state in states for table in state):
        records = [record for state in states for record in state.get(table, [])]
        schema[table] = {"id": Column("id", "other", "other", primary_key=True)}
        for name in dict.fromkeys(name for record in records for name in record if name != "id"):
            kind = _kind([record[name] for record in records if record.get(name) not in (None, "")])
            schema[table][name] = Column(name, kind, kind)
    return schema


def _tables(state: Collections, schema: Schema) -> Tables:
    def row(table: str, record: Mapping[str, Any]) -> Row:
        return {name: from_stored(column, record.get(name)) for name, column in schema[table].items()}

    return {table: [row(table, record) for record in state.get(table, [])] for table in schema}


def held_records(collections: Collections) -> Records:
    """A collection whose records a longer one has too, as a filtered list's are, is left out."""
    whole: dict[str, Sequence[Mapping[str, Any]]] = {}
    for name, records in sorted(collections.items(), key=lambda pair: -len(pair[1])):
        if not any(all(_is_among(record, longer) for record in records) for longer in whole.values()):
            whole[name] = records
    schema = _schema(whole)
    return Records(_tables(whole, schema), schema)


def _is_among(record: Mapping[str, Any], records: Sequence[Mapping[str, Any]]) -> bool:
    twins = (other for other in records if other["id"] == record["id"])
    return any(other.items() <= record.items() or record.items() <= other.items() for other in twins)


def held_write(before: Collections, after: Collections, page: str) -> Write:
    """Collections that went with their component, or whose ids repeat, cannot be compared."""
    states = [
        {name: rows for name, rows in state.items() if name in after and len({r["id"] for r in rows}) == len(rows)}
        for state in (before, after)
    ]
    schema = _schema(*states)
    return Write(_tables(states[0], schema), _tables(states[1], schema), schema, page=page)


def mishandled(entries: Sequence[Input], write: Write) -> list[TracedValue]:
    """The values that the saved record has a place for, and holds wrongly or not at all."""
    texts = [entry.value for entry in entries if entry.trace == "text" and len(entry.value) > 4]
    saved = [c for c in write.changes if any(holds_text(c.row[name], text) for name in c.columns for text in texts)]
    if len(saved) != 1:
        return []
    table, old, new = saved[0].table, saved[0].old, saved[0].row
    own = Write({table: [old] if old else []}, {table: [new]}, write.schema, page=write.page)
    cells = [cell for rows in write.after.values() for row in rows for cell in row.values()]

    def is_wrong(value: TracedValue) -> bool:
        entry = value.entry
        if entry.trace == "text" and value.result in ("unsent", "altered"):
            is_elsewhere = any(holds_text(cell, entry.value) for cell in (*cells, write.page))
            return value.cell is not None and not is_elsewhere
        is_cents = value.cell and entry.trace == "number" and value.cell.value == (as_number(entry.value) or 0) * 100
        return entry.trace in ("text", "number", "date") and value.result in ("misplaced", "altered") and not is_cents

    return list(filter(is_wrong, trace_values(entries, own)))


def moved_alike(write: Write, own: OwnRows) -> list[RowChange]:
    """The other records that got the same change as the control's own, or were switched along with it."""
    edits = [change for change in write.changes if change.table == own.table and change.old and change.new]
    mine = next((change for change in edits if change.old in own.rows), None)
    names = [name for name in (mine.columns if mine else ()) if not POSITION.search(snake(name))]

    def follows(other: RowChange, name: str) -> bool:
        assert mine
        was, now = (other.old or {})[name], other.row[name]
        if isinstance(now, bool):
            return bool(was) != now and not EXCLUSIVE.search(snake(name))
        return bool(was != now == mine.row[name])

    return [other for other in edits if other is not mine and names and all(follows(other, name) for name in names)]
