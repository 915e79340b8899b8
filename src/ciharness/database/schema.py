"""What the gate knows of a table and its columns, in the same terms on every database engine."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

Kind = Literal["text", "integer", "decimal", "boolean", "date", "datetime", "time", "uuid", "json", "binary", "other"]

Row = dict[str, Any]
"""Values by column name."""

FIRST_SENTINEL_KEY = 4101


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    """What the column means: a TEXT column called `created_at` is a `datetime`, an INTEGER `is_paid` a `boolean`."""
    stored: Kind
    """What its declared type says."""
    length: int | None = None
    """The most characters of a text, or the most digits of a number."""
    scale: int | None = None
    """Digits after the point."""
    nullable: bool = True
    primary_key: bool = False
    foreign_key: tuple[str, str] | None = None
    """The table and column that it refers to."""
    allowed: tuple[Any, ...] = ()
    """The only values it takes, from an enum, a check constraint or the app file. Empty when any will do."""
    minimum: Decimal | None = None
    maximum: Decimal | None = None
    min_length: int = 0
    unique: bool = False
    generated: bool = False
    """Computed by the database from other columns."""
    default: str | None = None
    """As SQL."""
    constant: str | None = None
    """The default, where that is a plain value."""
    declared: str = ""
    """The type, as the database names it."""


@dataclass(frozen=True)
class Reference:
    columns: tuple[str, ...]
    table: str
    targets: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, Column]
    references: tuple[Reference, ...] = ()
    uniques: tuple[tuple[str, ...], ...] = ()
    """Sets of columns that no two rows share, the primary key among them."""
    checks: tuple[str, ...] = ()
    """Check constraints, as SQL."""

    @property
    def primary_key(self) -> tuple[str, ...]:
        return tuple(name for name, column in self.columns.items() if column.primary_key)
