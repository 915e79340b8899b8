"""Whether a page shows the seeded values that it should, each in its place."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ciharness.browser.snapshot import Line, Screen
from ciharness.browser.words import MORE, NEXT, heads, says
from ciharness.database.schema import Column, Row
from ciharness.gate.checks.faults import Fault
from ciharness.gate.checks.formats import shows
from ciharness.gate.checks.persistence import Schema, Tables

NOT_TEXT = re.compile(r"url|link|image|avatar|photo|picture|cover|icon|logo|colou?r|password|hash|token|secret")
STATE = re.compile(r"status|state|stage|role|parent")
CODED = re.compile(r"(^|_)(status|state|type|kind|role|gender|sex|level|priority|rating|stars)$")


@dataclass(frozen=True)
class Wanted:
    """The columns of one table that a route shows, and the rows."""

    table: str
    columns: Sequence[str]
    rows: Sequence[Row]


def is_translated(column: Column) -> bool:
    """Whether a page may show something else altogether for the value: a label, a picture, a tick."""
    coded = bool(column.allowed) or (column.kind == "integer" and bool(CODED.search(column.name.lower())))
    return coded or column.kind in ("boolean", "json", "binary", "other") or bool(NOT_TEXT.search(column.name.lower()))


@dataclass(frozen=True)
class Reader:
    screen: Screen
    tables: Tables
    schema: Schema
    answers: Sequence[str] = ()
    """What the server sent the page."""

    def faults(self, wanted: Wanted) -> list[Fault]:
        columns = [self.schema[wanted.table][name] for name in wanted.columns]
        fixed = [column for column in columns if not is_translated(column)]
        faults = [fault for column in fixed if (fault := self._column_fault(wanted, column))]
        return faults or ([fault] if fixed and (fault := self._missing_rows(wanted, fixed)) else [])

    def unseen(self, wanted: Wanted) -> list[str]:
        """Columns that could not be recognised, and of which that proves nothing."""
        columns = (self.schema[wanted.table][name] for name in wanted.columns)
        return [
            f"{wanted.table}.{column.name}"
            for column in columns
            if is_translated(column) and not any(self._has(self._page, row, column) for row in wanted.rows)
        ]

    @property
    def _lines(self) -> list[Line]:
        fields = [Line(widget.value, widget.ref, row=widget.row) for widget in self.screen.widgets if widget.value]
        return [line for line in self.screen.lines if line.zone != "pager"] + fields

    @property
    def _page(self) -> str:
        return "\n".join([*(line.text for line in self._lines), self.screen.text_beyond])

    def _has(self, text: str, row: Row, column: Column) -> bool:
        value = row.get(column.name)
        if value is None:
            return False
        if column.foreign_key:  # A page names the row that is referred to, by any of its texts.
            table, key = column.foreign_key
            parent = next((parent for parent in self.tables.get(table, []) if parent.get(key) == value), {})
            if any(isinstance(cell, str) and len(cell) > 1 and shows(text, cell) for cell in parent.values()):
                return True
        return shows(text, value, cents=column.kind == "integer")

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
        name, page = f"{wanted.table}.{column.name}", self._page
        rows = [row for row in wanted.rows if row.get(column.name) not in (None, "")]
        if rows and not any(self._has(page, row, column) for row in rows):
            values = ", ".join(str(row[column.name]) for row in rows[:4])
            place = next((lines for row in rows for lines in self._places(wanted, row)), [])
            actual = f"The row reads “{_joined(place)}”." if place else "No seeded value of it is on the page."
            return _mismatch(name, f"The page shows {name}: {values}.", actual, place)
        for row in rows if len(wanted.rows) > 1 else ():
            places = self._places(wanted, row)
            theirs = [other for other in rows if other[column.name] != row[column.name]]
            if not places or any(self._has(_joined(lines), row, column) for lines in places):
                continue
            # Unless the column stands in rows at all, the page has some other layout.
            if any(self._has(text, other, column) for other in theirs for text in self.screen.rows.values()):
                expected = f"The row shows its own {name}: {row[column.name]}."
                return _mismatch(name, expected, f"The row reads “{_joined(places[0])}”.", places[0])
        return self._under_wrong_heading(wanted, column, rows)

    def _under_wrong_heading(self, wanted: Wanted, column: Column, rows: Sequence[Row]) -> Fault | None:
        own = [line for line in self.screen.lines if heads(line.header, column.name) and line.zone != "popup"]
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
                    name, actual = f"{wanted.table}.{column.name}", f"It shows {table}.{other.name}: “{own[0].text}”."
                    return _mismatch(name, f"The column “{own[0].header}” shows {name}.", actual, own)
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
                actual = f"The server sent the row whose {marks[0]} is {missing[0][marks[0]]}, and it is not shown."
                return _mismatch(wanted.table, f"The page lists every row of {wanted.table}.", actual, [])
        return None


def _may_be_filtered(missing: Row, present: Sequence[Row], columns: Mapping[str, Column]) -> bool:
    criteria = [name for name, column in columns.items() if column.kind == "boolean" or STATE.search(name.lower())]
    return any(all(row[name] != missing[name] for row in present) for name in criteria)


def _joined(lines: Sequence[Line]) -> str:
    return " | ".join(line.text for line in lines)[:1000]


def _mismatch(subject: str, expected: str, actual: str, lines: Sequence[Line]) -> Fault:
    ref = (lines[0].row or lines[0].ref) if lines else 0
    return Fault("sentinel-mismatch", expected, actual, subject=subject, ref=ref)
