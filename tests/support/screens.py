"""Screens and databases made by hand, for the gate's pure checks."""

from decimal import Decimal

from ciharness.browser.snapshot import Line, Screen
from ciharness.database.schema import Column
from ciharness.gate.checks.listing import Records, listings

SCHEMA = {
    "orders": {
        "id": Column("id", "integer", "integer", primary_key=True),
        "title": Column("title", "text", "text"),
        "status": Column("status", "text", "text", allowed=("open", "paid", "void")),
        "price": Column("price", "decimal", "decimal"),
    }
}
ORDERS = [
    {"id": 1, "title": "Rakoduz", "status": "open", "price": Decimal("412.87")},
    {"id": 2, "title": "Bimelas", "status": "paid", "price": Decimal("95.13")},
    {"id": 3, "title": "Tovigur", "status": "void", "price": Decimal("733.41")},
    {"id": 4, "title": "Gesutob", "status": "open", "price": Decimal("268.59")},
]
NO_DATABASE = Records({}, {})


def records(rows=ORDERS):
    return Records({"orders": rows}, SCHEMA)


def twinned(copies=3):
    """The orders with twins, and each twin's original."""
    twins = [
        row | {"id": 10 * copy + row["id"], "title": f"Twin{copy}x{row['id']}"}
        for copy in range(1, copies + 1)
        for row in ORDERS
    ]
    return ORDERS + twins, {twin["id"]: twin["id"] % 10 for twin in twins}


def table(headings, rows, *, above=(), widgets=()):
    cells = [
        Line(str(cell), row=number, header=heading, listing=7)
        for number, row in enumerate(rows, 1)
        for heading, cell in zip(headings, row, strict=True)
    ]
    return Screen(lines=[*map(Line, above), *cells], widgets=list(widgets))


def orders_page(rows=ORDERS, **more):
    return table(["Title", "Status", "Price"], [[r["title"], r["status"], f"${r['price']}"] for r in rows], **more)


def listing_of(screen, known=NO_DATABASE):
    return listings(screen, known)[0]
