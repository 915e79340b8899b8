"""The page against the database, judged from records made by hand."""

import io
import zipfile
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest

from ciharness.browser.snapshot import Exchange, Line, Observation, Screen, Widget
from ciharness.database.schema import Column
from ciharness.gate.checks import exports, paging, reach, tallies
from ciharness.gate.checks.formats import shows
from ciharness.gate.checks.listing import Records, listings, page_text
from ciharness.gate.checks.matching import bound, choice_matcher, term_matcher, terms, wrong_rows
from ciharness.gate.checks.ordering import direction_in, sort_key, wrong_order
from ciharness.gate.checks.page_load import stand_in, tally_faults
from ciharness.gate.checks.persistence import RowChange
from ciharness.gate.checks.sentinels import Reader, Wanted
from ciharness.gate.checks.staleness import ShownWrite
from tests.support.screens import NO_DATABASE, ORDERS, SCHEMA, listing_of, orders_page, records, table, twinned


def kind(said):
    return said.id.rpartition(".")[2] if said else None


@pytest.mark.parametrize(
    ("heading", "cells", "arrow", "fault"),
    [
        ("Price", ["$95.10", "$268.00", "$1,033.40"], "ascending", None),
        ("Price", ["$1,033.40", "$268.00", "$95.10"], "ascending", "ascending"),
        ("Price", ["1033", "268", "95", "1"], "", None),
        ("Price", ["1033", "268", "95", "96"], "", "unsorted"),
        ("Change", ["-$5.00", "$1.00", "—", "$3.00"], "ascending", None),
        ("Size", ["900 KB", "2 MB", "1 GB"], "ascending", None),
        ("Due", ["12/30/2030", "1/2/2031", "10/1/2031"], "ascending", None),
        ("Due", ["30/12/2030", "2/1/2031", "1/10/2031"], "ascending", None),
        ("Due", ["Apr 2, 2031", "Feb 9, 2031", "Mar 1, 2031"], "ascending", "ascending"),
        ("Seen", ["5 days ago", "2 weeks ago", "1 month ago"], "descending", None),
        ("Name", ["Zoe Adams", "Al Brown", "Kim Clark"], "ascending", None),
        ("Name", ["bo", "Cy", "Al"], "ascending", "ascending"),
        ("姓名", ["陈一", "李四", "王五", "张三"], "ascending", None),
        ("Priority", ["Low", "Medium", "Medium", "High"], "ascending", None),
        ("Priority", ["Low", "Medium", "Low", "High"], "", "unsorted"),
    ],
)
def test_the_order_of_a_column(heading, cells, arrow, fault):
    key = sort_key(listing_of(table([heading], [[cell] for cell in cells])), heading, NO_DATABASE)
    assert kind(wrong_order(heading, [(arrow, key)])) == fault


@pytest.mark.parametrize(("label", "fault"), [("Price: low to high", None), ("价格从高到低", "descending")])
def test_an_option_names_the_order_of_cards(label, fault):
    cards = listing_of(table(["", ""], [["Kettle", "¥9.50"], ["Jug", "¥12.00"], ["Pot", "¥30.00"]]))
    assert kind(wrong_order(label, [(direction_in(label), sort_key(cards, label, NO_DATABASE))])) == fault


@pytest.mark.parametrize("known", [records(), NO_DATABASE], ids=["database", "page"])
@pytest.mark.parametrize(("kept", "fault"), [([0, 3], None), ([0, 1, 3], "keeps"), ([0], "drops"), ([0, 2, 3], None)])
def test_a_filter_may_keep_a_state_that_has_no_option_and_no_other(known, kept, fault):
    after = orders_page([ORDERS[at] for at in kept])
    lists = [listing_of(orders_page(), known), listing_of(after, known)]
    matches = choice_matcher("Open (2)", "", ["All", "Paid"], lists, known)
    assert kind(wrong_rows("Open", *lists, matches, page_text(after))) == fault


def test_a_tab_that_names_no_value_is_no_filter():
    assert choice_matcher("Settings", "", ["Orders"], [listing_of(orders_page(), records())], records()) is None


