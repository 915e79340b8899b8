"""Which stored rows a control stands for, and how rows hang together."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ciharness.database.column_names import is_coded, snake
from ciharness.database.schema import Column, Row
from ciharness.gate.checks.persistence import Schema, Tables

PAGE_WORDS = ("", "id", "edit", "update", "detail", "details", "view", "show")
PARENT = re.compile(r"(parent|reply_to|root|super)(_\w+)?|pid")


@dataclass(frozen=True)
class OwnRows:
    table: str | None = None
    """The table that the page's row is from. None where the gate cannot tell."""
    shown: Mapping[str, list[Row]] = field(default_factory=dict)
    """Every row whose text it shows, such as an order's customer."""

    @property
    def rows(self) -> list[Row]:
        return self.shown[self.table] if self.table else []


def is_in(cell: object, text: str) -> bool:
    """Whether the text shows the whole of a cell that is long enough to tell a row by."""
    if not isinstance(cell, str) or len(cell.strip()) < (3 if cell.isascii() else 2):
        return False
    mark, text = cell.strip().lower(), text.lower()
    return mark in text and bool(re.search(rf"(?<![a-z0-9]){re.escape(mark)}(?![a-z0-9])", text))


def refers(table: str, row: Row, parent_table: str, parent: Row, schema: Schema) -> bool:
    """By a foreign key, or by a column that is named as one."""
    for name, column in schema[table].items():
        if (cell := row[name]) is None:
            continue
        if column.foreign_key:
            if column.foreign_key[0] == parent_table and parent.get(column.foreign_key[1]) == cell:
                return True
        elif table == parent_table:
            if PARENT.fullmatch(snake(name)) and cell == parent.get("id"):
                return True
        elif _is_named_after(name, parent_table) and str(cell) in map(str, parent.values()):
            return True
    return False


def _is_named_after(column: str, table: str) -> bool:
    stem = re.sub(r"_(id|no|code|key|name)$", "", snake(column))
    polymorphic = stem in ("target", "entity", "object", "ref", "owner", "item")
    return stem != "id" and (polymorphic or stem.split("_")[-1].rstrip("y") in snake(table))


def _best_matches(rows: list[Row], columns: Mapping[str, Column], text: str) -> tuple[list[Row], int]:
    """The rows that the text fits best, and how many characters of them it shows."""
    names = [name for name, column in columns.items() if not is_coded(column)]
    marks = [frozenset((name, row[name]) for name in names if is_in(row[name], text)) for row in rows]
    kinds = set(marks) - {frozenset()}
    best = {each for each in kinds if not any(each < other for other in kinds)}
    size = max((sum(len(cell) for _, cell in each) for each in best), default=0)
    return [row for row, each in zip(rows, marks, strict=True) if each in best], size


def own_rows(text: str, tables: Tables, schema: Schema, declared: str | None = None) -> OwnRows:
    """`text` is that of a row on the page. `declared` is the table that the app file names for the control."""
    matches = {table: _best_matches(rows, schema[table], text) for table, rows in tables.items()} if text else {}
    shown = {table: rows for table, (rows, _) in matches.items() if rows}
    if declared:
        return OwnRows(declared if declared in shown else None, shown)

    def is_only_referred_to(table: str) -> bool:
        return any(
            matches[other][1] * 2 >= matches[table][1] and refers(other, row, table, parent, schema)
            for other, rows in shown.items()
            if other != table
            for row in rows[:5]
            for parent in shown[table][:5]
        )

    subjects = [table for table in shown if not is_only_referred_to(table)]
    return OwnRows(max(subjects, key=lambda table: matches[table][1], default=None), shown)


def addressed_rows(address: str, text: str, tables: Tables, schema: Schema) -> OwnRows:
    """The record of a page such as /orders/7: its table and key are in the address, and its text on the page."""
    parts = [part for part in re.split(r"[/?&=#]", address.split("/", 3)[-1]) if part not in PAGE_WORDS]
    keyed = {
        table: [row for row in rows if any(str(row[name]) in keys for name in _keys(schema[table]))]
        for table, rows in tables.items()
        if (keys := {key for name, key in pairwise(parts) if _is_named_after(name, table)})
    }
    return own_rows(text, keyed, schema)


def prefilled_row(values: Sequence[str], tables: Tables, schema: Schema) -> OwnRows:
    """The one row that holds what a form's fields opened with."""
    own = own_rows("\n".join(value for value in values if len(value) > 3), tables, schema)
    is_exact = len(own.rows) == 1 and any(
        cell in values for cell in own.rows[0].values() if isinstance(cell, str) and cell
    )
    return own if is_exact else OwnRows()


def _keys(columns: Mapping[str, Column]) -> list[str]:
    keys = [name for name, column in columns.items() if column.primary_key]
    return keys if len(keys) == 1 else []
