"""Reads the migrated database's tables, and adds what the app file says of them."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql, postgresql
from sqlalchemy.exc import SAWarning

from ciharness.database import constraints
from ciharness.database.cells import from_stored
from ciharness.database.column_names import meaning, snake
from ciharness.database.guard import MARK_TABLE
from ciharness.database.schema import Column, Kind, Reference, Table
from ciharness.database.sql import Sql
from ciharness.errors import StackFailed
from ciharness.messages import message
from ciharness.model.app_file import AppFile
from ciharness.system.yaml_file import suggest

_BOOKKEEPING = re.compile(
    rf"{MARK_TABLE}|flyway_schema_history|databasechangelog(lock)?|alembic_version|_?schema_(versions?|history)"
    r"|(\w*_)?migrations?(_lock|_history|_log)?|__efmigrationshistory|sequelizemeta|ar_internal_metadata|_?yoyo_\w+"
    r"|goose_db_version|typeorm_metadata|django_content_type|hibernate_sequences?|spatial_ref_sys|shedlock|qrtz_\w+",
    re.IGNORECASE,
)
_KINDS: list[tuple[str, Kind]] = [
    (r".*\[\]|INTERVAL|\w*RANGE", "other"),
    (r"BOOL|TINYINT\(1\)|BIT(\(1\))?$", "boolean"),
    (r"(TINY|SMALL|MEDIUM|BIG|UNSIGNED BIG )?(INT|SERIAL)", "integer"),
    (r"DEC|NUM|REAL|FLOAT|DOUBLE", "decimal"),
    (r"DATETIME|TIMESTAMP", "datetime"),
    (r"DATE", "date"),
    (r"TIME", "time"),
    (r"UUID|BINARY\(16\)", "uuid"),
    (r"JSON", "json"),
    (r"\w*BLOB|BYTEA|\w*BINARY", "binary"),
    (r".*(CHAR|TEXT|CLOB|STRING)|$", "text"),
]
_INTEGER_LIMITS = {"TINYINT": 127, "SMALLINT": 32767}


def read_tables(sql: Sql, app: AppFile) -> dict[str, Table]:
    """Every table but those of migration tools, by name."""
    inspector = sa.inspect(sql.connection)
    named = {table for _, table, _ in _mentions(app)}
    names = [name for name in _table_names(sql, inspector) if name in named or not _BOOKKEEPING.fullmatch(name)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SAWarning)  # unknown types and expression indexes are no fault here
        found = [_table(sql, inspector, name) for name in names]
    tables = {table.name: table for table in found if list(table.columns) != ["next_val"]}
    _check_names(tables, app)
    assert app.database
    for name, values in app.database.values.items():
        table, column = name.split(".")
        facts = tables[table].columns[column]
        tables[table].columns[column] = _allowing(facts, [_typed(facts, value) for value in values])
    return {name: _linked(table, tables, app.database.relations) for name, table in tables.items()}


def _table_names(sql: Sql, inspector: sa.Inspector) -> list[str]:
    """Without search indexes and partitions, which the engine fills from other tables."""
    parts: list[tuple[Any, ...]] = []
    if sql.dialect == "sqlite":
        parts = [row[1:] for row in sql.run("PRAGMA table_list") if row[2] != "table"]
    elif sql.dialect == "postgresql":
        parts = sql.run("SELECT relname FROM pg_class WHERE relispartition")
    return sorted(set(inspector.get_table_names()) - {row[0] for row in parts})


def _table(sql: Sql, inspector: sa.Inspector, name: str) -> Table:
    key = tuple(inspector.get_pk_constraint(name)["constrained_columns"])
    indexes = inspector.get_indexes(name, include_auto_indexes=True)
    uniques = [key, *(tuple(filter(None, index["column_names"])) for index in indexes if index["unique"])]
    conditions = [check["sqltext"] for check in inspector.get_check_constraints(name)]
    # SQLAlchemy reduces SQLite's declared types to their affinity, which turns UUID into NUMERIC.
    declared = dict(sql.run("SELECT name, type FROM pragma_table_xinfo(?)", name)) if sql.dialect == "sqlite" else {}
    columns = {}
    for found in inspector.get_columns(name):
        column_name, column_type = found["name"], found["type"]
        if isinstance(column_type, postgresql.DOMAIN):
            if column_type.check is not None:
                conditions.append(re.sub(r"\bVALUE\b", sql.name(column_name), str(column_type.check)))
            column_type = column_type.data_type
        columns[column_name] = replace(
            _typed_column(column_name, column_type, declared.get(column_name), sql),
            nullable=found["nullable"] and column_name not in key,
            primary_key=column_name in key,
            unique=(column_name,) in uniques,
            generated="computed" in found,
            default=found.get("default"),
            constant=constraints.Expression(found.get("default") or "NULL", sql.dialect).value(),
        )
    rules = [rule for condition in conditions for rule in constraints.Expression(condition, sql.dialect).rules()]
    references = (
        Reference(tuple(link["constrained_columns"]), link["referred_table"], tuple(link["referred_columns"]))
        for link in inspector.get_foreign_keys(name)
    )
    return Table(
        name,
        {column.name: _constrained(column, rules) for column in columns.values()},
        tuple(references),
        tuple(dict.fromkeys(filter(None, uniques))),
        tuple(conditions),
    )


def _typed_column(name: str, column_type: Any, declared: str | None, sql: Sql) -> Column:
    if declared is None:
        known = not isinstance(column_type, sa.types.NullType)
        declared = column_type.compile(sql.connection.dialect) if known else "UNKNOWN"
    if isinstance(column_type, sa.Enum | mysql.SET):
        allowed = column_type.values if isinstance(column_type, mysql.SET) else column_type.enums
        return Column(name, "text", "text", allowed=tuple(allowed), declared=declared)
    if isinstance(column_type, mysql.YEAR):
        return Column(name, "integer", "integer", minimum=Decimal(1971), maximum=Decimal(2025), declared=declared)
    upper = declared.upper()
    kind: Kind = next((kind for pattern, kind in _KINDS if re.match(pattern, upper)), "other")
    size = re.search(r"\( *(\d+)(?: *, *(\d+))? *\)", upper) if kind in ("text", "decimal", "binary") else None
    length = int(size[1]) if size else None
    scale = int(size[2] or 0) if size and kind == "decimal" and (size[2] or upper.startswith(("DEC", "NUM"))) else None
    limit = next((Decimal(limit) for prefix, limit in _INTEGER_LIMITS.items() if upper.startswith(prefix)), None)
    if length and scale is not None:
        limit = Decimal(10) ** (length - scale) - Decimal(10) ** -scale
    return Column(name, kind, kind, length, scale, maximum=limit, declared=declared if kind == "other" else upper)


def _constrained(column: Column, rules: list[constraints.Rule]) -> Column:
    step = Decimal(1) if column.stored == "integer" else Decimal(10) ** -(2 if column.scale is None else column.scale)
    for name, operator, values in rules:
        if name != column.name.lower():
            continue
        bound = constraints.number(values[0])
        if operator == "in":
            column = replace(column, allowed=tuple(from_stored(column, value) for value in values))
        elif bound is not None and operator.startswith("length"):
            if operator in ("length>", "length>=", "length="):
                column = replace(column, min_length=int(bound) + (operator == "length>"))
            if operator in ("length<", "length<=", "length="):
                longest = int(bound) - (operator == "length<")
                column = replace(column, length=min(longest, column.length or longest))
        elif bound is not None and operator.startswith(">"):
            column = replace(column, minimum=bound + step * (operator == ">"))
        elif bound is not None:
            highest = bound - step * (operator == "<")
            column = replace(column, maximum=highest if column.maximum is None else min(highest, column.maximum))
    return _allowing(replace(column, kind=meaning(column)), column.allowed)


def _allowing(column: Column, values: Iterable[Any]) -> Column:
    return replace(
        column, allowed=tuple({repr(value): value for value in (from_stored(column, v) for v in values)}.values())
    )


def _typed(column: Column, value: str | float) -> str | float:
    """A value of the app file as the text that was typed, where the column holds text."""
    if column.stored != "text" and isinstance(value, bool):
        return int(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _linked(table: Table, tables: dict[str, Table], relations: dict[str, str]) -> Table:
    links = {link.columns: found for link in table.references if (found := _resolved(link, tables))}
    for name, column in table.columns.items():
        if target := relations.get(f"{table.name}.{name}"):
            parent, key = target.split(".")
            links[name,] = Reference((name,), parent, (key,))
        elif not any(name in columns for columns in links) and (guess := _by_name(table, column, tables)):
            links[name,] = guess
    columns = dict(table.columns)
    for link in links.values():
        for name, key in zip(link.columns, link.targets, strict=True):
            kind = tables[link.table].columns[key].kind
            columns[name] = replace(columns[name], foreign_key=(link.table, key), kind=kind)
    order = list(columns)
    references = sorted(links.values(), key=lambda link: order.index(link.columns[0]))
    return replace(table, columns=columns, references=tuple(references))


def _resolved(link: Reference, tables: dict[str, Table]) -> Reference | None:
    """SQLite reports a reference as it was typed: in any case, and perhaps to nothing."""
    parent = tables.get(link.table) or next((t for t in tables.values() if t.name.lower() == link.table.lower()), None)
    if parent is None:
        return None
    spelled = {name.lower(): name for name in parent.columns}
    targets = tuple(spelled[name.lower()] for name in link.targets if name.lower() in spelled) or parent.primary_key
    return Reference(link.columns, parent.name, targets) if len(targets) == len(link.columns) else None


def _by_name(table: Table, column: Column, tables: dict[str, Table]) -> Reference | None:
    """`customer_id` refers to `customers`, with or without a foreign key."""
    name = snake(column.name)
    if not name.endswith("_id") or column.allowed:
        return None
    stem = name.removesuffix("_id")
    for parent in tables.values():
        named = snake(parent.name) in (stem, f"{stem}s", f"{stem}es", f"{stem[:-1]}ies")
        key = parent.primary_key
        if named and parent.name != table.name and len(key) == 1 and parent.columns[key[0]].stored == column.stored:
            return Reference((column.name,), parent.name, key)
    return None


def _check_names(tables: dict[str, Table], app: AppFile) -> None:
    for key, table, column in _mentions(app):
        if table not in tables:
            hint = suggest(table, tables) if tables else message("seeding.no_tables")
            raise StackFailed("seed-error", message("seeding.no_table", key=key, table=table, hint=hint))
        if column and column not in tables[table].columns:
            hint = suggest(f"{table}.{column}", (f"{table}.{name}" for name in tables[table].columns))
            raise StackFailed(
                "seed-error", message("seeding.no_column", key=key, table=table, column=column, hint=hint)
            )


def _mentions(app: AppFile) -> Iterator[tuple[str, str, str]]:
    """Each key of the app file that names a table or a column, with both."""
    assert app.database
    database = app.database
    named = [("database.values", name) for name in database.values]
    named += [("database.relations", name) for pair in database.relations.items() for name in pair]
    named += [("database.unseeded", name) for name in database.unseeded if not _BOOKKEEPING.fullmatch(name)]
    for feature, scope in app.features.items():
        named += [(f"features.{feature}.shows", name) for names in scope.shows.values() for name in names]
        tables = (name for duty in scope.controls for name in (duty.writes, duty.deletes) if name)
        named += [(f"features.{feature}.controls", name) for name in tables]
    for key, name in named:
        table, _, column = name.partition(".")
        yield key, table, column