def test_a_search_may_match_a_hidden_column_but_not_nothing():
    before = listing_of(orders_page(), records())
    term = terms(before, "Search by title", records())[0]
    matches = term_matcher(term, before, records())
    hidden = replace(before.items[0], record=ORDERS[0] | {"title": f"see {term.text}"})
    assert (term.promised, matches(term.item), matches(hidden), matches(before.items[0])) == (
        "title",
        True,
        None,
        False,
    )


def test_a_hint_promises_only_the_column_that_it_names_in_full():
    listing = listing_of(table(["客户", "城市"], [["王五", "Oslo"], ["李四", "Rome"], ["张三", "Bern"]]))
    hints = ("请输入客户", "客户电话", "按客户或城市搜索")
    promised = [{term.column for term in terms(listing, hint, NO_DATABASE) if term.promised} for hint in hints]
    assert promised == [{"客户"}, set(), {"客户", "城市"}]


def test_a_state_that_is_worked_out_may_take_rows_from_a_stored_one():
    listing = listing_of(orders_page([ORDERS[0] | {"status": "Overdue"}, *ORDERS[1:]]), records())
    matches = choice_matcher("Open", "open", ["Paid", "Overdue"], [listing], records())
    assert list(map(matches, listing.items)) == [None, False, None, True]


def test_a_least_price_is_taken_from_the_middle_of_the_list():
    listing = listing_of(orders_page())
    limit, matches = bound(listing, "Min price", is_date=False, records=NO_DATABASE)
    assert (limit, list(map(matches, listing.items))) == ("340", [True, False, True, False])


def total(rows):
    return sum(row["price"] for row in rows)


@pytest.mark.parametrize(
    ("figure", "fault"),
    [
        (len, None),
        (lambda rows: len(rows) - 1, "count"),
        (lambda rows: sum(row["status"] == "open" for row in rows) + 1, "count"),
        (total, None),
        (lambda rows: round(total(rows)), None),
        (lambda rows: total(row for row in rows if row["status"] != "void"), None),
        (lambda rows: total(rows[1:]), "sum"),
        (lambda rows: round(total(rows) * Decimal("1.2"), 2), None),
    ],
)
def test_a_figure_may_leave_out_a_state_but_not_a_row(figure, fault):
    looks = []
    for rows in (ORDERS, twinned()[0]):
        screen = orders_page(rows, above=[f"总览：{figure(rows)}"])
        lists = listings(screen, records(rows))
        looks += [*tallies.tallies(screen, lists).values(), tallies.readings(["orders"], lists, records(rows))]
    assert kind(tallies.wrong_tally(*looks)) == fault


@pytest.mark.parametrize(
    ("said", "fault"),
    [
        ("4 books", None),
        ("3 books", "listed_count"),
        ("共 5 条", "listed_count"),
        ("3 shelves", None),
        ("Total: $41.00", None),
        ("Total: $30.00", "listed_sum"),
        ("Total: $45.10", None),
    ],
)
def test_a_figure_against_the_page_s_own_rows(said, fault):
    rows = [["Emma", "$11.00"], ["Ivanhoe", "$7.00"], ["Kim", "$9.00"], ["Walden", "$14.00"]]
    faults = tally_faults(table(["Title", "Price"], rows, above=["Books", said]), NO_DATABASE)
    assert [kind(each.actual) for each in faults] == ([fault] if fault else [])


@pytest.mark.parametrize(
    ("cuts", "above", "is_declared", "fault", "doubt"),
    [
        ([(0, 10), (10, 16)], "1–10 of 16", True, None, None),
        ([(0, 10), (9, 16)], "", True, "repeats", None),
        ([(0, 10), (11, 16)], "", False, "skips", None),
        ([(0, 10), (9, 15)], "", True, None, "unstable"),
        ([(0, 10), (10, 16)], "共 10 条", True, "total", None),
        ([(0, 10)], "Orders", True, "cut_off", None),
        ([(0, 10)], "Orders", False, None, "cut_off"),
        ([(0, 5)], "最近订单", True, None, None),
    ],
)
def test_paging_reaches_each_row_once(cuts, above, is_declared, fault, doubt):
    rows, twins = twinned()
    screens = [orders_page(rows[start:end], above=[above]) for start, end in cuts]
    pages = [listing_of(screen, records(rows)) for screen in screens]
    turner = Widget(99, "button", name="Next") if len(cuts) > 1 else None
    walk = reach.Walk(screens[0], pages, list(map(page_text, screens)), turner, is_finished=True)
    families = reach.Families(listing_of(orders_page(), records()), twins, records(rows))
    found, unsure = reach.judge(walk, families, is_declared=is_declared)
    assert (kind(found and found.actual), kind(unsure)) == (fault, doubt)


