"""Makes a short table long, with twins of its rows: what a page shows of a row, it must show of its twins."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any

from ciharness.database import column_names
from ciharness.database.cells import from_stored, to_stored
from ciharness.database.schema import FIRST_SENTINEL_KEY, Column, Row, Table
from ciharness.database.seed.values import Inventor
from ciharness.database.sql import Sql


def insert_twins(sql: Sql, table: Table, rows: Sequence[Row], originals: Sequence[int]) -> dict[Any, Any]:
    """Adds a twin for each of `originals`, which are places in `rows`. Returns each twin's key, with its original's.

    A twin differs in its key, in the texts that tell rows apart, in what must be unique, and by some seconds.
    """
    (key,) = table.primary_key
    stored = sql.run(f"SELECT {sql.names(table.columns)} FROM {sql.name(table.name)} ORDER BY {sql.name(key)}")
    written = [column for column in table.columns.values() if not column.generated]
    fresh = {column.name: values for column in written if (values := _fresh(table, column, rows, len(originals)))}
    if key not in fresh:
        return {}
    override = "OVERRIDING SYSTEM VALUE " if sql.dialect == "postgresql" else ""
    for number, place in enumerate(originals):
        samples = dict(zip(table.columns, stored[place], strict=True))
        own = {name: values[number % len(values)] for name, values in fresh.items() if samples[name] is not None}
        # With equal times, an order by time would leave the database free to page as it likes.
        moments = ((name, cell) for name, cell in rows[place].items() if isinstance(cell, datetime) and name not in own)
        own |= {name: cell + timedelta(seconds=number + 1) for name, cell in moments}
        cells = ", ".join(sql.mark if column.name in own else sql.name(column.name) for column in written)
        values = [to_stored(c, own[c.name], sql.dialect, samples[c.name]) for c in written if c.name in own]
        sql.run(
            f"INSERT INTO {sql.name(table.name)} ({sql.names(column.name for column in written)}) {override}"
            f"SELECT {cells} FROM {sql.name(table.name)} WHERE {sql.name(key)} = {sql.mark}",
            *values,
            samples[key],
        )
    keys = (from_stored(table.columns[key], value) for value in fresh[key])
    return {twin: rows[place][key] for twin, place in zip(keys, originals, strict=False)}


def _fresh(table: Table, column: Column, rows: Sequence[Row], count: int) -> list[Any]:
    """Values that no row has. None are needed where twins may be alike."""
    present = [row[column.name] for row in rows if row[column.name] is not None]
    if column.foreign_key or column_names.is_coded(column):
        return []
    if column.primary_key and column.kind == "integer":
        first = max([FIRST_SENTINEL_KEY, *present]) + 1
        return list(range(first, first + count))
    tells_apart = column.kind == "text" and len(set(present)) == len(present)
    if not (tells_apart or column.unique or column.primary_key):
        return []
    values = Inventor(date.today()).values(table, column, count, present, present)
    return values[1::2] + values[::2]
