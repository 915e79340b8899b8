"""Whether a long list lets a user reach each of its rows, once."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from ciharness.browser.snapshot import Screen, Widget
from ciharness.database.schema import Row
from ciharness.gate.checks import paging
from ciharness.gate.checks.faults import Fault
from ciharness.gate.checks.formats import shows
from ciharness.gate.checks.listing import Item, Listing, Records, has_words, is_free_text
from ciharness.gate.checks.tallies import stated_totals
from ciharness.messages import message

MOST_SLIDES = 4
PAGE_SIZES = (10, 12, 15, 20, 25, 30, 50, 100)


@dataclass
class Walk:
    """A list, page by page."""

    start: Screen
    pages: list[Listing]
    texts: list[str]
    """All that each page showed, in the list or beside it."""
    turner: Widget | None = None
    idle: tuple[Widget, int] | None = None
    """A pager's control that brought no other rows, and the page on which."""
    crash: Fault | None = None
    is_finished: bool = False
    is_unclear: bool = False
    """Something changed the page that the gate could not follow, so it may have missed rows."""
    screens: list[Screen] = field(default_factory=list)
    """Those of the pages after the first."""


@dataclass(frozen=True)
class Families:
    """A table's rows, each with its twins. Whatever a list leaves out on purpose, it leaves out with its twins."""

    listing: Listing
    """Before there were twins."""
    twins: Mapping[Any, Any]
    records: Records

    def _key(self, row: Row) -> Any:
        return next(row[name] for name, column in self.records.schema[self.listing.table].items() if column.primary_key)

    def of(self, row: Row) -> Any:
        return self.twins.get(self._key(row), self._key(row))

    def reached(self, walk: Walk) -> list[Row]:
        return self.records.named(self.listing.table, "\n".join(walk.texts))

    def missing(self, walk: Walk) -> list[Row]:
        if not self.twins:
            return []
        reached = self.reached(walk)
        listed = (item.record for page in (self.listing, *walk.pages) for item in page.items if item.record)
        shown = {self.of(row) for row in listed} & set(self.twins.values())
        unnamed = (
            row for row in self.records.tables[self.listing.table] if self.of(row) in shown and row not in reached
        )
        return [row for row in unnamed if not self._shows_short_name(row, walk)]

    def _shows_short_name(self, row: Row, walk: Walk) -> bool:
        """A text such as “A02” is too short to find a row by, and enough not to miss it."""
        texts = [column.name for column in self.records.schema[self.listing.table].values() if is_free_text(column)]
        short = [name for name in texts if 0 < len(str(row[name] or "").encode()) <= 3]
        rows = self.records.tables[self.listing.table]
        own = (row[name] for name in short if sum(other[name] == row[name] for other in rows) == 1)
        return any(has_words(text, str(cell)) for cell in own for text in walk.texts)

    def is_own_page(self, reached: Sequence[Row], url: str) -> bool:
        """Whether the list is only a table of one record's values."""
        return len(reached) == 1 and str(self._key(reached[0])) in re.split("[/?=&#]", url)

    def may_be_folded(self, reached: Sequence[Row]) -> bool:
        """Whether one row may stand for its twins: the last of each sender, or only a row that has children."""
        table = self.listing.table
        is_linked = self.records.children(table) or any(c.foreign_key for c in self.records.schema[table].values())
        has_all = len(reached) + len(self.twins) >= len(self.records.tables[table])
        one_each = len({self.of(row) for row in reached}) == len(reached)
        return one_each and bool(is_linked or has_all) and len(reached) not in PAGE_SIZES

    def are_only_parents(self, walk: Walk) -> bool:
        """Whether the items only name these rows, as invoices with no text of their own name their customer.

        Then different items name one row, or the pages turn and never bring a twin, which has no children.
        """
        table = self.listing.table
        if not set(self.records.children(table)) - {table}:
            return False
        if self.twins and walk.turner and self.shows_no_twin(walk):
            return True
        shown_as: dict[str, set[str]] = {}
        for item in (item for page in walk.pages for item in page.items):
            if len(rows := self.records.named(table, item.text)) == 1:
                shown_as.setdefault(repr(rows), set()).add(_identity(replace(item, record=None)))
        return any(len(texts) > 1 for texts in shown_as.values())

    def shows_no_twin(self, walk: Walk) -> bool:
        return not any(self._key(row) in self.twins for row in self.reached(walk))

    def describe(self, row: Row) -> str:
        columns = self.records.schema[self.listing.table].values()
        return " | ".join(str(row[c.name]) for c in columns if c.primary_key or is_free_text(c))[:200]


