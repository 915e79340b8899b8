"""The widgets of shadcn/ui, on the real Radix."""

import asyncio

import pytest

from ciharness.app.config import load_app
from ciharness.app.server import start_stack
from ciharness.browser.actions import Actions
from ciharness.browser.launch import find_browser, launch
from ciharness.browser.limits import Limits
from ciharness.browser.page import Unreachable
from ciharness.browser.session import Session
from ciharness.gate.site import Site
from ciharness.model.app_file import APP_FILE
from tests.support import lab
from tests.support.verdicts import assert_all_alive


def test_the_sound_app_is_green_with_every_widget_alive(tmp_path):
    with lab.lab_app("shadcn") as root:
        verdicts = lab.gate(root, ["orders", "packing"], tmp_path)
    assert_all_alive(verdicts["orders"], "Status", "Buyer", "Due on", "Edit", "Delete", "Continue", "Close", "Customer")
    assert_all_alive(verdicts["packing"], "Padding", "Air", "Insured", "Gift wrap", "Terms", "Quote", "Large")
    details = {control.name: control.detail for control in verdicts["orders"].controls}
    assert details["Due on"] == details["Status"] == details["Title"]


def test_defects_are_blamed_on_the_page_and_not_on_a_wrapper(tmp_path):
    names = ["dead-in-later-cards", "slider-unbound", "switch-without-handler", "icon-without-handler"]
    defects = [lab.defects("shadcn")[name] for name in names]
    with lab.lab_app("shadcn", defects) as root:
        findings = [
            each for verdict in lab.gate(root, ["orders", "packing"], tmp_path).values() for each in verdict.findings
        ]
    caught = [(defect.name, each.file) for defect in defects for each in findings if defect.is_caught_by(each)]
    assert caught == [(defect.name, defect.file) for defect in defects], findings
    assert len(findings) == len(defects), findings


async def set_values(site):
    async with launch(find_browser()) as chromium:
        session = Session(chromium, site, Limits())

        def named(name):
            return next(widget for widget in session.tab.screen.reachable if widget.name == name)

        async def value_after(name, value):
            actions = Actions(session.tab)
            await actions.during(None, lambda: actions.set(named(name), value))
            return named(name).value

        await session.open(f"{site.url.rstrip('/')}/orders", None)
        await Actions(session.tab).click(named("New order"))
        buyer = site.seeded["customers"][1]["name"]
        assert await value_after("Status", "shipped") == "Shipped"
        assert await value_after("Buyer", buyer) == buyer
        with pytest.raises(Unreachable, match="no option “Lost”, only Open, Paid, Shipped"):
            await value_after("Status", "Lost")
        day = await session.tab.page.evaluate("new Date(Date.now() + 7e9).toLocaleDateString('sv')")
        shown = await session.tab.page.evaluate("(day) => new Date(`${day}T00:00`).toDateString()", day)
        assert await value_after("Due on", day) == await value_after("Due on", day) == shown

        await session.open(f"{site.url.rstrip('/')}/packing", None)
        await Actions(session.tab).click(named("Quote"))
        assert await value_after("Padding", "7") == "7"
        assert [await value_after("Insured", value) for value in ("on", "on", "off")] == ["on", "on", ""]
        with pytest.raises(Unreachable, match="does not take the value “10”"):
            await value_after("Padding", "10")


def test_each_widget_takes_a_given_value(tmp_path):
    with lab.lab_app("shadcn") as root:
        app = load_app(root / APP_FILE)
        with start_stack(app, root, tmp_path) as stack:
            asyncio.run(set_values(Site(stack.url, stack.origins, app, root, stack)))
