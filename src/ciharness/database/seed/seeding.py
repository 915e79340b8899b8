"""Fills a migrated database: the app's own seed SQL, then sentinel rows in foreign-key order."""

import os
import sqlite3
from datetime import date
from pathlib import Path
from typing import Any

import psycopg
import pymysql

from ciharness.database.cells import to_stored
from ciharness.database.data import Data, read_rows
from ciharness.database.reflection import read_tables
from ciharness.database.schema import Column, Row, Table
from ciharness.database.seed.constraint_repair import CheckRepair
from ciharness.database.seed.owners import find_owners
from ciharness.database.seed.rows import Planner
from ciharness.database.seed.values import Inventor
from ciharness.database.sql import Sql, failing_as, reason
from ciharness.errors import BadInput, StackFailed
from ciharness.messages import message
from ciharness.model.app_file import AppFile
from ciharness.sandbox.seam import current
from ciharness.system.yaml_file import read_text

MAX_SCRIPT_BYTES = 32 * 1024 * 1024


def read_seed_scripts(names: list[str], root: Path) -> list[tuple[str, str]]:
    """Each with its text. Call it before the app starts, which could swap a file between the check and the reading."""
    scripts = []
    for name in names:
        if not current().may_use(root / name):
            raise StackFailed("seed-error", message("sandbox.blocked_read", path=os.path.realpath(root / name)))
        if (root / name).is_fifo():
            raise _failed(name, message("app_file.no_file.cause", value=repr(name)))
        try:
            scripts.append((name, read_text(root / name, limit=MAX_SCRIPT_BYTES)))
        except BadInput as error:
            raise _failed(name, error.message) from error
    return scripts


def _failed(script: str, why: str) -> StackFailed:
    return StackFailed("seed-error", message("seeding.script", name=script, reason=why), script)


def run_seed_scripts(sql: Sql, scripts: list[tuple[str, str]]) -> None:
    for name, text in scripts:
        try:
            _run_script(sql, text)
        except (sqlite3.Error, psycopg.Error, pymysql.Error) as error:
            raise _failed(name, reason(error)) from error
    if scripts and sql.dialect == "postgresql":
        _advance_sequences(sql)


def _run_script(sql: Sql, script: str) -> None:
    if sql.dialect == "sqlite":
        sql.driver.executescript(script)
    else:
        with sql.driver.cursor() as cursor:
            cursor.execute(script)
            while cursor.nextset():  # MySQL reports a later statement's failure only when asked for its result
                pass
    sql.driver.commit()


def seed_sentinels(sql: Sql, app: AppFile, today: date | None = None) -> Data:
    assert app.database
    with failing_as("seed-error", message("seeding.not_seeded")):
        tables = read_tables(sql, app)
        existing = {name: read_rows(sql, table) for name, table in tables.items()}
        planner = Planner(tables, find_owners(app, tables, existing), Inventor(today or date.today()), existing, {})
        for group in _in_order({name: table for name, table in tables.items() if name not in app.database.unseeded}):
            names = [f"`{table.name}`" for table in group]
            with failing_as("seed-error", message("seeding.refused", tables=names), message("seeding.advice")):
                _seed_group(sql, group, planner)
        if sql.dialect == "postgresql":
            _advance_sequences(sql)
        # Read back, for what generated columns and triggers made of the rows.
        sentinels = {name: _as_stored(sql, tables[name], rows) for name, rows in sorted(planner.sentinels.items())}
        return Data(sql, tables, {name: rows for name, rows in sentinels.items() if rows}, planner.owners)


def _in_order(tables: dict[str, Table]) -> list[list[Table]]:
    """Parents before children. The tables of a cycle form one group."""

    def ancestors(name: str) -> set[str]:
        seen, waiting = {name}, [name]
        while waiting:
            parents = {link.table for link in tables[waiting.pop()].references if link.table in tables} - seen
            seen |= parents
            waiting += parents
        return seen

    groups: dict[frozenset[str], list[Table]] = {}
    for name, table in tables.items():
        groups.setdefault(frozenset(ancestors(name)), []).append(table)
    return [groups[reach] for reach in sorted(groups, key=len)]


def _seed_group(sql: Sql, group: list[Table], planner: Planner) -> None:
    for table in group:
        planner.existing[table.name] = read_rows(sql, table)  # a parent's trigger may have added some
        planner.sentinels[table.name] = planner.own_values(table)
    for table in group:
        planner.link(table)
    inserts = [insert for table in group if (insert := _insert(sql, table, planner))]
    if sql.dialect == "postgresql" and len(inserts) > 1:
        # Foreign keys are checked when a statement ends, so a cycle must go in as one.
        steps = ", ".join(f"step{index} AS ({statement})" for index, (statement, _) in enumerate(inserts))
        inserts = [(f"WITH {steps} SELECT 1", [value for _, values in inserts for value in values])]
    for statement, values in inserts:
        sql.run(statement, *values)


def _insert(sql: Sql, table: Table, planner: Planner) -> tuple[str, list[Any]] | None:
    every = sql.run(f"SELECT {sql.names(table.columns)} FROM {sql.name(table.name)} LIMIT 20")
    samples = {name: cell for row in every for name, cell in zip(table.columns, row, strict=True) if cell is not None}

    def stored(column: Column, value: Any) -> Any:
        return to_stored(column, value, sql.dialect, samples.get(column.name))

    def parents(column: Column) -> list[Any]:
        assert column.foreign_key
        parent, key = column.foreign_key
        rows = planner.sentinels.get(parent) or planner.existing[parent][:10]
        return [row[key] for row in rows if key in row] + [None] * column.nullable

    repair = CheckRepair(sql, table, stored)
    rows = planner.sentinels[table.name] = [repair.repaired(row, parents) for row in planner.sentinels[table.name]]
    if not rows:
        return None
    # A type that we cannot fill is left to its default.
    columns = [
        table.columns[name] for name in rows[0] if table.columns[name].kind != "other" or rows[0][name] is not None
    ]
    marks = ", ".join([f"({', '.join([sql.mark] * len(columns))})"] * len(rows))
    override = "OVERRIDING SYSTEM VALUE " if sql.dialect == "postgresql" else ""
    statement = f"INSERT INTO {sql.name(table.name)} ({sql.names(c.name for c in columns)}) {override}VALUES {marks}"
    return statement, [stored(column, row[column.name]) for row in rows for column in columns]


def _as_stored(sql: Sql, table: Table, planned: list[Row]) -> list[Row]:
    present = read_rows(sql, table)
    found = []
    for row in planned:
        key = [name for name in table.primary_key or row if name in row]
        found.append(next((other for other in present if all(other[name] == row[name] for name in key)), row))
    return found


def _advance_sequences(sql: Sql) -> None:
    """PostgreSQL alone does not move a counter past a key that was given by hand."""
    counted = sql.run(r"""
        SELECT table_name, column_name, coalesce(
            pg_get_serial_sequence(quote_ident(table_name), column_name),
            substring(column_default FROM '^nextval\(''(.+)''::regclass\)$'))
        FROM information_schema.columns
        WHERE table_schema = current_schema() AND data_type IN ('smallint', 'integer', 'bigint')""")
    for table, column, sequence in counted:
        if sequence:
            highest = f"max({sql.name(column)})"
            last = "coalesce(pg_sequence_last_value(%s::regclass), 0)"
            sql.run(
                f"SELECT setval(%s::regclass, {highest}) FROM {sql.name(table)} HAVING {highest} > {last}",
                sequence,
                sequence,
            )
