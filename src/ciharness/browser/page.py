"""One page in a context of its own: doing something to it, and watching until all has followed."""

import asyncio
import contextlib
import json
import re
import time
from collections.abc import Awaitable, Callable, Container, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from playwright.async_api import BrowserContext, Page
from playwright.async_api import Error as BrowserError

from ciharness.browser.launch import Chromium
from ciharness.browser.limits import Limits
from ciharness.browser.network import Traffic
from ciharness.browser.selectors import identify
from ciharness.browser.snapshot import Line, Observation, Screen, Widget
from ciharness.messages import message, verbatim

CALL = "([name, ref, args]) => window.__ciharness ? window.__ciharness(name, ref, args) : '\"gone\"'"
NAVIGATED = re.compile(r"context was destroyed|navigat|Cannot find context|Frame was detached", re.IGNORECASE)
SHORT_TIMERS_MS = 450
LONG_TIMERS_MS = 6000
MOST_RELOADS = 8

T = TypeVar("T")


class PageTrouble(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = verbatim(reason)


class Unreachable(PageTrouble):
    """The control is not there to be used, in the state that the page is in."""


class Stuck(PageTrouble):
    """The page hangs, or never comes to rest. Its tab is of no more use."""


class Tab:
    def __init__(self, context: BrowserContext, page: Page, traffic: Traffic, limits: Limits) -> None:
        self.context = context
        self.page = page
        self.traffic = traffic
        self.limits = limits
        self.screen = Screen()
        self.steps: list[str] = []
        """What was done since the page was opened, for a person to repeat."""
        self.stored: Container[str] = ()
        """The texts in the database, which tell a row's data from a label."""
        self.has_timers = False
        self.restless = False
        """Something other than a timer keeps changing the page."""

    @classmethod
    async def create(
        cls, chromium: Chromium, origins: Sequence[str], limits: Limits, *, read_only: bool, allowed: Sequence[str] = ()
    ) -> "Tab":
        """`allowed` are origins that the page may reach, though they are not the app's."""
        context = await chromium.context([*origins, *allowed], read_only=read_only)
        context.set_default_timeout(limits.load * 1000)
        page = await context.new_page()
        traffic = Traffic(origins, allowed, read_only=read_only)
        await traffic.listen(context, page)
        return cls(context, page, traffic, limits)

    async def close(self) -> None:
        with contextlib.suppress(BrowserError, TimeoutError):
            await asyncio.wait_for(self.context.close(), 10)

    async def within(self, work: Awaitable[T], seconds: float) -> T:
        task = asyncio.ensure_future(work)
        overrun = asyncio.ensure_future(self.traffic.overrun.wait())
        try:
            await asyncio.wait([task, overrun], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if task.done():
                return task.result()
            if overrun.done():
                raise Stuck(message("browser.stuck.dialogs"))
            raise Stuck(message("browser.stuck.hung", seconds=seconds))
        finally:
            task.cancel()
            overrun.cancel()

    async def call(self, name: str, ref: int = 0, *args: object) -> Any:
        """Runs a function of js/actions.js on an element."""
        try:
            answer = await self.within(self.page.evaluate(CALL, [name, ref, list(args)]), self.limits.hang)
        except BrowserError as error:
            if NAVIGATED.search(error.message):
                raise Unreachable(message("browser.unreachable.page_left")) from error
            raise Stuck(error.message.partition("\n")[0]) from error
        if answer == '"gone"':
            raise Unreachable(message("browser.unreachable.gone"))
        return json.loads(answer)

    def _screen(self, data: dict[str, Any]) -> Screen:
        widgets = [Widget(**widget) for widget in data.pop("widgets")]
        identify(widgets, self.stored)
        return Screen(lines=[Line(**line) for line in data.pop("lines")], widgets=widgets, **data)

    async def read(self) -> Screen:
        self.screen = self._screen(await self.call("read"))
        return self.screen

    async def open(self, url: str) -> Observation:
        async def load() -> None:
            if "#" in url and self.page.url != "about:blank":
                await self.page.goto("about:blank")  # A change of fragment alone would not load the page again.
            try:
                await self.within(self.page.goto(url, wait_until="domcontentloaded"), self.limits.load + 1)
            except BrowserError as error:
                if "interrupted" not in error.message and "ERR_HTTP_RESPONSE" not in error.message:
                    raise Stuck(error.message.partition("\n")[0]) from error

        self.screen = Screen()
        return await self.watch(None, load, self.limits.load)

    async def watch(
        self, actor: Widget | None, act: Callable[[], Awaitable[object]], patience: float | None = None
    ) -> Observation:
        """Acts, and waits for every consequence. `act` must have the page `begin` a new action first."""
        before = self.screen
        self.traffic.restart()
        await act()
        give_up = time.monotonic() + (patience or self.limits.answer)
        first = last = await self._settle(SHORT_TIMERS_MS, give_up)
        shown = after = self._screen(first["screen"])
        if first["delayed"]:
            last = await self._settle(LONG_TIMERS_MS, max(give_up, time.monotonic() + 2))
            after = self._screen(last["screen"])
        read = {line.text for line in shown.lines}
        if passing := [Line(text, zone="toast") for text in last["passing"] if text not in read]:
            shown = replace(shown, lines=shown.lines + passing)
        self.screen, self.has_timers, self.restless = after, last["background"], last["restless"]
        heard = await self.traffic.collect(all_answers=not before.url)
        if before.is_huge or after.is_huge:  # The browser keeps several old copies of the rows before it tidies up.
            with contextlib.suppress(BrowserError):
                await self.within(self.page.request_gc(), self.limits.hang)
        events = heard.events + [(kind, detail) for kind, detail in last["events"]]
        restyled = first["restyled"] or last["restyled"]
        seen = Observation(actor, before, shown, after, heard.exchanges, heard.errors, heard.warnings, events, restyled)
        seen.redrawn, seen.is_direct, seen.kept_out = last["redrawn"], actor is not None, tuple(self.traffic.kept_out)
        return seen

    async def _settle(self, horizon: int, give_up: float) -> dict[str, Any]:
        reloads, compiled_by = 0, time.monotonic() + self.limits.load
        while reloads <= MOST_RELOADS:
            if self.traffic.busy:
                await self.traffic.wait(give_up - time.monotonic())
            if self.traffic.loading and time.monotonic() < compiled_by:
                # A click can lead to a lazy route, which a development server compiles like any page.
                give_up = min(time.monotonic() + self.limits.answer, compiled_by)
                continue
            heard = len(self.traffic.heard.exchanges)
            patience = min(max(give_up - time.monotonic(), 0.3), 3)
            try:
                outcome: dict[str, Any] = await self.call("settle", 0, horizon, LONG_TIMERS_MS, patience * 1000)
            except Unreachable:
                reloads += 1
                with contextlib.suppress(BrowserError):
                    await self.page.wait_for_load_state("domcontentloaded")
                continue
            # The page itself cannot see modules or documents arrive, so it may have stopped waiting too soon.
            unseen = any(exchange.kind not in ("fetch", "xhr") for exchange in self.traffic.heard.exchanges[heard:])
            if not (self.traffic.busy or unseen or outcome["waiting"]) or time.monotonic() > give_up:
                return outcome
        raise Stuck(message("browser.stuck.reloads"))

    async def screenshot(self, path: Path, ref: int = 0) -> bool:
        """Saves a picture with the element marked, if it is still there."""
        with contextlib.suppress(Unreachable):
            if ref:
                await self.call("mark", ref)
        try:
            await self.page.screenshot(path=path, timeout=10_000, caret="initial")
            await self.call("unmark")
        except (BrowserError, Unreachable):
            return path.exists()
        return True
