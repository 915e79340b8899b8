"""What a user sees of an app, as text for agents that must not see its code."""

import contextlib
import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from playwright.async_api import Error as BrowserError

from ciharness.browser import words
from ciharness.browser.actions import Actions
from ciharness.browser.addresses import PARAMETER, page_of
from ciharness.browser.forms import Forms, is_add, is_save
from ciharness.browser.limits import Limits
from ciharness.browser.page import PageTrouble, Tab
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.model.app_file import AppFile
from ciharness.scenarios.api import Api
from ciharness.scenarios.form_filling import press_with_form
from ciharness.scenarios.locate import icon_name
from ciharness.scenarios.outline import changed_part, outline, read_aloud
from ciharness.scenarios.run import open_runner
from ciharness.scenarios.visitor import Visitor

MOST_PAGES = 20
MOST_PRESSES = 100
MOST_PRESSES_ON_A_SCREEN = 14
MOST_DEPTH = 6
MOST_REOPENINGS = 3
MOST_DULL_TWINS = 2
"""Of buttons that look alike, such as a calendar's days, the rest are left once this many have shown nothing new."""
_ID = re.compile(r"(?<=/)[^/]*\d[^/]*")
_LEFT_ALONE = (words.LOGOUT, words.DELETE, words.LANGUAGE, words.RESET)
_TROUBLE = (PageTrouble, BrowserError)
_ROUTE_TO = "path => { history.pushState(null, '', path); dispatchEvent(new PopStateEvent('popstate')) }"
_IN_USE = (
    "## In use\n\nFrom here on a visitor presses buttons and fills forms with made-up values, one step after another. "
    "This shows the names of controls. What the visitor added or changed is not there when a scenario starts."
)

log = logging.getLogger(__name__)


def describe_pages(app: AppFile, root: Path, out: Path) -> str:
    """Markdown: each page that routes and links lead to, and then what shows once its buttons and forms are used."""
    with open_runner(app, root, out) as runner:
        assert runner.chromium
        sections: list[str] = []
        tried: set[tuple[str, str]] = set()
        accounts: list[str | None] = [*app.accounts] or [None]
        for account in accounts:
            tour = _Tour(Visitor(runner.chromium, runner.site, Limits()), account, tried)
            fresh = [each for each in runner.loop.run(tour.sections()) if each not in sections or each == _IN_USE]
            heading = f"# As `{account}`" + (", where it differs" if sections else "") if account else "# Pages"
            sections += [heading, *(fresh[:-1] if fresh[-1:] == [_IN_USE] else fresh)]
            if data := runner.site.stack.data:
                data.restore()
            elif account != accounts[-1]:
                runner.stop()
        return "\n\n".join(sections) + "\n"


def _shape(url: str) -> str:
    return _ID.sub(":id", page_of(url))


def _place(screen: Screen, widget: Widget) -> tuple[str, str]:
    return "" if widget.shell else _shape(screen.url), widget.key


def _leaves(button: Widget) -> bool:
    return words.says(button, words.CANCEL) or icon_name(button) == "Arrow left"


def _name(screen: Screen, button: Widget) -> str:
    """A card that can be clicked goes by its first line."""
    inside = (line.text for line in screen.lines if button.kind == "pointer" and line.row == button.row != 0)
    return next(inside, "") or button.name or icon_name(button)


def _has_password(screen: Screen, button: Widget) -> bool:
    return any(each.type == "password" for each in Forms(screen).saved_by(button))


def _ends_form(button: Widget) -> bool:
    return is_save(button) or (button.type == "submit" and bool(button.form)) or words.says(button, words.NEXT)


