"""Traces each field's value to its own column."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal

from ciharness.browser.snapshot import Widget
from ciharness.browser.values import Input, column_for
from ciharness.browser.words import spaced
from ciharness.database.column_names import HIDING_STAMP, MILESTONE, STAMP, is_coded, snake
from ciharness.database.schema import Column
from ciharness.gate.checks.formats import shows
from ciharness.gate.checks.persistence import RowChange, Write, as_number, fitting_table, holds_text, sent_as
from ciharness.gate.checks.stored_forms import DAMAGED, DAY, Likeness, date_likeness, number_likeness, typed_moments

PersistenceResult = Literal["stored", "converted", "changed", "misplaced", "altered", "dropped", "unsent", "unknown"]
"""`converted` and `changed` are numbers that a second input must bear out. `misplaced` is in another field's column.
`dropped` reached the server and not the database; `unsent` never left the page."""
SCRAMBLED = re.compile(r"[\w+/=$.:-]{24,}|.*\*\*.*")
"""Hashed, encrypted or masked."""
CAPPED = re.compile(
    r"paid|discount|deposit|used|avail|remain|reserv|sale|special|current|actual|progress|(^|_)(min|max|end)(_|$|imum)"
)
"""A number that an app may hold within another."""
FOLLOWS_AN_EDIT = re.compile(
    r"total|count|sum|amount|tax|due|verif|valid|confirm|approv|review|audit|sync|read|seen|sent|notif|lock|fail|attempt|_by"
)


@dataclass(frozen=True)
class StoredCell:
    change: RowChange
    column: Column

    @property
    def value(self) -> Any:
        return self.change.row[self.column.name]

    @property
    def old(self) -> Any:
        return (self.change.old or {}).get(self.column.name)

    @property
    def place(self) -> str:
        return f"{self.change.table}.{self.column.name}"

    @property
    def is_untouched(self) -> bool:
        """Whether it holds what it would without the save."""
        if self.change.old:
            return bool(self.value == self.old)
        return self.value in (None, "", 0) or str(self.value) == (self.column.default or "").split("::")[0].strip(
            "('\")"
        )


@dataclass(frozen=True)
class TracedValue:
    entry: Input
    result: PersistenceResult
    cell: StoredCell | None = None


def trace_values(entries: Sequence[Input], write: Write) -> list[TracedValue]:
    tracer = _Tracer(entries, write)
    return [tracer.trace(entry) for entry in entries]


def disturbed_cells(left_alone: Sequence[Widget], write: Write) -> list[StoredCell]:
    """What an edit lost of the fields that nobody touched: a value emptied, a tick gone, a day shifted."""
    found = []
    for change in (each for each in write.changes if each.old and each.new and not each.is_log):
        columns = {spaced(name): column for name, column in write.schema[change.table].items()}
        tied = [column_for(field, columns) for field in left_alone if field.kind not in ("select", "radio", "file")]
        for cell in (StoredCell(change, write.schema[change.table][name]) for name in change.columns):
            is_day = type(cell.old) is type(cell.value) is date
            if (cell.old and (_is_lost(cell) if cell.column in tied else _is_reset(cell))) or (
                is_day and abs(cell.value - cell.old) == DAY and cell.column.stored == "date"
            ):
                found.append(cell)
    return found


def _is_reset(cell: StoredCell) -> bool:
    """A flag, a balance or a reference that is gone, though no field is known to stand for it."""
    is_plain = cell.column.kind in ("boolean", "integer", "decimal") and not is_coded(cell.column)
    return is_plain and not cell.value and not FOLLOWS_AN_EDIT.search(snake(cell.column.name))


def _is_lost(cell: StoredCell) -> bool:
    """Emptied, filled from another column, or read in another unit or without its cents."""
    old, new = as_number(cell.old), as_number(cell.value)
    if old and new and not isinstance(cell.old, str):
        return new in (old * 100, old / 100) or (new != old and new == int(old))
    return not cell.value or (len(str(cell.value)) > 3 and cell.value in (cell.change.old or {}).values())


def borne_out(first: TracedValue, second: TracedValue) -> PersistenceResult:
    """What two different inputs say of a number that was not stored as it was typed."""
    typed = [as_number(each.entry.value) for each in (first, second)]
    stored = [as_number(each.cell.value) if each.cell else None for each in (first, second)]
    if not (typed[0] and typed[1] and stored[0] and stored[1]) or typed[0] == typed[1]:
        return "unknown"
    if first.result == second.result == "converted":
        return "stored"
    factors = {round(stored[0] / typed[0], 4), round(stored[1] / typed[1], 4)}
    # No unit is twice or ten times another. A tax or a rate of exchange may be any other factor.
    return "altered" if stored[0] == stored[1] or factors in ({2}, {10}) else "unknown"


def _is_on(value: object) -> bool:
    return str(value).lower() not in ("0", "false", "none", "", "n", "no", "off", "b'\\x00'")


class _Tracer:
    def __init__(self, entries: Sequence[Input], write: Write) -> None:
        self.write = write
        self.entries = [entry for entry in entries if entry.trace not in ("none", "flag")]
        self.cells = [
            StoredCell(change, column)
            for change in write.changes[:200]
            if change.new
            for column in write.schema[change.table].values()
        ]
        self.columns = {spaced(cell.column.name): cell.column for cell in self.cells}
        for name, column in list(self.columns.items()):
            self.columns.setdefault(re.sub(" (id|cents|fen)$| in cents$", "", name), column)

    def trace(self, entry: Input) -> TracedValue:
        if entry.trace == "flag":
            return self._flag(entry)
        if entry.trace == "none" or not (entry.value or entry.label):
            return TracedValue(entry, "unknown")
        for tie in (self._by_field, self._by_request):
            if cell := self._in_anothers_column(entry, tie):
                return TracedValue(entry, "misplaced", cell)
        own = self._by_request(entry) or self._by_field(entry)
        free = self._unclaimed(entry, is_tied=bool(own))
        places = own + self._by_field(entry) + ([] if self._damaged(entry, own) else free)
        if cell := self._find(entry, places):
            return TracedValue(entry, "stored", cell)
        if cell := self._find(entry, places, "converted"):
            return TracedValue(entry, "converted", cell)
        if cell := self._damaged(entry, own or [cell for cell in free if self._may_be_for(entry, cell)]):
            return TracedValue(entry, "unknown" if self._is_shown_as_typed(entry, cell) else "altered", cell)
        return self._missing(entry, own)

    def _named(self, columns: Sequence[Column | None]) -> list[StoredCell]:
        names = {column.name for column in columns if column}
        return sorted((cell for cell in self.cells if cell.column.name in names), key=lambda cell: cell.change.is_log)

    def _by_field(self, entry: Input) -> list[StoredCell]:
        """The cells that the field showed before it was edited, or that it is named after."""
        was = entry.widget.value
        showed = [cell for cell in self.cells if len(was) > 3 and str(cell.old) == was and entry.trace != "choice"]
        return showed or self._named([column_for(entry.widget, self.columns)])

    def _by_request(self, entry: Input) -> list[StoredCell]:
        cells = self._named([self.columns.get(name) for name in sent_as(entry, self.write.pairs)])
        if entry.trace == "choice":  # Its value, a small number, may be sent under other names by chance.
            return [cell for cell in cells if not cell.column.primary_key or cell.column.foreign_key]
        return [cell for cell in cells if not self._is_key(cell) or entry.trace == "text"]

    @staticmethod
    def _is_key(cell: StoredCell) -> bool:
        return cell.column.primary_key or bool(cell.column.foreign_key)

    def _find(self, entry: Input, cells: Sequence[StoredCell], likeness: str = "same") -> StoredCell | None:
        return next((cell for cell in cells if self._likeness(entry, cell) == likeness), None)

    def _in_anothers_column(self, entry: Input, tie: Callable[[Input], list[StoredCell]]) -> StoredCell | None:
        """Its own column lacks it, and it stands in that of another field, in the place of that field's value."""
        own = tie(entry)
        if not own or self._find(entry, own) or self._find(entry, own, "converted"):
            return None
        for other in self.entries:
            theirs = tie(other) if other is not entry else []
            if (cell := self._find(entry, theirs)) and not self._find(other, theirs):
                is_telling = entry.trace != "choice" and not cell.is_untouched and not self._damaged(other, theirs)
                if is_telling or (self._find(other, own) and other.value != entry.value):
                    return cell
        return None

    def _unclaimed(self, entry: Input, *, is_tied: bool) -> list[StoredCell]:
        """Where else the value may rightly be."""
        if entry.trace == "text":  # A log that quotes the request does not make up for the row's own column.
            quotes = [cell for cell in self.cells if cell.change.is_log and len(str(cell.value)) > len(entry.value) + 5]
            meant = fitting_table([entry], self.write.calls, self.write.schema)
            only_logs = not meant and all(change.is_log for change in self.write.changes)
            return [cell for cell in self.cells if cell not in quotes or only_logs]
        others = [other for other in self.entries if other is not entry and other.value != entry.value]
        taken = [self._find(other, self._by_request(other) + self._by_field(other)) for other in others]
        free = [cell for cell in self.cells if cell not in taken or not isinstance(cell.value, int)]
        free = [cell for cell in free if not STAMP.fullmatch(snake(cell.column.name))]
        if entry.trace == "choice":
            return [
                c
                for c in free
                if not (is_tied and as_number(entry.value) is not None and not self._is_key(c))
                and (c.column.foreign_key or not c.column.primary_key)
            ]
        return [cell for cell in free if not self._is_key(cell)]

    def _may_be_for(self, entry: Input, cell: StoredCell) -> bool:
        """Whether a near miss in a column that no name ties to the field is too near to be chance."""
        if cell.change.is_log or any(self._find(other, [cell]) for other in self.entries if other is not entry):
            return False
        number = as_number(entry.value)
        if entry.trace == "number" and number is not None:
            return number > 10 or any(as_number(v) == as_number(cell.value) for _, v in self.write.pairs)
        return entry.trace == "date"

    def _damaged(self, entry: Input, cells: Sequence[StoredCell]) -> StoredCell | None:
        return next((cell for cell in cells if not cell.is_untouched and self._likeness(entry, cell) in DAMAGED), None)

    def _likeness(self, entry: Input, cell: StoredCell) -> Likeness:
        if entry.trace == "number" and (number := as_number(entry.value)) is not None:
            return number_likeness(number, cell.value, cell.old, cell.column)
        if entry.trace == "choice":
            return "same" if self._is_chosen(entry, cell) else "unlike"
        if entry.trace == "date" and (moments := typed_moments(entry.value)):
            found = [date_likeness(moment, cell.value, cell.column) for moment in moments]
            return "same" if "same" in found else "shifted" if "shifted" in found else "unlike"
        return "same" if holds_text(cell.value, entry.value.partition(" ~ ")[0]) else "unlike"

    def _is_chosen(self, entry: Input, cell: StoredCell) -> bool:
        text = str(cell.value).lower()
        parts = {text, *re.split(r"[\s,;|\[\]\"']+", text)} - {""}
        if isinstance(cell.value, bool) or as_number(cell.value) is not None:
            parts.add(f"{float(cell.value):g}")
        if {entry.value.lower(), entry.label.lower()} & parts:
            return True
        table, key = cell.column.foreign_key or ("", "")
        parent = next((row for row in self.write.after.get(table, []) if row.get(key) == cell.value), {})
        return any(isinstance(name, str) and len(name) > 1 and name in entry.label for name in parent.values())

    def _is_shown_as_typed(self, entry: Input, cell: StoredCell) -> bool:
        """An app that keeps cents in a decimal column, or instants in a date's, converts them back for the page."""
        if entry.trace == "number":
            return self._likeness(entry, cell) == "hundredfold" and bool(
                re.search(rf"(?<![\d.,]){re.escape(entry.value)}(?![\d,])", self.write.page)
            )
        instant = any(re.search(r"T\d\d:\d\d.*Z", str(v)) and str(cell.value) in str(v) for _, v in self.write.pairs)
        is_shown = any(shows(self.write.page, moment) for moment in typed_moments(entry.value))
        return instant and (cell.column.stored != "date" or is_shown)

    def _missing(self, entry: Input, own: list[StoredCell]) -> TracedValue:
        """Only text is sure to be stored as it was typed, so the rest must have a column that lacks it."""
        is_carried = entry.trace == "text" and any(call.carries(entry.value) for call in self.write.calls)
        is_sent = is_carried or bool(sent_as(entry, self.write.pairs))
        lost: PersistenceResult = "dropped" if is_sent else "unsent"
        cell = next((cell for cell in own if not cell.is_untouched), None)
        if entry.trace == "text":
            if cell and (isinstance(cell.value, bytes) or SCRAMBLED.fullmatch(str(cell.value))):
                return TracedValue(entry, "unknown", cell)
            return TracedValue(entry, "altered" if cell else lost, cell or next(iter(own), None))
        if not entry.value:  # A library's option whose value the gate could not read.
            return TracedValue(entry, "unknown")
        if cell is None:
            return TracedValue(entry, lost if own or self._has_empty_date(entry) else "unknown")
        traced = TracedValue(entry, "unknown", cell)
        if entry.trace == "number":
            return replace(traced, result="altered" if self._is_copy(entry, cell) else "changed")
        if entry.trace == "date":
            is_read = typed_moments(entry.value) and cell.column.kind in ("date", "datetime")
            return replace(traced, result="altered") if is_read and not _is_period(cell) else traced
        if cell.column.allowed and not cell.change.old:
            return replace(traced, result=lost) if self._is_allowed(entry, cell) or not is_sent else traced
        is_key = cell.column.foreign_key and (is_sent or entry.widget.tag == "select") and entry.value.isdigit()
        is_coded = self._is_allowed(entry, cell) or is_key
        return replace(traced, result="altered") if is_coded else traced

    def _is_copy(self, entry: Input, cell: StoredCell) -> bool:
        """Whether a number's column took the value of another field instead."""
        others = [as_number(other.value) for other in self.entries if other.trace == "number" and other is not entry]
        number = as_number(cell.value)
        return number not in (None, 0, 1) and number in others and not CAPPED.search(snake(cell.column.name))

    @staticmethod
    def _is_allowed(entry: Input, cell: StoredCell) -> bool:
        return entry.value.lower() in (str(value).lower() for value in cell.column.allowed)

    def _has_empty_date(self, entry: Input) -> bool:
        """Whether a date is nowhere, while the one column that could take it stayed empty."""
        dates = [
            cell
            for cell in self.cells
            if cell.column.kind in ("date", "datetime") and not cell.change.is_log
            if not any(kind.fullmatch(snake(cell.column.name)) for kind in (STAMP, HIDING_STAMP, MILESTONE))
        ]
        return entry.trace == "date" and bool(typed_moments(entry.value)) and [c.value for c in dates] == [None]

    def _flag(self, entry: Input) -> TracedValue:
        for cell in self._named([column_for(entry.widget, self.columns)]):
            if cell.column.kind == "boolean" and entry.widget.kind == "checkbox":
                if _is_on(cell.value) == bool(entry.value):
                    return TracedValue(entry, "stored", cell)
                name = spaced(cell.column.name)
                sent = any(key == name and _is_on(value) == bool(entry.value) for key, value in self.write.pairs)
                return TracedValue(entry, "dropped" if sent else "unsent", cell)
        return TracedValue(entry, "unknown")


def _is_period(cell: StoredCell) -> bool:
    """A day may stand for its week or month, and is then stored as that period's first."""
    return bool(re.search("week|month|period", cell.column.name))