def child_table(listing: Listing, records: Records) -> str:
    """The table that the items may be rows of, where they have no text of their own: a booking shows its guest."""

    def is_shown(table: str, row: Row, link: str, text: str) -> bool:
        others = [column for name, column in records.schema[table].items() if name != link and row[name]]
        parents = ((c.foreign_key[0], records.parent(c, row)) for c in others if c.foreign_key)
        has_day = any(column.kind in ("date", "datetime") and shows(text, row[column.name]) for column in others)
        return has_day or any(parent in records.named(name, text) for name, parent in parents)

    items = [(item.record, item.text) for item in listing.items if item.record]
    for table in (name for name in records.children(listing.table) if name != listing.table):
        for link, column in records.schema[table].items():
            to, key = column.foreign_key or ("", "")
            if to == listing.table and all(
                any(row[link] == parent[key] and is_shown(table, row, link, text) for row in records.tables[table])
                for parent, text in items
            ):
                return table
    return ""


def has_one_page(screen: Screen, listing: Listing) -> bool:
    """Whether the screen's only list has a pager, and that offers no other page."""
    turners = [widget for widget in screen.reachable if widget.pager and not widget.is_field]
    is_alone = len(screen.rows) == len(listing.items) and not paging.is_excerpt(screen, listing)
    return bool(turners) and all(w.disabled or w.name == "1" for w in turners) and is_alone and paging.is_whole(screen)


def lost_pages(walk: Walk, families: Families, table: str, growth: int) -> Fault | None:
    """`table` has `growth` rows for each that it had. A list that took some in must have all, or another page.

    One with a line for each family, as for each sender, lists the same families as before.
    """
    own, page = families.listing.table, walk.pages[0]
    was, now = (
        Counter(families.of(row) for item in each.items for row in families.records.named(own, item.text)[:1])
        for each in (families.listing, page)
    )
    is_short = was != now and was.total() <= now.total() < growth * was.total()
    if not is_short or walk.is_unclear or not has_one_page(walk.start, page):
        return None
    total = len(families.records.tables[table])
    actual = message("results.paging.one_page_of_many", table=table, total=total, count=len(page.items))
    return Fault("wrong-result", message("results.paging.expected"), actual, subject=table, ref=page.items[-1].ref)


def _identity(item: Item) -> str:
    """Without a record, its text, but for a running number."""
    return repr(item.record or [cell.text for at, cell in enumerate(item.cells) if at or not cell.text.isdecimal()])


def is_same(one: Listing, other: Listing) -> bool:
    return list(map(_identity, one.items)) == list(map(_identity, other.items))


def is_carousel(walk: Walk, later: Listing) -> bool:
    """Whether a few cards slide along, or start again after the last."""
    old, new = (set(map(_identity, page.items)) for page in (walk.pages[-1], later))
    slides = not later.headings and len(new) == len(old) <= MOST_SLIDES and bool(old & new) and old != new
    return slides or (len(walk.pages) > 1 and is_same(later, walk.pages[0]))


def grows(pages: Sequence[Listing]) -> bool:
    """Whether each page keeps the one before, as with “Load more”."""
    return all(set(map(_identity, old.items)) <= set(map(_identity, new.items)) for old, new in pairwise(pages))


def _data(walk: Walk) -> list[Item]:
    pages = walk.pages[-1:] if grows(walk.pages) else walk.pages
    items = [item for page in pages for item in page.items if item.record or not page.table]
    # What stands on every page is pinned there, or no row at all.
    fixed = set.intersection(*({_identity(item) for item in page.items} for page in pages)) if len(pages) > 2 else set()
    return [item for item in items if _identity(item) not in fixed]


