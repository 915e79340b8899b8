"""Gives a confirmed fault its file and line."""

import contextlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from ciharness.browser.addresses import url_of
from ciharness.browser.page import Stuck, Unreachable
from ciharness.browser.selectors import attribute
from ciharness.browser.session import Session
from ciharness.browser.snapshot import Observation, Widget
from ciharness.browser.source import WRAPPER, Sources, marks_of
from ciharness.browser.source_maps import jsx_line, original_line
from ciharness.gate.checks.faults import Fault
from ciharness.gate.site import Site
from ciharness.model.paths import among

FRAME = re.compile(r"(https?://[^\s()]+):(\d+):(\d+)")
LIBRARY = re.compile(r"node_modules|/@vite|/@react-refresh|/\.vite/|\.min\.js")


@dataclass(frozen=True)
class Place:
    file: str | None = None
    line: int | None = None
    selector: str | None = None
    """Of the element that shows a fault for which no control is to blame."""


@dataclass
class Locator:
    session: Session[Site]
    sources: Sources
    owned: Sequence[str]
    """The feature's source patterns."""
    page_files: Sequence[str] = ()
    """The files behind the route, the likeliest first."""
    authors: Sequence[str] = ()
    """The files that wrote what is on it, where the framework tells."""

    async def learn_page(self, load: Observation) -> None:
        """The route's own component wrote most of its content. A page with no framework has only what it loaded."""
        chains: list[list[str]] = []
        with contextlib.suppress(Unreachable):
            refs = [line.ref for line in load.after.lines if line.zone in ("", "control")][:200]
            chains = [self.sources.files(chain) for chain in await self.session.tab.call("authors", 0, refs)]
        ranked = [file for file, _ in Counter(chain[0] for chain in chains if chain).most_common()]
        loaded = [each.url for each in reversed(load.exchanges) if each.kind in ("script", "document")]
        scripts = self.sources.files(url for url in loaded if not LIBRARY.search(url))
        chains += [self.sources.files(widget.files) for widget in load.after.widgets]
        self.authors = list(dict.fromkeys([*ranked, *(file for chain in chains for file in chain)]))
        files = list(dict.fromkeys([*self.authors, *scripts]))
        self.page_files = sorted(files, key=lambda file: not among(file, self.owned))

    def control_file(self, widget: Widget) -> Place:
        """Where its test id or text is written. That tells a shared button from the page that gave it its work."""
        chain = self.sources.files(widget.files)
        marks = marks_of(widget)
        found = self.sources.search(marks, chain or self.page_files)
        if found or (not chain and (found := self.sources.search(marks[:1] if widget.testid else []))):
            return Place(*found)
        if not chain and (found := self.sources.search_sole(marks)):  # A bundle hides which files make the page.
            return Place(*found)
        own = [file for file in chain if among(file, self.owned)]
        return Place(next(iter([*own, *chain, *self.page_files]), None))

    async def place(self, fault: Fault) -> Place:
        with contextlib.suppress(Unreachable, Stuck):
            if thrown := await self._thrown_at(fault.stack):
                return thrown
            if fault.ref:
                return await self._element(fault.ref)
        if fault.control:
            place = self.control_file(fault.control)
            with contextlib.suppress(Unreachable, Stuck):
                if place.line is None and (exact := await self._element(fault.control.ref)).file == place.file:
                    return exact
            return place
        named = self.sources.search([rf"\b{re.escape(fault.subject.rpartition('.')[2])}\b"], self.page_files[:1])
        return Place(*named) if named and fault.subject else Place(next(iter(self.page_files), None))

    async def _module(self, url: str) -> str:
        return str((await self.session.tab.call("download", 0, url))["text"])

    async def _thrown_at(self, stack: str) -> Place | None:
        frames = [
            (url, int(line), int(column)) for url, line, column in FRAME.findall(stack) if not LIBRARY.search(url)
        ]
        frames.sort(key=lambda frame: bool(self.owned) and not among(self.sources.file(frame[0]) or "", self.owned))
        frames.sort(key=lambda frame: bool(WRAPPER.search(frame[0])))
        for url, line, column in frames:
            if (file := self.sources.file(url)) and self.session.tab.traffic.is_ours(url):
                return Place(file, original_line(await self._module(url), line, column))
        return None

    async def _element(self, ref: int) -> Place:
        facts = await self.session.tab.call("locate", ref)
        selector = attribute("data-testid", facts["testid"]) if facts["testid"] else None
        places = [(file, place) for place in facts["places"] if (file := self.sources.file(place[0]))]
        places = [each for each in places if not WRAPPER.search(each[0])] or places
        if not places:
            marks = marks_of(Widget(0, "button", testid=facts["testid"], row=1))
            if found := self.sources.search(marks, self.page_files):
                return Place(*found, selector)
            return Place(next(iter(self.page_files), None), None, selector)
        file, (name, line, column, how) = next((each for each in places if among(each[0], self.owned)), places[0])
        if how == "frame":
            return Place(file, original_line(await self._module(name), line, column), selector)
        if how == "jsx":
            module = await self._module(url_of(self.session.site.url, f"/@fs{quote(name)}"))
            return Place(file, jsx_line(module, line), selector)
        return Place(file, None, selector)
