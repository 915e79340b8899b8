"""Mistakes that a write shows by itself, each beside the sound write that is most like it."""

import json

import pytest

from ciharness.browser.snapshot import Exchange, Widget
from ciharness.browser.values import Input
from ciharness.database.schema import Column
from ciharness.gate.checks.persistence import Write
from ciharness.gate.checks.slips import misnamed, slip


def schema_of(tables):
    def column(name, cell):
        kind = "text" if isinstance(cell, str) else "integer"
        link = (f"{name.removesuffix('_id')}s", "id") if name.endswith("_id") else None
        return Column(name, kind, kind, primary_key=name == "id", foreign_key=link)

    return {table: {name: column(name, cell) for name, cell in rows[0].items()} for table, rows in tables.items()}


def found(before, after, sent=None, entries=(), chip=""):
    schema = schema_of({table: rows or after[table] for table, rows in before.items()})
    write = Write(before, before | after, schema, [Exchange("POST", "/api", sent=json.dumps(sent or {}))])
    said = slip(write, entries, chip)
    return said.id.rpartition(".")[2] if said else None


@pytest.mark.parametrize(
    ("sent", "rows", "fault"),
    [
        ({"nights": 1, "adults": 2}, [{"nights": 1, "adults": 2}], None),
        ({"nights": 1, "adults": 2}, [{"nights": 2, "adults": 1}], "crossed"),
        ({"firstName": "Al", "lastName": "Bo"}, [{"first_name": "Bo", "last_name": "Al"}], "crossed"),
        ({"nights": 2, "adults": 2}, [{"nights": 2, "adults": 2}], None),
        ({"min_age": 9, "max_age": 3}, [{"min_age": 3, "max_age": 9}], None),
        ({"debit": 9, "credit": 3}, [{"debit": 9, "credit": 3}, {"debit": 3, "credit": 9}], None),
    ],
)
def test_values_in_each_other_s_columns(sent, rows, fault):
    assert found({"stays": []}, {"stays": [{"id": at, **row} for at, row in enumerate(rows)]}, sent) == fault


def test_a_button_may_exchange_two_values():
    old, new = {"id": 1, "home": "Ajax", "away": "Inter"}, {"id": 1, "home": "Inter", "away": "Ajax"}
    assert found({"games": [old]}, {"games": [new]}, old) is None


@pytest.mark.parametrize(
    ("column", "others", "stored", "fault"),
    [
        ("password_hash", "x", "Zq7!check9X", "clear_password"),
        ("password", "$2b$12$abcdefgh", "Zq7!check9X", "clear_password"),
        ("password_hash", "x", "$2b$12$ijklmnop", None),
        ("smtp_password", "letmein", "Zq7!check9X", None),
    ],
)
def test_a_password_in_a_column_of_hashes(column, others, stored, fault):
    old, typed = {"id": 1, column: others}, Input(Widget(1, "text", type="password"), "Zq7!check9X", "none")
    assert found({"users": [old]}, {"users": [old, {"id": 2, column: stored}]}, entries=[typed]) == fault


@pytest.mark.parametrize(
    ("table", "more", "stock", "fault"),
    [
        ("sales", {}, 6, None),
        ("sales", {}, 14, "stock"),
        ("sales", {"kind": "return"}, 14, None),
        ("sales_returns", {}, 14, None),
        ("order_items", {}, 14, "stock"),
        ("orders", {"supplier": "Acme"}, 14, None),
        ("orders", {"type": "purchase"}, 14, None),
        ("orders", {"type": "入库"}, 14, None),
        ("orders", {"type": "online"}, 14, "stock"),
        ("restocks", {}, 14, None),
        ("restocks", {}, 6, "stock"),
    ],
)
def test_a_sale_lowers_the_stock_and_a_delivery_raises_it(table, more, stock, fault):
    before = {"items": [{"id": 1, "stock": 10}], table: []}
    after = {"items": [{"id": 1, "stock": stock}], table: [{"id": 1, "item_id": 1, "quantity": 4, **more}]}
    assert found(before, after) == fault


@pytest.mark.parametrize(("chip", "fault"), [("Tea", None), ("Milk", "other_chip"), ("3 more", None)])
def test_a_tag_s_cross_deletes_that_tag(chip, fault):
    tags = [{"id": 1, "label": "Tea"}, {"id": 2, "label": "Milk"}]
    links = [{"id": 7, "tag_id": 1}, {"id": 8, "tag_id": 2}]
    assert found({"tags": tags}, {"tags": tags[1:]}, chip=chip) == fault
    assert found({"tags": tags, "links": links}, {"links": links[1:]}, chip=chip) == fault


@pytest.mark.parametrize(
    ("sent", "lacked", "is_misnamed"),
    [
        ({"content": "Zq101kj"}, "reply", True),
        ({"question": "Zq101kj"}, "reply", False),
        ({"reply": "Zq101kj"}, "reply", False),
        ({"content": "Zq101kj"}, "captcha", False),
    ],
)
def test_a_text_that_is_sent_under_a_name_which_the_server_does_not_know(sent, lacked, is_misnamed):
    answer = json.dumps({"detail": [{"type": "missing", "loc": ["body", lacked], "input": sent}]})
    call = Exchange("PUT", "/api/leads/1", sent=json.dumps(sent), status=422, answer=answer)
    schema = schema_of({"leads": [{"id": 1, "question": "", "reply": "", "type": "", "body": ""}]})
    assert bool(misnamed(call, [Input(Widget(1, "text"), "Zq101kj", "text")], schema)) == is_misnamed


@pytest.mark.parametrize(("sent", "is_misnamed"), [({"qty": 7}, True), ({"quantity": 7}, False), ({}, False)])
def test_a_number_that_is_not_sent_under_its_fields_name(sent, is_misnamed):
    answer = json.dumps({"detail": [{"type": "missing", "loc": ["body", "quantity"], "input": sent}]})
    call = Exchange("POST", "/api/parts/1/restock", sent=json.dumps(sent), status=422, answer=answer)
    assert bool(misnamed(call, [Input(Widget(1, "text", field="quantity"), "7", "number")], {})) == is_misnamed
