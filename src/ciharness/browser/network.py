"""What a browser context reports between two actions: requests, errors, dialogs and downloads."""

import asyncio
import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from playwright.async_api import (
    BrowserContext,
    ConsoleMessage,
    Dialog,
    Download,
    Page,
    Request,
    Response,
    Route,
    WebSocket,
)
from playwright.async_api import Error as BrowserError

from ciharness.browser import words
from ciharness.browser.launch import LONG_LIVED, host_of
from ciharness.browser.snapshot import NO_ANSWER, Exchange, PageError

AWAITED = ("fetch", "xhr", "document", "script", "stylesheet")
LOGGED_BUG = re.compile(r"(TypeError|ReferenceError): (Cannot .*|.* is not (?:a function|iterable|defined).*)")
CAUGHT_IN_RENDER = re.compile(r"The above error occurred in|caught the following error during render")
NO_ROUTE = re.compile(r"No routes? matche[sd]|No match found for location")
HOT_RELOAD = re.compile(r'\{"type":"full-reload"')
SOCKET = re.compile(r"socket\.io|sockjs")
LASTING_READ_SECONDS = 0.5
LASTING_WRITE_SECONDS = 5
MOST_DIALOGS = 20
MOST_ANSWERS = 20
MOST_RECORDS = 2000
MOST_FILE_BYTES = 20_000_000


