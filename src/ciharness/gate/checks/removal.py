"""What counts as deleting a row."""

import re

from ciharness.database import column_names as names
from ciharness.database.column_names import snake
from ciharness.gate.checks.own_row import OwnRows, refers
from ciharness.gate.checks.persistence import RowChange, Write, as_number

GONE = re.compile(
    r"delet|remov|archiv|trash|discard|hidden|disab|inactiv|void|cancel|revok|retir|(^|_)del(_|$)|删|停用|禁用|作废|取消"
)
OFF = ("0", "false", "none", "", "n", "no")


def is_removal(change: RowChange) -> bool:
    """The row is gone, or marked as a soft delete marks it."""
    if not (change.old and change.new):
        return change.new is None
    return any(_marks_as_gone(snake(name), str(change.new[name]).lower()) for name in change.columns)


def _marks_as_gone(column: str, cell: str) -> bool:
    if GONE.search(column) and "count" not in column:
        return cell not in OFF
    if names.SHOWING_FLAG.fullmatch(column):
        return cell in OFF
    return names.is_status(column) and bool(GONE.search(cell))


def takes_away(change: RowChange) -> bool:
    """Whether it empties a cell, lowers a count or shortens a list, as removing a photo, a member or a tag does."""

    def is_less(old: object, new: object) -> bool:
        before, after = as_number(old), as_number(new)
        if before is not None and after is not None:
            return after < before
        return not new or (old is not None and new is not True and len(str(new)) < len(str(old)))

    return any(is_less((change.old or {}).get(name), change.row[name]) for name in change.columns)


def is_coded_state(change: RowChange) -> bool:
    """A status that is a number may mean “deleted” as well as anything else."""
    return any(names.is_status(name) and len(str(change.row[name])) < 3 for name in change.columns)


def removals(write: Write, table: str | None) -> list[RowChange]:
    found = [change for change in write.changes if is_removal(change) and table in (None, change.table)]
    return sorted(found, key=lambda change: change.is_log)


def touches(write: Write, own: OwnRows) -> bool:
    """Whether a row that the page's row shows was changed, or one that refers to such a row."""
    return any(
        change.old == row or refers(change.table, change.old, table, row, write.schema)
        for change in write.changes
        if change.old
        for table, rows in own.shown.items()
        for row in rows
    )
