"""The steps that a user takes on a page: press, fill and upload."""

import mimetypes
from collections.abc import Sequence

from playwright.async_api import Error as BrowserError
from playwright.async_api import FilePayload

from ciharness.browser import words
from ciharness.browser.actions import PIXEL, Actions, DisabledDay
from ciharness.browser.forms import looks_like_filter
from ciharness.browser.page import CALL
from ciharness.browser.snapshot import Observation, Widget
from ciharness.messages import message
from ciharness.model.scenario import Press, Upload
from ciharness.scenarios import compare, locate
from ciharness.scenarios.page_checks import find_rows, listed, nearest
from ciharness.scenarios.stops import Unbound, Wrong
from ciharness.scenarios.view import View
from ciharness.scenarios.visitor import Visitor

ENTER = "Enter"


class Disabled(Wrong):
    """The control is there and cannot be used, which is a refusal where one is expected."""


class RefusedValue(Disabled):
    """The field does not take the value, so that the form need not be sent to see it refused."""


class UserSteps:
    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._filled: Widget | None = None
        self.typed_into: set[int] = set()
        self._was_asked = False

    async def find(self, view: View, press: Press) -> list[Widget]:
        """A sidebar has no rows to count, but its entries, such as folders, may have buttons."""
        tab = self._visitor.tab
        if not press.row:
            return await locate.controls(tab, view, press.name, None)
        for in_chrome in (False, True):
            rows = view.rows_with(listed(press.row), in_chrome=in_chrome)
            if found := await locate.controls(tab, view, press.name, rows):
                return found
        find_rows(view, listed(press.row))  # That a row is missing does not show that it lacks a control.
        return []

    async def find_in_menu(self, view: View, press: Press) -> list[Widget]:
        """Opens the row's “…” menu, and leaves it open if the control is in it."""
        tab = self._visitor.tab
        openers = locate.row_menus(tab.screen, view, find_rows(view, listed(press.row))) if press.row else []
        if len(openers) != 1:
            return []
        seen = await Actions(tab).click(openers[0])
        found = await locate.controls(tab, await self._visitor.view(), press.name, None)
        found = [widget for widget in found if widget.layer in seen.new_layers or widget.menu]
        if not found:
            await Actions(tab).dismiss()
        return found

    async def press(self, view: View, press: Press, next_press: Press | None) -> Observation | None:
        """None if it answers a question that the browser's own dialog has asked already."""
        tab, was_asked, self._was_asked = self._visitor.tab, self._was_asked, False
        found = await self.find(view, press) or await self.find_in_menu(view, press)
        if not found and was_asked and words.CONFIRM.search(press.name):
            return None
        if not found and press.name == ENTER and self._filled and (field := tab.screen.current(self._filled)):
            return await Actions(tab).key(ENTER, field)
        if not found:
            raise locate.no_control(tab.screen, view, press.name, view.rows_with(listed(press.row or [""])) or None)
        control = locate.the_control(tab.screen, view, press.name, found, None if press.row else self._filled)
        if control.disabled:
            raise Disabled(message("scenarios.disabled", name=press.name), control.ref)
        tab.traffic.agrees, tab.traffic.given_answer = press.confirm, press.answer
        seen = await Actions(tab).click(control)
        self._was_asked = any(kind == "confirm" for kind, _ in seen.events)
        return await self._confirm(seen, press, next_press) if seen.new_layers else seen

    async def _confirm(self, seen: Observation, press: Press, next_press: Press | None) -> Observation:
        """Whoever writes a scenario cannot know whether the app will ask, so it is answered unless a step does."""
        tab, view, layer = self._visitor.tab, await self._visitor.view(), seen.new_layers[-1]
        buttons = locate.confirmation(tab.screen, view, layer)
        if buttons is None:
            return seen
        later = await locate.controls(tab, view, next_press.name, None) if next_press and not next_press.row else []
        if any(widget.layer == layer for widget in later):
            return seen
        self._was_asked = True
        return seen.then(await Actions(tab).click(buttons[0] if press.confirm else buttons[1]))

    async def fill(self, view: View, label: str, value: str | list[str]) -> Observation:
        tab = self._visitor.tab
        found = await locate.fields(tab, view, label)
        options = locate.options_of(view, tab.screen, label) if all(each.kind != "text" for each in found) else []
        if len(options) > 1 and (len(found) != 1 or found[0] in options):
            settings = _chosen(options, label, listed(value) if value else [])
        elif found:
            settings = [(self._the_field(label, found), value)]
        else:
            raise locate.no_field(tab.screen, label)
        for widget, _ in settings:
            if widget.disabled or widget.readonly:
                raise Disabled(message("scenarios.disabled", name=label), widget.ref)
            self._filled = widget
            self.typed_into.add(widget.ref)

        async def set_all() -> None:
            for widget, text in settings:
                await Actions(tab).set(widget, text)

        try:
            return await Actions(tab).during(self._filled, set_all)
        except DisabledDay as refusal:
            raise RefusedValue(refusal.reason, settings[0][0].ref) from None

    def _the_field(self, label: str, found: Sequence[Widget]) -> Widget:
        """Of a form's repeated lines the last is meant, and of a form and a filter the form."""
        found = [widget for widget in found if not looks_like_filter(widget)] or found
        if len({(widget.form, widget.layer) for widget in found}) > 1 and self._filled:
            found = [widget for widget in found if widget.form == self._filled.form] or found
        if len({(widget.form, widget.layer) for widget in found}) > 1:
            raise Unbound(message("scenarios.several_fields", label=label, count=len(found)), found[0].ref)
        return found[-1]

    async def upload(self, view: View, upload: Upload) -> Observation:
        tab = self._visitor.tab
        payload: FilePayload = {
            "name": upload.name,
            "mimeType": mimetypes.guess_type(upload.name)[0] or "application/octet-stream",
            "buffer": PIXEL if upload.text is None else upload.text.encode(),
        }
        inputs = [widget for widget in await locate.fields(tab, view, upload.field) if widget.kind == "file"]
        found = inputs or await locate.controls(tab, view, upload.field, None)
        if not found:
            raise locate.no_field(tab.screen, upload.field)

        async def attach() -> None:
            element = (await tab.page.evaluate_handle(CALL, ["element", found[0].ref, []])).as_element()
            try:
                if element and inputs:
                    await element.set_input_files(payload)
                elif element:
                    async with tab.page.expect_file_chooser(timeout=tab.limits.answer * 1000) as chooser:
                        await element.click()
                    await (await chooser.value).set_files(payload)
            except BrowserError:
                raise Unbound(message("scenarios.no_chooser", name=upload.field), found[0].ref) from None

        return await Actions(tab).during(found[0], attach)


def _chosen(options: Sequence[Widget], label: str, names: Sequence[str]) -> list[tuple[Widget, str | list[str]]]:
    """What to set in a group of radio buttons or checkboxes, for these to be on and no others."""
    for name in names:
        if not any(compare.is_named(name, option.name) for option in options):
            near = nearest(name, (option.name for option in options))
            raise Unbound(message("scenarios.no_option", label=label, name=name, near=near), options[0].ref)
    wanted = [(option, any(compare.is_named(name, option.name) for name in names)) for option in options]
    changing = [(option, on) for option, on in wanted if on != bool(option.value)]
    return [(option, "on" if on else "off") for option, on in changing if on or option.kind == "checkbox"]
