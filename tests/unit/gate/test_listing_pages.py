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


def test_a_page_whose_rows_pass_for_another_table_is_the_same_list():
    rooms = [{"name": name} for name in ("Anchor", "Beacon")]
    records = Records({**RECORDS.tables, "rooms": rooms}, RECORDS.schema | {"rooms": RECORDS.schema["owners"]})
    (first,) = listings(page({"Guest": "Amber", "Room": "Anchor"}, {"Guest": "Birch", "Room": "Anchor"}), records)
    second = page({"Guest": "Cedar", "Room": "Anchor"}, {"Guest": "Cedar", "Room": "Beacon"})
    assert (first.table, listings(second, records)[0].table) == ("owners", "rooms")
    assert [item.record for item in counterpart(first, second, records).items] == [None, None]


@pytest.mark.parametrize(("last", "is_fault"), [("Dahlia", False), ("Amber2", True)])
def test_pages_that_bring_no_twin_at_all_list_the_children_of_the_rows_that_they_name(last, is_fault):
    schema = {
        "owners": {"name": Column("name", "text", "text", primary_key=True)},
        "invoices": {"owner": Column("owner", "text", "text", foreign_key=("owners", "name"))},
    }
    twins = {f"{name}2": name for name in NAMES}
    records = Records({"owners": [{"name": name} for name in (*NAMES, *twins)]}, schema)
    screens = [page(*({"Name": name} for name in names)) for names in (["Amber", "Birch"], ["Cedar", last])]
    pages = [listings(screen, records)[0] for screen in screens]
    turner = Widget(9, "link", name="2", pager=True)
    walk = reach.Walk(screens[0], pages, list(map(page_text, screens)), turner, is_finished=True)
    fault, doubt = reach.judge(walk, reach.Families(pages[0], twins, records), is_declared=False)
    assert (bool(fault), bool(doubt)) == (is_fault, not is_fault)
