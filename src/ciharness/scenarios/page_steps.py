"""Plays the steps that need a page, and keeps what the last of them showed."""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar
from urllib.parse import parse_qsl

from playwright.async_api import Download

from ciharness.browser import login, words
from ciharness.browser.actions import Actions
from ciharness.browser.addresses import matches, url_of
from ciharness.browser.snapshot import Exchange, Observation, PageError
from ciharness.messages import message
from ciharness.model.scenario import ExpectedDownload, PageValue, Press, Step
from ciharness.scenarios import compare, downloads, locate, page_checks, soundness
from ciharness.scenarios.answers import is_refusal
from ciharness.scenarios.page_checks import listed
from ciharness.scenarios.stops import Stop, Unbound, Wrong
from ciharness.scenarios.user_steps import UserSteps
from ciharness.scenarios.view import Node, View
from ciharness.scenarios.visitor import Visitor

LATE_SECONDS = 3.0
"""How long a page that is fed by a stream or a poll, or says that it is loading, may take to show a result."""
_FLAGS = (("on", "off"), ("true", "false"), ("yes", "no"), ("是", "否"))
_NEXT_CHANGE = """ms => new Promise(resolve => {
  const watcher = new MutationObserver(resolve);
  watcher.observe(document, { subtree: true, childList: true, characterData: true });
  AbortSignal.timeout(ms).onabort = resolve;
}).then(() => null)"""

T = TypeVar("T")


def as_press(press: str | Press) -> Press:
    return Press(name=press) if isinstance(press, str) else press


