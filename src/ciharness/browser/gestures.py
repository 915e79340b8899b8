"""The plain gestures of a user: clicking, typing, going back and closing what is open."""

import contextlib
from collections.abc import Awaitable, Callable

from ciharness.browser.forms import looks_like_filter
from ciharness.browser.page import SHORT_TIMERS_MS, Tab, Unreachable
from ciharness.browser.snapshot import Observation, Widget
from ciharness.browser.words import CANCEL, says
from ciharness.messages import message

SET_DIRECTLY = ("date", "datetime-local", "month", "week", "time", "color", "range")
MOST_KEYS = 3
MOST_DIGITS = 8


class Covered(Unreachable):
    """Something else takes the clicks that are meant for the control."""

    def __init__(self, ref: int, cover: str, blank: bool) -> None:
        super().__init__(message("browser.unreachable.covered", cover=cover))
        self.ref = ref
        self.blank = blank


class _LeavesListener(Exception):
    """The page answers when the mouse leaves where it is. That must be over before a click is watched."""


class Gestures:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab

    async def click(self, widget: Widget) -> Observation:
        double = widget.kind == "double-click"
        self._step("double_click" if double else "click", widget)
        if widget.hover:
            await self.hover(widget)
        if widget.kind == "link":
            await self.tab.call("stayInTab", widget.ref)
        try:
            return await self.tab.watch(
                widget, lambda: self._press(widget.ref, starts=True, count=1 + double, looks_back=not widget.hover)
            )
        except _LeavesListener:
            await self.during(None, lambda: self.tab.page.mouse.move(-1, -1))
            target = self.tab.screen.current(widget) or widget
            return await self.tab.watch(target, lambda: self._press(target.ref, starts=True, count=1 + double))

    async def hover(self, widget: Widget) -> None:
        await self.tab.page.mouse.move(*await self.tab.call("hoverPoint", widget.ref))

    async def key(self, key: str, widget: Widget | None = None) -> Observation:
        async def press() -> None:
            if widget:
                await self.tab.call("focus", widget.ref)
            await self.tab.call("begin")
            await self.tab.within(self.tab.page.keyboard.press(key), self.tab.limits.hang)

        self.tab.steps.append(message("browser.step.press", key=key))
        return await self.tab.watch(widget, press)

    async def back(self) -> Observation:
        self.tab.steps.append(message("browser.step.back"))
        return await self.during(None, self._go_back)

    async def _go_back(self) -> None:
        with contextlib.suppress(Unreachable):  # Leaving a document ends the call in it.
            await self.tab.call("back")

    async def run(self, name: str, actor: Widget | None = None) -> Observation:
        """Watches what a function of the page script leads to."""
        return await self.during(actor, lambda: self.tab.call(name))

    async def during(self, actor: Widget | None, work: Callable[[], Awaitable[object]]) -> Observation:
        async def act() -> None:
            await self.tab.call("begin", actor.ref if actor else 0)
            await work()

        return await self.tab.watch(actor, act)

    async def dismiss(self) -> bool:
        """Closes the open dialogs and menus, and says whether that worked."""
        for _ in range(3):
            screen = self.tab.screen
            if not (screen.layers or screen.modal):
                return True
            top = screen.layers[-1] if screen.layers else 0
            closer = next((w for w in reversed(screen.reachable) if w.layer == top and says(w, CANCEL)), None)
            with contextlib.suppress(Unreachable):
                if closer and top:
                    await self.click(closer)
            if self.tab.screen.layers == screen.layers:
                await self.key("Escape")
            if self.tab.screen.layers == screen.layers and not screen.modal:
                await self.during(None, self._click_nothing)
            if self.tab.screen.layers == screen.layers:
                return False
        return not self.tab.screen.layers

    async def type(self, widget: Widget, text: str) -> None:
        self._step("type", widget, text="…" if widget.type == "password" else text)
        if widget.type in SET_DIRECTLY:
            await self.tab.call("set", widget.ref, text)
            return
        if not await self.tab.call("focus", widget.ref):
            raise Unreachable(message("browser.unreachable.no_focus"))
        keyboard = self.tab.page.keyboard
        # The middle of a long text is pasted, and so is that of a search, whose answers would race one another.
        keys = 1 if looks_like_filter(widget) else MOST_DIGITS if text[:1].isdecimal() else MOST_KEYS
        if len(text) > keys + 1:
            await keyboard.type(text[:keys])
            await keyboard.insert_text(text[keys:-1])
            await keyboard.type(text[-1])
        else:
            await (keyboard.type(text) if text else keyboard.press("Delete"))

    async def _click_nothing(self) -> None:
        await self.tab.page.mouse.move(0, 0)
        await self.tab.call("clickNothing")

    async def _quiet(self, horizon: int = SHORT_TIMERS_MS) -> None:
        await self.tab.call("quiet", 0, horizon)

    async def _press(self, ref: int, *, starts: bool = False, count: int = 1, looks_back: bool = False) -> None:
        aim = await self.tab.call("aim", ref, starts, looks_back)
        if "leaves" in aim:
            raise _LeavesListener
        if "cover" in aim:
            raise Covered(ref, aim["cover"], aim["blank"])
        if "direct" in aim:
            await self.tab.call("click", ref)
        else:
            await self.tab.within(self.tab.page.mouse.click(*aim["point"], click_count=count), self.tab.limits.hang)

    def _step(self, gesture: str, widget: Widget, **values: str) -> None:
        control = message("browser.step.control", label=widget.label, selector=widget.selector)
        if row := self.tab.screen.rows.get(widget.row):
            control = message("browser.step.in_row", control=control, row=row[:40])
        self.tab.steps.append(message(f"browser.step.{gesture}", control=control, **values))
