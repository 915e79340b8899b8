"""What a user sees of an app, as text for agents that must not see its code."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from playwright.async_api import Error as BrowserError

from ciharness.browser import words
from ciharness.browser.actions import Actions
from ciharness.browser.addresses import PARAMETER, page_of
from ciharness.browser.limits import Limits
from ciharness.browser.page import PageTrouble
from ciharness.browser.snapshot import Observation, Widget
from ciharness.model.app_file import AppFile
from ciharness.scenarios.api import Api
from ciharness.scenarios.run import open_runner
from ciharness.scenarios.visitor import Visitor

MOST_PAGES = 20
MOST_PRESSES = 10
MOST_OUTLINE_CHARS = 8000
MOST_OPTIONS = 20
MOST_CALLS = 6
_ID = re.compile(r"(?<=/)[^/]*\d[^/]*")


def describe_pages(app: AppFile, root: Path, out: Path) -> str:
    """Markdown: each page that routes and links lead to, and the forms and dialogs that its buttons open."""
    with open_runner(app, root, out) as runner:
        assert runner.chromium
        sections: list[str] = []
        accounts: list[str | None] = [*app.accounts] or [None]
        for account in accounts:
            tour = _Tour(Visitor(runner.chromium, runner.site, Limits()), account)
            fresh = [section for section in runner.loop.run(tour.sections()) if section not in sections]
            heading = f"# As `{account}`" + (", where it differs" if sections else "") if account else "# Pages"
            sections += [heading, *fresh]
        return "\n\n".join(sections) + "\n"


@dataclass
class _Tour:
    visitor: Visitor
    account: str | None
    _waiting: dict[str, str] = field(default_factory=dict)
    """One path for each shape of address."""
    _pressed: set[str] = field(default_factory=set)

    async def sections(self) -> list[str]:
        routes = [route for scope in self.visitor.site.app.features.values() for route in scope.routes]
        for route in [*(route for route in routes if not PARAMETER.search(route)), "/"]:
            self._add(route)
        found: list[str] = []
        try:
            await self._arrive()
            for index in range(MOST_PAGES):
                for path in list(self._waiting.values())[index : index + 1]:
                    with contextlib.suppress(PageTrouble, BrowserError):
                        found += await self._page(path)
        finally:
            await self.visitor.close()
        return found

    async def _arrive(self) -> None:
        site, credentials = self.visitor.site, None
        if self.account and site.app.login and site.app.login.api:
            api = Api(site.stack.backend_url or site.url, self.visitor.limits.hang)
            credentials = api.log_in(self.account, site.app.accounts[self.account], site.app.login.api)
        await self.visitor.start()
        await self.visitor.become(self.account, credentials)
        await self.visitor.skip_writes()

    def _add(self, address: str) -> None:
        self._waiting.setdefault(_ID.sub(":id", page_of(address)), page_of(address))

    async def _page(self, path: str) -> list[str]:
        seen = await self.visitor.visit(path)
        if page_of(seen.after.url) != path:
            self._add(seen.after.url)
            return [f"## {path}\n\nIt leads to {page_of(seen.after.url)}."]
        found = [f"## {path}\n\n{await self._outline(seen)}"]
        for link in seen.after.widgets:
            if link.href and self.visitor.tab.traffic.is_ours(link.href) and not words.says(link, words.LOGOUT):
                self._add(link.href)
        for button in list(self._openers(seen))[:MOST_PRESSES]:
            with contextlib.suppress(PageTrouble):
                found += await self._behind(path, button)
        return found

    def _openers(self, seen: Observation) -> Iterator[Widget]:
        """Those that may show something new, the ones that add first. Writes are withheld, wherever they go."""
        buttons = [each for each in seen.after.distinct.values() if each.kind in ("button", "tab", "pointer")]
        for button in sorted(buttons, key=lambda each: not words.says(each, words.ADD)):
            harmful = any(words.says(button, meaning) for meaning in (words.LOGOUT, words.DELETE, words.LANGUAGE))
            if button.name and not (harmful or button.disabled or button.pager or button.key in self._pressed):
                self._pressed |= {button.key} if button.shell else set()
                yield button

    async def _behind(self, path: str, button: Widget) -> list[str]:
        tab = self.visitor.tab
        target = (await self.visitor.visit(path)).after.current(button)
        storage = await tab.call("saveStorage")
        seen = await Actions(tab).click(target) if target else None
        found = []
        if seen and page_of(seen.after.url) != path:
            self._add(seen.after.url)
            found = [f"On {path}, “{button.name}” leads to {page_of(seen.after.url)}."]
        elif seen and (seen.after.distinct.keys() - seen.before.distinct.keys() or button.kind == "tab"):
            found = [f"### {path}, after pressing “{button.name}”\n\n{await self._outline(seen)}"]
        await tab.call("restoreStorage", 0, storage)  # An app without a back end keeps its data there.
        return found

    async def _outline(self, seen: Observation) -> str:
        """As a screen reader has it, and what each choice offers."""
        tab = self.visitor.tab
        dialog = tab.page.locator("dialog:modal,[role=dialog]:visible,[role=alertdialog]:visible")
        part = dialog.last if seen.new_layers and await dialog.count() else tab.page.locator("body")
        lines = [(await part.aria_snapshot())[:MOST_OUTLINE_CHARS]]
        for widget in [each for each in seen.after.distinct.values() if each.is_field and not each.pager]:
            offered = []
            if widget.kind == "select" and not widget.disabled:
                with contextlib.suppress(PageTrouble):
                    offered = [label for label, _ in await Actions(tab).offered(widget)][:MOST_OPTIONS]
            if name := widget.name or widget.placeholder:
                kind = widget.type if widget.kind == "text" and widget.type else widget.kind
                lines.append(f"# field “{name}” ({kind})" + (f": {' | '.join(offered)}" if offered else ""))
        for call in [each for each in seen.calls if each.kind != "document" and not each.stopped][:MOST_CALLS]:
            lines.append(f"# the page calls {call} → {call.status} {' '.join(call.answer[:300].split())}".rstrip())
        return "```yaml\n" + "\n".join(lines).replace("```", "'''") + "\n```"
