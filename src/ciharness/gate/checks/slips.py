"""Mistakes that a write shows by itself, whatever its control is called and whether or not a form was found."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from ciharness.browser.snapshot import Exchange
from ciharness.browser.values import Input
from ciharness.browser.words import spaced
from ciharness.database.column_names import snake
from ciharness.database.schema import Row
from ciharness.gate.checks.own_row import refers
from ciharness.gate.checks.persistence import Schema, Write, as_number, sent_as, sent_pairs
from ciharness.messages import Message, message

RANGE_END = re.compile(r"\b(min|max|low|high|start|end|begin|from|to)")
HASH_COLUMN = re.compile("hash|digest|crypt")
HASH = re.compile(r"\$(2[aby]|argon2|pbkdf2|scrypt)|(pbkdf2|scrypt)[:_$]|\{bcrypt\}")
STOCK = re.compile(r"(in_|current_)?(stock|inventory)(_qty|_quantity|_count)?|(qty_|quantity_)?on_hand")
QUANTITY = re.compile("quantity|qty|count")
OUTGOING = re.compile(r"(sales?|sales?_orders?|stock_outs?|outbounds?)(_(item|line|record|detail)s?)?")
INCOMING = re.compile(r"(restocks?|stock_ins?|inbounds?|purchase_orders?)(_(item|line|record|detail)s?)?")
ORDER = re.compile(r"orders?(_(item|line|detail)s?)?")
SUPPLY = re.compile("suppl|vendor|purchas|procur")
LACKS = re.compile(r"missing|required|must not be (?:null|blank|empty)|不能为空|必填|缺少", re.IGNORECASE)
UNDOES = re.compile("return|refund|revers|void|cancel|退|冲|作废|取消")
BRINGS_IN = re.compile("(stock_?)?in(bound|coming)?|purchase|restock|buy|.{0,4}(入库|进货|采购).{0,2}")
"""The type of an order, where one table holds both directions."""


def slip(write: Write, entries: Sequence[Input], chip: str) -> Message | None:
    """`chip` is the text of the tag that the control is part of."""
    return _crossed(write) or _clear_password(write, entries) or _stock_backwards(write) or _other_chip(write, chip)


def misnamed(call: Exchange, entries: Sequence[Input], schema: Schema) -> Message | None:
    """A refusal for lack of a column that the request has under another name. No other values would do better."""
    said = re.sub(r'"\w+":|\["body",', " ", call.answer)  # The frame of a validator's answer names no field.
    if call.status not in (400, 422) or not LACKS.search(said):
        return None
    pairs = sent_pairs([call])
    lacked = {spaced(word) for word in re.findall(r"[A-Za-z_]+", said)} - {name for name, _ in pairs}
    for entry in (each for each in entries if each.trace in ("text", "number", "date")):
        own = {spaced(entry.widget.field), spaced(entry.widget.id)} & lacked
        sent = sent_as(entry, pairs)
        if own and len(sent) == 1 and not any(sent[0] == spaced(other.widget.field) for other in entries):
            return message("writes.misnamed", request=str(call), wanted=min(own), sent=sent[0])
    keys = {name for entry in entries if entry.trace == "text" for name in sent_as(entry, pairs)}
    for table, columns in schema.items():
        names = {spaced(name): column for name, column in columns.items()}
        wanted = [column.name for name, column in names.items() if name in lacked and column.kind == "text"]
        strays = [key for key in keys if not any(key in name or name in key for name in names)]
        if spaced(table).rstrip("s") in spaced(call.path) and len(wanted) == len(strays) == 1:
            return message("writes.misnamed", request=str(call), wanted=wanted[0], sent=strays[0])
    return None


def _is_same(cell: object, sent: object) -> bool:
    return str(cell) == str(sent) or (as_number(cell) is not None and as_number(cell) == as_number(sent))


def _crossed(write: Write) -> Message | None:
    """Two values, each in the column that the other was sent for. A range or a pair of keys may be put in order."""
    times = Counter(name for name, _ in write.pairs)
    sent = {name: value for name, value in write.pairs if times[name] == 1 and value and value is not True}
    rows = [row for change in write.changes[:200] for row in (change.old, change.new) if row]
    for change in (each for each in write.changes[:200] if each.new and not each.is_log):
        columns = write.schema[change.table]
        astray = [
            name
            for name in change.columns
            if spaced(name) in sent and not (columns[name].foreign_key or RANGE_END.search(spaced(name)))
            if not any(name in row and _is_same(row[name], sent[spaced(name)]) for row in rows if row is not change.old)
        ]
        for one, other in combinations(astray, 2):
            wanted = sent[spaced(one)], sent[spaced(other)]
            trades = change.old and (change.old[one], change.old[other]) == (change.row[other], change.row[one])
            if _is_same(change.row[other], wanted[0]) and _is_same(change.row[one], wanted[1]) and not trades:
                values = {"one": one, "other": other, "first": str(wanted[0]), "second": str(wanted[1])}
                return message("writes.value.crossed", table=change.table, **values)
    return None


def _clear_password(write: Write, entries: Sequence[Input]) -> Message | None:
    """Only in a column that is meant for hashes. The password of a mail server, say, must stay readable."""
    typed = [entry.value for entry in entries if entry.widget.type == "password"]
    for change in write.changes:
        for name in (name for name in change.columns if change.row[name] in typed):
            others = (row[name] for row in write.before[change.table])
            if HASH_COLUMN.search(name.lower()) or any(HASH.match(str(cell)) for cell in others):
                return message("writes.value.clear_password", column=f"{change.table}.{name}")
    return None


def _stock_backwards(write: Write) -> Message | None:
    """A new sale that raises its product's stock by its quantity, or a delivery that lowers it."""
    buys = any(SUPPLY.search(name.lower()) for table, columns in write.schema.items() for name in (table, *columns))
    added = [change for change in write.changes[:200] if not change.old]
    cells = [str(cell).lower() for change in added for cell in change.row.values()]
    if any(map(UNDOES.search, cells)):
        return None
    brings_in = any(map(BRINGS_IN.fullmatch, cells))
    for line in added:
        table = snake(line.table)
        leaves = OUTGOING.fullmatch(table) or (ORDER.fullmatch(table) and not buys and not brings_in)
        sign = 1 if leaves else -1 if INCOMING.fullmatch(table) else 0
        counts = (as_number(cell) for name, cell in line.row.items() if QUANTITY.fullmatch(snake(name)))
        backwards = [sign * count for count in counts if count and count > 0 and sign]
        for product in write.changes[:200] if backwards else ():
            if not (product.old and refers(line.table, line.row, product.table, product.old, write.schema)):
                continue
            for name in (name for name in product.columns if STOCK.fullmatch(snake(name))):
                old, new = as_number(product.old[name]), as_number(product.row[name])
                if old is not None and new is not None and new - old in backwards:
                    column = f"{product.table}.{name}"
                    return message("writes.value.stock", table=line.table, column=column, old=str(old), new=str(new))
    return None


def _other_chip(write: Write, chip: str) -> Message | None:
    """A tag's cross that deletes the row of another tag. A row that links two tables has the texts of both."""

    def is_named(table: str, row: Row) -> bool:
        links = [(column.foreign_key, row[name]) for name, column in write.schema[table].items() if column.foreign_key]
        parents = [other for (to, key), cell in links for other in write.before.get(to, []) if other[key] == cell]
        return any(chip in each.values() for each in (row, *parents))

    gone = [change for change in write.changes[:200] if not change.new and not change.is_log] if chip else []
    if not gone or any(is_named(change.table, change.row) for change in gone):
        return None
    table = gone[0].table
    if any(is_named(table, row) for row in write.after[table][:200]):
        return message("writes.rows.other_chip", chip=chip, table=table)
    return None
