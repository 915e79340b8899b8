"""The app as the gate meets it: an address, and perhaps a database, logs and source files behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ciharness.app.server import RunningStack
from ciharness.browser.saved_login import Identity
from ciharness.browser.words import spaced
from ciharness.database.data import Data
from ciharness.database.schema import Column
from ciharness.gate.checks.listing import Records
from ciharness.gate.checks.persistence import Schema, Tables
from ciharness.model.app_file import AppFile


@dataclass
class Site:
    url: str
    origins: Sequence[str]
    app: AppFile = field(default_factory=AppFile)
    root: Path | None = None
    stack: RunningStack | None = None
    read_only: bool = False
    """Its data is live, so no request may write."""
    saved_login: Identity | None = None

    @property
    def is_live(self) -> bool:
        """The gate did not start it, so its data and accounts are real."""
        return self.stack is None

    _indexed: list[Records] = field(default_factory=list, init=False, repr=False)

    @property
    def data(self) -> Data | None:
        return self.stack.data if self.stack else None

    @property
    def front_folder(self) -> str:
        """A back end that serves the pages itself may keep them anywhere."""
        return self.app.frontend.cwd if self.app.frontend else "."

    @cached_property
    def schema(self) -> Schema:
        return {name: table.columns for name, table in self.data.tables.items()} if self.data else {}

    @cached_property
    def seeded(self) -> Tables:
        """Every row as it is after seeding."""
        self.restore()
        return self.dump()

    @cached_property
    def texts(self) -> frozenset[str]:
        """The free text in the database."""
        cells = (
            cell
            for table, rows in self.seeded.items()
            for row in rows[:500]
            for name, cell in row.items()
            if not self.schema[table][name].allowed
        )
        return frozenset(cell for cell in cells if isinstance(cell, str))

    def columns(self, tables: Sequence[str]) -> dict[str, tuple[Column, list[str]]]:
        """By spaced name, each column and values that it takes. Where names clash, the first table given wins."""
        found: dict[str, tuple[Column, list[str]]] = {}
        for table in [*tables, *self.schema]:
            for column in self.schema.get(table, {}).values():
                source, name = column.foreign_key or (table, column.name)
                values = column.allowed or [row[name] for row in self.seeded.get(source, [])[:5]]
                if not column.primary_key:
                    found.setdefault(spaced(column.name), (column, [str(v) for v in values if v is not None]))
        return found

    def records(self, tables: Tables | None = None) -> Records:
        """The given rows, or the present ones, indexed. Most actions change none, so the last two are kept."""
        tables = self.dump() if tables is None else tables
        found = next((records for records in self._indexed if records.tables == tables), None)
        found = found or Records(tables, self.schema)
        self._indexed = [found, *(records for records in self._indexed if records is not found)][:2]
        return found

    def dump(self) -> Tables:
        return self.data.dump() if self.data else {}

    def restore(self) -> None:
        if self.data:
            self.data.restore()

    def alive(self) -> bool:
        return self.stack is None or self.stack.alive()

    def log_tail(self, side: str) -> str:
        return self.stack.log_tail(side, 30_000) if self.stack else ""