class PageSteps:
    def __init__(self, visitor: Visitor) -> None:
        self.visitor = visitor
        self.last: Observation | None = None
        self.exchanges: list[Exchange] = []
        """Those of the present step."""
        self.fixed = ""
        """The text that the page, or the dialog on it, opened with."""
        self._user = UserSteps(visitor)
        self._view: View | None = None
        self._calls: list[Exchange] = []
        self._errors: list[PageError] = []
        self._crashes: list[str] = []
        """Of the whole scenario."""
        self._download_name = ""
        visitor.tab.page.on("download", self._note_download)

    async def view(self) -> View:
        if self._view is None:
            seen = self.last
            toasts = [line.text for line in seen.shown.lines if line.zone == "toast"] if seen else []
            passing = [line.text for line in seen.new_lines if not line.row and line.alarm] if seen else []
            said = [*toasts, *passing, *seen.details("alert", "invalid")] if seen else []
            self._view = await self.visitor.view(said)
        return self._view

    async def act(self, step: Step, next_press: Press | None) -> None:
        if step.open or step.reload:
            self._calls = []
            self._note(await (self.visitor.visit(step.open) if step.open else self.visitor.reload()))
        elif step.press:
            press = as_press(step.press)
            await self._gesture(lambda view: self._user.press(view, press, next_press))
        elif upload := step.upload:
            await self._gesture(lambda view: self._user.upload(view, upload))
        for label, value in (step.fill or {}).items():
            await self._gesture(partial(self._user.fill, label=label, value=value))

    async def expect(self, step: Step) -> None:
        if step.expect_download:
            await self._expect_download(step.expect_download)
        else:
            await self._patiently(lambda view: self._check(view, step))

    async def read(self, source: PageValue) -> str:
        async def find(view: View) -> str:
            row = page_checks.find_rows(view, listed(source.row))[0] if source.row else None
            fields = [] if row else await self._field_values(view, source.label)
            node = page_checks.value_of(view, source.label, row, fields)
            if not node.text:
                raise Wrong(message("scenarios.value_is", name=source.label, value=message("scenarios.empty")))
            return node.text

        return await self._patiently(find)

    def accept_refusal(self) -> None:
        """What the scenario expected to be refused is no failure to load."""
        self._calls = [call for call in self._calls if call.status == 401 or not is_refusal(call)]

    def _note(self, seen: Observation) -> None:
        self.last, self._view, self._errors = seen, None, seen.errors
        self._calls = [call for call in self._calls if not call.writes] + seen.calls
        self.exchanges += seen.calls
        self._crashes += soundness.crashes(seen)
        new_fields = {each.key for each in seen.after.widgets if each.is_field} - seen.before.distinct.keys()
        if seen.actor is None or (new_fields and not seen.actor.is_field):
            self.fixed = seen.after.text

    async def _gesture(self, gesture: Callable[[View], Awaitable[Observation | None]]) -> None:
        if seen := await self._patiently(gesture):
            self._note(seen)

    async def _patiently(self, work: Callable[[View], Awaitable[T]]) -> T:
        """A page at rest is judged at once. One that is not is judged again each time that it changes."""
        tab, began, ticked = self.visitor.tab, time.monotonic(), False
        while True:
            view = await self.view()
            try:
                return await work(view)
            except Stop:
                loading = soundness.is_loading(view)
                left = began + LATE_SECONDS - time.monotonic()
                if tab.has_timers and not ticked:
                    ticked, wait = True, partial(tab.call, "tick")
                elif left > 0 and (tab.restless or loading):
                    wait = partial(tab.page.evaluate, _NEXT_CHANGE, left * 1000)
                else:
                    raise
            seen = await tab.watch(None, wait)
            self._calls += seen.calls
            self._crashes += soundness.crashes(seen)
            self._view = await self.visitor.view(view.said)

    async def _check(self, view: View, step: Step) -> None:
        counts_none = step.expect_count and not step.expect_count.is_
        if step.expect_no_text or step.expect_no_row or step.expect_no_control or counts_none:
            self._require_loaded(view, of_data=not step.expect_no_control)
        if step.expect_no_error:
            self._expect_no_error(view)
        elif step.expect_text:
            page_checks.expect_text(view, step.expect_text, soundness.faded(self.last) if self.last else [])
        elif step.expect_no_text:
            page_checks.expect_no_text(view, step.expect_no_text)
        elif step.expect_row:
            page_checks.expect_row(view, step.expect_row)
        elif step.expect_no_row:
            page_checks.expect_no_row(view, listed(step.expect_no_row.with_))
        elif step.expect_order:
            page_checks.expect_order(view, step.expect_order)
        elif step.expect_count:
            page_checks.expect_count(view, step.expect_count)
        elif step.expect_path:
            self._expect_path(step.expect_path)
        elif step.expect_no_control:
            await self._expect_no_control(view, as_press(step.expect_no_control))
        for label, value in (step.expect_value or {}).items():
            page_checks.expect_value(view, label, value, fields=await self._field_values(view, label, value))

    async def _expect_no_control(self, view: View, press: Press) -> None:
        screen, found = self.visitor.tab.screen, await self._user.find(view, press)
        if screen.modal and not found and not press.row:  # It may only be out of reach, under the dialog.
            found = [each for each in screen.widgets if compare.is_named(press.name, each.name)]
        if not found and (found := await self._user.find_in_menu(view, press)):
            await Actions(self.visitor.tab).dismiss()
        if usable := [each for each in found if not each.disabled]:
            raise Wrong(message("scenarios.control_is_there", name=press.name), usable[0].ref)

    def _expect_no_error(self, view: View) -> None:
        if self._crashes:
            raise Wrong(message("scenarios.crashed", why=self._crashes[0]))
        self._require_loaded(view, of_data=True)

    def _require_loaded(self, view: View, *, of_data: bool) -> None:
        visitor, screen = self.visitor, self.visitor.tab.screen
        # An account that lacks a control is often denied what lies behind it.
        calls = [call for call in self._calls if of_data or call.status != 403]
        soundness.require_loaded(view, screen, calls, self._errors)
        unknown = any(call.status == 401 for call in self._calls) or login.is_login_page(visitor.site, screen)
        pressed_log_out = self.last and self.last.actor and words.says(self.last.actor, words.LOGOUT)
        if visitor.account and unknown and not pressed_log_out:
            raise Unbound(message("scenarios.not_logged_in", account=visitor.account))

    def _expect_path(self, path: str) -> None:
        url = self.visitor.tab.screen.url
        query = parse_qsl(path.partition("?")[2])
        if not matches(path.partition("?")[0], url) or not set(query) <= set(parse_qsl(url.partition("?")[2])):
            raise Wrong(message("scenarios.path_is", path=url.removeprefix(url_of(url, ""))))

    async def _field_values(self, view: View, label: str, like: str = "") -> list[Node]:
        found = await locate.fields(self.visitor.tab, view, label)
        options = locate.options_of(view, self.visitor.tab.screen, label)
        if len(options) > 1 and all(each in options for each in found):
            return [Node(options[0].ref, children=[", ".join(option.name for option in options if option.value)])]
        on, off = next((pair for pair in _FLAGS if like.lower() in pair), _FLAGS[0])
        return [
            Node(
                each.ref,
                marks=frozenset({"typed"} if each.ref in self._user.typed_into else ()),
                children=[(on if each.value else off) if each.kind in ("checkbox", "radio") else each.value],
            )
            for each in found
        ]

    def _note_download(self, download: Download) -> None:
        self._download_name = download.suggested_filename

    async def _expect_download(self, wanted: ExpectedDownload) -> None:
        tab = self.visitor.tab
        begun = self.last and any(self.last.details("download", "window"))
        content = await tab.traffic.take_download(tab.limits.answer if begun else LATE_SECONDS)
        if content is None:
            raise Wrong(message("scenarios.no_download"))
        if wanted.name and not self._download_name.lower().endswith(wanted.name.lower()):
            raise Wrong(message("scenarios.download_is_named", name=self._download_name))
        if wanted.has or wanted.lacks:
            downloads.expect_content(self._download_name, content, wanted)
