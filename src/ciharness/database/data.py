"""The gate's view of the seeded database."""

import logging
import threading
from collections.abc import Sequence
from typing import Any

from sqlalchemy.exc import DBAPIError

from ciharness.database.cells import from_stored
from ciharness.database.reflection import read_tables
from ciharness.database.schema import Column, Row, Table
from ciharness.database.seed.owners import Owners
from ciharness.database.seed.twins import insert_twins
from ciharness.database.snapshots import take_snapshot
from ciharness.database.sql import Sql, failing_as, reason
from ciharness.messages import message
from ciharness.model.app_file import AppFile, Database
from ciharness.model.record import Engine

log = logging.getLogger(__name__)


class Data:
    """Values are the same on every engine: see `cells.from_stored`."""

    def __init__(self, sql: Sql, tables: dict[str, Table], sentinels: dict[str, list[Row]], owners: Owners) -> None:
        self._sql = sql
        self._owners = owners
        self._lock = threading.RLock()
        self.tables = tables
        self.sentinels = sentinels
        """The seeded rows of each table that has any, in the order of their keys."""
        self.checkpoint()

    def columns(self, table: str) -> dict[str, Column]:
        return self.tables[table].columns

    def sentinels_of(self, table: str, account: str | None) -> list[Row]:
        """The seeded rows that belong to the account, or all of them where it has none of its own in the table."""
        rows, facts = self.sentinels.get(table, []), self.tables[table]
        if account is None or account not in self._owners.rows:
            return rows
        keys = [(link, key) for link in facts.references if (key := self._owners.parent(facts, link, account))]
        own = [row for row in rows if any(tuple(row[name] for name in link.columns) == key for link, key in keys)]
        return own or rows

    def dump(self) -> dict[str, list[Row]]:
        """Every committed row of every table, but for those of migration tools."""
        with self._lock, failing_as("seed-error", message("seeding.not_read")):
            return {name: read_rows(self._sql, table) for name, table in self.tables.items()}

    def add_twins(self, table: str, originals: Sequence[int]) -> dict[Any, Any]:
        """See `insert_twins`; `restore` takes them away. A table that refuses one gets none."""
        facts = self.tables[table]
        if len(facts.primary_key) != 1 or not originals:
            return {}
        with self._lock:
            try:
                with self._sql.transaction():
                    return insert_twins(self._sql, facts, read_rows(self._sql, facts), originals)
            except DBAPIError as error:
                log.debug("%s takes no twins: %s", table, reason(error))
                return {}

    def checkpoint(self) -> None:
        """Makes the present state the one that `restore` returns to: after a login that is kept in a table, say."""
        with self._lock, failing_as("seed-error", message("seeding.not_read")):
            self._put_back = take_snapshot(self._sql, list(self.tables.values()))
            self._saved = self.dump()

    def restore(self) -> None:
        """Back to the state just after seeding. It writes nothing when nothing changed."""
        with self._lock, failing_as("seed-error", message("seeding.not_restored")):
            if self.dump() != self._saved:
                self._put_back()


def unseeded_data(sql: Sql, engine: Engine) -> Data:
    """The database as it is. What the app file says of tables is for sentinels, and may name some yet to be built."""
    bare = AppFile(database=Database(engine=engine))
    with failing_as("seed-error", message("scenarios.unreadable")):
        return Data(sql, read_tables(sql, bare), {}, Owners(bare, None, {}))


def read_rows(sql: Sql, table: Table) -> list[Row]:
    order = f" ORDER BY {sql.names(table.primary_key)}" if table.primary_key else ""
    rows = sql.run(f"SELECT {sql.names(table.columns)} FROM {sql.name(table.name)}{order}")
    columns = table.columns.values()
    return [{column.name: from_stored(column, cell) for column, cell in zip(columns, row, strict=True)} for row in rows]
