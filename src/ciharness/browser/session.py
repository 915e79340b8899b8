"""The tab that is worked in: who is logged in, and how to get back to a clean page."""

import contextlib
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page

from ciharness.app.diagnose import plain, root_cause
from ciharness.browser import login
from ciharness.browser.addresses import page_of, url_of
from ciharness.browser.launch import Chromium
from ciharness.browser.limits import Limits
from ciharness.browser.page import Stuck, Tab, Unreachable
from ciharness.browser.saved_login import Identity
from ciharness.browser.snapshot import Observation, Screen
from ciharness.browser.target import Target
from ciharness.browser.values import token
from ciharness.errors import StackFailed
from ciharness.messages import clipped, message

Arrange = Callable[[], None] | None
"""Changes the seeded data for one load."""

NOBODY = Identity([], [{}, {}])
RELOAD_RETRIES = 3
"""How often something is done again because the development server reloaded the page under it."""
LOADS_A_TAB = 12
"""A tab keeps a record of its every request, so it is replaced before that adds up."""


TargetT = TypeVar("TargetT", bound=Target)


class Session(Generic[TargetT]):
    def __init__(self, chromium: Chromium, site: TargetT, limits: Limits) -> None:
        self.chromium = chromium
        self.site = site
        self.limits = limits
        self.account: str | None = None
        self.arranged: Arrange = None
        """What the present page was loaded with."""
        self.serials = itertools.count(1)
        self.saved_login: Identity | None = None
        """It takes the place of logging in."""
        self.may_trace = True
        self.on_page: Callable[[Page], None] | None = None
        """Is given each new tab's page."""
        self.is_logging_in = False
        self._tab: Tab | None = None
        self._identities: dict[str, Identity] = {}
        self._tracing = False
        self._loads = 0

    @property
    def tab(self) -> Tab:
        assert self._tab, "No page was opened."
        return self._tab

    async def close(self) -> None:
        tab, self._tab, self._tracing = self._tab, None, False
        if tab:
            await tab.close()

    async def open(
        self, url: str, account: str | None, *, fresh: bool = False, trace: bool = False, arrange: Arrange = None
    ) -> Observation:
        """Loads a page with the seeded data, and with no more in the browser than the account's login."""
        if fresh or self._tab is None or self._loads >= LOADS_A_TAB:
            await self._new_tab(trace=trace)
        self.account, self.arranged = account, arrange
        self._loads += 1
        try:
            seen = await self._load(url, arrange)
            if account and self._is_logged_out(seen, url):
                del self._identities[account]  # Logging out may have ended it on the server too.
                seen = await self._load(url, arrange)
        except BrowserError as error:
            raise Stuck(error.message.partition("\n")[0]) from error
        self.tab.steps[:] = [message("browser.step.log_in", account=account)] if account else []
        self.tab.steps.append(message("browser.step.open", page=page_of(url)))
        return seen

    async def peek(self, url: str) -> Screen:
        """What the same account sees at another address, leaving this tab as it is."""
        other = Session(self.chromium, self.site, self.limits)
        other._identities, other.saved_login = self._identities, self.saved_login
        try:
            return (await other.open(url, self.account)).after
        finally:
            await other.close()

    async def end_trace(self, path: Path | None) -> None:
        if self._tracing and self._tab:
            self._tracing = False
            with contextlib.suppress(BrowserError):
                await self.tab.context.tracing.stop(path=path)

    async def check_build(self, seen: Observation) -> None:
        """A module that does not compile says nothing about behaviour."""
        broken = [each for each in seen.exchanges if each.kind == "script" and each.status == 500]
        if not (broken or seen.after.build_error):
            return
        log = self.site.log_tail("frontend")
        detail = plain(seen.after.build_error).strip() or message(
            "browser.session.no_module", request=str(broken[0]), log=log[-1500:]
        )
        clues = [detail, log, *(f"error in {each.path}: " for each in broken)]
        root, folder = self.site.root, self.site.front_folder
        blamed = next(filter(None, (root_cause(clue, root, folder) for clue in clues)), None) if root else None
        raise StackFailed("build-failed", clipped(detail, 3000), blamed)

    async def _new_tab(self, *, trace: bool) -> None:
        await self.close()
        site, self._loads = self.site, 0
        self._tab = await Tab.create(
            self.chromium, site.origins, self.limits, read_only=site.read_only, allowed=site.app.allow_origins
        )
        self._tab.stored = site.texts
        self._tab.traffic.prompt_answer = token(next(self.serials))
        if self.on_page:
            self.on_page(self._tab.page)
        if trace and self.may_trace:
            await self._tab.context.tracing.start(snapshots=True, screenshots=False)
            self._tracing = True

    async def _load(self, url: str, arrange: Arrange) -> Observation:
        if self.account and self.account not in self._identities:
            self._identities[self.account] = self.saved_login or await self._log_in(self.account)
        await self._become(self._identities[self.account] if self.account else NOBODY)
        self.site.restore()
        if arrange:
            arrange()
        return await self._visit(url)

    async def _visit(self, url: str) -> Observation:
        seen = await self.tab.open(url)
        if any(each.kind == "script" and each.status == 504 for each in seen.exchanges):
            seen = await self.tab.open(url)  # Vite found a new dependency, and has replaced the ones it served.
        self.tab.traffic.take_reload()
        await self.check_build(seen)
        return seen

    async def _become(self, identity: Identity) -> None:
        tab = self.tab
        is_new = tab.page.url == "about:blank"
        if not is_new:
            await tab.context.clear_cookies()
        if identity.cookies:
            await tab.context.add_cookies(identity.cookies)
        if is_new and not any(identity.storage):
            return
        with contextlib.suppress(Unreachable):
            if tab.page.url.startswith(url_of(self.site.url, "/")):
                await tab.call("restoreStorage", 0, identity.storage)
                return
        await login.open_blank(tab, self.site)
        await tab.call("restoreStorage", 0, identity.storage)

    async def _log_in(self, account: str) -> Identity:
        site, tab = self.site, self.tab
        await self._become(NOBODY)
        site.restore()
        self.is_logging_in, tab.traffic.read_only = True, False
        try:
            if site.app.login and site.app.login.api and not site.app.login.form:
                await login.by_api(tab, site, account, site.app.login.api)
            else:
                await self._fill_login_form(account)
        finally:
            self.is_logging_in, tab.traffic.read_only = False, site.read_only
        if site.data:
            site.data.checkpoint()  # The login may live in a table.
        return Identity(cast(list[Any], await tab.context.cookies()), await tab.call("saveStorage"))

    async def _fill_login_form(self, account: str, retries: int = RELOAD_RETRIES) -> None:
        await self._visit(url_of(self.site.url, login.form_of(self.site).route))
        try:
            seen = await login.by_form(self.tab, self.site, account)
        except (StackFailed, Unreachable):
            if not (retries and self.tab.traffic.take_reload()):
                raise
            await self._become(NOBODY)
            await self._fill_login_form(account, retries - 1)
        else:
            await self.check_build(seen)

    def _is_logged_out(self, seen: Observation, url: str) -> bool:
        asked = login.is_login_page(self.site, seen.after) and page_of(url) != page_of(login.form_of(self.site).route)
        return asked or any(call.status == 401 for call in seen.calls)
