"""The figures, the limit and the pager that stand on a list itself."""

from datetime import date

import pytest

from ciharness.browser.snapshot import Line, Screen, Widget
from ciharness.database.schema import Column
from ciharness.gate.checks import reach
from ciharness.gate.checks.listing import Records, page_text
from ciharness.gate.checks.matching import bound, wrong_rows
from ciharness.gate.checks.page_load import tally_faults
from tests.support.screens import NO_DATABASE, ORDERS, SCHEMA, listing_of, orders_page, records, table, twinned


def faulty(screen):
    return [fault.subject for fault in tally_faults(screen, NO_DATABASE)]


@pytest.mark.parametrize(
    ("headings", "faults"),
    [
        (["Expected (3)", "In house (2)"], []),
        (["Expected (5)", "In house (2)"], ["expected"]),
        (["Unread (1)", "Older (2)"], []),
        (["Latest (5)", "Older (2)"], []),
        (["All (5)", "Starred (2)"], []),
    ],
)
def test_a_group_s_heading_does_not_count_all_groups(headings, faults):
    lines = []
    for place, (heading, names) in enumerate(zip(headings, [["Ann", "Bob", "Cy"], ["Di", "Ed"]], strict=True), 1):
        lines += [Line(heading), *(Line(name, row=10 * place + at, listing=place) for at, name in enumerate(names))]
    assert faulty(Screen(lines=lines)) == faults


@pytest.mark.parametrize("row", [0, 4], ids=["foot", "last row"])
@pytest.mark.parametrize(
    ("totals", "faults"),
    [
        ([9, 31, 600], []),
        ([9, 9, 600], ["Nights"]),
        ([31, 9, 600], ["Stays", "Nights"]),
        ([9, 31, 200], []),
        ([31, 600], []),
    ],
)
def test_a_total_is_not_the_sum_of_another_column(totals, faults, row):
    headings = ["Room", "Stays", "Nights", "Revenue"]
    screen = table(headings, [["Oak", 2, 5, 100], ["Elm", 3, 8, 200], ["Ash", 4, 18, 300]])
    cells = zip(["Total", *totals], headings, strict=False)
    screen.lines += [Line(str(text), row=row, header=heading, listing=7 if row else 0) for text, heading in cells]
    assert faulty(screen) == faults


def cards(prices, more=""):
    return table(["", ""], [[f"Course{price}", f"¥{price:,}.00{more}"] for price in prices])


@pytest.mark.parametrize(("kept", "is_wrong"), [([900, 1280], False), ([], True), ([900, 1280, 3000], True)])
def test_a_greatest_price_on_cards(kept, is_wrong):
    listing = listing_of(cards([900, 1280, 2400, 3000]))
    limit, matches = bound(listing, "最高学费", is_date=False, records=NO_DATABASE)
    later = listing_of(cards(kept)) if kept else type(listing)()
    assert bool(wrong_rows(limit, listing, later, matches, page_text(cards(kept)))) == is_wrong


@pytest.mark.parametrize(("hint", "more"), [("Max seats", ""), ("最高价（万）", ""), ("Max price", " was ¥5,000.00")])
def test_a_limit_on_cards_is_not_guessed(hint, more):
    assert bound(listing_of(cards([900, 1280, 2400], more)), hint, is_date=False, records=NO_DATABASE) is None


@pytest.mark.parametrize(
    ("shown", "has_next", "is_wrong"),
    [(slice(16), False, False), (slice(10), True, False), (slice(10), False, True), (slice(-4, None), False, False)],
    ids=["all", "paged", "one page of many", "the last of each family"],
)
def test_a_pager_admits_its_other_pages(shown, has_next, is_wrong):
    rows, twins = twinned()
    pager = [Widget(1, "button", name="Next", pager=True, disabled=not has_next)]
    screen, many = orders_page(rows[shown], widgets=pager), records(rows)
    walk = reach.Walk(screen, [listing_of(screen, many)], [page_text(screen)])
    families = reach.Families(listing_of(orders_page(), records()), twins, many)
    assert bool(reach.lost_pages(walk, families, "orders", len(rows) // len(ORDERS))) == is_wrong


@pytest.mark.parametrize(("first", "missing"), [(0, []), (1, ["A02"])])
def test_a_row_with_a_short_name_is_missed_only_if_it_is_not_shown(first, missing):
    rows, twins = twinned()
    rows = [rows[0] | {"title": "A02"}, *rows[1:]]
    screen, many = orders_page(rows[first:]), records(rows)
    walk = reach.Walk(screen, [listing_of(screen, many)], [page_text(screen)])
    assert [row["title"] for row in reach.Families(walk.pages[0], twins, many).missing(walk)] == missing


@pytest.mark.parametrize(("month", "child"), [(3, "visits"), (4, "")])
def test_rows_with_no_text_of_their_own_are_known_by_their_parent_and_their_day(month, child):
    link = Column("order_id", "integer", "integer", foreign_key=("orders", "id"))
    visits = [{"order_id": row["id"], "day": date(2031, 3, 20 + row["id"])} for row in ORDERS]
    schema = SCHEMA | {"visits": {"order_id": link, "day": Column("day", "date", "date")}}
    known = Records({"orders": ORDERS, "visits": visits}, schema)
    screen = table(["Order", "Day"], [[row["title"], date(2031, month, 20 + row["id"])] for row in ORDERS])
    assert reach.child_table(listing_of(screen, known), known) == child
