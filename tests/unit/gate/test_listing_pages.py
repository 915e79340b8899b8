"""The same list on its next page."""

from ciharness.browser.snapshot import Line, Screen
from ciharness.database.schema import Column
from ciharness.gate.checks.listing import Records, counterpart, listings

NAMES = ["Amber", "Birch", "Cedar", "Dahlia"]
RECORDS = Records({"owners": [{"name": name} for name in NAMES]}, {"owners": {"name": Column("name", "text", "text")}})


def page(*rows):
    cells = ((at, heading, text) for at, row in enumerate(rows, 1) for heading, text in row.items())
    return Screen(lines=[Line(text, row=at, listing=1, header=heading) for at, heading, text in cells])


def test_a_column_that_is_empty_on_one_page_does_not_make_it_another_list():
    (first,) = listings(page({"Name": "Amber", "Pets": "Leo"}, {"Name": "Birch"}), RECORDS)
    assert len(counterpart(first, page({"Name": "Cedar"}, {"Name": "Dahlia"}), RECORDS).items) == 2
    assert not counterpart(first, page({"Payer": "Cedar"}, {"Payer": "Dahlia"}), RECORDS).items
