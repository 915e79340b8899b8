"""Chromium, and contexts of it that reach nothing but the app."""

import json
import os
import shutil
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

from playwright.async_api import Browser, BrowserContext, async_playwright
from playwright.async_api import Error as BrowserError
from playwright.sync_api import sync_playwright

from ciharness.errors import MissingTool
from ciharness.messages import message
from ciharness.system.process import base_env

# The headless shell comes first: it has no window furniture to start for each context, and so needs far less CPU.
PROGRAMS = (
    *("chromium-headless-shell", "chrome-headless-shell"),
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
)
PAGE_SCRIPTS = (
    *("timers", "hooks", "source", "dom", "libraries", "widgets", "calendar"),
    *("rows", "state", "snapshot", "settle", "choices", "actions"),
)
LONG_LIVED = r"poll(ing)?$|/stream\b|/subscribe$|/sse\b|/watch$|socket\.io|sockjs"
"""Paths of requests that stay open by design, and so are waited for only briefly."""
ZONE = "Asia/Shanghai"
"""The same on every machine, and east of UTC, where a date that is sent as an instant falls on the day before."""
NO_DIRECT_UDP = [f"--{prefix}webrtc-ip-handling-policy=disable_non_proxied_udp" for prefix in ("", "force-")]
"""WebRTC would go round the proxy. Chrome takes the first spelling, and the headless shell the second."""
INSTALL = message("browser.launch.install")


def find_browser() -> str | None:
    """The browser's path, or None for Playwright's own."""
    if named := os.environ.get("CIHARNESS_BROWSER"):
        if path := shutil.which(named):
            return path
        raise MissingTool(message("browser.launch.no_program", name=named), INSTALL)
    if path := next(filter(None, map(shutil.which, PROGRAMS)), None):
        return path
    with sync_playwright() as playwright:
        if Path(playwright.chromium.executable_path).exists():
            return None
    raise MissingTool(message("browser.launch.none"), INSTALL)


@cache
def _page_script(read_only: bool) -> str:
    parts = [(files(__package__) / "js" / f"{name}.js").read_text(encoding="utf-8") for name in PAGE_SCRIPTS]
    settings = f"const settings = {json.dumps({'readOnly': read_only, 'longLived': LONG_LIVED})};"
    return "\n".join(["if (window === top) (() => {", settings, *parts, "})();\n//# sourceURL=ciharness-page.js"])


def host_of(url: str) -> str:
    """The host and port, as a proxy rule names them."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    port = parts.port or (443 if parts.scheme in ("https", "wss") else 80)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@dataclass(frozen=True)
class Chromium:
    browser: Browser
    closed_port: int
    zone: str | None = ZONE
    """None for the machine's own."""

    async def context(self, origins: Sequence[str], *, read_only: bool) -> BrowserContext:
        # All other traffic goes to a proxy that refuses it. Unlike request interception, that also covers
        # WebSockets and redirects, and leaves the cache on.
        bypass = ",".join(["<-loopback>", *map(host_of, origins)])
        context = await self.browser.new_context(
            proxy={"server": f"http://127.0.0.1:{self.closed_port}", "bypass": bypass},
            timezone_id=self.zone,
            viewport={"width": 1366, "height": 850},
            accept_downloads=True,
            ignore_https_errors=True,
        )
        await context.add_init_script(_page_script(read_only))
        return context


@asynccontextmanager
async def launch(path: str | None) -> AsyncIterator[Chromium]:
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Ours, and never listening.
        async with async_playwright() as playwright:
            try:
                browser = await playwright.chromium.launch(
                    executable_path=path,
                    args=["--disable-gpu", "--disable-quic", "--disable-smooth-scrolling", *NO_DIRECT_UDP],
                    env={**base_env()},
                    handle_sigint=False,
                )
            except BrowserError as error:
                raise MissingTool(message("browser.launch.failed", why=error.message[:500]), INSTALL) from error
            try:
                yield Chromium(browser, closed.getsockname()[1])
            finally:
                await browser.close()
