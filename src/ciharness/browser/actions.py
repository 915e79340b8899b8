"""Giving a field of any kind a value: choosing from a list or a calendar, moving a slider, attaching a file."""

import contextlib
import re
from dataclasses import dataclass

from playwright.async_api import Error as BrowserError
from playwright.async_api import FilePayload

from ciharness.browser.gestures import Gestures
from ciharness.browser.page import CALL, Unreachable
from ciharness.browser.snapshot import Widget
from ciharness.browser.values import NUMBER, Input, ValueRequest, entry_for
from ciharness.browser.words import spaced, words
from ciharness.messages import message

FEWEST_DAYS = 8
MOST_MONTHS = 1200
MOST_SLIDER_STEPS = 1000
NO_CHOICE = words("^请选择|^全部|^所有|^不限|^--|^无$", "^all|^any|^select|^choose|^none$")
OFF = re.compile("off|false|no|0|否|关|", re.IGNORECASE)
PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d49444154789c63f8cfc0f01f00050001ff89993d1d0000000049454e44ae426082"
)


class DisabledDay(Unreachable):
    """The calendar shows the day, and does not let it be picked."""


@dataclass(frozen=True)
class Choice:
    ref: int
    label: str
    value: str
    chosen: bool


class Actions(Gestures):
    async def enter(self, wish: ValueRequest, original: str = "") -> Input | None:
        """Gives a field a value, without waiting for what follows. None if it offers nothing to choose."""
        widget = wish.widget
        if widget.kind == "select":
            return await self.choose(widget, wish.position + wish.value_set)
        if widget.kind == "picker":
            return await self._pick(wish)
        if widget.kind in ("checkbox", "radio"):
            self._step("click", widget)
            await self._press(widget.ref)
            return Input(widget, "" if widget.value else "on", "flag")
        if widget.kind == "file":
            return await self._attach(widget)
        if widget.kind == "slider" and widget.type != "range":
            self._step("move", widget)
            await self.tab.call("focus", widget.ref)
            await self.tab.page.keyboard.press(
                "ArrowLeft" if widget.value == widget.limits.get("max") else "ArrowRight"
            )
            return Input(widget, "", "none")
        entry = entry_for(wish, original)
        await self.type(widget, entry.value)
        return entry

    async def set(self, widget: Widget, value: str | list[str]) -> None:
        """Gives any field this value, without waiting for what follows, or raises Unreachable with the reason.

        A choice goes by its label, a tick by “on” or “off”, a date in ISO form and a range as “start ~ end”.
        """
        if not isinstance(value, str):
            for each in value:
                await self.set(widget, each)
        elif widget.kind == "select":
            await self._set_choice(widget, value)
        elif widget.kind == "picker":
            await self._set_days(widget, [day.strip() for day in value.split("~")])
        elif widget.kind in ("checkbox", "radio"):
            if bool(widget.value) == bool(OFF.fullmatch(value)):
                self._step("click", widget)
                await self._press(widget.ref)
        elif widget.kind == "slider" and widget.type != "range":
            await self._slide(widget, value)
        else:
            await self.type(widget, value)

    async def _set_choice(self, widget: Widget, label: str) -> None:
        native = widget.tag == "select"
        choices = await self._choices(widget) if native else await self._open_choices(widget)
        if not native and not _labelled(choices, label):  # A long list draws only some options, but can be searched.
            await self.tab.page.keyboard.insert_text(label)
            await self._quiet(1500)
            choices = _labelled(await self._choices(widget), label) or choices
        choice = next(iter(_labelled(choices, label)), None)
        if choice:
            self._step("choose", widget, label=choice.label)
        if choice and not choice.chosen:
            await (self.tab.call("choose", choice.ref) if native else self._press(choice.ref))
        if not native:
            await self._finish_choosing(widget, choice)
        if choice is None:
            offered = [each.label for each in choices[:20]]
            raise Unreachable(message("browser.unreachable.no_option", label=label, offered=offered))

    async def _set_days(self, widget: Widget, days: list[str]) -> None:
        self._step("type", widget, text=" ~ ".join(days))
        await self._open_calendar(widget)
        for position, day in enumerate(days):
            if await self.tab.call("focusInput", widget.ref, position):
                await self.tab.page.keyboard.insert_text(day)
                await self._quiet()
                await self.tab.page.keyboard.press("Enter" if position == len(days) - 1 else "Tab")
            else:
                await self._click_day(widget, day)
            await self._quiet()
        await self._close_popup(widget)

    async def _click_day(self, widget: Widget, day: str) -> None:
        forward, shown = None, []
        for _ in range(MOST_MONTHS):
            cells = await self._choices(widget, "cells")
            if cell := next((cell for cell in cells if cell.value == day), None):
                if not cell.chosen or _is_range(widget):  # A second click would take the day back.
                    await self._press(cell.ref)
                return
            shown = await self.tab.call("shownDays", widget.ref)
            if not shown or shown[0][:7] <= day[:7] <= shown[-1][:7]:
                break
            later = day > shown[-1]
            if forward == (not later) or not await self._turn_month(widget, forward=later):
                break
            forward = later
        await self._close_popup(widget)
        raise (DisabledDay if day in shown else Unreachable)(message("browser.unreachable.no_day", day=day))

    async def _slide(self, widget: Widget, value: str) -> None:
        self._step("move", widget)
        await self.tab.call("focus", widget.ref)
        visited: list[float] = []
        wanted = float(value) if NUMBER.fullmatch(value) else None
        while wanted is not None and len(visited) < MOST_SLIDER_STEPS:
            now = float(await self.tab.call("sliderValue", widget.ref))
            if now == wanted:
                return
            if now in visited:
                break
            visited.append(now)
            await self.tab.page.keyboard.press("ArrowRight" if now < wanted else "ArrowLeft")
        raise Unreachable(message("browser.unreachable.no_value", value=value))

    async def choose(self, widget: Widget, index: int, label: str | None = None) -> Input | None:
        """Takes the option with that label, or else one of those that are not chosen yet."""
        native = widget.tag == "select"
        choices = await self._choices(widget) if native else await self._open_choices(widget)
        real = [choice for choice in choices if not NO_CHOICE.search(choice.label) and (choice.value or not native)]
        fresh = [choice for choice in real if not choice.chosen] or real
        if label is not None:
            fresh = [choice for choice in choices if choice.label == label]
        # The first option is often the default too, which would hide a choice that gets lost.
        choice = fresh[(index + 1) % len(fresh)] if fresh else None
        if choice:
            self._step("choose", widget, label=choice.label)
            await (self.tab.call("choose", choice.ref) if native else self._press(choice.ref))
        if not native:
            choice = await self._finish_choosing(widget, choice)
        return Input(widget, choice.value, "choice", choice.label) if choice else None

    async def offered(self, widget: Widget) -> list[tuple[str, bool]]:
        """The label of each option, and whether it is chosen."""
        choices = await (self._choices(widget) if widget.tag == "select" else self._open_choices(widget))
        await self._close_popup(widget)
        return [(choice.label, choice.chosen) for choice in choices]

    async def clear(self, widget: Widget) -> None:
        """Uses the cross that a library's select or picker shows under the mouse, if it has one."""
        await self.hover(widget)
        await self._quiet()
        await self.tab.call("clear", widget.ref)

    async def _choices(self, widget: Widget, source: str = "choices") -> list[Choice]:
        return [Choice(**choice) for choice in await self.tab.call(source, widget.ref)]

    async def _open_choices(self, widget: Widget) -> list[Choice]:
        await self._press(widget.ref)
        await self._quiet()
        choices = await self._choices(widget)
        for letter in () if choices or widget.tag == "button" else "1a":  # A list that the server fills as one types.
            if not choices and await self.tab.call("focus", widget.ref):
                await self.tab.page.keyboard.type(letter)
                await self._quiet(1500)
                choices = await self._choices(widget)
        return choices

    async def _finish_choosing(self, widget: Widget, choice: Choice | None) -> Choice | None:
        await self._quiet()
        for _ in range(3 if choice and "cascader" in widget.classes else 0):
            if deeper := await self._choices(widget):
                choice = deeper[0]
                await self._press(choice.ref)
                await self._quiet()
        await self._close_popup(widget)
        return choice

    async def _pick(self, wish: ValueRequest) -> Input | None:
        widget = wish.widget
        self._step("pick", widget)
        await self._open_calendar(widget)
        if len(await self._choices(widget, "cells")) < FEWEST_DAYS:  # The past or the future may be disabled.
            _ = await self._turn_month(widget, forward=True) or await self._turn_month(widget, forward=False)
        days = []
        for end in range(2 if _is_range(widget) else 1):
            if cells := [cell for cell in await self._choices(widget, "cells") if not cell.chosen or end]:
                offset = 2 * (wish.position + end)
                index = offset if wish.value_set else len(cells) - 5 + offset
                cell = cells[min(max(index, 0), len(cells) - 1)]
                days.append(cell.value)
                await self._press(cell.ref)
                await self._quiet()
            if button := await self.tab.call("popupButton"):
                await self._press(button)
                await self._quiet()
        await self._close_popup(widget)
        now = (await self.tab.read()).current(widget)
        if days and all(days):  # A button shows its date in any format.
            return Input(widget, " ~ ".join(days), "date", now.value if now else "")
        return Input(widget, now.value, "date") if now and now.value else None

    async def _open_calendar(self, widget: Widget) -> None:
        if widget.type != "calendar":
            await self._press(widget.ref)
            await self._quiet()

    async def _turn_month(self, widget: Widget, *, forward: bool) -> bool:
        if button := await self.tab.call("monthButton", widget.ref, forward):
            await self._press(button)
            await self._quiet()
        return bool(button)

    async def _attach(self, widget: Widget) -> Input:
        accepts = widget.limits.get("accept", "image")
        picture = bool(words("图", "image|png|jpe?g").search(accepts))
        suffix = "png" if picture else "csv" if "csv" in accepts else "txt"
        payload: FilePayload = {
            "name": f"check.{suffix}",
            "mimeType": "image/png" if picture else f"text/{'csv' if suffix == 'csv' else 'plain'}",
            "buffer": PIXEL if picture else b"name\ncheck\n",
        }
        self._step("attach", widget, name=payload["name"])
        element = (await self.tab.page.evaluate_handle(CALL, ["element", widget.ref, []])).as_element()
        if element is None:
            raise Unreachable(message("browser.unreachable.gone"))
        with contextlib.suppress(BrowserError):
            await element.set_input_files(payload, timeout=5000)
        return Input(widget, payload["name"], "none")

    async def _close_popup(self, widget: Widget) -> None:
        for by_key in (True, False):
            if not (key := await self.tab.call("closingKey", 0, widget.ref)):
                return
            await (self.tab.page.keyboard.press(key) if by_key else self._click_nothing())
            await self._quiet()


def _is_range(picker: Widget) -> bool:
    return "range" in spaced(picker.classes).split()


def _labelled(choices: list[Choice], label: str) -> list[Choice]:
    """The options with this label, or else the only one that holds it."""
    exact = [choice for choice in choices if choice.label.casefold() == label.casefold()]
    partly = [choice for choice in choices if label.casefold() in choice.label.casefold()]
    return exact or (partly if len(partly) == 1 else [])
