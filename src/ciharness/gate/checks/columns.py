"""Whether a table's column shows what its heading names, whether or not the app file lists it under `shows`."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from ciharness.browser.words import heads, spaced
from ciharness.database.column_names import MINOR_UNIT, snake
from ciharness.database.schema import Column, Row
from ciharness.gate.checks.formats import days_in, figure_of, shows
from ciharness.gate.checks.listing import Item, Listing, Records, is_free_text
from ciharness.messages import Message, message

FEWEST_ROWS = 3
Cells = Sequence[tuple[str, Row]]
"""The texts under one heading, each with its row."""


def wrong_columns(listing: Listing, records: Records) -> Iterator[tuple[str, Item, Message]]:
    """Each heading under which every row is wrong in the same way, with the first such item."""
    columns = list(records.schema.get(listing.table, {}).values())
    for heading in listing.headings:
        items = [item for item in listing.items if item.record and item.under(heading)]
        cells = [(" ".join(item.under(heading)), item.record or {}) for item in items]
        named = [column for column in columns if heads(heading, column.name)]
        if len(cells) < FEWEST_ROWS:
            continue
        if len(named) == 1 and _is_other_column(cells, named[0], columns):
            stored = str(cells[0][1][named[0].name])
        elif (day := _shifted_day(cells, columns)) or (day := _raw_cents(cells, columns)):
            stored = day
        else:
            continue
        yield heading, items[0], message("results.column.actual", heading=heading, text=cells[0][0], stored=stored)


def _is_other_column(cells: Cells, own: Column, columns: Sequence[Column]) -> bool:
    """“Name” may stand over a display name, and “Price” over a sale price."""

    def count(column: Column) -> int:
        return sum(row[column.name] not in (None, "") and shows(text, row[column.name]) for text, row in cells)

    def is_plain(column: Column) -> bool:
        return is_free_text(column) or (column.kind in ("date", "decimal") and column.kind == own.kind)

    others = (c for c in columns if is_plain(c) and not set(spaced(own.name).split()) & set(spaced(c.name).split()))
    is_filled = all(row[own.name] not in (None, "") for _, row in cells)
    return is_plain(own) and is_filled and not count(own) and any(count(other) == len(cells) for other in others)


def _shifted_day(cells: Cells, columns: Sequence[Column]) -> str:
    """A calendar day has no time zone to explain a day's difference."""
    days = [column for column in columns if column.kind == "date"]

    def is_shown(column: Column, shift: int) -> bool:
        cell_days = ((days_in(text), row[column.name]) for text, row in cells)
        return all(isinstance(day, date) and day + timedelta(days=shift) in shown for shown, day in cell_days)

    others = [column for column in columns if column.kind in ("date", "datetime")]
    if any(all(shows(text, row[column.name]) for text, row in cells) for column in others):
        return ""
    return next((str(cells[0][1][c.name]) for c in days if is_shown(c, -1) or is_shown(c, 1)), "")


def _raw_cents(cells: Cells, columns: Sequence[Column]) -> str:
    for column in (column for column in columns if MINOR_UNIT.search(snake(column.name))):
        if all(re.search("[$¥￥€£元]", text) and figure_of(text) == row[column.name] != 0 for text, row in cells):
            return f"{cells[0][1][column.name]} ({column.name})"
    return ""
