"""Converts between a value as an engine stores it and one Python value that is the same on all three."""

import json
import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from ciharness.database.schema import Column

_TRUTH = {"1": True, "true": True, "t": True, "0": False, "false": False, "f": False}


def from_stored(column: Column, value: Any) -> Any:
    """`str`, `int`, `Decimal`, `bool`, `date`, naive UTC `datetime`, `time`, parsed JSON or `bytes`, by the kind.

    A value that is not of the column's kind, which SQLite allows, comes back as it is.
    """
    if value is not None:
        with suppress(ValueError, TypeError, ArithmeticError, KeyError, OSError):
            return _convert(column, value)
    return value


def _convert(column: Column, value: Any) -> Any:
    match column.kind:
        case "text":
            return value.rstrip(" ") if isinstance(value, str) and column.declared.startswith("CHAR") else value
        case "integer":
            return int(value) if isinstance(value, str) else value
        case "decimal":
            return _decimal(column, value)
        case "boolean":
            return any(value) if isinstance(value, bytes) else _TRUTH[str(value).lower()]
        case "date" | "datetime":
            return _moment(value).date() if column.kind == "date" else _moment(value)
        case "time":
            return (datetime.min + value).time() if isinstance(value, timedelta) else time.fromisoformat(str(value))
        case "uuid":
            return str(UUID(bytes=value) if isinstance(value, bytes) else value)
        case "json":
            return json.loads(value) if isinstance(value, str) else value
    return value


def _decimal(column: Column, value: Any) -> Any:
    number = Decimal(str(value))
    if not number.is_finite():
        return str(value)
    return padded if column.scale and (padded := round(number, column.scale)) == number else number


def _moment(value: Any) -> datetime:
    if isinstance(value, int | float):  # since 1970: in milliseconds from JDBC, else in seconds
        value = datetime.fromtimestamp(value / 1000 if abs(value) > 1e11 else value, UTC)
    moment = value if isinstance(value, datetime) else datetime.fromisoformat(str(value))
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def to_stored(column: Column, value: Any, dialect: str, sample: Any = None) -> Any:
    """`sample` is a value that the app itself stored in the column, whose form is copied."""
    if value is None:
        return None
    if isinstance(value, date):
        return _stored_moment(column, value, dialect, sample)
    if isinstance(value, bool):
        return value if column.stored == "boolean" else int(value)
    if column.kind == "json" and not isinstance(value, str):
        return json.dumps(value)
    if column.kind == "uuid" and column.declared.startswith("BINARY"):
        return UUID(value).bytes
    if isinstance(value, time):
        return value.isoformat("minutes" if column.stored == "text" else "seconds")
    if isinstance(value, Decimal):
        return str(value) if column.stored == "text" else float(value) if dialect == "sqlite" else value
    return value


def _stored_moment(column: Column, value: date, dialect: str, sample: Any) -> Any:
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    if column.stored == "integer" or isinstance(sample, int):
        in_milliseconds = sample > 1e11 if isinstance(sample, int) else column.declared.startswith("BIGINT")
        return int(moment.replace(tzinfo=UTC).timestamp()) * (1000 if in_milliseconds else 1)
    if dialect != "sqlite" and column.stored != "text":
        return value
    if isinstance(sample, str) and (form := re.fullmatch(r"\d{4}-\d\d-\d\d(?:([ T])[\d:]{8}(\.\d+)?(.*))?", sample)):
        fraction = re.sub(r"\d", "0", form[2] or "")
        zone = re.sub(r"[+-]\d\d:\d\d", "+00:00", form[3] or "")
        return f"{moment:%Y-%m-%d}" + (f"{form[1]}{moment:%H:%M:%S}{fraction}{zone}" if form[1] else "")
    if column.kind == "date":
        return f"{moment:%Y-%m-%d}"
    if "%dT%H" in (column.default or ""):
        return moment.isoformat() + ("Z" if "Z'" in (column.default or "") else "")
    # The one form that both SQLAlchemy and the SQLite JDBC driver read. The driver insists on the fraction.
    return moment.isoformat(" ", "milliseconds")[: column.length if (column.length or 23) > 22 else 19]