@dataclass
class Heard:
    exchanges: list[Exchange] = field(default_factory=list)
    errors: list[PageError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    events: list[tuple[str, str]] = field(default_factory=list)


def _exchange(request: Request) -> Exchange:
    sent = (request.post_data_buffer or b"").decode(errors="replace")[:100_000]
    return Exchange(request.method, request.url, request.resource_type, sent)


class Traffic:
    def __init__(self, origins: Sequence[str], allowed: Sequence[str] = (), *, read_only: bool) -> None:
        self._hosts = {host_of(origin) for origin in origins}
        self._allowed = {host_of(origin) for origin in allowed}
        self.read_only = read_only
        self.kept_out: list[str] = []
        """The addresses of the scripts that this document asked for in vain, because they are not the app's."""
        self._open: dict[Request, Exchange] = {}
        self._responses: list[tuple[Exchange, Response]] = []
        self._idle = asyncio.Event()
        self.heard = Heard()
        self.prompt_answer = ""
        self.given_answer: str | None = None
        """For a prompt, whatever it asks."""
        self.agrees = True
        """The answer to a native “are you sure?”."""
        self.overrun = asyncio.Event()
        """Set when the page opens dialog after dialog."""
        self._reloaded = False
        self._download: Download | None = None
        self._has_download = asyncio.Event()

    async def listen(self, context: BrowserContext, page: Page) -> None:
        page.on("request", self._requested)
        page.on("response", self._answered)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)
        page.on("pageerror", self._threw)
        page.on("console", self._logged)
        page.on("download", self._downloaded)
        page.on("filechooser", lambda _: self._note("file chooser"))
        page.on("popup", self._popped_up)
        page.on("websocket", self._connected)
        context.on("dialog", self._asked)
        if self.read_only:
            await context.route("**/*", self._withhold_writes)

    def restart(self) -> None:
        self.heard = Heard()
        self._open.clear()
        self._responses.clear()

    def take_reload(self) -> bool:
        """Whether Vite has reloaded the page since the last call, as it does when it meets a new package."""
        reloaded, self._reloaded = self._reloaded, False
        return reloaded

    async def take_download(self, seconds: float) -> bytes | None:
        """The file that was downloaded last, once. None if none arrives in time, or if it is too large to read."""
        with contextlib.suppress(BrowserError, TimeoutError):
            async with asyncio.timeout(seconds):
                await self._has_download.wait()
                self._has_download.clear()
                assert self._download
                path = await self._download.path()
                return path.read_bytes() if path.stat().st_size <= MOST_FILE_BYTES else None
        return None

    def _downloaded(self, download: Download) -> None:
        self._note("download", download.url)
        self._download = download
        self._has_download.set()

    def is_ours(self, url: str) -> bool:
        return url.startswith("http") and host_of(url) in self._hosts

    @property
    def busy(self) -> bool:
        return bool(self._open)

    @property
    def loading(self) -> bool:
        """Whether code is on its way, as against data."""
        return any(not exchange.is_call for exchange in self._open.values())

    async def wait(self, seconds: float) -> None:
        self._idle.clear()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._idle.wait(), max(seconds, 0))

    async def collect(self, *, all_answers: bool) -> Heard:
        """All that was heard, with the answers that a decision may need."""
        for exchange in self._open.values():
            exchange.failure = NO_ANSWER if exchange.status is None else ""
        needed = [pair for pair in self._responses if all_answers or pair[0].writes or not pair[1].ok]
        for exchange, response in needed[:MOST_ANSWERS]:
            with contextlib.suppress(BrowserError, TimeoutError):
                exchange.answer = (await asyncio.wait_for(response.body(), 2)).decode(errors="replace")[:100_000]
        heard = self.heard
        self.restart()
        return heard

    def _note(self, kind: str, detail: str = "") -> None:
        self.heard.events.append((kind, detail))

    def _requested(self, request: Request) -> None:
        if request.resource_type not in AWAITED or not request.url.startswith("http"):
            return
        if request.is_navigation_request() and request.frame.parent_frame is None:
            # The browser does not always say what became of the requests of the page that was left.
            self._open = {other: exchange for other, exchange in self._open.items() if exchange.kind == "document"}
            self.kept_out.clear()
        exchange = _exchange(request)
        may_leave = self.is_ours(request.url) or host_of(request.url) in self._allowed
        exchange.stopped = not may_leave or self._withholds(exchange)
        if exchange.stopped and exchange.kind == "script":
            self.kept_out.append(exchange.url)
        if len(self.heard.exchanges) < MOST_RECORDS:
            self.heard.exchanges.append(exchange)
        if exchange.kind not in ("fetch", "xhr") or not re.search(LONG_LIVED, exchange.path, re.IGNORECASE):
            self._open[request] = exchange
        elif not SOCKET.search(exchange.path):
            # Only its name says that it may stay open. If it answers after all, that counts like any answer.
            self._open[request] = exchange
            patience = LASTING_WRITE_SECONDS if exchange.writes else LASTING_READ_SECONDS
            asyncio.get_running_loop().call_later(patience, self._ended, request)

    def _answered(self, response: Response) -> None:
        if exchange := self._open.get(response.request):
            exchange.status = response.status
            if "event-stream" in response.headers.get("content-type", ""):
                self._ended(response.request)
            elif exchange.kind in ("fetch", "xhr") or response.status >= 400:
                self._responses.append((exchange, response))

    def _ended(self, request: Request) -> None:
        if (exchange := self._open.pop(request, None)) and exchange.status is None:
            exchange.failure = request.failure or ""
            if exchange.failure and not exchange.stopped and not self.is_ours(exchange.url):
                exchange.stopped = True  # An allowed origin that this machine cannot reach is no fault of the app.
                self.kept_out += [exchange.url] if exchange.kind == "script" else []
        if not self._open:
            self._idle.set()

    def _connected(self, socket: WebSocket) -> None:
        def received(frame: str | bytes) -> None:
            self._reloaded |= isinstance(frame, str) and bool(HOT_RELOAD.match(frame))

        socket.on("framereceived", received)

    def _threw(self, error: BrowserError) -> None:
        if len(self.heard.errors) < MOST_RECORDS:
            arrived = any(each.kind == "document" and each.status == 200 for each in self.heard.exchanges)
            stack = (error.stack or "")[:4000]
            self.heard.errors.append(PageError(error.name or "", error.message[:1000], stack, on_arrival=arrived))

    def _logged(self, message: ConsoleMessage) -> None:
        if message.type not in ("warning", "error") or len(self.heard.warnings) > MOST_RECORDS:
            return
        text = message.text
        if NO_ROUTE.search(text):
            self.heard.warnings.append(text[:200])
        # React 19 tells only the console of a crash that an error boundary has hidden.
        if CAUGHT_IN_RENDER.search(text) and (thrown := re.search(r"(\w*Error): (.*)", text)):
            self.heard.errors.append(PageError(thrown[1], thrown[2][:1000], text[thrown.start() :][:4000]))
        elif bug := LOGGED_BUG.search(text):
            self.heard.errors.append(PageError(bug[1], bug[2][:1000], text[bug.start() :][:4000], caught=True))

    async def _popped_up(self, popup: Page) -> None:
        self._note("window", popup.url)
        popup.on("download", self._downloaded)
        with contextlib.suppress(BrowserError):
            await popup.wait_for_timeout(500)
            await popup.close()

    async def _asked(self, dialog: Dialog) -> None:
        if sum(kind in ("alert", "confirm", "prompt") for kind, _ in self.heard.events) >= MOST_DIALOGS:
            self.overrun.set()
            return
        self._note(dialog.type, dialog.message[:500])
        with contextlib.suppress(BrowserError):
            if dialog.type == "confirm" and not self.agrees:
                await dialog.dismiss()
                return
            numeric = dialog.default_value.isdigit() or re.search("数量|金额|价格|quantity|amount", dialog.message)
            guess = "2" if numeric else self.prompt_answer
            await dialog.accept(guess if self.given_answer is None else self.given_answer)

    def _withholds(self, exchange: Exchange) -> bool:
        """Older apps delete by a plain link."""
        deletes = exchange.is_call and words.DELETE.search(words.spaced(exchange.path))
        return self.read_only and (exchange.writes or bool(deletes))

    async def _withhold_writes(self, route: Route) -> None:
        with contextlib.suppress(BrowserError):
            if not self._withholds(_exchange(route.request)):
                await route.continue_()
            else:
                await route.abort("aborted" if route.request.is_navigation_request() else "blockedbyclient")
