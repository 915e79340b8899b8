"""The lists on a screen, and the rows of the database that their items stand for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from ciharness.browser.snapshot import Line, Screen, Widget
from ciharness.browser.words import ARROW, NO_DATA, words
from ciharness.database import column_names
from ciharness.database.schema import FIRST_SENTINEL_KEY, Column, Row
from ciharness.gate.checks.persistence import Schema, Tables

Mark = tuple[str, ...]
"""The words of a text that one row of a table has and no other."""

TOKEN = re.compile(r"[a-z0-9]+|[^\W_]")
LONGEST_MARK = 8
DONE = words("已完成|已办|^完成$", "done|completed?|finished")
NOT_DONE = words("未完成|待办|待完成|进行中|剩余", "active|left|remaining|pending|open|to ?do|undone|incomplete")


@lru_cache(maxsize=1 << 15)
def mark_of(text: str) -> Mark:
    return tuple(TOKEN.findall(text[:200].lower())[:LONGEST_MARK])


def plain(text: str) -> str:
    """For comparing a label with a cell or a stored code: `in_progress` is “In progress (3)”."""
    return " ".join(TOKEN.findall(re.sub(r"\s*[(（]\d+[)）]$", "", text).lower()))


def has_words(text: str, wanted: str) -> bool:
    return bool(plain(wanted)) and f" {plain(wanted)} " in f" {' '.join(TOKEN.findall(text.lower()))} "


def is_free_text(column: Column) -> bool:
    return column.kind == "text" and not (
        column.foreign_key or column_names.is_translated(column) or column_names.is_coded(column)
    )


class Records:
    """Finds the rows of the database in a page's text."""

    def __init__(self, tables: Tables, schema: Schema) -> None:
        self.tables, self.schema = tables, schema
        self._marks: dict[Mark, list[tuple[str, int]]] = {}
        for table, rows in tables.items():
            for mark, index in self._own_marks(table, rows):
                self._marks.setdefault(mark, []).append((table, index))
        self._lengths = sorted({len(mark) for mark in self._marks}, reverse=True)

    def _own_marks(self, table: str, rows: Sequence[Row]) -> Iterator[tuple[Mark, int]]:
        columns = self.schema.get(table, {}).values()
        texts = [column.name for column in columns if is_free_text(column)]
        keys = [column.name for column in columns if column.primary_key and not column.foreign_key]
        owners: dict[Mark, set[int]] = {}
        for index, row in enumerate(rows):
            cells = [row[name] for name in texts if isinstance(row[name], str) and len(row[name].encode()) > 3]
            cells += [str(row[name]) for name in keys if isinstance(row[name], int) and row[name] >= FIRST_SENTINEL_KEY]
            for cell in cells:
                owners.setdefault(mark_of(cell), set()).add(index)
        return ((mark, min(indexes)) for mark, indexes in owners.items() if mark and len(indexes) == 1)

    def hits(self, text: str) -> Counter[tuple[str, int]]:
        """How often the text names each row, by its table and its place there."""
        tokens, found = TOKEN.findall(text.lower()), Counter[tuple[str, int]]()
        for start in range(len(tokens) if self._marks else 0):
            marks = (tuple(tokens[start : start + length]) for length in self._lengths)
            found.update(next((self._marks[mark] for mark in marks if mark in self._marks), ()))
        return found

    def named(self, table: str, text: str) -> list[Row]:
        return [self.tables[table][index] for name, index in self.hits(text) if name == table]

    def key(self, table: str, row: Row) -> str:
        return repr([row[name] for name, column in self.schema[table].items() if column.primary_key] or row)

    def parent(self, column: Column, row: Row) -> Row:
        """The row that a cell refers to, or an empty one."""
        if not column.foreign_key:
            return {}
        table, key = column.foreign_key
        return next((other for other in self.tables.get(table, []) if other.get(key) == row[column.name]), {})

    def children(self, table: str) -> list[str]:
        return [
            name
            for name, columns in self.schema.items()
            if any(column.foreign_key and column.foreign_key[0] == table for column in columns.values())
        ]


@dataclass(frozen=True)
class Cell:
    heading: str
    text: str


@dataclass(frozen=True)
class Item:
    """A row of a table, an entry of a list or a card."""

    ref: int
    cells: tuple[Cell, ...]
    """Without the labels of its buttons."""
    widgets: tuple[Widget, ...] = ()
    record: Row | None = None

    @property
    def text(self) -> str:
        return " | ".join(cell.text for cell in self.cells)

    @property
    def state(self) -> tuple[object, ...]:
        """All that a user sees of it."""
        return self.text, *((widget.name, widget.value, widget.disabled, widget.active) for widget in self.widgets)

    @property
    def is_done(self) -> bool | None:
        """By its record, or else by its only box. None if neither says."""
        if self.record:
            flags = (cell for name, cell in self.record.items() if DONE.search(column_names.snake(name)))
            return next((cell for cell in flags if isinstance(cell, bool)), None)
        boxes = [widget for widget in self.widgets if widget.kind == "checkbox"]
        return bool(boxes[0].value) if len(boxes) == 1 else None

    def under(self, heading: str) -> list[str]:
        return [cell.text for cell in self.cells if cell.heading == heading]