@dataclass
class _Tour:
    """One visitor's walk. Nothing is put back on the way, so that it gets to what shows only once there is data."""

    visitor: Visitor
    account: str | None
    _tried: set[tuple[str, str]]
    """The buttons that any account has pressed."""
    _paths: dict[str, str] = field(default_factory=dict)
    """One path for each shape of address."""
    _looked: set[str] = field(default_factory=set)
    _known: set[tuple[str, str]] = field(default_factory=set)
    _outlines: dict[str, list[str]] = field(default_factory=dict)
    """How each page and dialog last looked."""
    _found: list[str] = field(default_factory=list)
    _presses: int = 0
    _serials: Iterator[int] = field(default_factory=count)

    @property
    def _tab(self) -> Tab:
        return self.visitor.tab

    async def sections(self) -> list[str]:
        routes = [route for scope in self.visitor.site.app.features.values() for route in scope.routes]
        for route in [*(route for route in routes if not PARAMETER.search(route)), "/"]:
            self._add(route)
        try:
            await self._arrive()
            await self._look_at_new_pages()
            self._found.append(_IN_USE)
            for _ in range(2):  # A page that was empty may have rows by the second time.
                for index in range(MOST_PAGES):
                    for path in list(self._paths.values())[index : index + 1]:
                        with contextlib.suppress(*_TROUBLE):
                            await self._use_page(path)
        finally:
            await self.visitor.close()
        return self._found

    async def _arrive(self) -> None:
        site, credentials = self.visitor.site, None
        if self.account and site.app.login and site.app.login.api:
            api = Api(site.stack.backend_url or site.url, self.visitor.limits.hang)
            credentials = api.log_in(self.account, site.app.accounts[self.account], site.app.login.api)
        await self.visitor.start()
        await self.visitor.become(self.account, credentials)

    def _add(self, address: str) -> None:
        if len(self._paths) < MOST_PAGES:
            self._paths.setdefault(_shape(address), page_of(address))

    async def _look_at_new_pages(self) -> None:
        while shape := next((shape for shape in self._paths if shape not in self._looked), None):
            self._looked.add(shape)
            path = self._paths[shape]
            with contextlib.suppress(*_TROUBLE):
                seen = await self._go(path)
                if page_of(seen.after.url) == path:
                    await self._describe(f"## {path}", seen)
                else:
                    self._add(seen.after.url)
                    self._found.append(f"## {path}\n\nIt leads to {page_of(seen.after.url)}.")

    async def _go(self, path: str) -> Observation:
        """By a link or the app's router if it can, since an app without a server may forget all when it is loaded."""
        if self._presses and await Actions(self._tab).dismiss():
            links = (each for each in self._tab.screen.reachable if each.href and self._tab.traffic.is_ours(each.href))
            if link := next((each for each in links if page_of(each.href) == path), None):
                with contextlib.suppress(PageTrouble):
                    return await Actions(self._tab).click(link)
            app, page = self.visitor.site.app, self._tab.page
            if not (app.backend or app.database) and self._tab.traffic.is_ours(page.url):
                stays = page_of(page.url) == path
                seen = await Actions(self._tab).during(None, lambda: page.evaluate(_ROUTE_TO, path))
                if stays or seen.after.text != seen.before.text:
                    return seen
        return await self.visitor.visit(path)

    async def _use_page(self, path: str) -> None:
        if self._presses >= MOST_PRESSES:
            return
        seen = await self._go(path)
        if page_of(seen.after.url) == path:
            if self._news(seen.after):
                await self._describe(f"### {path}, visited again", seen)
            await self._use_screen(0)

    def _news(self, screen: Screen) -> list[Widget]:
        return [each for each in screen.distinct.values() if not each.toast and _place(screen, each) not in self._known]

    async def _describe(self, heading: str, seen: Observation) -> None:
        screen, news = seen.after, self._news(seen.after)
        self._known |= {_place(screen, each) for each in news}
        for link in screen.widgets:
            if link.href and self._tab.traffic.is_ours(link.href) and not words.says(link, words.LOGOUT):
                # Of a list of articles, each with an address of its own, two are enough.
                folder = page_of(link.href).rpartition("/")[0]
                if not (link.row and folder and sum(shape.startswith(f"{folder}/") for shape in self._paths) > 1):
                    self._add(link.href)
        place, whole = f"{_shape(screen.url)} {screen.layers}", await read_aloud(self._tab)
        lines, self._outlines[place] = changed_part(self._outlines.get(place, []), whole), whole
        self._found.append(f"{heading}\n\n{await outline(self._tab, seen, lines, news)}")

    async def _use_screen(self, depth: int, news: list[Widget] | None = None) -> None:
        """Tabs and buttons that add come first. One that ends a form is last, since the rest goes with it."""
        screen, dull = self._tab.screen, Counter[str]()
        buttons = [each for each in news or screen.distinct.values() if self._is_worth_a_press(screen, each)]
        buttons.sort(key=lambda each: (_ends_form(each), each.kind != "tab", not is_add(each), bool(each.row)))
        for button in buttons[: MOST_PRESSES_ON_A_SCREEN - 1] + buttons[MOST_PRESSES_ON_A_SCREEN - 1 :][-1:]:
            if self._presses >= MOST_PRESSES or _shape(self._tab.screen.url) != _shape(screen.url):
                return
            target, place = self._tab.screen.distinct.get(button.key), _place(screen, button)
            twins = f"{button.classes} {button.ancestors[:1]}"
            if target and place not in self._tried:
                self._tried.add(place)
                with contextlib.suppress(*_TROUBLE):
                    if dull[twins] < MOST_DULL_TWINS or button.kind == "tab":
                        dull[twins] += not await self._try(target, depth)

    def _is_worth_a_press(self, screen: Screen, button: Widget) -> bool:
        if button.kind not in ("button", "tab", "pointer") or button.pager or button.toast or _leaves(button):
            return False
        if _place(screen, button) in self._tried or not _name(screen, button):
            return False
        # A made-up password could lock the account out.
        locks = self.account and _has_password(screen, button)
        return not locks and not any(words.says(button, meaning) for meaning in _LEFT_ALONE)

    async def _try(self, button: Widget, depth: int) -> bool:
        """Presses it, explores what that shows and comes back. Says whether it showed anything new."""
        start = self._tab.screen
        seen, filled = await press_with_form(self._tab, button, self._serials)
        if seen is None:
            return False
        self._presses += 1
        path, there, news = page_of(start.url), page_of(seen.after.url), self._news(seen.after)
        log.debug("on %s, %s shows %d new controls on %s", path, button.label, len(news), there)
        heading = f"### {path}, after {'filling the form and ' * filled}pressing “{_name(start, button)}”"
        if there != path:
            self._add(there)
            self._looked.add(_shape(there))
            await self._describe(f"{heading}: {there}", seen)
        elif news or seen.new_lines or button.kind == "tab":
            await self._describe(heading, seen)
        if news and (words.says(button, words.LOGIN) or _has_password(start, button)):
            await self._look_at_new_pages()
            await self._return_to(seen.after)
            await self._use_screen(depth)
            return True
        for _ in range(MOST_REOPENINGS if news and depth < MOST_DEPTH else 0):
            await self._use_screen(depth + 1, news)
            # A menu closes with each item that is pressed.
            if filled or not any(self._is_worth_a_press(seen.after, each) for each in news):
                break
            await self._return_to(start, button)
            if (again := self._tab.screen.distinct.get(button.key)) is None or self._presses >= MOST_PRESSES:
                break
            await Actions(self._tab).click(again)
        await self._return_to(start, None if filled else button)
        return bool(news)

    async def _return_to(self, start: Screen, opener: Widget | None = None) -> None:
        tab, path = self._tab, page_of(start.url)
        for _ in range(MOST_DEPTH):
            if page_of(tab.screen.url) == path or not tab.traffic.is_ours(tab.screen.url):
                break
            await Actions(tab).back()
        if page_of(tab.screen.url) != path:
            await self._go(path)
        elif set(tab.screen.layers) - set(start.layers):
            await (Actions(tab).key("Escape") if start.layers else Actions(tab).dismiss())
        elif opener and opener.key not in tab.screen.distinct:  # One view took another's place, at the same address.
            ways_out = (each for each in tab.screen.distinct.values() if each.key not in start.distinct)
            if way_out := next(filter(_leaves, ways_out), None):
                await Actions(tab).click(way_out)
