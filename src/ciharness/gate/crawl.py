"""Finds an app's pages while the gate works: in the links of each page that it opens, and wherever a control leads."""

import contextlib
import logging
from collections.abc import AsyncIterator

from playwright.async_api import Error as BrowserError
from playwright.async_api import Frame, Page, Request

from ciharness.browser import login
from ciharness.browser.addresses import page_of, url_of
from ciharness.browser.page import Stuck, Unreachable
from ciharness.browser.session import Session
from ciharness.gate import routes
from ciharness.gate.collector import Collector
from ciharness.gate.site import Site
from ciharness.gate.site_map import Address, SiteMap
from ciharness.gate.spares import Spare
from ciharness.messages import message, verbatim

logger = logging.getLogger(__name__)

NOT_REACHED = "not reached"
# Hidden links count too, such as those of a menu that is folded.
LINKS = """links => links.filter(link => typeof link.href === "string").slice(0, 2000)
    .map(link => [link.href, (link.textContent + " " + link.title).trim().slice(0, 80)])"""


class Crawl:
    def __init__(self, session: Session[Site], starts: list[str]) -> None:
        site = session.site
        self.session = session
        self.starts = [url_of(site.url, start) for start in starts]
        sentinels = site.data.sentinels.values() if site.data else ()
        cells = {cell for rows in sentinels for row in rows for cell in row.values() if isinstance(cell, str)}
        self.map = SiteMap(site.url, cells & site.texts, is_live=site.is_live)

    async def pages(self) -> AsyncIterator[Address]:
        """Each route once, with an address that opens it. What the caller does on one may add more."""
        site = self.session.site
        await self.session.close()
        self.session.on_page = self._watch
        try:
            for account in [*site.app.accounts, *([] if site.saved_login else [None])]:
                for url in self.starts:
                    self.map.meet(url, account)
            if site.app.accounts and not site.saved_login and not (site.app.login and site.app.login.api):
                self.map.meet(url_of(site.url, login.form_of(site).route), None)
            while address := self.map.next():
                if await self._try(address):
                    self.map.reach(address)
                    await self._read_other_views(address)
                    yield address
        finally:
            self.session.on_page = None

    def list_what_was_left(self, collector: Collector) -> None:
        for route, why in self.map.left.items():
            collector.add_gap(NOT_REACHED, why, route, blocking=not self.map.reached)
        if not self.map.reached and not self.map.left:
            collector.add_gap(NOT_REACHED, message("crawl.no_page"), page_of(self.starts[0]), blocking=True)

    def _watch(self, page: Page) -> None:
        posted: set[str] = set()

        def requested(request: Request) -> None:
            if request.is_navigation_request():
                (posted.discard if request.method == "GET" else posted.add)(request.url)

        def arrived(frame: Frame) -> None:
            if frame.parent_frame is None and frame.url not in posted and not self.session.is_logging_in:
                spare = self.session.arranged if isinstance(self.session.arranged, Spare) else None
                self.map.meet(frame.url, self.session.account, None, spare)

        page.on("request", requested)
        page.on("framenavigated", arrived)

    async def _read_other_views(self, address: Address) -> None:
        """The same page may offer other links to another account, or without the search that its address holds."""
        site = self.session.site
        anonymous = [None] if address.url in self.starts and not site.saved_login else []
        for account in dict.fromkeys([address.account, *site.app.accounts, *anonymous]):
            url = address.url.partition("?")[0]
            if (url, account) != (address.url, address.account):
                with contextlib.suppress(Stuck, Unreachable, BrowserError):
                    await self.session.open(url, account, arrange=address.spare)
                    await self._read_links(account, address.spare)

    async def _try(self, address: Address) -> bool:
        """Whether there is a page to gate. One that hangs or crashes is such a page."""
        site = self.session.site
        try:
            load = await self.session.open(address.url, address.account, arrange=address.spare)
            if await self.session.tab.page.evaluate("document.contentType") != "text/html":
                return False
            await self._read_links(address.account, address.spare)
        except (Stuck, Unreachable, BrowserError) as error:
            logger.debug("crawl: %s did not open: %s", address.url, error)
            await self.session.close()
            return address.is_link and "Download is starting" not in str(error)
        is_forwarded = self.map.route_of(load.after.url) != address.route and not login.is_login_page(site, load.after)
        why = routes.unreached(site, address.url, load)
        if not address.is_link and any(call.kind == "document" and (call.status or 0) >= 400 for call in load.calls):
            return False  # The action that led there was judged, and its record is gone again.
        logger.debug("crawl: %s as %s: %s", address.url, address.account, why or "reached")
        if why and not is_forwarded:
            self.map.leave(address, verbatim(why))
        # An address that only forwards, as a start page often does, is gated as the page that it leads to.
        return not why and not is_forwarded

    async def _read_links(self, account: str | None, spare: Spare | None) -> None:
        page = self.session.tab.page
        self.map.meet(page.url, account, spare=spare)
        for url, label in await page.locator("a[href]:not([download])").evaluate_all(LINKS):
            self.map.meet(url, account, label, spare)
