"""Whether the page kept up with an action: by the database where there is one, and else by its own items."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from ciharness.browser.effects import data_rows
from ciharness.browser.forms import looks_like_filter
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.browser.words import NO_DATA, words
from ciharness.database.schema import Row
from ciharness.gate.checks.formats import RELATIVE, shows
from ciharness.gate.checks.listing import Item, Listing, Records, counterpart, is_free_text, listings, page_text
from ciharness.gate.checks.persistence import RowChange
from ciharness.gate.checks.tallies import fitting, page_readings, readings, tallies
from ciharness.messages import Message, message

MOST_CHANGES = 5
ANY_ROWS = words("数据|记录", "data|records|items|entries|yet")
PARTIAL = words(
    "[今本当该]|匹配|符合|待|逾期|已",
    "today|this|due|overdue|upcoming|match(?:es|ing)?|selected|pending|approved|published|completed|active",
)
"""An empty list that is about only some of the rows."""


@dataclass(frozen=True)
class Lag:
    """Something that a write should have changed on the page, and did not. Not every list shows every row."""

    actual: Message
    is_mended: Callable[[Screen], bool]
    """Whether another screen has it right. If a reload does, the page was stale."""


@dataclass(frozen=True)
class ShownWrite:
    before: Screen
    after: Screen
    old: Records
    new: Records
    changes: Sequence[RowChange]

    def lags(self) -> list[Lag]:
        found = [self._row_lag(change) for change in self.changes[:MOST_CHANGES]]
        return [*(lag for lag in found if lag), *self._tally_lags()]

    def denial(self, reload: Observation) -> str:
        """The words with which a page says that it has no rows, although it was sent the one that was just saved."""
        added = [(change.table, change.new) for change in self.changes if change.new and change.old is None]
        answers = "\n".join(call.answer for call in reload.calls)
        is_sent = any(row in self.new.named(table, answers) for table, row in added)
        if not is_sent or data_rows(reload.after) or self.new.hits(page_text(reload.after)):
            return ""
        said = (line.text for line in reload.after.lines if line.zone == "" and not PARTIAL.search(line.text))
        tables = [table.lower().removesuffix("s") for table, _ in added]
        return next((text for text in said if _says_empty(text, tables)), "")

    def is_same_view(self, reloaded: Screen) -> bool:
        """A reload also ends a search, and goes back to the first page and the first tab."""
        changed = {(c.table, self.new.key(c.table, c.new or c.old or {})) for c in self.changes}
        now, then = (
            {(table, self.new.key(table, self.new.tables[table][at])) for table, at in self.new.hits(page_text(screen))}
            for screen in (self.after, reloaded)
        )
        tables = {change.table for change in self.changes}
        unforeseen = {row for row in then - now - changed if row[0] in tables}
        removed = sum(not (change.new and change.old is None) for change in self.changes)
        return len(unforeseen) <= removed and (_view(reloaded) <= _view(self.after) or not unforeseen)

    def _row_lag(self, change: RowChange) -> Lag | None:
        table = change.table
        if change.old is None and change.new:
            return self._missing(table, change.new)
        assert change.old
        was, now = (self._item(screen, table, change.old) for screen in (self.before, self.after))
        if change.new is None:
            if now is None:
                return None
            actual = message("results.stale.deleted", table=table, row=now.text[:200])
            return Lag(actual, lambda screen: self._item(screen, table, change.old or {}) is None)
        if was and now and _look(was) == _look(now):

            def differs(screen: Screen) -> bool:
                item = self._item(screen, table, change.old or {})
                return item is None or _stored_look(item, change) != _stored_look(now, change)

            return Lag(message("results.stale.changed", table=table, row=now.text[:200]), differs)
        return self._outdated(change)

    def _missing(self, table: str, row: Row) -> Lag | None:
        def has(screen: Screen) -> bool:
            return any(found is row or found == row for found in self.new.named(table, page_text(screen)))

        lists_table = bool(self.new.named(table, page_text(self.after)))
        says_empty = any(NO_DATA.match(text) for text in self.after.content)
        if has(self.after):
            return None
        actual = message("results.stale.added", table=table, row=_texts(self.new, table, row))
        rows = data_rows(self.after)

        def has_one_more(screen: Screen) -> bool:
            """A row may show only what it refers to, and so have no text to be known by."""
            later = data_rows(screen)
            return len(later) == len(rows) + 1 and set(rows) <= set(later) and _view(screen) <= _view(self.after)

        is_filtered = any(looks_like_filter(w) and w.kind == "text" and w.value for w in self.after.widgets)
        if len(rows) > 1 and rows == data_rows(self.before) and not is_filtered:
            return Lag(actual, lambda screen: has(screen) or has_one_more(screen))
        return Lag(actual, has) if lists_table or says_empty else None

    def _outdated(self, change: RowChange) -> Lag | None:
        """A text that was replaced is still on the page, in a list or not, and the new one is nowhere."""
        assert change.old
        assert change.new
        text = page_text(self.after)
        for name, column in self.new.schema[change.table].items():
            old, new = change.old[name], change.new[name]
            if is_free_text(column) and old and new and len(str(old)) > 3 and shows(text, old) and not shows(text, new):
                actual = message("results.stale.changed", table=change.table, row=str(old)[:200])
                return Lag(actual, lambda screen: shows(page_text(screen), new))  # noqa: B023
        return None

    def _item(self, screen: Screen, table: str, row: Row) -> Item | None:
        items = (item for each in listings(screen, self.old) if each.table == table for item in each.items)
        return next((item for item in items if item.record == row), None)

    def _tally_lags(self) -> Iterator[Lag]:
        tables = sorted({change.table for change in self.changes})
        old_lists, new_lists = listings(self.before, self.old), listings(self.after, self.new)
        was, now = tallies(self.before, old_lists), tallies(self.after, new_lists)
        unmoved = [tally for label, tally in now.items() if label in was and was[label].figure == tally.figure]
        if not unmoved:
            return
        old_known, new_known = readings(tables, old_lists, self.old), readings(tables, new_lists, self.new)
        for tally in unmoved:
            if tally.figure and tally.line.zone != "shell" and fitting(tally, old_known) - fitting(tally, new_known):

                def has_moved(screen: Screen, label: str = tally.label, figure: Decimal = tally.figure) -> bool:
                    later = tallies(screen, listings(screen, self.new)).get(label)
                    return later is not None and later.figure != figure

                yield Lag(message("results.stale.tally", shown=tally.text), has_moved)


def _view(screen: Screen) -> set[tuple[str, str]]:
    chosen = (w for w in screen.widgets if not (w.row or w.layer or w.form) and (w.active or w.kind == "select"))
    return {(widget.kind, widget.value or widget.name.rstrip("0123456789()（） ")) for widget in chosen}


def _says_empty(text: str, tables: Sequence[str]) -> bool:
    return bool(NO_DATA.match(text)) and bool(ANY_ROWS.search(text) or any(name in text.lower() for name in tables))


def _look(item: Item) -> tuple[object, ...]:
    return replace(item, cells=tuple(cell for cell in item.cells if not RELATIVE.search(cell.text))).state


def _stored_look(item: Item, change: RowChange) -> tuple[object, ...]:
    """Without what a reload takes away by itself, such as the tick that selected the row."""
    old, new = change.old or {}, change.new or {}
    is_switched = any(isinstance(cell, bool) and cell != old[name] for name, cell in new.items())
    kept = (replace(w, active=False, disabled=False) for w in item.widgets if is_switched or w.kind != "checkbox")
    return _look(replace(item, widgets=tuple(kept)))


def _texts(records: Records, table: str, row: Row) -> list[str]:
    columns = records.schema[table].values()
    return [str(row[column.name])[:60] for column in columns if is_free_text(column) and row[column.name]][:3]


def wrong_item(actor: Widget, before: Screen, after: Screen, records: Records, *, deletes: bool) -> Message | None:
    """Whether a row's control acted on another row: it went or changed, while the control's own did not."""
    listing = next((each for each in listings(before, records) if any(i.ref == actor.row for i in each.items)), None)
    if listing is None:
        return None
    own = next(item for item in listing.items if item.ref == actor.row)
    later = counterpart(listing, after, records)
    names = {item.ref: name for item in listing.items if (name := listing.name_of(item))}
    if own.ref not in names:
        return None
    gone = [name for ref, name in names.items() if ref != own.ref and not later.find(name)]
    gone = [name for name in gone if name not in page_text(after)]
    now = later.find(names[own.ref])
    if deletes and gone and (now or len(later.items) < len(listing.items) - 1):
        return message(f"results.row.{'other_went' if now else 'more_went'}", own=names[own.ref], other=gone[0])
    others = ((item, later.find(names[item.ref])) for item in listing.items if item is not own and item.ref in names)
    changed = [item for item, twin in others if twin and _look(twin) != _look(item)]
    if now and _look(now) == _look(own) and len(changed) == 1 and not gone and len(later.items) == len(listing.items):
        return message("results.row.other_changed", own=names[own.ref], other=names[changed[0].ref])
    return None


def unmoved_tally(listing: Listing, before: Screen, after: Screen, records: Records) -> Message | None:
    """A count or a sum that was right, and stayed as it was when an item came or went."""
    later = counterpart(listing, after, records)
    if len(listing.items) < 2 or abs(len(later.items) - len(listing.items)) != 1:
        return None
    now = tallies(after, [later])
    for label, tally in tallies(before, [listing]).items():
        if label in now and now[label].figure == tally.figure and not tally.line.row:
            was_right, is_right = (
                any(each.equals(sum(parts, Decimal(0))) for parts in known.values()) if known else None
                for each, known in (
                    (tally, page_readings(tally, listing, before)),
                    (now[label], page_readings(now[label], later, after)),
                )
            )
            if was_right and is_right is False:
                return message("results.tally.unmoved", shown=tally.text, count=len(later.items))
    return None
