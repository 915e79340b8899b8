"""Each value that was typed, traced to its column."""

import json
from datetime import date, datetime
from decimal import Decimal

import pytest

from ciharness.browser.snapshot import Exchange, Widget
from ciharness.browser.values import Input, ValueRequest, entry_for
from ciharness.database.schema import Column
from ciharness.gate.checks.persistence import Write, fitting_table
from ciharness.gate.checks.written_values import borne_out, disturbed_cells, trace_values

KINDS = {
    **dict.fromkeys(["title", "note", "phone"], "text"),
    **dict.fromkeys(["price", "cost"], "decimal"),
    **dict.fromkeys(["stock", "fee_cents", "minutes"], "integer"),
    **dict.fromkeys(["due_on", "start_on"], "date"),
    **dict.fromkeys(["meets_at", "created_at"], "datetime"),
}
SCHEMA = {
    "items": {
        "id": Column("id", "integer", "integer", primary_key=True),
        **{name: Column(name, kind, kind) for name, kind in KINDS.items()},
        "status": Column("status", "text", "text", allowed=("open", "paid", "sent"), default="'open'"),
        "maker_id": Column("maker_id", "integer", "integer", foreign_key=("makers", "id")),
    },
    "audit_log": {"action": Column("action", "text", "text")},
}
EMPTY = {**dict.fromkeys(SCHEMA["items"]), "id": 4, "status": "open"}
TEXT, OTHER = "Zq101kj", "Zq102kj"


def typed(field, value, **widget):
    trace = "text" if value[0].isalpha() or field == "phone" else "date" if "-" in value else "number"
    trace = "choice" if field in ("status", "maker") else trace
    return Input(Widget(hash(field), "text", **{"field": field, **widget}), value, trace)


def traced(entries, stored, *, sent=None, old=None, page="", log=()):
    body = json.dumps({entry.widget.field: entry.value for entry in entries} if sent is None else sent)
    before = {"items": [EMPTY | old] if old else [], "audit_log": []}
    after = {"items": [EMPTY | (old or {}) | stored], "audit_log": [{"action": line} for line in log]}
    return trace_values(entries, Write(before, after, SCHEMA, [Exchange("POST", "/api/items", sent=body)], page))


def results(*arguments, **options):
    return [each.result for each in traced(*arguments, **options)]


@pytest.mark.parametrize(
    ("field", "value", "stored", "expected"),
    [
        ("title", TEXT, {"title": " ZQ101KJ"}, "stored"),
        ("title", TEXT, {"title": "Untitled"}, "altered"),
        ("title", TEXT, {"title": "Zq10"}, "altered"),
        ("title", TEXT, {}, "dropped"),
        ("title", TEXT, {"title": "5e884898da28047151d0e56f8dc62927"}, "unknown"),
        ("phone", "13905710007", {"phone": "+86 139-0571-0007"}, "stored"),
        ("price", "23.47", {"price": Decimal("23.47")}, "stored"),
        ("price", "23.47", {"price": Decimal("-23.469999")}, "stored"),
        ("price", "23.47", {"price": Decimal(23)}, "altered"),
        ("price", "23.47", {"price": Decimal("23.5")}, "altered"),
        ("price", "23.47", {"price": Decimal(2347)}, "altered"),
        ("price", "23.47", {"price": Decimal("25.99")}, "changed"),
        ("price", "23.47", {"price": Decimal(0)}, "dropped"),
        ("fee", "23.47", {"fee_cents": 2347}, "converted"),
        ("fee", "23.47", {"fee_cents": 2300}, "altered"),
        ("fee", "23.47", {"fee_cents": 2346}, "altered"),
        ("hours", "4", {"minutes": 240}, "converted"),
        ("stock", "4", {"stock": 5}, "altered"),
        ("stock", "4", {}, "dropped"),
        ("due_on", "2031-03-07", {"due_on": date(2031, 3, 7)}, "stored"),
        ("due_on", "2031-03-07", {"due_on": date(2031, 3, 6)}, "altered"),
        ("due_on", "2031-03-07", {"due_on": date(2031, 7, 3)}, "altered"),
        ("due_on", "2031-03-07", {"due_on": date(2020, 1, 1), "created_at": datetime(2031, 3, 7, 9)}, "altered"),
        ("when", "2031-03-07", {"due_on": date(2031, 3, 6)}, "altered"),
        ("meets_at", "2031-03-07", {"meets_at": datetime(2031, 3, 6, 16)}, "stored"),
        ("meets_at", "2031-03-07", {"meets_at": datetime(2031, 3, 6)}, "altered"),
        ("meets_at", "2031-03-07T10:30", {"meets_at": datetime(2031, 3, 7, 2, 30)}, "stored"),
        ("meets_at", "2031-03-07T10:30", {"meets_at": datetime(2031, 3, 6, 10, 30)}, "altered"),
        ("status", "paid", {"status": "paid"}, "stored"),
        ("status", "paid", {}, "dropped"),
        ("maker", "2", {"maker_id": 2}, "stored"),
        ("maker", "2", {"maker_id": 1, "stock": 2}, "altered"),
    ],
)
def test_what_became_of_a_value(field, value, stored, expected):
    assert results([typed(field, value)], stored) == [expected]


