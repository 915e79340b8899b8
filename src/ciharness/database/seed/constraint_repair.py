"""Makes a planned row pass the check constraints that no list or range describes, by asking the database."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain, combinations, islice, product
from typing import Any

from sqlalchemy.exc import DBAPIError

from ciharness.database import constraints
from ciharness.database.cells import from_stored
from ciharness.database.schema import Column, Row, Table
from ciharness.database.sql import Sql

_MOST_CANDIDATES = 400


class CheckRepair:
    def __init__(self, sql: Sql, table: Table, stored: Callable[[Column, Any], Any]) -> None:
        self._sql = sql
        self._table = table
        self._stored = stored
        self._parsed = {check: constraints.Expression(check, sql.dialect) for check in table.checks}
        self._named = {
            check: [column for name, column in table.columns.items() if name.lower() in parsed.columns()]
            for check, parsed in self._parsed.items()
        }

    def repaired(self, row: Row, parents: Callable[[Column], list[Any]]) -> Row:
        """The row, changed as little as will do. One that cannot be mended is left for the database to refuse."""
        for check in self._table.checks:
            if self._passes(check, row):
                continue
            kept = [other for other in self._table.checks if other == check or self._passes(other, row)]
            candidates = (row | change for change in islice(self._changes(check, row, parents), _MOST_CANDIDATES))
            row = next(
                (candidate for candidate in candidates if all(self._passes(other, candidate) for other in kept)), row
            )
        return row

    def _passes(self, check: str, row: Row) -> bool:
        result = self._evaluate(check, check, row)
        return result is None or bool(result)

    def _evaluate(self, expression: str, check: str, row: Row) -> Any:
        sql, columns = self._sql, self._named[check]
        if not columns or any(column.name not in row for column in columns):
            return None
        cells = ", ".join(
            (f"CAST(%s AS {sql.verbatim(column.declared)})" if sql.dialect == "postgresql" else sql.mark)
            + f" AS {sql.name(column.name)}"
            for column in columns
        )
        query = f"SELECT ({sql.verbatim(expression)}\n) FROM (SELECT {cells}) AS {sql.name(self._table.name)}"
        try:
            return sql.run(query, *(self._stored(column, row[column.name]) for column in columns))[0][0]
        except DBAPIError:
            return None

    def _changes(self, check: str, row: Row, parents: Callable[[Column], list[Any]]) -> Iterator[Row]:
        """Single changes before pairs. Columns with a list of values come last, so that each of those stays shown."""
        columns = [column for column in self._named[check] if not (column.primary_key and not column.foreign_key)]
        options = {
            column.name: parents(column) if column.foreign_key else self._options(column, check, row)
            for column in reversed(columns)
        }
        listed = [column.name for column in columns if column.allowed or column.kind == "boolean"]
        free = [name for name in options if name not in listed]
        for names in chain(combinations(free, 1), combinations(free, 2), combinations(listed, 1)):
            for values in product(*(options[name] for name in names)):
                yield dict(zip(names, values, strict=True))
        yield {column.name: None for column in columns if column.nullable}

    def _options(self, column: Column, check: str, row: Row) -> list[Any]:
        value = row[column.name]
        peers = [row[peer.name] for peer in self._named[check] if peer is not column and row[peer.name] is not None]
        options: list[Any] = []
        if column.allowed or column.kind == "boolean":
            options = list(column.allowed or (True, False))
        elif isinstance(value, date):
            starts = [peer for peer in peers if type(peer) is type(value)] or [value]
            options = [start + timedelta(days=days) for start in starts for days in (1, -1, 0, -31)]
        elif isinstance(value, int | Decimal):
            sides = self._parsed[check].sides()
            solved = [self._evaluate(side, check, row) for side in sides]
            numbers = [Decimal(str(peer)) for peer in peers if isinstance(peer, int | Decimal)]
            near = [number + step for number in numbers for step in (13, -13, -1, 1)]
            guesses = [*solved, *near, value / 10, value / 100, value * 10, -value, 1, 0]
            scale = 2 if column.scale is None else column.scale
            usable = [Decimal(str(guess)) for guess in guesses if isinstance(guess, int | float | Decimal)]
            options = [int(guess) if isinstance(value, int) else round(guess, scale) for guess in usable]
        elif isinstance(value, str):
            patterns = [text.replace("%", value, 1).replace("%", "") for text in self._parsed[check].texts()]
            texts = [value.lower(), value.upper(), *patterns, *(text.replace("*", value) for text in patterns)]
            options = [from_stored(column, text[: column.length]) for text in texts]
        return options + [None] * column.nullable
