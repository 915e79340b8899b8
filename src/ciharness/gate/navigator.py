"""Brings the page to a state in which a control can be used, by the fewest steps."""

import contextlib

from ciharness.browser.actions import Actions
from ciharness.browser.addresses import matches, page_of
from ciharness.browser.effects import data_rows
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Screen, Widget
from ciharness.gate.attempt import Attempt, RouteContext, confirmation
from ciharness.gate.queue import QueuedControl
from ciharness.gate.visit import Visit
from ciharness.messages import message


def usable(screen: Screen, task: QueuedControl) -> Widget | None:
    instances = screen.instances(task.widget.key)
    enabled = [widget for widget in instances if not widget.disabled]
    return next(iter(enabled or (instances if task.role.wakes else [])), None)


class Navigator:
    def __init__(self, visit: Visit, context: RouteContext) -> None:
        self.visit = visit
        self.context = context
        self.home = page_of(visit.session.tab.screen.url)
        self.tab_pages: set[str] = set()
        """The addresses that the route's own tabs have."""
        self.last: QueuedControl | None = None
        """The control that was used last."""
        self.is_fresh = True
        """Nothing was done since the page loaded."""

    @property
    def screen(self) -> Screen:
        return self.visit.session.tab.screen

    def is_home(self, screen: Screen) -> bool:
        return page_of(screen.url) in (self.home, *self.tab_pages)

    def adopt_tab(self, tab: Widget, screen: Screen) -> None:
        """A tab may have an address under the route's. What it shows is the route's, unless a feature lists it."""
        scopes = [self.visit.feature.scope, *self.visit.session.site.app.features.values()]
        routes = (route for scope in scopes for route in scope.routes)
        is_under = page_of(screen.url).startswith(f"{self.home}/") and screen.instances(tab.key)
        if is_under and not any(matches(route, screen.url) for route in routes):
            self.tab_pages.add(page_of(screen.url))

    async def reload(self, *, to_confirm: bool = False) -> None:
        await (self.visit.open_to_confirm() if to_confirm else self.visit.open())
        self.last, self.is_fresh = None, True

    async def reach(self, task: QueuedControl) -> Widget:
        if not self.is_fresh and self._is_narrowed_for(task):
            await self.reload()
        if not self.is_fresh:
            with contextlib.suppress(Unreachable):
                return await self._walk(task)
            await self.reload()
        return await self._walk(task)

    def _is_narrowed_for(self, task: QueuedControl) -> bool:
        """An earlier filter may have left too few rows to judge another filter or a sort by."""
        widget = task.widget
        judges_rows = task.role.name in ("sort", "field", "toggle") and not (task.parent or widget.row or widget.form)
        had, has = len(data_rows(self.context.opened)), len(data_rows(self.screen))
        return judges_rows and self.is_home(self.screen) and had > 2 and has * 2 <= had

    async def _walk(self, task: QueuedControl) -> Widget:
        actions = Actions(self.visit.session.tab)
        self.is_fresh = False
        if not self.is_home(self.screen) and not (task.widget.shell and usable(self.screen, task) and self._is_sound()):
            await actions.back()
            self.last = None
            if not self.is_home(self.screen):
                raise Unreachable(message("explore.page_left"))
        if task.parent is not self.last:
            await self._leave_field(task)
        chain = task.chain
        start = self._start(chain)
        if (start is None or not chain[start].widget.layer) and self.screen.layers:
            await actions.dismiss()
            self.last = None
            start = self._start(chain)
        if start is None:
            raise Unreachable(message("explore.disabled" if task.widget.disabled else "explore.not_back"))
        for step, following in zip(chain[start:], chain[start + 1 :], strict=False):
            await self._replay(step, following)
            if self.screen.modal and not following.widget.layer:
                await actions.dismiss()
        if self.screen.modal:
            await self._leave_field(task)
        if widget := usable(self.screen, task):
            return widget
        raise Unreachable(message("explore.not_back"))

    async def _leave_field(self, task: QueuedControl) -> None:
        """A field may validate or commit as it loses the focus, which would look like the next click's effect."""
        if self.screen.focus and task.widget.kind != "text" and not task.widget.menu:
            await Actions(self.visit.session.tab).run("blur")

    def _is_sound(self) -> bool:
        """Navigation can go on from another page, unless the last control broke that one."""
        return bool(self.screen.content)

    def _start(self, chain: list[QueuedControl]) -> int | None:
        """The last step that can be taken from here."""
        ready = [
            index
            for index, step in enumerate(chain)
            if usable(self.screen, step) and (not step.is_bound or step.parent is self.last)
        ]
        return ready[-1] if ready else None

    async def _replay(self, step: QueuedControl, following: QueuedControl) -> None:
        if (widget := usable(self.screen, step)) is None:
            raise Unreachable(message("explore.opener_not_back", name=step.widget.label))
        attempt = Attempt(self.context, widget)
        for instance in attempt.instances():  # What a row reveals may depend on its state.
            attempt.widget = instance
            await step.role.reveal(attempt)
            if not usable(self.screen, following) and attempt.seen and (agree := confirmation(attempt.seen[-1])):
                await attempt.actions.click(agree)
            self.last = step
            if usable(self.screen, following) or not instance.row or not await attempt.actions.dismiss():
                return
