"""One scenario's browser: a context of its own, in which accounts log in and out and nothing is put back."""

import contextlib
import json
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path

from playwright.async_api import Error as BrowserError
from playwright.async_api import Request, Route

from ciharness.app.server import RunningStack
from ciharness.browser import login
from ciharness.browser.addresses import page_of, url_of
from ciharness.browser.page import Stuck, Unreachable
from ciharness.browser.session import Session
from ciharness.browser.snapshot import Observation
from ciharness.model.app_file import AppFile
from ciharness.model.scenario import ApiRequest
from ciharness.scenarios.api import Credentials, SeenLogin
from ciharness.scenarios.view import Node, View

_CREDENTIAL_HEADER = re.compile("authorization|token|csrf|xsrf|api-key|session")


@dataclass(frozen=True)
class StartedApp:
    """As a browser session's target it has no data, so that a login in mid-scenario restores nothing."""

    app: AppFile
    root: Path
    stack: RunningStack
    read_only: bool = False
    data: None = None
    texts: Container[str] = ()
    logins: dict[str, SeenLogin | None] = field(default_factory=dict)
    """By account. A login by form takes seconds, and every run of every scenario needs several."""

    @property
    def url(self) -> str:
        return self.stack.url

    @property
    def origins(self) -> Sequence[str]:
        return self.stack.origins

    @property
    def front_folder(self) -> str:
        return self.app.frontend.cwd if self.app.frontend else "."

    def restore(self) -> None:
        pass

    def log_tail(self, side: str) -> str:
        return self.stack.log_tail(side, 30_000)


@cache
def _view_script() -> str:
    script = (files(__package__) / "js" / "view.js").read_text(encoding="utf-8")
    return script.partition("\n")[2].strip()


class Visitor(Session[StartedApp]):
    _skips_writes = False
    _headers: dict[str, str]
    _login_keys: Sequence[str] = ()
    _posts: list[Request]

    @property
    def is_started(self) -> bool:
        return self._tab is not None

    async def start(self, *, trace: bool = False) -> None:
        await self._new_tab(trace=trace)
        self._headers, self._posts = {}, []
        self.tab.page.on("request", self._note_headers)

    async def become(self, account: str | None, credentials: Credentials | None) -> None:
        """With the credentials of a login by API, or else through the form."""
        if self.tab.page.url != "about:blank":
            await self._forget_login()
        self.account, self._headers = account, {}
        if account is None:
            return
        if credentials is None:
            await self._log_in_by_form(account)
            return
        cookies = credentials.cookies.items()
        await self.tab.context.add_cookies([{"name": k, "value": v, "url": self.site.url} for k, v in cookies])
        if credentials.token and self.site.app.login and self.site.app.login.api:
            await login.open_blank(self.tab, self.site)
            self._login_keys = [self.site.app.login.api.storage_key]
            await self.tab.page.evaluate("([k, v]) => localStorage[k] = v", [*self._login_keys, credentials.token])

    async def credentials(self) -> Credentials:
        """What the app's own pages send: their cookies, and the headers that hold a token."""
        cookies = {cookie["name"]: cookie["value"] for cookie in await self.tab.context.cookies()}
        return Credentials(cookies, dict(self._headers))

    async def visit(self, path: str) -> Observation:
        return await self._visit(url_of(self.site.url, path))

    async def reload(self) -> Observation:
        return await self._visit(self.tab.page.url)

    async def skip_writes(self) -> None:
        self._skips_writes = True
        await self.tab.context.route("**/*", self._withhold)

    async def view(self, said: Sequence[str] = ()) -> View:
        tab = self.tab
        try:
            tree = json.loads(await tab.within(tab.page.evaluate(_view_script()), tab.limits.hang))
        except BrowserError as error:
            raise Stuck(error.message.partition("\n")[0]) from error
        values = {each.ref: each.value for each in tab.screen.widgets if each.kind in ("text", "select", "picker")}
        return View(Node.of(tree, values) if tree else Node(), said)

    async def _log_in_by_form(self, account: str) -> None:
        skips, self._skips_writes = self._skips_writes, False
        before = await self._stored() if self.tab.page.url != "about:blank" else {}
        self._posts = []
        await self._fill_login_form(account)
        # An app without a back end keeps its data beside its login, and may have written it on this first load.
        changed = [key for key, value in (await self._stored()).items() if before.get(key) != value]
        self._login_keys = [key for key in changed if re.search(r"token|auth|session|login|user(?!s)", key, re.I)]
        self._skips_writes = skips
        if account not in self.site.logins:
            self.site.logins[account] = None if changed else await self._seen_login(account)

    async def _seen_login(self, account: str) -> SeenLogin | None:
        credentials = await self.credentials()
        if len(self._posts) != 1 or credentials.headers or not credentials.cookies:
            return None
        [post] = self._posts
        if "json" not in post.headers.get("content-type", "") or not isinstance(post.post_data_json, dict):
            return None
        if self.site.app.accounts[account].password not in post.post_data_json.values():
            return None
        request = ApiRequest(method="POST", path=page_of(post.url), body=post.post_data_json)
        return SeenLogin(request, frozenset(credentials.cookies))

    async def _stored(self) -> dict[str, str]:
        with contextlib.suppress(Unreachable):
            local, session = await self.tab.call("saveStorage")
            return {**local, **session}
        return {}

    async def _forget_login(self) -> None:
        await login.open_blank(self.tab, self.site)
        await self.tab.context.clear_cookies()
        stores = await self.tab.call("saveStorage") if self.site.app.backend is None else [{}, {}]
        kept = [{key: value for key, value in store.items() if key not in self._login_keys} for store in stores]
        await self.tab.call("restoreStorage", 0, kept)

    def _note_headers(self, request: Request) -> None:
        if request.resource_type in ("fetch", "xhr") and self.tab.traffic.is_ours(request.url):
            self._posts += [request] if request.method == "POST" else []
            self._headers |= {name: value for name, value in request.headers.items() if _CREDENTIAL_HEADER.search(name)}

    async def _withhold(self, route: Route) -> None:
        with contextlib.suppress(BrowserError):
            writes = route.request.method not in ("GET", "HEAD", "OPTIONS")
            await (route.abort("aborted") if writes and self._skips_writes else route.fallback())
