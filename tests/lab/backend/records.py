"""Listing, reading, saving and deleting rows."""

from datetime import date
from decimal import Decimal

import sqlalchemy as sa
from schema import audit_log, customers, orders, products, tasks

PARSERS = {date: date.fromisoformat, Decimal: lambda value: Decimal(str(value)), int: int, bool: bool, str: str}


class Refused(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


def parse(column, value):
    return None if value in (None, "") else PARSERS[column.type.python_type](value)


def fields(table, body):
    return {name: parse(table.c[name], value) for name, value in body.items() if name in table.c and name != "id"}


def selection(table):
    if table is orders:
        return sa.select(orders, customers.c.name.label("customer")).join(customers)
    return sa.select(*(column for column in table.c if column.name != "password_hash"))


def search(db, table, query):
    rows = selection(table)
    if query.get("q"):
        label = table.c.title if "title" in table.c else table.c.name
        rows = rows.where(label.icontains(query["q"], autoescape=True))
    for name in ("status", "category"):
        if query.get(name):
            rows = rows.where(table.c[name] == query[name])
    total = db.scalar(sa.select(sa.func.count()).select_from(rows.subquery()))
    key = table.c[query.get("sort", "id")]
    rows = rows.order_by(key.desc() if query.get("order") == "desc" else key)
    size = int(query.get("size", 100))
    rows = rows.limit(size).offset((int(query.get("page", 1)) - 1) * size)
    return {"items": [dict(row) for row in db.execute(rows).mappings()], "total": total}


def read(db, table, row_id):
    row = db.execute(selection(table).where(table.c.id == row_id)).mappings().first()
    if row is None:
        raise Refused(404, "No such record")
    return dict(row)


def audit(db, action, table):
    db.execute(audit_log.insert().values(action=f"{action} {table.name}"))


def create(db, table, body):
    row_id = db.execute(table.insert().values(fields(table, body))).inserted_primary_key.id
    audit(db, "create", table)
    saved = read(db, table, row_id)
    db.commit()
    return saved


def update(db, table, row_id, body):
    db.execute(table.update().where(table.c.id == row_id).values(fields(table, body)))
    audit(db, "update", table)
    changed = read(db, table, row_id)
    db.commit()
    return changed


def delete(db, table, row_ids):
    db.execute(table.delete().where(table.c.id.in_(row_ids)))
    audit(db, "delete", table)
    db.commit()
    return {"deleted": len(row_ids)}


def summary(db):
    counts = {
        table.name: db.scalar(sa.select(sa.func.count()).select_from(table))
        for table in (customers, orders, products, tasks)
    }
    return {**counts, "revenue": db.scalar(sa.select(sa.func.sum(orders.c.total))) or 0}
