"""Plans the sentinel rows of a table: how many, their own values, and the rows that they refer to."""

from dataclasses import dataclass
from itertools import islice, product
from typing import Any

from ciharness.database import column_names
from ciharness.database.cells import from_stored
from ciharness.database.schema import FIRST_SENTINEL_KEY, Column, Reference, Row, Table
from ciharness.database.seed.owners import Owners
from ciharness.database.seed.values import Inventor, shuffled
from ciharness.errors import StackFailed
from ciharness.messages import message

ROWS = 4
ROWS_AN_OWNER = 3
MOST_CHOICES = 10
"""A longer list of allowed values is not shown in full, lest the rows spill onto a second page. A status always is."""


@dataclass
class Planner:
    tables: dict[str, Table]
    owners: Owners
    inventor: Inventor
    existing: dict[str, list[Row]]
    """The rows that were there before a table's sentinels."""
    sentinels: dict[str, list[Row]]

    def own_values(self, table: Table) -> list[Row]:
        """Rows with all but their references. Integer keys ascend, and in their order no other column does."""
        rows: list[Row] = [{} for _ in range(self._count(table))]
        free = [column for column in table.columns.values() if not column.generated and not column.foreign_key]
        for turn, column in enumerate(free):
            values = self._column(table, column, len(rows), turn)
            rows = [row | {column.name: value} for row, value in zip(rows, values, strict=False)]
        return rows

    def owner(self, table: Table, index: int) -> str | None:
        accounts = self.owners.of(table)
        return accounts[index % len(accounts)] if accounts else None

    def link(self, table: Table) -> None:
        """Fills in the references of the table's planned rows, and drops a row that cannot be made unique."""
        planned, kept = self.sentinels[table.name], list[Row]()
        parents = [link.table for link in table.references]
        if (
            parents
            and column_names.ACCESS_TABLE.search(table.name.lower())
            and not any(map(self.sentinels.get, parents))
        ):
            planned = []  # it could only hand real rights to real roles
        for index, row in enumerate(planned):
            options = [self._parents(table, link, index) for link in table.references]
            for choice in islice(product(*options), 2000):
                linked = _joined(row, table.references, choice)
                if linked is not None and not _collides(table, linked, self.existing[table.name] + kept):
                    kept.append(linked)
                    break
        self.sentinels[table.name] = kept

    def _count(self, table: Table) -> int:
        counts = [ROWS, ROWS_AN_OWNER * len(self.owners.of(table))]
        for column in table.columns.values():
            if column_names.is_status(column.name):
                counts.append(len(column.allowed))
            counts.append(min(len(column.allowed), MOST_CHOICES))
        return max(counts)

    def _column(self, table: Table, column: Column, rows: int, turn: int) -> list[Any]:
        """A value for each row, or fewer when a unique column has no more to give."""
        present = [row[column.name] for row in self.existing[table.name]]
        if table.primary_key == (column.name,) and column.kind == "integer" and not column.allowed:
            return self._keys(table, column, rows, present)
        if not column.unique and (fixed := _keeping_visible(column)):
            return fixed * rows
        taken = present if column.unique else []
        values = [value for value in column.allowed or _known_codes(column, present) if value not in taken][:rows]
        if not values and not column.allowed:
            values = self.inventor.values(table, column, rows, taken, present)
        if not values or (column.primary_key and column.unique):
            return values
        scarce = column.unique and len(values) < rows
        if scarce and column.nullable:
            return values + [None] * rows
        values = shuffled(values, len(values) if scarce else rows, turn)
        if column.nullable and column_names.MILESTONE.fullmatch(column_names.snake(column.name)):
            values[0] = None  # a status in all but name: only an open row shows the control that closes it
        return values

    def _keys(self, table: Table, column: Column, rows: int, present: list[Any]) -> list[int]:
        """Each table has a range of its own, so a page that mixes up two ids finds nothing."""
        after = max([0, *(key for key in present if isinstance(key, int)), int(column.minimum or 1) - 1]) + 1
        first = max(after, FIRST_SENTINEL_KEY + 100 * list(self.tables).index(table.name))
        if column.maximum is not None and first + rows > column.maximum:
            first = after
        return [key for key in range(first, first + rows) if column.maximum is None or key <= column.maximum]

    def _parents(self, table: Table, link: Reference, index: int) -> list[tuple[Any, ...]]:
        """What the reference may hold in one row, the best first."""
        columns = [table.columns[name] for name in link.columns]
        nothing: list[tuple[Any, ...]] = [(None,) * len(columns)] if all(c.nullable for c in columns) else []
        if nothing and column_names.HIDING_STAMP.fullmatch(column_names.snake(columns[0].name)):
            return nothing
        if len(columns) == 1 and columns[0].allowed:
            return _rotated([(value,) for value in columns[0].allowed], index)
        seeded, older = (
            [key for row in rows if None not in (key := tuple(row.get(target) for target in link.targets))]
            for rows in (self.sentinels.get(link.table, []), self.existing[link.table][:100])
        )
        rows = len(self.sentinels[table.name])
        if link.table == table.name:  # most rows are roots, since a page may list only those
            return nothing + seeded if index < rows - 1 else seeded[:1] + nothing + seeded
        best = (
            older
            if older and column_names.is_status(column_names.snake(columns[0].name).removesuffix("_id"))
            else seeded
        )
        best = best or older
        if not best and not nothing:
            raise StackFailed(
                "seed-error",
                message("seeding.no_parent", table=table.name, column=columns[0].name, parent=link.table),
            )
        account = self.owner(table, index)
        own = self.owners.parent(table, link, account) if account else None
        first = shuffled(best, rows, table.references.index(link))[index] if best else None
        return list(dict.fromkeys([*filter(None, (own, first)), *_rotated(best, index), *nothing]))


