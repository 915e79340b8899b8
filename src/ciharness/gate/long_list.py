"""Opens a route once more with many rows, turns all its pages, and checks its counts and sums."""

import asyncio
import contextlib
import logging
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from ciharness.browser import words
from ciharness.browser.actions import Actions
from ciharness.browser.effects import left_page
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Screen, Widget
from ciharness.database import column_names
from ciharness.gate.checks import exports, paging, reach, subjects, tallies
from ciharness.gate.checks.faults import Fault, crash
from ciharness.gate.checks.held import held_records
from ciharness.gate.checks.listing import Listing, Records, counterpart, listings, page_text
from ciharness.gate.visit import Visit
from ciharness.messages import message

log = logging.getLogger(__name__)

ENOUGH_ROWS = 36
"""With one more, the last page of any usual size is not full."""
MOST_TWINNED = 60
MOST_TABLES = 12
MOST_PAGES = 16
PAGES_OF_A_LARGE_TABLE = 3
SCROLL_SECONDS = 0.3
DOWNLOAD_SECONDS = 2


async def check_long_list(visit: Visit, first: Screen, shown_tables: Collection[str]) -> bool:
    """`first` is the route with the seeded rows. True if a figure on it was seen to follow the database."""
    run = LongList(visit, first, shown_tables)
    if visit.spare or not run.is_due:
        return False
    if suspects := {fault.identity for fault in await run.faults()}:
        run = LongList(visit, first, shown_tables, confirming=True)
        for fault in await run.faults():
            if fault.identity in suspects and not (fault.control and visit.is_foreign(fault.control)):
                await visit.report(fault)
                if fault.control:
                    visit.note(fault.control, "dead", fault.actual)
        await visit.end_confirmation()
    for widget in run.working:
        if not visit.is_foreign(widget):
            visit.note(widget, "alive", message("results.paging.turned"))
    if run.doubt:
        visit.gap("long list", run.doubt)
    return run.follows


