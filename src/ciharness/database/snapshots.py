"""Copies of a database's rows that can be put back while the app holds connections to it."""

import sqlite3
import time
from collections.abc import Callable

from sqlalchemy.exc import OperationalError

from ciharness.database.own import end_mysql_transactions
from ciharness.database.schema import Table
from ciharness.database.sql import LOCK_SECONDS, Sql
from ciharness.errors import StackFailed
from ciharness.messages import message

PutBack = Callable[[], None]


def take_snapshot(sql: Sql, tables: list[Table]) -> PutBack:
    """Servers' id counters are not wound back: that takes locks which an idle connection of the app can hold."""
    return {"sqlite": _sqlite, "postgresql": _postgres, "mysql": _mysql}[sql.dialect](sql, tables)


def _written(table: Table) -> list[str]:
    return [name for name, column in table.columns.items() if not column.generated]


def _sqlite(sql: Sql, _: list[Table]) -> PutBack:
    copy = sqlite3.connect(":memory:", check_same_thread=False)
    _copy_pages(sql.driver, copy)
    return lambda: _copy_pages(copy, sql.driver)


def _copy_pages(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    deadline = time.monotonic() + LOCK_SECONDS

    def give_up_when_late(status: int, *_: int) -> None:
        if status != sqlite3.SQLITE_DONE and time.monotonic() > deadline:
            raise sqlite3.OperationalError(message("seeding.open_transaction"))

    try:
        source.backup(target, progress=give_up_when_late, sleep=0.01)
    except sqlite3.Error as error:
        raise StackFailed("seed-error", message("seeding.not_copied", reason=error.args[0])) from error


def _postgres(sql: Sql, tables: list[Table]) -> PutBack:
    schema = sql.name(sql.run("SELECT current_schema()")[0][0])
    names = [f"{schema}.{sql.name(table.name)}" for table in tables]
    rows = [[row for (row,) in sql.run(f"SELECT ROW(t.*)::text FROM {name} t")] for name in names]
    # Foreign keys are checked when a statement ends, so one statement for all tables needs no order and no rights.
    delete = ", ".join(f"step{index} AS (DELETE FROM {name})" for index, name in enumerate(names))
    insert = ", ".join(
        f"step{index} AS (INSERT INTO {name} ({sql.names(_written(table))}) OVERRIDING SYSTEM VALUE"
        f" SELECT {sql.names(_written(table))} FROM unnest(%s::text[]::{name}[]))"
        for index, (name, table) in enumerate(zip(names, tables, strict=True))
    )
    superuser = sql.run("SHOW is_superuser") == [("on",)]
    triggers = sql.run(
        "SELECT format('ALTER TABLE %%s {} TRIGGER %%I', tgrelid::regclass, tgname) FROM pg_trigger"
        " WHERE NOT tgisinternal AND tgenabled = 'O' AND NOT %s",
        superuser,
    )

    def put_back() -> None:
        with sql.transaction():
            sql.run("SET LOCAL session_replication_role = replica" if superuser else "SET CONSTRAINTS ALL IMMEDIATE")
            for (switch,) in triggers:
                sql.run(sql.verbatim(switch).replace("{}", "DISABLE", 1))
            sql.run(f"WITH {delete} SELECT 1")
            sql.run(f"WITH {insert} SELECT 1", *rows)
            for (switch,) in triggers:
                sql.run(sql.verbatim(switch).replace("{}", "ENABLE", 1))

    def end_transactions() -> None:
        sql.run(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database()"
            " AND backend_type = 'client backend' AND pid <> pg_backend_pid() AND xact_start IS NOT NULL"
        )

    return _insisting(put_back, end_transactions)


def _mysql(sql: Sql, tables: list[Table]) -> PutBack:
    def read(table: Table) -> list[tuple[object, ...]]:
        return sql.run(f"SELECT {sql.names(_written(table))} FROM {sql.name(table.name)}")

    saved = [(table, read(table)) for table in tables]

    def put_back() -> None:
        with sql.transaction():
            for _ in range(3):  # MySQL cannot switch triggers off, so a later pass undoes what they did
                changed = [(table, rows) for table, rows in saved if read(table) != rows]
                for table, rows in changed:
                    sql.run(f"DELETE FROM {sql.name(table.name)}")
                    marks = ", ".join(["%s"] * len(_written(table)))
                    insert = f"INSERT INTO {sql.name(table.name)} ({sql.names(_written(table))}) VALUES ({marks})"
                    if rows:
                        sql.connection.exec_driver_sql(insert, rows)
                if not changed:
                    break

    return _insisting(put_back, lambda: end_mysql_transactions(sql))


def _insisting(put_back: PutBack, end_transactions: Callable[[], None]) -> PutBack:
    """An app that forgets to commit keeps its locks for ever. Ending that session loses only what it never saved."""

    def insist() -> None:
        try:
            put_back()
        except OperationalError:
            end_transactions()
            put_back()

    return insist
