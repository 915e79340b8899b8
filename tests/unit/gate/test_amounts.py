"""Numbers that reach the right column, and are wrong there all the same."""

import pytest

from ciharness.browser.snapshot import Exchange, Line, Observation, Screen, Widget
from ciharness.browser.values import Input
from ciharness.database.schema import Column
from ciharness.gate.checks.amounts import opened_in_cents, steps_backwards, wrong_step
from ciharness.gate.checks.faults import request_fault
from ciharness.gate.checks.listing import Records
from ciharness.gate.checks.persistence import Write
from ciharness.gate.checks.tallies import without_quantities
from ciharness.gate.checks.written_rows import Intent, account_for
from ciharness.gate.checks.written_values import disturbed_cells, trace_values

CARD = {"id": 1, "balance_cents": 10_000, "is_member": True}
SCHEMA = {
    "cards": {
        "id": Column("id", "integer", "integer", primary_key=True),
        "balance_cents": Column("balance_cents", "integer", "integer"),
        "is_member": Column("is_member", "boolean", "boolean"),
    }
}


def saved(opened_with="", **cells):
    write = Write({"cards": [CARD]}, {"cards": [CARD | cells]}, SCHEMA)
    field = Widget(1, "text", name="Amount", value=opened_with)
    return trace_values([Input(field, "23.47", "number")], write), write


@pytest.mark.parametrize(
    ("label", "balance", "is_wrong"),
    [
        ("Top up", 12_347, False),
        ("Top up", 2347, True),
        ("确认充值", 7653, True),
        ("Withdraw", 7653, False),
        ("Withdraw", 12_347, True),
        ("Save", 2347, False),
    ],
)
def test_a_top_up_moves_the_balance(label, balance, is_wrong):
    assert bool(wrong_step(label, *saved(balance_cents=balance))) == is_wrong


@pytest.mark.parametrize(("opened_with", "is_wrong"), [("100.00", False), ("10000", True)])
def test_a_field_opens_in_the_unit_in_which_it_is_saved(opened_with, is_wrong):
    assert bool(opened_in_cents(saved(opened_with, balance_cents=2347)[0])) == is_wrong


def test_an_edit_keeps_a_flag_that_its_form_does_not_offer():
    assert [cell.place for cell in disturbed_cells([], saved(is_member=False)[1])] == ["cards.is_member"]


@pytest.mark.parametrize(
    ("name", "after", "is_wrong"),
    [("+", (3, 8), False), ("+", (1, 9), True), ("−", (1, 9), False), ("−", (3, 9), True)],
)
def test_a_plus_raises_a_number(name, after, is_wrong):
    was, now = (Screen(lines=[Line(str(n), slot=at) for at, n in enumerate(numbers)]) for numbers in ((2, 9), after))
    assert bool(steps_backwards(Observation(Widget(1, "button", name=name), was, now, now))) == is_wrong


@pytest.mark.parametrize(
    ("shown", "is_fault"), [("That day lies in the future", False), ("Add a new expense here", True)]
)
def test_a_refusal_is_told_by_words_that_were_on_the_page_already(shown, is_fault):
    refusal = Exchange(
        "POST", "http://app/api/expenses", status=422, answer='{"detail": "That day lies in the future"}'
    )
    screen = Screen(lines=[Line(shown)])
    seen = Observation(Widget(1, "button", name="Save"), screen, screen, screen, [refusal])
    assert bool(request_fault(seen)) == is_fault


@pytest.mark.parametrize(("old_default", "is_wrong"), [(False, False), (True, True)])
def test_a_new_default_ends_the_old_one(old_default, is_wrong):
    schema = {"banks": {"id": SCHEMA["cards"]["id"], "is_default": Column("is_default", "boolean", "boolean")}}
    before, after = (
        {"banks": [{"id": key, "is_default": flag} for key, flag in enumerate(flags)]}
        for flags in ((True, False), (old_default, True))
    )
    assert bool(account_for(Write(before, after, schema), Intent()).wrong) == is_wrong


@pytest.mark.parametrize(
    ("table", "flags", "page", "is_wrong"),
    [
        ("addresses", (False, True, True), "Quay Lane", False),
        ("addresses", (False, True, False), "Quay Lane", True),
        ("addresses", (False, True, False), "Quay Lane Wharf", False),
        ("warehouses", (False, True, False), "Quay Lane", False),
    ],
)
def test_a_new_default_leaves_those_of_other_owners(table, flags, page, is_wrong):
    columns = [
        SCHEMA["cards"]["id"],
        Column("owner_id", "integer", "integer", foreign_key=("owners", "id")),
        Column("street", "text", "text"),
        Column("is_default", "boolean", "boolean"),
    ]
    places = [(1, 1, "Quay"), (2, 1, "Lane"), (3, 2, "Wharf")]
    schema = {table: {column.name: column for column in columns}}
    before, after = (
        {table: [dict(zip(schema[table], (*row, flag), strict=True)) for row, flag in zip(places, each, strict=True)]}
        for each in ((True, False, True), flags)
    )
    assert bool(account_for(Write(before, after, schema, page=page), Intent()).wrong) == is_wrong


@pytest.mark.parametrize(
    ("label", "measure", "is_wrong"),
    [("Stock value", "price", True), ("Stock value", "price*stock", False), ("Sum of prices", "price", False)],
)
def test_the_worth_of_a_stock_counts_its_quantities(label, measure, is_wrong):
    known = Records({}, {"parts": {name: Column(name, "integer", "integer") for name in ("price", "stock")}})
    fits = {("parts", "all", measure)}
    assert without_quantities(fits, fits, label, known) == is_wrong