def test_a_pager_s_bare_arrow_comes_before_its_numbers_and_its_leaps_do_not_count():
    names = ["left", "1", "2", "3", "Next 5 Pages", "right"]
    screen = Screen(widgets=[Widget(ref, "button", name=name, pager=True) for ref, name in enumerate(names)])
    assert [widget.name for widget in paging.onward(screen, 1)] == ["right", "2"]


def workbook(text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as book:
        rows = "".join(f"<row><c><t>{line}</t></c></row>" for line in text.splitlines())
        book.writestr("xl/worksheets/sheet1.xml", rows)
    return file.getvalue()


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.encode("utf-16"), workbook])
@pytest.mark.parametrize(
    ("label", "lines", "fault"),
    [
        ("Export", ["Rakoduz", "Bimelas", "Tovigur", "Gesutob"], None),
        ("Export orders", ["Rakoduz", "Bimelas", "Tovigur"], "lacks"),
        ("Export open orders", ["Rakoduz", "Gesutob"], None),
        ("导出", [], "empty"),
        ("Export", ["undefined"] * 4, "garbage"),
        ("Download", ["March,1510"], None),
    ],
)
def test_an_export_holds_the_listed_rows(encode, label, lines, fault):
    text = exports.text_of(encode("\n".join(["title", *lines])))
    assert kind(exports.missing_rows(label, text, listing_of(orders_page(), records()))[1]) == fault


NEW = {"id": 5, "title": "Zq101kj", "status": "open", "price": Decimal("23.45")}
PAID = ORDERS[0] | {"status": "paid"}


@pytest.mark.parametrize(
    ("change", "rows", "lag"),
    [
        (RowChange("orders", None, NEW), [*ORDERS, NEW], "added"),
        (RowChange("orders", ORDERS[0], None), ORDERS[1:], "deleted"),
        (RowChange("orders", ORDERS[0], PAID), [PAID, *ORDERS[1:]], "changed"),
    ],
)
def test_a_page_lags_only_if_a_reload_mends_it(change, rows, lag):
    stale, fresh = orders_page(), orders_page(rows)
    (found,) = ShownWrite(stale, stale, records(), records(rows), [change]).lags()
    assert (kind(found.actual), found.is_mended(fresh), found.is_mended(stale)) == (lag, True, False)
    assert ShownWrite(stale, fresh, records(), records(rows), [change]).lags() == []


def test_a_row_with_no_text_of_its_own_is_missed_by_the_lists_length():
    def page(count):
        return Screen(lines=[Line(f"Visit at {hour}:00", row=hour) for hour in range(1, count + 1)])

    change = [RowChange("orders", None, NEW)]
    (lag,) = ShownWrite(page(3), page(3), records(), records([*ORDERS, NEW]), change).lags()
    assert [lag.is_mended(page(count)) for count in (3, 4, 6)] == [False, True, False]


def test_a_form_with_no_list_owes_no_row_but_a_count_must_move():
    rows, change = [*ORDERS, NEW], [RowChange("orders", None, NEW)]
    form = Screen(lines=[Line("Thank you")])
    assert ShownWrite(form, form, records(), records(rows), change).lags() == []
    before, after = orders_page(above=["4 orders"]), orders_page(rows, above=["4 orders"])
    assert [kind(lag.actual) for lag in ShownWrite(before, after, records(), records(rows), change).lags()] == ["tally"]