@dataclass(frozen=True)
class Listing:
    place: int = 0
    items: tuple[Item, ...] = ()
    table: str = ""
    """The table whose rows the items are, if that is known."""

    @property
    def headings(self) -> list[str]:
        return list(dict.fromkeys(cell.heading for item in self.items for cell in item.cells if cell.heading))

    def name_of(self, item: Item) -> str:
        """A text that tells the item from all others, wherever it moves. Empty if it has none."""
        others = [other.text for other in self.items if other is not item]
        worded = (cell.text for cell in item.cells if re.search(r"[^\W\d_]{2}", cell.text))
        return next((text for text in worded if not any(has_words(other, text) for other in others)), "")

    def find(self, name: str) -> Item | None:
        exact = (item for item in self.items if any(cell.text == name for cell in item.cells))
        squeezed = "".join(name.lower().split())  # A search may mark what it found, which splits a word.
        loose = (item for item in self.items if squeezed in "".join(item.text.lower().split()))
        return next(exact, None) or next(loose, None)


def heading_of(text: str) -> str:
    return re.sub("[▴▾⬆⬇△▽\ufe0f]", "", ARROW.sub("", text)).strip()


def page_text(screen: Screen) -> str:
    """The data that a screen shows. What a message repeats, or a form still holds, is not in any list."""
    lines = (line.text for line in screen.lines if line.zone not in ("toast", "tooltip", "popup", "pager"))
    editors = (widget.value for widget in screen.widgets if widget.row and widget.kind == "text")
    return "\n".join([*lines, *editors, screen.text_beyond])


def listings(screen: Screen, records: Records) -> list[Listing]:
    """The longest first, but those that stand for a table before all others."""
    rows: dict[int, dict[int, list[Line]]] = {}
    for line in screen.lines:
        if line.row and line.zone not in ("toast", "tooltip", "popup", "pager", "shell"):
            rows.setdefault(line.listing, {}).setdefault(line.row, []).append(line)
    widgets: dict[int, list[Widget]] = {}
    for widget in screen.widgets:
        widgets.setdefault(widget.row, []).append(widget)
    found = []
    for place, members in rows.items():
        items = [_item(ref, lines, widgets.get(ref, [])) for ref, lines in members.items()]
        if len(items) > 1 or not NO_DATA.match(items[0].text):
            found.append(_with_records(Listing(place, tuple(items)), records))
    return sorted(found, key=lambda listing: (not listing.table, -len(listing.items)))


def counterpart(listing: Listing, screen: Screen, records: Records) -> Listing:
    """The same list on another screen, where a message above it may have shifted its place. It may be empty now."""
    others = listings(screen, records)
    texts = {item.text for item in listing.items}
    alike = [
        other
        for other in others
        if other.table in ("", listing.table)
        and _has_same_columns(other, listing)
        and (other.place == listing.place or other.table or other.headings or texts & {i.text for i in other.items})
    ]
    if alike:
        return min(alike, key=lambda other: other.place != listing.place)
    # Rows that only name others, as a booking names a guest and a room, pass for one table here and another there.
    same = (o for o in others if o.place == listing.place and o.headings and o.headings == listing.headings)
    if other := next(same, None):
        return Listing(other.place, tuple(replace(item, record=None) for item in other.items))
    return replace(listing, items=())


def _has_same_columns(one: Listing, other: Listing) -> bool:
    """A column that is empty in all rows of one page has no cells there."""
    fewer, more = sorted((set(one.headings), set(other.headings)), key=len)
    return one.headings == other.headings or (bool(one.table and fewer) and fewer < more)


def _item(ref: int, lines: Sequence[Line], widgets: Sequence[Widget]) -> Item:
    labels = [widget.name for widget in widgets if widget.kind == "button" and widget.name and not widget.named_by_data]
    cells = []
    for line in lines:
        text = line.text
        for label in reversed(labels):
            text = text.removesuffix(label).strip()
        if text:
            cells.append(Cell(heading_of(line.header), text))
    fields = (widget for widget in widgets if widget.kind in ("text", "select") and widget.value)
    return Item(ref, (*cells, *(Cell(heading_of(field.placeholder), field.value) for field in fields)), tuple(widgets))


def _with_records(listing: Listing, records: Records) -> Listing:
    """An order's row names its customer too. The list's own table is the one with another row for each item."""
    hits = [records.hits(item.text) for item in listing.items]

    def best(found: Counter[tuple[str, int]], table: str) -> int | None:
        return next((index for (name, index), _ in found.most_common() if name == table), None)

    tables = sorted({table for found in hits for table, _ in found})
    chosen = {table: [best(found, table) for found in hits] for table in tables}

    def fit(table: str) -> tuple[int, bool]:
        return len(set(chosen[table]) - {None}), not (set(records.children(table)) - {table}) & set(tables)

    table = max(tables, key=fit, default="")
    known = [index for index in chosen.get(table, []) if index is not None]
    if len(known) * 2 < len(hits) or len(set(known)) * 4 < len(known) * 3:
        return listing
    items = (
        replace(item, record=None if index is None else records.tables[table][index])
        for item, index in zip(listing.items, chosen[table], strict=True)
    )
    return Listing(listing.place, tuple(items), table)