def _rotated(values: list[tuple[Any, ...]], by: int) -> list[tuple[Any, ...]]:
    by %= len(values) or 1
    return values[by:] + values[:by]


def _joined(row: Row, links: tuple[Reference, ...], keys: tuple[tuple[Any, ...], ...]) -> Row | None:
    """The row with these references, or None where two of them share a column and disagree."""
    cells: Row = {}
    for link, key in zip(links, keys, strict=True):
        for name, value in zip(link.columns, key, strict=True):
            if cells.setdefault(name, value) != value:
                return None
    return row | cells


def _collides(table: Table, row: Row, others: list[Row]) -> bool:
    return any(
        all(row.get(name) is not None and row[name] == other.get(name) for name in unique)
        for unique in table.uniques
        for other in others
    )


def _default(column: Column) -> list[Any]:
    """The column's default where that is a plain value, as a list of one."""
    return [] if column.constant is None else [from_stored(column, column.constant)]


def _keeping_visible(column: Column) -> list[Any]:
    """The one value, as a list, that a soft-delete column must hold for a page to show the row."""
    name = column_names.snake(column.name)
    if column_names.HIDING_STAMP.fullmatch(name) or name == "parent_id":
        return _default(column) or ([None] if column.nullable else [])
    hiding = column_names.HIDING_FLAG.fullmatch(name)
    if not hiding and not column_names.SHOWING_FLAG.fullmatch(name):
        return []
    if column.kind == "boolean":
        return [not hiding]
    if len(column.allowed) == 1:
        return []
    return _default(column) or ([None] if hiding and column.nullable else [])


def _known_codes(column: Column, present: list[Any]) -> list[Any]:
    """For a status or a type with no list of values, those that the app is known to accept."""
    if column.unique or column.kind not in ("text", "integer") or not column_names.is_coded(column):
        return []
    if column.kind == "integer" and column.minimum is not None:
        return []
    return list(dict.fromkeys(value for value in _default(column) + present if value not in (None, "")))
