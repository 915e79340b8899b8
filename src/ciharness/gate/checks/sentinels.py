"""Whether a page shows the seeded values that it should, each in its place."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property

from ciharness.browser.snapshot import Line, Screen
from ciharness.browser.words import MORE, NEXT, heads, says
from ciharness.database.column_names import is_status, is_translated
from ciharness.database.schema import Column, Row
from ciharness.gate.checks.faults import Fault
from ciharness.gate.checks.formats import RELATIVE, shows
from ciharness.gate.checks.listing import Records
from ciharness.gate.checks.persistence import Schema, Tables
from ciharness.messages import message

MOST_ROWS_READ = 20
OWNERS = re.compile(r"role|parent")


@dataclass(frozen=True)
class Wanted:
    """The columns of one table that a route shows, and the rows."""

    table: str
    columns: Sequence[str]
    rows: Sequence[Row]
    others: Sequence[Row] = ()
    """The app's own rows, which may fill the first pages of a list."""


@dataclass(frozen=True)
class Reader:
    screen: Screen
    records: Records
    answers: Sequence[str] = ()
    """What the server sent the page."""
    beyond: Sequence[Screen] = ()
    """What the route's other tabs show, or its search."""

    @property
    def tables(self) -> Tables:
        return self.records.tables

    @property
    def schema(self) -> Schema:
        return self.records.schema

    def faults(self, wanted: Wanted) -> list[Fault]:
        wanted = self._on_this_page(wanted)
        columns = [self.schema[wanted.table][name] for name in wanted.columns]
        fixed = [column for column in columns if not is_translated(column)]
        elsewhere = [c for c in fixed if not self._is_shown(wanted, c) and self._is_shown_beyond(wanted, c)]
        fixed = [column for column in fixed if column not in elsewhere]
        faults = [fault for column in fixed if (fault := self._column_fault(wanted, column))]
        return faults or ([fault] if fixed and (fault := self._missing_rows(wanted, fixed)) else [])

    def unseen(self, wanted: Wanted) -> list[str]:
        """Columns that could not be recognised, and of which that proves nothing."""
        wanted = self._on_this_page(wanted)
        columns = (self.schema[wanted.table][name] for name in wanted.columns)
        return [
            f"{wanted.table}.{column.name}"
            for column in columns
            if is_translated(column) and not (self._is_shown(wanted, column) or self._is_shown_beyond(wanted, column))
        ]

    def _on_this_page(self, wanted: Wanted) -> Wanted:
        """The sentinels of a long list may be on a later page. Then the rows of this one stand in for them."""
        shown = self.records.named(wanted.table, self._page) if wanted.others else []
        if any(row in wanted.rows for row in shown):
            return wanted
        others = [row for row in shown[:MOST_ROWS_READ] if row in wanted.others]
        return replace(wanted, rows=others, others=()) if others else wanted

    def _is_shown_beyond(self, wanted: Wanted, column: Column) -> bool:
        readers = (Reader(screen, self.records) for screen in self.beyond)
        return any(reader._is_shown(reader._on_this_page(wanted), column) for reader in readers)

    def _is_shown(self, wanted: Wanted, column: Column) -> bool:
        """A short number or a “today” may stand on any page. It counts in its own row, or if most rows have theirs."""
        rows = [row for row in wanted.rows if row.get(column.name) not in (None, "")]
        found = [row for row in rows if self._has(self._page, row, column)]
        if not found or any(_is_telling(self._page, row[column.name]) for row in found) or column.foreign_key:
            return bool(found)
        placed = [(row, places) for row in rows if (places := self._places(wanted, row))]
        if any(self._has(_joined(lines), row, column) for row, places in placed for lines in places):
            return True
        visible = [row for row, _ in placed] or [r for r in self.records.named(wanted.table, self._page) if r in rows]
        return len(visible) < 2 or all(row in found for row in visible)

    @cached_property
    def _lines(self) -> list[Line]:
        fields = [Line(widget.value, widget.ref, row=widget.row) for widget in self.screen.widgets if widget.value]
        return [line for line in self.screen.lines if line.zone != "pager"] + fields

    @cached_property
    def _page(self) -> str:
        return "\n".join([*(line.text for line in self._lines), self.screen.text_beyond])

    def _has(self, text: str, row: Row, column: Column) -> bool:
        value = row.get(column.name)
        if value is None:
            return False
        # A page names the row that is referred to, by any of its texts.
        names = (cell for cell in self.records.parent(column, row).values() if isinstance(cell, str) and len(cell) > 1)
        return any(shows(text, name) for name in names) or shows(text, value, cents=column.kind == "integer")

    def _places(self, wanted: Wanted, row: Row) -> list[list[Line]]:
        """The page's rows that are this row and no other, known by any text of its own."""
        marks = [
            cell
            for name, cell in row.items()
            if isinstance(cell, str)
            and len(cell) > 4
            and not is_translated(self.schema[wanted.table][name])
            and sum(other.get(name) == cell for other in self.tables[wanted.table]) == 1
        ]
        refs = [ref for ref, text in self.screen.rows.items() if any(mark.lower() in text.lower() for mark in marks)]
        lines = self._lines
        return [[line for line in lines if line.row == ref] for ref in refs]

    def _column_fault(self, wanted: Wanted, column: Column) -> Fault | None:
        name = f"{wanted.table}.{column.name}"
        rows = [row for row in wanted.rows if row.get(column.name) not in (None, "")]
        if rows and not self._is_shown(wanted, column):
            values = [str(row[column.name]) for row in rows[:4]]
            place = next((lines for row in rows for lines in self._places(wanted, row)), [])
            actual = message("routes.shows.reads", text=_joined(place)) if place else message("routes.shows.nowhere")
            return _mismatch(name, message("routes.shows.column", column=name, values=values), actual, place)
        for row in rows if len(wanted.rows) > 1 else ():
            places = self._places(wanted, row)
            theirs = [other for other in rows if other[column.name] != row[column.name]]
            if not places or any(self._has(_joined(lines), row, column) for lines in places):
                continue
            # Unless the column stands in rows at all, the page has some other layout.
            if any(self._has(text, other, column) for other in theirs for text in self.screen.rows.values()):
                expected = message("routes.shows.own", column=name, value=str(row[column.name]))
                return _mismatch(name, expected, message("routes.shows.reads", text=_joined(places[0])), places[0])
        return self._under_wrong_heading(wanted, column, rows)

    def _under_wrong_heading(self, wanted: Wanted, column: Column, rows: Sequence[Row]) -> Fault | None:
        own = [line for line in self.screen.lines if line.row and heads(line.header, column.name)]
        if not own or any(self._has(line.text, row, column) for line in own for row in rows):
            return None
        text = "\n".join(line.text for line in own)
        for table, columns in self.schema.items():
            for other in columns.values():
                if other.kind != "text" or is_translated(other) or heads(own[0].header, other.name):
                    continue
                # Another table's “name” may well stand under “Title”, but not while the title stands elsewhere.
                if sum(self._has(text, row, other) for row in self.tables[table][:20]) >= 2 and (
                    table == wanted.table or self._is_headed_by(table, column, rows)
                ):
                    name = f"{wanted.table}.{column.name}"
                    actual = message("routes.shows.other", column=f"{table}.{other.name}", text=own[0].text)
                    return _mismatch(
                        name, message("routes.shows.heading", heading=own[0].header, column=name), actual, own
                    )
        return None

    def _is_headed_by(self, table: str, column: Column, rows: Sequence[Row]) -> bool:
        """Whether the column's values stand under a heading that names another table."""
        lines = (line for line in self.screen.lines if line.header and heads(line.header, table.removesuffix("s")))
        return any(self._has(line.text, row, column) for line in lines for row in rows)

    def _missing_rows(self, wanted: Wanted, columns: Sequence[Column]) -> Fault | None:
        """A page may rightly leave rows out. It is at fault if it loses just the first or last that it was sent."""
        page = self._page
        missing = [row for row in wanted.rows if not any(self._has(page, row, column) for column in columns)]
        present = [row for row in wanted.rows if row not in missing]
        turners = (w for w in self.screen.widgets if says(w, NEXT) or says(w, MORE) or (w.pager and w.name == "2"))
        marks = [column.name for column in columns if column.kind == "text"]
        if len(missing) != 1 or len(present) in (0, 1, 5, 10) or not marks or any(not w.disabled for w in turners):
            return None
        if _may_be_filtered(missing[0], present, self.schema[wanted.table]):
            return None
        for answer in self.answers:
            places = sorted(answer.find(str(row[marks[0]])) for row in wanted.rows)
            if places[0] >= 0 and answer.find(str(missing[0][marks[0]])) in (places[0], places[-1]):
                actual = message("routes.shows.lost_row", column=marks[0], value=str(missing[0][marks[0]]))
                return _mismatch(wanted.table, message("routes.shows.every_row", table=wanted.table), actual, [])
        return None


def _is_telling(page: str, value: object) -> bool:
    """Whether the page has the value in a form that nothing else is likely to have."""
    if isinstance(value, date):
        return shows(RELATIVE.sub("", page), value)
    return not isinstance(value, int | Decimal) or len(Decimal(value).as_tuple().digits) > 2


def _may_be_filtered(missing: Row, present: Sequence[Row], columns: Mapping[str, Column]) -> bool:
    criteria = [
        name
        for name, column in columns.items()
        if column.kind == "boolean" or is_status(name) or OWNERS.search(name.lower())
    ]
    return any(all(row[name] != missing[name] for row in present) for name in criteria)


def _joined(lines: Sequence[Line]) -> str:
    return " | ".join(line.text for line in lines)[:1000]


def _mismatch(subject: str, expected: str, actual: str, lines: Sequence[Line]) -> Fault:
    ref = (lines[0].row or lines[0].ref) if lines else 0
    return Fault("sentinel-mismatch", expected, actual, subject=subject, ref=ref)