def test_a_value_that_the_request_lacks_was_never_sent():
    assert results([typed("note", TEXT)], {"stock": 1}, sent={"note": "old"}, old={"note": "old"}) == ["unsent"]


def test_a_balance_holds_the_amount_by_which_it_moved():
    assert results([typed("amount", "23")], {"stock": 77}, old={"stock": 100}) == ["stored"]
    assert results([typed("amount", "23")], {"stock": 76}, old={"stock": 100}) == ["altered"]


@pytest.mark.parametrize(
    ("first", "second", "values", "stored"),
    [
        ("title", "note", (TEXT, OTHER), (TEXT, OTHER)),
        ("price", "cost", ("23.47", "29.41"), (Decimal("23.47"), Decimal("29.41"))),
        ("start_on", "due_on", ("2031-03-07", "2031-03-10"), (date(2031, 3, 7), date(2031, 3, 10))),
    ],
)
@pytest.mark.parametrize("by_the_page", [False, True])
def test_swapped_columns(first, second, values, stored, by_the_page):
    entries = [typed(first, values[0]), typed(second, values[1])]
    sent = {second: values[0], first: values[1]} if by_the_page else None
    assert results(entries, {first: stored[0], second: stored[1]}) == ["stored"] * 2
    assert results(entries, {second: stored[0], first: stored[1]}, sent=sent) == ["misplaced"] * 2


@pytest.mark.parametrize(
    "fields", [({"name": "标题"}, {"name": "* 备注："}), ({"value": "Heron"}, {"value": "Puffin"})]
)
def test_a_field_with_no_name_is_known_by_its_label_or_by_what_it_showed(fields):
    entries = [Input(Widget(n, "text", **fields[n]), value, "text") for n, value in enumerate((TEXT, OTHER))]
    swapped = {"title": OTHER, "note": TEXT}
    assert results(entries, swapped, sent=swapped, old={"title": "Heron", "note": "Puffin"}) == ["misplaced"] * 2


@pytest.mark.parametrize(
    ("stored", "lost"),
    [({}, []), ({"note": None}, ["note"]), ({"due_on": date(2031, 3, 6)}, ["due_on"]), ({"phone": None}, [])],
)
def test_an_edit_keeps_the_fields_that_were_left_alone(stored, lost):
    old = EMPTY | {"note": "Heron", "phone": "139", "due_on": date(2031, 3, 7)}
    write = Write({"items": [old]}, {"items": [old | {"title": TEXT} | stored]}, SCHEMA)
    assert [cell.column.name for cell in disturbed_cells([Widget(1, "text", field="note")], write)] == lost


def test_a_log_that_quotes_the_request_does_not_store_it():
    assert results([typed("note", TEXT)], {"title": "x"}, log=[f'update items {{"note": "{TEXT}"}}']) == ["dropped"]


def test_cents_in_a_decimal_column_are_sound_if_the_page_shows_the_amount():
    assert results([typed("price", "23.47")], {"price": Decimal(2347)}, page="¥23.47") == ["unknown"]
    assert results([typed("price", "23.47")], {"price": Decimal(2347)}, page="¥2,347.00") == ["altered"]


@pytest.mark.parametrize(
    ("stored", "expected"), [((240, 420), "stored"), ((9, 9), "altered"), ((8, 14), "altered"), ((19, 31), "unknown")]
)
def test_a_conversion_needs_two_inputs(stored, expected):
    first, second = (traced([typed("minutes", n)], {"minutes": cell})[0] for n, cell in zip("47", stored, strict=True))
    assert borne_out(first, second) == expected


@pytest.mark.parametrize(("minutes", "expected"), [(4, "altered"), (19, "changed")])
def test_a_number_that_gives_way_to_another_fields(minutes, expected):
    entries = [typed("stock", "4"), typed("minutes", "7")]
    assert results(entries, {"stock": 4, "minutes": minutes}) == ["stored", expected]


def test_an_amount_paid_may_be_held_to_the_price():
    schema = {"bills": {name: Column(name, "integer", "integer") for name in ("price", "paid")}}
    write = Write({"bills": []}, {"bills": [{"price": 40, "paid": 40}]}, schema)
    found = trace_values([typed("price", "40"), typed("paid", "70")], write)
    assert [each.result for each in found] == ["stored", "changed"]


@pytest.mark.parametrize(("key", "table"), [("title", "items"), ("question", None)])
def test_the_table_that_a_request_is_meant_for(key, table):
    call = Exchange("POST", "/rows", sent=json.dumps({key: TEXT}))
    assert fitting_table([typed(key, TEXT)], [call], SCHEMA) == table


@pytest.mark.parametrize(("step", "ending"), [("1", ""), ("0.5", ".5"), ("0.01", ".47")])
def test_an_amount_has_cents_where_its_field_takes_them(step, ending):
    widget = Widget(1, "text", type="number", field="price", limits={"step": step})
    first, second = (entry_for(ValueRequest(widget, 1, repeat=repeat)).value for repeat in (0, 1))
    assert first == f"23{ending}" != second
