"""Accounts for every row that an action changed: one new row for an add, its own row for an edit or a delete."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import combinations
from typing import Literal

from ciharness.browser.values import Input
from ciharness.database import column_names as names
from ciharness.database.column_names import snake
from ciharness.database.schema import Row
from ciharness.gate.checks.amounts import RUNNING
from ciharness.gate.checks.own_row import OwnRows, is_in, refers
from ciharness.gate.checks.persistence import RowChange, Write, as_number, holds_text
from ciharness.gate.checks.removal import is_removal
from ciharness.messages import Message, message

Verb = Literal["add", "edit", "delete", "any"]
READ_MARK = re.compile(r"(^|_)(read|unread|seen|viewed|views?|lock(ed)?|dismissed)(_|$)")
ONE_FOR_EACH_OWNER = re.compile("address|contact|card|account|payment|phone|email|image|photo")
"""Tables in which each owner has a default. Elsewhere one default may serve all."""
DEFAULT = re.compile("(is_)?(default|primary)")
WORKFLOW = re.compile(r"reason|approv|review|reject|audit|token|error|cache|html|_at$|_by$|_time$")


@dataclass(frozen=True)
class Intent:
    """What an action may change, as far as the page says."""

    verb: Verb = "any"
    own: OwnRows = field(default_factory=OwnRows)
    row: str = ""
    """The text of the page's row that the control belongs to."""
    several: bool = False
    """It is a bulk action."""
    entries: Sequence[Input] = ()


@dataclass(frozen=True)
class RowAudit:
    """What the action does not explain."""

    wrong: Message | None = None
    doubt: Message | None = None


def account_for(write: Write, intent: Intent) -> RowAudit:
    doubt = None
    for table in dict.fromkeys(change.table for change in write.changes):
        rows = _TableWrite(write, intent, table)
        if rows.changes[0].is_log and table != intent.own.table and not _only_logs(write):
            continue
        if wrong := next(rows.faults(), None):
            return RowAudit(wrong)
        if unexplained := [] if intent.several else rows.unexplained():
            doubt = message("writes.rows.unexplained", table=table, count=len(unexplained))
    return RowAudit(doubt=doubt)


def _only_logs(write: Write) -> bool:
    return all(change.is_log for change in write.changes)


def is_bookkeeping(change: RowChange, write: Write, own: OwnRows) -> bool:
    """A new stamp, or a line in a log of all tables. A log of the row's own, as a habit's, may be the change itself."""
    if change.old:
        return bool(change.new) and not change.columns
    is_its_own = own.table and any(refers(change.table, change.row, own.table, row, write.schema) for row in own.rows)
    return "audit" in change.table.lower() or (change.is_log and bool(own.table) and not is_its_own)


def declined_changes(write: Write, entries: Sequence[Input]) -> list[RowChange]:
    """What a “Cancel” or a “No” has no reason to change. It may keep a draft, mark as read, or cancel the thing."""

    def is_excused(change: RowChange) -> bool:
        if change.is_log or "draft" in f"{change.table} {[change.row[name] for name in change.columns]}".lower():
            return True
        if entries:
            return not any(_lands(entry, change) for entry in entries)
        calls_off = any(re.search("cancel|取消", f"{name} {change.row[name]}".lower()) for name in change.columns)
        return calls_off or bool(change.new and all(READ_MARK.search(snake(name)) for name in change.columns))

    return [change for change in write.changes if not is_excused(change)]


def _lands(entry: Input, change: RowChange) -> bool:
    if entry.trace == "number":
        return "." in entry.value and any(as_number(change.row[n]) == as_number(entry.value) for n in change.columns)
    is_telling = entry.trace == "text" and len(entry.value) > 3
    return is_telling and any(holds_text(change.row[name], entry.value) for name in change.columns)


def _title(row: Row) -> str:
    return next((cell[:60] for cell in row.values() if isinstance(cell, str) and cell), str(next(iter(row.values()))))