@pytest.mark.parametrize(
    ("text", "answer", "blocks"),
    [("No orders", "Zq101kj", True), ("No orders due today", "Zq101kj", False), ("No orders", "[]", False)],
)
def test_a_page_that_is_sent_the_saved_row_may_not_say_that_it_has_none(text, answer, blocks):
    screen = Screen(lines=[Line(text)])
    write = ShownWrite(screen, screen, records(), records([*ORDERS, NEW]), [RowChange("orders", None, NEW)])
    reload = Observation(None, Screen(), screen, screen, [Exchange("GET", "/api/orders", answer=answer)])
    assert bool(write.denial(reload)) is blocks


def test_a_reload_that_ends_a_search_is_another_view():
    rows, found = [*ORDERS, NEW], orders_page(ORDERS[:1])
    write = ShownWrite(found, found, records(), records(rows), [RowChange("orders", None, NEW)])
    assert (write.is_same_view(orders_page(rows)), write.is_same_view(orders_page([ORDERS[0], NEW]))) == (False, True)


@pytest.mark.parametrize(
    ("name", "values", "shown", "elsewhere"),
    [
        ("floor", [1, 2, 3, 4], ["1", "2", "3", "4"], "Step 1"),
        ("fee_cents", [113, 250, 371, 499], ["$1.13", "$2.50", "$3.71", "$4.99"], "Step 1"),
        (
            "due",
            [date.today() - timedelta(days=days) for days in (0, 5, 9, 14)],
            ["Today", "5 days ago", "9 days ago", "2 weeks ago"],
            "Today",
        ),
    ],
)
def test_a_harmless_word_elsewhere_does_not_stand_for_a_missing_column(name, values, shown, elsewhere):
    stored = "date" if name == "due" else "integer"
    rows = [row | {name: value} for row, value in zip(ORDERS, values, strict=True)]
    known = Records({"orders": rows}, {"orders": SCHEMA["orders"] | {name: Column(name, stored, stored)}})
    wanted, titles = Wanted("orders", ["title", name], rows), [row["title"] for row in rows]
    whole = table(["Title", "More"], zip(titles, shown, strict=True), above=[elsewhere])
    lacking = table(["Title"], zip(titles, strict=True), above=[elsewhere])
    assert Reader(whole, known).faults(wanted) == []
    assert [fault.subject for fault in Reader(lacking, known).faults(wanted)] == [f"orders.{name}"]


def test_a_flag_or_an_impossible_date_is_no_error():
    assert (shows("1", True), shows("2031-13-45", "2031-13-45"), shows("x", "2031-13-45")) == (False, True, False)


def test_a_relative_date_must_be_about_right():
    day = date.today() - timedelta(days=20)
    said = ["3 weeks ago", "20天前", "Today", "2 days ago"]
    assert [shows(text, day) for text in said] == [True, True, False, False]


def test_sentinels_on_a_later_page_leave_the_first_page_s_rows_to_be_checked():
    rows = twinned()[0]
    wanted = Wanted("orders", ["title", "price"], ORDERS, rows[4:])
    assert Reader(orders_page(rows[4:14]), records(rows)).faults(wanted) == []
    titles = table(["Title"], [[row["title"]] for row in rows[4:14]])
    assert [fault.subject for fault in Reader(titles, records(rows)).faults(wanted)] == ["orders.price"]


@pytest.mark.parametrize(
    ("text", "button", "stopped", "reason"),
    [
        ("Coming soon", "", False, "unbuilt"),
        ("Dark mode is coming soon", "Save", False, None),
        ("加载失败", "重试", False, "broken"),
        ("Loading…", "Add", False, "waiting"),
        ("Loading map…", "Add", True, None),
        ("Loading map…", "", True, "waiting"),
        ("Loading docks", "", False, None),
        ("Error log", "", False, None),
    ],
)
def test_a_page_that_only_stands_in_for_its_content(text, button, stopped, reason):
    screen = Screen(lines=[Line("Shop"), Line(text)], widgets=[Widget(1, "button", name=button)] * bool(button))
    load = Observation(None, Screen(), screen, screen, [Exchange("GET", "http://app/x", stopped=stopped)])
    assert kind(stand_in(load, [])) == reason
