"""The same list on its next page."""

from ciharness.browser.snapshot import Line, Screen, Widget
from ciharness.database.schema import Column
from ciharness.gate.checks.listing import Records, counterpart, listings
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