class _TableWrite:
    """One table's part of a write, parted into the rows that the action is about and the others."""

    def __init__(self, write: Write, intent: Intent, table: str) -> None:
        self.write, self.intent, self.table = write, intent, table
        self.columns = write.schema[table]
        self.changes = [change for change in write.changes if change.table == table]
        self.inserted = [change for change in self.changes if not change.old]
        self.landed = [change for change in self.changes if any(_lands(entry, change) for entry in intent.entries)]
        self.is_own = table == intent.own.table
        if self.is_own:
            self.mine = [change for change in self.changes if change.old in intent.own.rows or not change.old]
        else:
            firsts = (
                next((change for change in self.inserted + self.landed if _lands(entry, change)), None)
                for entry in intent.entries
            )
            self.mine = [change for change in firsts if change]
        self.others = [
            change
            for change in self.changes
            if change.old and change not in self.mine and (not change.new or self._telling(change))
            if not self._follows_a_relative(change)
        ]

    def faults(self) -> Iterator[Message]:
        table, verb = self.table, self.intent.verb
        if self._is_inserted_twice():
            yield message("writes.rows.twice", table=table, count=len(self.inserted))
        if self.intent.several:
            return
        if verb == "add" and (old := self._overwritten()):
            yield message("writes.rows.overwritten", table=table, row=_title(old))
        if verb == "edit" and self._is_copied():
            yield message("writes.rows.copied", table=table)
        if verb == "edit" and (wiped := self._wiped()):
            yield message("writes.rows.wiped", table=table, columns=wiped)
        if rival := self._other_default():
            yield message("writes.rows.two_defaults", table=table, row=_title(rival))
        if strays := self._defaults_of_other_owners():
            yield self._about("others_default", strays)
        if verb == "delete" and (strays := self._unlinked()):
            yield self._about("unlinked", strays)
        if strays := self._stray_removals():
            key = "other_deleted" if self.is_own and not self.mine else "also_deleted"
            yield self._about(key, strays)
        if self.is_own and not self.mine and (strays := [each for each in self.others if self._is_misdirected(each)]):
            yield self._about("other_changed", strays)
        if strays := [change for change in self.others if self._repeats_mine(change)]:
            yield self._about("also_changed", strays)

    def unexplained(self) -> list[RowChange]:
        return [change for change in self.others if self.mine and not self._hands_over(change)]

    def _about(self, key: str, strays: list[RowChange]) -> Message:
        rows = [_title(change.old or {}) for change in strays[:3]]
        total = len(self.write.before[self.table])
        return message(f"writes.rows.{key}", table=self.table, count=len(strays), total=total, rows=rows)

    def _telling(self, change: RowChange) -> list[str]:
        """Its changed columns, but for those that shift whenever a neighbour moves or is read."""
        return [n for n in change.columns if not names.POSITION.search(snake(n)) and not READ_MARK.search(snake(n))]

    def _is_gone(self, change: RowChange) -> bool:
        return is_removal(change) if self.intent.verb == "delete" else change.new is None

    def _follows_a_relative(self, change: RowChange) -> bool:
        """A cascade, the replaced lines of an order, or a tree's parent that sums up its children."""
        schema, old, own = self.write.schema, change.old or {}, self.intent.own
        parents = [(own.table, row) for row in own.rows if own.table]
        parents += [
            (other.table, other.old)
            for other in self.write.changes[:200]
            if other.old and other is not change
            if self._is_gone(other)
            or (other.table != self.table and any(_lands(e, other) for e in self.intent.entries))
        ]
        if any(refers(self.table, old, table, row, schema) for table, row in parents):
            return True
        kin = [other.row for other in self.changes[:200] if other is not change and other.new]
        return bool(change.new) and any(
            refers(self.table, row, self.table, old, schema) or refers(self.table, old, self.table, row, schema)
            for row in kin
        )

    def _is_inserted_twice(self) -> bool:
        """Rows that differ only in what the database makes up. A typed quantity may ask for that many."""
        if any(
            entry.trace == "number" and as_number(entry.value) == len(self.inserted) for entry in self.intent.entries
        ):
            return False
        given = [
            name
            for name, column in self.columns.items()
            if not (column.unique or column.kind == "uuid" or names.POSITION.search(snake(name)))
            if not names.STAMP.fullmatch(snake(name)) and (column.foreign_key or not column.primary_key)
        ]
        rows = [change.row for change in self.inserted if change in self.landed or not self.intent.entries]
        if len(rows) != 2 and not self.landed:
            return False
        return bool(given) and any(all(_is_same(a[n], b[n]) for n in given) for a, b in combinations(rows[:10], 2))

    def _overwritten(self) -> Row | None:
        """A form that picks its row, as a grade is picked by student and course, may replace what is there."""
        if any(not change.old and not change.is_log for change in self.write.changes) or self.intent.own.shown:
            return None
        picks = [entry for entry in self.intent.entries if entry.trace in ("choice", "date")]
        for change in self.landed:
            old, new = change.old or {}, change.row
            kept = [
                str(cell) for name, cell in old.items() if cell == new[name] and not self.columns[name].allowed and cell
            ]
            is_picked = any(cell == entry.value or is_in(cell, entry.label) for entry in picks for cell in kept)
            is_picked |= any(not entry.value for entry in picks)  # A library's option whose key is not known.
            replaced = any(
                isinstance(old.get(name), str) and old[name] and old[name] not in str(new[name])
                for name in change.columns
            )
            if replaced and not is_picked:
                return old
        return None

    def _is_copied(self) -> bool:
        """A new version of a row refers to the old one, or retires it."""
        if not self.is_own or any(change.old for change in self.mine):
            return False
        return any(
            not any(refers(self.table, change.row, self.table, row, self.write.schema) for row in self.intent.own.rows)
            for change in self.landed
            if not change.old and not any("version" in name or "revision" in name for name in change.row)
        )

    def _wiped(self) -> list[str]:
        """Values that the row showed, that the form never offered, and that are gone."""

        def is_shown(name: str, cell: object, text: str) -> bool:
            is_stock = type(cell) is int and bool(RUNNING.search(snake(name)))
            return str(cell) in text.split() if is_stock else is_in(cell, text)

        offered = " ".join(entry.widget.value for entry in self.intent.entries)
        return [
            name
            for change in self.mine
            if change.old and change.new and self.is_own
            for name in change.columns
            if not change.new[name] and not WORKFLOW.search(snake(name))
            if is_shown(name, change.old[name], self.intent.row) and not is_shown(name, change.old[name], offered)
        ]

    def _other_default(self) -> Row | None:
        """A row of the same owner and kind that stays the default, though another was made that."""
        change = self.changes[0]
        if len(self.changes) > 1 or not (change.old and change.new) or self.intent.entries or len(change.columns) != 1:
            return None
        name, row = change.columns[0], change.row
        if not DEFAULT.fullmatch(snake(name)) or row[name] not in (True, 1):
            return None
        scope = [n for n, c in self.columns.items() if c.foreign_key or names.is_coded(c) or snake(n).endswith("_id")]
        scope += [n for n in self.columns if names.HIDING_STAMP.fullmatch(snake(n)) or names.HIDING_FLAG.fullmatch(n)]
        others = (other for other in self.write.after[self.table] if other != row and other[name])
        return next((other for other in others if all(other[n] == row[n] for n in scope)), None)

    def _defaults_of_other_owners(self) -> list[RowChange]:
        """The rows that stopped being a default, on a page that lists only the rows of another owner."""
        marks = [(change, name) for change in self.changes for name in change.columns if DEFAULT.fullmatch(snake(name))]
        made = [change.row for change, name in marks if change.row[name] in (True, 1)]
        links = [name for name, column in self.columns.items() if column.foreign_key]
        if len(made) != 1 or len(links) != 1 or not ONE_FOR_EACH_OWNER.search(snake(self.table)):
            return []
        theirs = [row for row in self.write.after[self.table] if row[links[0]] != made[0][links[0]]]
        own_cells = list(made[0].values())
        if not any(is_in(cell, self.write.page) for cell in own_cells) or any(
            cell not in own_cells and is_in(cell, self.write.page)
            for row in theirs
            for name, cell in row.items()
            if not (self.columns[name].allowed or names.is_coded(self.columns[name]))
        ):
            return []
        return [change for change, name in marks if change.old and change.old[name] and change.new in theirs]

    def _links_to_own_table(self) -> list[str]:
        own = self.intent.own.table
        return [name for name, column in self.columns.items() if (column.foreign_key or [""])[0] == own]

    def _unlinked(self) -> list[RowChange]:
        """The children of other rows that lost their parent, though it is still there."""
        own = self.intent.own
        if self.is_own or not any(each.old in own.rows and is_removal(each) for each in self.write.changes[:200]):
            return []
        links = self._links_to_own_table()
        changed = (change for change in self.others if change.new)
        return [change for change in changed if any(n in change.columns and change.row[n] is None for n in links)]

    def _stray_removals(self) -> list[RowChange]:
        gone = [change for change in self.others if self._is_gone(change)]
        intent = self.intent
        if self.is_own or (self.mine and intent.verb == "add" and not intent.own.shown):
            return gone
        if intent.verb != "delete":
            return []
        if intent.own.table:  # Children of other rows than its own.
            links = self._links_to_own_table()
            return [change for change in gone if any(change.row[name] is not None for name in links)]
        return gone[1:] if intent.row and not any(self._refers_to_shown(change) for change in gone[1:]) else []

    def _refers_to_shown(self, change: RowChange) -> bool:
        shown = self.intent.own.shown
        everything = not self.write.after[self.table]
        return not everything and any(
            refers(self.table, change.row, table, row, self.write.schema) for table in shown for row in shown[table]
        )

    def _is_misdirected(self, change: RowChange) -> bool:
        """Its own row stayed as it was. That is right if it is the default already, or if the user pays for it."""
        columns = self._telling(change)
        is_account = names.USERS_TABLE.search(self.table)
        return any(
            not names.EXCLUSIVE.search(snake(name))
            and not self._is_only_holder(name, (change.old or {})[name])
            and not (is_account and self.columns[name].kind != "text" and as_number(change.row[name]) is not None)
            for name in columns
        )

    def _is_only_holder(self, name: str, mark: object) -> bool:
        holders = [row for row in self.write.after[self.table] if row[name] == mark]
        return bool(mark) and len(holders) == 1 and holders[0] in self.intent.own.rows

    def _repeats_mine(self, change: RowChange) -> bool:
        """Whether another row got the same value, or moved by the same amount, as after a missing WHERE."""
        if not (change.old and change.new):
            return False

        def repeats(mine: RowChange, name: str) -> bool:
            step = _step(change, name)
            if self.intent.verb == "delete" and name not in mine.columns:
                return False
            return change.row[name] == mine.row[name] or bool(step and step == _step(mine, name))

        # Two rows that trade an amount or a mark may well get the same time of the trade, so all columns count.
        models = [mine for mine in self.mine if mine.new and (mine.old or change in self.landed)]
        return any(all(repeats(mine, name) for name in self._telling(change)) for mine in models)

    def _hands_over(self, change: RowChange) -> bool:
        """Whether it only gave up, or took over, a mark that one row holds at a time."""
        return bool(change.old and change.new) and all(
            names.EXCLUSIVE.search(snake(name)) or any((change.old or {})[name] == mine.row[name] for mine in self.mine)
            for name in self._telling(change)
        )


def _is_same(one: object, other: object) -> bool:
    if isinstance(one, datetime) and isinstance(other, datetime):
        return abs(one - other) < timedelta(seconds=10)
    return one == other


def _step(change: RowChange, name: str) -> object:
    old, new = as_number((change.old or {}).get(name)), as_number(change.row[name])
    return None if old is None or new is None else new - old
