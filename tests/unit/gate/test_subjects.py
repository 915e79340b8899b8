"""Whether a figure, a file or a dialog is about the right rows, judged from records made by hand."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from ciharness.browser.snapshot import Line, Observation, Screen, Widget
from ciharness.database.schema import Column
from ciharness.gate.checks import exports, subjects
from ciharness.gate.checks.columns import wrong_columns
from ciharness.gate.checks.details import other_records_children, other_row_opened
from ciharness.gate.checks.listing import Records
from ciharness.gate.checks.own_row import OwnRows
from ciharness.gate.checks.persistence import Write
from ciharness.gate.checks.states import contrary_state
from ciharness.gate.checks.tallies import Tally
from tests.support.screens import NO_DATABASE, ORDERS, SCHEMA, listing_of, orders_page, records, table, twinned

NAMES = [(2, "Rakoduz"), (5, "Bimelas"), (8, "Tovigur")]


@pytest.mark.parametrize(
    ("label", "few", "many", "is_wrong"),
    [
        ("Orders", 4, 16, False),
        ("Total orders", 3, 12, False),  # All but the void one.
        ("Orders", 3, 3, True),  # The states.
        ("订单总数", 3, 3, True),
        ("Orders this week", 3, 3, False),
        ("Orders", 500, 500, False),  # Nothing explains it.
        ("Open orders", 2, 8, False),
        ("Open orders", 3, 12, False),  # It may cover another state.
        ("Open orders", 4, 16, True),
        ("Open", 1, 4, True),
        ("已支付", 1, 4, False),
        ("已支付订单", 4, 16, True),
        ("Open invoices", 4, 16, False),
    ],
)
def test_a_count_is_of_what_its_label_names(label, few, many, is_wrong):
    was, now = (Tally(label, Decimal(figure), Line(str(figure), caption=label)) for figure in (few, many))
    assert bool(subjects.miscounted(was, records(), now, records(twinned()[0]))) == is_wrong


@pytest.mark.parametrize("known", [records(), NO_DATABASE], ids=["database", "page"])
@pytest.mark.parametrize(
    ("where", "before", "after", "is_wrong"),
    [
        ("above", "4 orders, total $1510.00", "2 orders, total $681.46", False),
        ("above", "4 orders, total $1510.00", "2 orders, total $1510.00", True),
        ("above", "Total $1510.00", "Total $1510.00", False),
        ("below", "Total $1510.00", "Total $1510.00", True),
        ("below", "Grand total $1510.00", "Grand total $1510.00", False),
        ("below", "Total $99.00", "Total $99.00", False),
        ("above", "4 results", "4 results", True),
        ("above", "4 results", "2 results", False),
        ("above", "Showing 4 of 4 results", "Showing 2 of 4 results", False),
        ("above", "4 orders", "4 orders", False),
    ],
)
def test_a_list_s_own_figures_follow_its_filter(known, where, before, after, is_wrong):
    def page(rows, text):
        lines = orders_page(rows).lines
        return Screen(lines=[Line(text), *lines] if where == "above" else [*lines, Line(text)])

    screens = page(ORDERS, before), page([ORDERS[0], ORDERS[3]], after)
    assert bool(subjects.unfiltered(*(listing_of(s, known) for s in screens), *screens, known)) == is_wrong


@pytest.mark.parametrize(
    ("label", "figures", "is_wrong"),
    [
        ("Total", ("1241.41", "268.59"), True),
        ("Total", ("1510.00",) * 2, False),
        ("Page total", ("1241.41", "268.59"), False),
    ],
)
def test_a_total_covers_all_pages(label, figures, is_wrong):
    pages = zip((ORDERS[:3], ORDERS[3:]), figures, strict=True)
    screens = [orders_page(rows, above=[f"{label} ${figure}"]) for rows, figure in pages]
    assert bool(subjects.page_totals(screens, [listing_of(screen, records()) for screen in screens])) == is_wrong


@pytest.mark.parametrize(
    ("label", "rows", "fault"),
    [
        ("Export", ORDERS, None),
        ("Export", ORDERS[2:], None),
        ("Export", ORDERS[:2], "results.export.first_page"),
        ("Export all", ORDERS[2:], "results.export.one_page"),
    ],
)
def test_an_export_from_the_second_page(label, rows, fault):
    pages = (listing_of(orders_page(part), records()) for part in (ORDERS[:2], ORDERS[2:]))
    said = exports.missing_pages(label, "\n".join(["title", *(row["title"] for row in rows)]), *pages)
    assert (said and said.id) == fault


@pytest.mark.parametrize(
    ("shown", "is_wrong"),
    [("Bimelas", False), ("Rakoduz", True), ("Bimelas, after Rakoduz", False), ("Merge: Rakoduz, Tovigur", False)],
)
def test_a_row_opens_itself(shown, is_wrong):
    before = orders_page()
    after = replace(before, lines=[*before.lines, Line(shown, ref=50, layer=9)], layers=[9])
    seen = Observation(Widget(1, "button", name="View", row=2), before, after, after)
    assert bool(other_row_opened(seen, records())) == is_wrong


@pytest.mark.parametrize(
    ("listed", "is_wrong"),
    [
        ([["Kettle"], ["Spoon"]], False),
        ([["Kettle"], ["Ladle"]], True),
        ([["Kettle"], ["Ladle for Bimelas"]], False),
        ([["Kettle"], ["Ladle of Rakoduz"]], False),
    ],
)
def test_a_record_s_page_lists_its_own_children(listed, is_wrong):
    columns = {
        "id": SCHEMA["orders"]["id"],
        "name": Column("name", "text", "text"),
        "order_id": Column("order_id", "integer", "integer", foreign_key=("orders", "id")),
    }
    lines = [dict(zip(columns, row, strict=True)) for row in [(1, "Kettle", 1), (2, "Spoon", 1), (3, "Ladle", 2)]]
    known = Records({"orders": ORDERS, "lines": lines}, SCHEMA | {"lines": columns})
    screen = replace(table(["Name"], listed, above=["Rakoduz"]), url="http://shop/orders/1")
    assert bool(other_records_children(screen, known)) == is_wrong


@pytest.mark.parametrize(
    ("label", "stored", "is_wrong"),
    [
        ("Mark paid", "paid", False),
        ("Mark paid", "void", True),
        ("付款", "void", True),
        ("作废", "paid", True),
        ("Undo void", "paid", False),
        ("Confirm", "void", False),
    ],
)
def test_a_button_sets_the_state_that_it_names(label, stored, is_wrong):
    write = Write({"orders": ORDERS}, {"orders": [ORDERS[0] | {"status": stored}, *ORDERS[1:]]}, SCHEMA)
    assert bool(contrary_state(label, write, OwnRows("orders", {"orders": ORDERS[:1]}))) == is_wrong


@pytest.mark.parametrize(
    ("heading", "cell", "is_wrong"),
    [
        ("Phone", "555-010{n}", False),
        ("Phone", "p{n}@shop.test", True),
        ("电话", "p{n}@shop.test", True),
        ("Contact", "p{n}@shop.test", False),
        ("Due", "Mar 1{n}, 2031", False),
        ("Due", "2031-03-1{before}", True),
        ("Fee", "${n}.50", False),
        ("Fee", "${n}50.00", True),
    ],
)
def test_a_column_shows_what_its_heading_names(heading, cell, is_wrong):
    kinds = {"name": "text", "phone": "text", "email": "text", "due_on": "date", "fee_cents": "integer"}
    people = [(name, f"555-010{n}", f"p{n}@shop.test", date(2031, 3, 10 + n), n * 100 + 50) for n, name in NAMES]
    known = Records(
        {"people": [dict(zip(kinds, person, strict=True)) for person in people]},
        {"people": {name: Column(name, kind, kind) for name, kind in kinds.items()}},
    )
    screen = table(["Name", heading], [[name, cell.format(n=n, before=n - 1)] for n, name in NAMES])
    assert bool(list(wrong_columns(listing_of(screen, known), known))) == is_wrong


@pytest.mark.parametrize(
    ("head", "cell", "is_wrong"),
    [
        ("Price", "{price}", False),
        ("Price", "{whole}.00", True),
        ("Rounded", "{whole}", False),
        ("Price", "{status}", True),
    ],
)
def test_an_export_keeps_the_values_of_a_column(head, cell, is_wrong):
    lines = [f"{row['title']},{cell.format(whole=int(row['price']), **row)}" for row in ORDERS]
    assert bool(exports.wrong_values("\n".join([f"Title,{head}", *lines]), listing_of(orders_page()))) == is_wrong
