"""The same list on its next page."""

import pytest

from ciharness.browser.snapshot import Line, Screen, Widget
from ciharness.database.schema import Column
from ciharness.gate.checks import reach
from ciharness.gate.checks.listing import Records, counterpart, listings, page_text
from ciharness.gate.checks.paging import onward

NAMES = ["Amber", "Birch", "Cedar", "Dahlia"]
RECORDS = Records({"owners": [{"name": name} for name in NAMES]}, {"owners": {"name": Column("name", "text", "text")}})


def page(*rows):
    cells = ((at, heading, text) for at, row in enumerate(rows, 1) for heading, text in row.items())
    return Screen(lines=[Line(text, row=at, listing=1, header=heading) for at, heading, text in cells])


def test_a_column_that_is_empty_on_one_page_does_not_make_it_another_list():
    (first,) = listings(page({"Name": "Amber", "Pets": "Leo"}, {"Name": "Birch"}), RECORDS)
    assert len(counterpart(first, page({"Name": "Cedar"}, {"Name": "Dahlia"}), RECORDS).items) == 2
    assert not counterpart(first, page({"Payer": "Cedar"}, {"Payer": "Dahlia"}), RECORDS).items


def test_a_button_named_for_screen_readers_turns_the_page():
    names = [f"Go to {which} page" for which in ("first", "previous", "next", "last")]
    screen = Screen(widgets=[Widget(ref, "button", name=name) for ref, name in enumerate(names, 1)])
    assert [widget.name for widget in onward(screen, 1)] == ["Go to next page"]


@pytest.mark.parametrize(("amount", "is_fault"), [("$30", False), ("$10", True)])
def test_a_customer_with_two_invoices_is_no_repeated_row(amount, is_fault):
    schema = RECORDS.schema | {"invoices": {"owner": Column("owner", "text", "text", foreign_key=("owners", "name"))}}
    records = Records(RECORDS.tables, schema)
    rows = [[("Amber", "$10"), ("Birch", "$20")], [("Amber", amount), ("Cedar", "$40")]]
    screens = [page(*({"Name": name, "Amount": due} for name, due in each)) for each in rows]
    pages = [listings(screen, records)[0] for screen in screens]
    walk = reach.Walk(screens[0], pages, list(map(page_text, screens)), Widget(9, "link", name="2"), is_finished=True)
    fault, doubt = reach.judge(walk, reach.Families(pages[0], {}, records), is_declared=False)
    assert (bool(fault), bool(doubt)) == (is_fault, not is_fault)
