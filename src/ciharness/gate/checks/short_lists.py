"""Whether a sound field would have had nothing to do, with the rows that the page lists."""

from collections.abc import Collection
from decimal import Decimal

from ciharness.browser import words
from ciharness.browser.effects import data_rows
from ciharness.browser.snapshot import Screen, Widget
from ciharness.database.column_names import snake
from ciharness.gate.checks.formats import figure_of
from ciharness.gate.checks.listing import Item, Records, listings
from ciharness.gate.checks.matching import flag_matcher
from ciharness.gate.checks.paging import is_whole

PAGE_SIZES = {"5", "10", "15", "20", "25", "30", "40", "50", "100", "200"}
PAGE_FIELD = words.words("每页|条/页|跳[至转]|前往|页码", r"per page|/ ?page|page size|(?:go|jump) to page|page number")
IN_STOCK = words.words("有货|有库存|隐藏.{0,2}(?:缺货|售罄)", "in[- ]stock|hide (?:out of stock|sold[- ]out)")
STOCK = words.words("库存", "stock|quantity|qty")


def fits_one_page(field: Widget, values: Collection[str], screen: Screen) -> bool:
    """For a page's size or number, outside any marked pager. `values` are those that the field has had."""
    is_size = field.kind == "select" and set(values) <= PAGE_SIZES
    if not (screen.rows and is_whole(screen)):
        return False
    if is_size:
        return len(data_rows(screen)) <= min(map(int, values))
    return bool(PAGE_FIELD.search(f"{words.hints(field)} {field.value}"))


def passes_every_row(label: str, screen: Screen, records: Records) -> bool:
    """For a box such as “In stock only” or “Hide done”."""
    for listing in listings(screen, records)[:1]:
        if matches := flag_matcher(label, listing.table, records, narrows=True):
            return all(map(matches, listing.items))
        if IN_STOCK.search(label):
            return all((stocks := _stocks(item)) and min(stocks) > 0 for item in listing.items)
    return False


def _stocks(item: Item) -> list[Decimal]:
    stored = ((snake(name).replace("_", " "), str(cell)) for name, cell in (item.record or {}).items())
    cells = [*stored, *((cell.heading, cell.text) for cell in item.cells)]
    return [figure for name, text in cells if STOCK.search(name) and (figure := figure_of(text)) is not None]