@dataclass
class LongList:
    visit: Visit
    first: Screen
    shown_tables: Collection[str]
    confirming: bool = False
    twins: dict[str, dict[Any, Any]] = field(default_factory=dict)
    working: list[Widget] = field(default_factory=list)
    doubt: str = ""
    follows: bool = False

    def __post_init__(self) -> None:
        self.site = self.visit.session.site
        self.few = self.site.records(self.site.seeded)
        self.lists = listings(self.first, self.few)
        self.listing = next((each for each in self.lists if len(each.items) > 1 and each.table), None)
        self.figures = tallies.tallies(self.first, self.lists)
        turners = paging.onward(self.first, 1)
        # A “Next” below a plain list may as well lead to the next question of a quiz.
        if self.listing is None and self.lists and any(self.lists[0].headings or widget.pager for widget in turners):
            self.listing = self.lists[0]
        self.child = ""
        if self.listing and self.listing.table and reach.has_one_page(self.first, self.listing):
            self.child = reach.child_table(self.listing, self.few)

    @property
    def is_due(self) -> bool:
        return self.listing is not None or bool(self.figures)

    @property
    def screen(self) -> Screen:
        return self.visit.session.tab.screen

    @property
    def tables(self) -> list[str]:
        """The list's own table, and those that figures name. A page of figures alone may be about any."""
        if self.listing and self.listing.table:
            named = subjects.named_tables(list(self.figures), self.few)
            return list(dict.fromkeys([self.listing.table, *filter(None, [self.child]), *named]))[:MOST_TABLES]
        plain = [name for name in self.site.schema if not column_names.ACCESS_TABLE.search(name.lower())]
        return sorted(plain, key=lambda name: name not in self.shown_tables)[:MOST_TABLES]

    def _add_twins(self) -> None:
        for table in self.tables if self.site.data else ():
            assert self.site.data
            rows = self.site.seeded[table]
            listed = [item.record for item in self.listing.items] if self.listing else []
            places = [at for at, row in enumerate(rows) if len(rows) <= MOST_TWINNED or row in listed][:MOST_TWINNED]
            copies = max(1, -(-ENOUGH_ROWS // max(len(rows), 1)) - 1)
            self.twins[table] = self.site.data.add_twins(table, places * copies + places[:1])

    async def faults(self) -> list[Fault]:
        visit = self.visit
        load = await visit.session.open(visit.url, visit.account, fresh=self.confirming, arrange=self._add_twins)
        if cause := crash(load):
            self.doubt = message("results.paging.failed", why=cause.actual)
            return []
        many, twinned = self.site.records(), [table for table, twins in self.twins.items() if twins]
        steps = (message("results.step.twins", table=table, count=len(many.tables[table])) for table in twinned)
        visit.session.tab.steps[:0] = steps
        found = self._tally_faults(load.after, many) if self.site.data else await self._held_tally_faults()
        if self.listing:
            with contextlib.suppress(Unreachable):
                found += await self._list_faults(self.listing, many)
        return found

    def _tally_faults(self, screen: Screen, many: Records) -> list[Fault]:
        tables = [name for name in self.tables if self.twins.get(name) and len(self.few.tables[name]) <= MOST_TWINNED]
        lists = listings(screen, many)
        later = tallies.tallies(screen, lists)
        moved = [(tally, later[label]) for label, tally in self.figures.items() if label in later]
        expected = message("results.tally.expected")
        found = [
            Fault("wrong-result", expected, actual, subject=was.label, ref=now.line.ref)
            for was, now in (moved if tables else ())
            if (actual := subjects.miscounted(was, self.few, now, many))
        ]
        moved = [(was, now) for was, now in moved if was.figure != now.figure]
        self.follows = bool(moved)
        if not moved:
            return found
        few_known, many_known = tallies.readings(tables, self.lists, self.few), tallies.readings(tables, lists, many)
        for was, now in moved:
            fits = tallies.fitting(was, few_known), tallies.fitting(now, many_known)
            if tallies.without_quantities(*fits, was.label, many):
                actual = message("results.tally.unit_prices", shown=now.text)
                found.append(Fault("wrong-result", expected, actual, subject=was.label, ref=now.line.ref))
        return found + [
            Fault("wrong-result", expected, actual, subject=was.label, ref=now.line.ref)
            for was, now in moved
            if (actual := tallies.wrong_tally(was, few_known, now, many_known))
        ]

    async def _held_tally_faults(self) -> list[Fault]:
        records = held_records((await self.visit.session.tab.call("held"))["state"])
        return [
            Fault("wrong-result", message("results.tally.expected"), actual, subject=label, ref=tally.line.ref)
            for label, tally in tallies.tallies(self.screen, listings(self.screen, records)).items()
            if not tally.line.row and (actual := subjects.miscounted(tally, records, tally, records))
        ]

    async def _list_faults(self, listing: Listing, many: Records) -> list[Fault]:
        start, is_large = self.screen, len(many.tables.get(listing.table, [])) > 3 * MOST_TWINNED
        walk = reach.Walk(start, [counterpart(listing, start, many)], [page_text(start)])
        if not walk.pages[0].items:
            return []
        for _ in range(PAGES_OF_A_LARGE_TABLE if is_large else MOST_PAGES):
            if not await self._turn(walk, many):
                walk.is_finished = True
                break
        families = reach.Families(listing, self.twins.get(listing.table, {}), many)
        if walk.turner is None and families.missing(walk):
            await self._scroll(walk)
        table = self.child if self.child and families.shows_no_twin(walk) else listing.table
        growth = len(many.tables[table]) // len(self.few.tables[table]) if self.twins.get(table) else 1
        if growth > 1 and (fault := reach.lost_pages(walk, families, table, growth)):
            return [fault]
        if table != listing.table and not walk.crash:
            self.doubt = message("results.paging.unknown_rows", table=listing.table)
            return []
        fault, self.doubt = reach.judge(walk, families, is_declared=listing.table in self.shown_tables)
        log.debug("%s: %d pages of %s. %s", self.visit.route, len(walk.pages), listing.table, self.doubt)
        if fault or self.doubt or walk.turner is None:
            return [fault] if fault else []
        self.working.append(walk.turner)
        totals = [] if reach.grows(walk.pages) else subjects.page_totals([start, *walk.screens], walk.pages)
        found = [
            Fault("wrong-result", message("results.tally.expected"), actual, subject=tally.label)
            for tally, actual in totals
        ]
        return found + await self._export(walk) + await self._go_back(walk, many)

    async def _export(self, walk: reach.Walk) -> list[Fault]:
        """From the last page that was reached."""
        usable = (w for w in self.screen.reachable if not (w.row or w.is_field or w.disabled or w.shell))
        named = (w for w in usable if words.says(w, exports.EXPORT) and not words.says(w, exports.NO_DATA_FILE))
        widget, tab = next(named, None), self.visit.session.tab
        if widget is None or self.site.read_only or reach.grows(walk.pages):
            return []
        await tab.traffic.take_download(0)  # One that an earlier action left.
        seen = await Actions(tab).click(widget)
        if left_page(seen) or (seen.new_layers and not await Actions(tab).dismiss()):
            raise Unreachable(message("explore.page_left"))
        file = await tab.traffic.take_download(DOWNLOAD_SECONDS) if not seen.new_layers else None
        text = exports.text_of(file) if file else None
        actual = text and exports.missing_pages(widget.name, text, walk.pages[0], walk.pages[-1])
        return [Fault("wrong-result", message("results.export.expected"), actual, widget)] if actual else []

    async def _turn(self, walk: reach.Walk, many: Records) -> bool:
        actions, page = Actions(self.visit.session.tab), walk.pages[-1]
        for candidate in paging.onward(self.screen, len(walk.pages))[:3]:
            if (widget := self.screen.current(candidate)) is None:
                continue
            seen = await actions.click(widget)
            later = counterpart(page, seen.after, many)
            if crash(seen) or left_page(seen) or (seen.new_layers and not await actions.dismiss()):
                walk.is_unclear, walk.crash = True, crash(seen) if paging.is_pager(widget) else None
                return False
            if reach.is_carousel(walk, later):
                walk.is_unclear = True
                return False
            if later.items and not reach.is_same(later, page):
                walk.turner = walk.turner or widget
                walk.pages.append(later)
                walk.screens.append(seen.after)
                walk.texts.append(page_text(seen.after))
                return True
            if paging.is_pager(widget):
                walk.idle = walk.idle or (widget, len(walk.pages))
            elif not later.items or page_text(seen.before) != page_text(seen.after):
                walk.is_unclear = True  # It turns something else, such as the month.
            if not later.items:
                return False
        return False

    async def _scroll(self, walk: reach.Walk) -> None:
        """A list may load or draw its rows as they come into view."""
        tab = self.visit.session.tab

        async def scroll() -> None:
            await tab.call("scrollDown")
            await asyncio.sleep(SCROLL_SECONDS)

        seen = await Actions(tab).during(None, scroll)
        walk.is_unclear |= page_text(seen.before) != page_text(seen.after)

    async def _go_back(self, walk: reach.Walk, many: Records) -> list[Fault]:
        """From the last page that was reached: to the one before it, and then to the first by its number."""
        if walk.idle or reach.grows(walk.pages):  # A click past the end may have counted as a page.
            return []
        ways = [(paging.BACK, len(walk.pages) - 1), *([(paging.FIRST, 1)] if len(walk.pages) > 2 else [])]
        for meaning, number in ways:
            usable = (widget for widget in paging.pagers(self.screen) if not widget.disabled)
            if widget := next((widget for widget in usable if words.says(widget, meaning)), None):
                seen = await Actions(self.visit.session.tab).click(widget)
                was, now = (counterpart(walk.pages[0], screen, many) for screen in (seen.before, seen.after))
                if fault := crash(seen) or reach.wrong_page(widget, number, walk.pages[number - 1], was, now):
                    return [fault]
                self.working.append(widget)
        return []