def judge(walk: Walk, families: Families, *, is_declared: bool) -> tuple[Fault | None, str]:
    """The fault, or else what stayed in doubt. `is_declared` says that the list's table is under `shows`."""
    if walk.crash:
        return walk.crash, ""
    table, expected = families.listing.table, message("results.paging.expected")
    if families.are_only_parents(walk):
        return None, message("results.paging.unknown_rows", table=table)
    items = _data(walk)
    identities = list(map(_identity, items))
    twice = [item for at, item in enumerate(items) if identities[at] in identities[:at]]
    is_complete = walk.is_finished and not walk.is_unclear
    missing = families.missing(walk) if is_complete else []
    if walk.idle and (missing or walk.idle[1] < len(walk.pages)) and (walk.turner is None or walk.idle[1] == 1):
        return Fault("dead-control", message("results.paging.turns"), message("results.same_rows"), walk.idle[0]), ""
    if walk.turner and twice and _has_no_doubles(walk.pages[0]):
        if len(twice) == len(missing):  # Rows that tie in the order, which a database may page as it likes.
            return None, message("results.paging.unstable")
        return Fault("wrong-result", expected, message("results.paging.repeats", row=twice[0].text), walk.turner), ""
    if not is_complete:
        return None, message("results.paging.unfinished")
    if missing:
        return _unreached(walk, families, missing, is_declared=is_declared)
    if table and not families.twins and walk.turner is None:
        return None, message("results.paging.no_twins", table=table)
    return _wrong_total(walk, families, len(items)), ""


def _has_no_doubles(page: Listing) -> bool:
    return len(set(map(_identity, page.items))) == len(page.items)


def _unreached(walk: Walk, families: Families, missing: list[Row], *, is_declared: bool) -> tuple[Fault | None, str]:
    table, reached, expected = families.listing.table, families.reached(walk), message("results.paging.expected")
    row, count = families.describe(missing[0]), len(missing)
    if walk.turner and (paging.is_pager(walk.turner) or not paging.is_excerpt(walk.start, walk.pages[0])):
        actual = message("results.paging.skips", count=count, table=table, row=row)
        return Fault("wrong-result", expected, actual, walk.turner), ""
    actual = message("results.paging.cut_off", shown=len(reached), count=count, table=table, row=row)
    if paging.is_excerpt(walk.start, walk.pages[0]) or families.is_own_page(reached, walk.start.url):
        return None, ""
    owes_all = has_one_page(walk.start, walk.pages[0]) or (is_declared and not paging.has_other_way(walk.start))
    if not owes_all or len(reached) < 3 or families.may_be_folded(reached):
        return None, actual
    return Fault("wrong-result", expected, actual, subject=table, ref=walk.pages[0].items[-1].ref), ""


def _wrong_total(walk: Walk, families: Families, listed: int) -> Fault | None:
    """What the pager says of the whole list, against the rows that its pages had."""
    totals = stated_totals(walk.start)
    if len({total.figure for total in totals}) != 1 or walk.turner is None or walk.start.rows_beyond:
        return None
    total, table = totals[0], families.listing.table
    if total.figure in (
        listed,
        sum(len(page.items) for page in walk.pages),
        len(families.records.tables.get(table, [])),
    ):
        return None
    actual = message("results.paging.total", shown=total.text, count=listed)
    return Fault("wrong-result", message("results.paging.expected"), actual, walk.turner)


def wrong_page(control: Widget, number: int, wanted: Listing, was: Listing, now: Listing) -> Fault | None:
    if set(map(_identity, now.items)) == set(map(_identity, wanted.items)):
        return None
    if is_same(was, now):
        return Fault("dead-control", message("results.paging.turns"), message("results.same_rows"), control)
    actual = message("results.paging.other_page", number=number)
    return Fault("wrong-result", message("results.paging.expected"), actual, control)
