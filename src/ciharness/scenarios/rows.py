"""What a scenario changed in the database."""

import re

from ciharness.database.data import Data
from ciharness.database.schema import Row
from ciharness.gate.checks.persistence import RowChange, Tables, changes
from ciharness.messages import Message, message

_TRACES = re.compile(r"audit|(^|_)(sessions?|tokens?|attempts?|(login|access|request|operation|oper|sys)_logs?)$", re.I)
"""Tables in which a sound app may note even a request that it refuses."""
_ACTIVITY = re.compile(r"^last_(seen|login|active|access)|failed_(logins?|attempts)", re.IGNORECASE)
_SECRET = re.compile("password|secret|token", re.IGNORECASE)


def stored(data: Data, before: Tables, after: Tables) -> list[RowChange]:
    schema = {name: table.columns for name, table in data.tables.items()}
    return [change for change in changes(before, after, schema) if not _is_trace(change)]


def _is_trace(change: RowChange) -> bool:
    only_activity = change.old and change.new and all(map(_ACTIVITY.search, _differing(change.old, change.new)))
    return bool(_TRACES.search(change.table) or only_activity)


def _differing(old: Row, new: Row) -> list[str]:
    return [name for name in new if old.get(name) != new[name]]


def described(change: RowChange) -> Message:
    def cells(row: Row, names: list[str]) -> str:
        return ", ".join(f"{name}={'…' if _SECRET.search(name) else str(row[name])[:60]}" for name in names[:12])

    if change.old and change.new:
        names = _differing(change.old, change.new)
        key, old, new = cells(change.old, list(change.old)[:1]), cells(change.old, names), cells(change.new, names)
        return message("scenarios.row_changed", table=change.table, key=key, old=old, new=new)
    row = change.new or change.old or {}
    verb = "added" if change.new else "deleted"
    return message(f"scenarios.row_{verb}", table=change.table, row=cells(row, list(row)))
