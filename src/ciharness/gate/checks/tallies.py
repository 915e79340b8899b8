"""Whether a count or a sum on the page covers every row that it is about."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from ciharness.browser.snapshot import Line, Screen
from ciharness.browser.words import words
from ciharness.database import column_names
from ciharness.database.schema import Column, Row
from ciharness.gate.checks.formats import days_in, figure_of
from ciharness.gate.checks.listing import DONE, NOT_DONE, Listing, Records, plain
from ciharness.messages import Message, message

NUMBER = re.compile(r"(?<![\d.])\d+(?:,\d{3})*(?:\.\d+)?")
BREAK = re.compile(r"[·|;，；•。]|, | / | [-–—] ")
STATED_TOTAL = re.compile(
    r"共计? ?(\d+) ?条|\d ?(?:[-–—]|to) ?\d+ of (\d+)|total (\d+) (?:items|records)|showing \d+ of (\d+)", re.IGNORECASE
)
NO_TALLY = words("第|页|其[他它]|更多|平均|%|选", "page|step|next|others?|more|average|avg|mean|selected|ago")
TOTAL = words("合计|总计|总[金价额]|小计|共计", "total|sum|subtotal")
FILLER = words(
    "一?共有?|总[数计]?|合计|全部|当前|找到|数量?|记录|结果|数据|[条个项笔名位本]",
    "total|all|count|number|of|in|showing|found|you|have|there|are|results?|items?|rows?|records?|entries",
)
WORTH = words("库存总?(?:金额|价?值)|货值", "(?:stock|inventory) (?:value|worth)")
MOST_GROUPS = 12
MOST_MEASURES = 8

Reading = tuple[str, str, str]
"""What a figure may be: of a table, a group of its rows, and a column to add up (none for a count)."""


@dataclass(frozen=True)
class Tally:
    label: str
    figure: Decimal
    line: Line

    @property
    def text(self) -> str:
        return f"{self.line.caption} {self.line.text}".strip()[:200]

    def equals(self, number: Decimal) -> bool:
        """As far as it is shown. A total may be shown without its sign."""
        last_place = Decimal(1).scaleb(int(self.figure.as_tuple().exponent))
        return abs(self.figure - abs(number)) * 2 <= last_place


def tallies(screen: Screen, lists: Sequence[Listing]) -> dict[str, Tally]:
    """The labelled figures outside the data, by label."""
    data = {item.ref for listing in lists for item in listing.items if item.record}
    found: dict[str, list[Tally]] = {}
    for line in screen.lines:
        is_cell = line.row and line.header and not line.caption
        if line.row in data or is_cell or line.zone in ("toast", "tooltip", "popup", "code") or len(line.text) > 120:
            continue
        for part in BREAK.split(line.text):
            caption = NUMBER.sub("", line.caption)
            label = " ".join(f"{caption} {NUMBER.sub('', part)} {line.header}".split())
            figures = NUMBER.findall(part)
            if len(figures) == 1 and re.search(r"[^\W\d]", label) and not NO_TALLY.search(label) and not days_in(part):
                found.setdefault(label, []).append(Tally(label, Decimal(figures[0].replace(",", "")), line))
    return {label: alike[0] for label, alike in found.items() if len({tally.figure for tally in alike}) == 1}


def stated_totals(screen: Screen) -> list[Tally]:
    """What a pager says of the whole list, as in “1–10 of 37”."""
    lines = (line for line in screen.lines if not line.row and line.zone != "toast")
    matches = ((line, STATED_TOTAL.search(line.text)) for line in lines)
    return [Tally("", Decimal(max(match.groups(""))), line) for line, match in matches if match]


def readings(tables: Sequence[str], lists: Sequence[Listing], records: Records) -> dict[Reading, list[Decimal]]:
    """For each thing that a figure may be, what each row adds to it."""
    found = {}
    for table in tables:
        listed = [item.record for each in lists if each.table == table for item in each.items if item.record]
        columns = records.schema[table].values()
        numbers = [
            column
            for column in columns
            if column.kind in ("integer", "decimal")
            and not (column.primary_key or column.foreign_key or column_names.is_coded(column))
        ][:MOST_MEASURES]
        measures = [(), *combinations(numbers, 1), *combinations(numbers, 2)]
        for group, rows in [("listed", listed), *_groups(table, records)]:
            for measure in measures:
                name, parts = "*".join(c.name for c in measure), [_product(row, measure) for row in rows]
                found[table, group, name] = parts
                if any(column.kind == "integer" for column in measure):
                    found[table, group, f"{name}/100"] = [part / 100 for part in parts]
    return found


def _product(row: Row, columns: Sequence[Column]) -> Decimal:
    product = Decimal(1)
    for column in columns:
        cell = row[column.name]
        product *= cell if isinstance(cell, int | Decimal) else 0
    return product


def _groups(table: str, records: Records) -> Iterator[tuple[str, list[Row]]]:
    rows = records.tables[table]
    yield "all", rows
    for name, column in records.schema[table].items():
        if column_names.is_coded(column) or column.kind == "boolean" or column.foreign_key:
            values = list(dict.fromkeys(str(row[name]) for row in rows))
            for value in values[:MOST_GROUPS]:
                yield f"{name}={value}", [row for row in rows if str(row[name]) == value]
                yield f"{name}!={value}", [row for row in rows if str(row[name]) != value]


def fitting(tally: Tally, known: dict[Reading, list[Decimal]]) -> set[Reading]:
    return {reading for reading, parts in known.items() if tally.equals(sum(parts, Decimal(0)))}


def _off_by_a_row(tally: Tally, known: dict[Reading, list[Decimal]]) -> set[tuple[Reading, int]]:
    totals = ((reading, sum(parts, Decimal(0)), set(parts)) for reading, parts in known.items())
    return {
        (reading, sign)
        for reading, total, parts in totals
        for sign in (-1, 1)
        if any(abs(part) >= 1 and tally.equals(total + sign * part) for part in parts)
    }


def wrong_tally(
    few: Tally, few_known: dict[Reading, list[Decimal]], many: Tally, many_known: dict[Reading, list[Decimal]]
) -> Message | None:
    """The same figure before and after each row was given twins.

    Among a few rows a figure may leave one out for a reason. No reason holds for a row and not for its twins.
    """
    if few.figure == many.figure or fitting(many, many_known) & fitting(few, few_known):
        return None
    both = _off_by_a_row(few, few_known) & _off_by_a_row(many, many_known)
    # A list of people may leave out the one who looks at it.
    for reading, _ in sorted(both, key=lambda off: (off[0][1] not in ("all", "listed"), off)):
        table, group, measure = reading
        if _grows_with_twins(few, few_known[table, "all", measure], many, many_known[table, "all", measure]):
            return None
        if group == "listed" or measure or not column_names.USERS_TABLE.search(table.lower()):
            right = str(sum(many_known[reading], Decimal(0)))
            return message(f"results.tally.{'sum' if measure else 'count'}", shown=many.text, table=table, right=right)
    return None


def _grows_with_twins(few: Tally, few_parts: Sequence[Decimal], many: Tally, many_parts: Sequence[Decimal]) -> bool:
    """Whether it covers some rows, such as one month's, and all their twins. The first row may have one twin more."""
    if not few_parts or few.figure > sum(map(abs, few_parts)):
        return False
    grown = few.figure * round((len(many_parts) - 1) / len(few_parts))
    return many.equals(grown) or many.equals(grown + few_parts[0])


def page_readings(tally: Tally, listing: Listing, screen: Screen) -> dict[str, list[Decimal]]:
    """Without a database a figure is known only by its label: “5 books”, “2 left”, “Total”."""
    found: dict[str, list[Decimal]] = {}
    about = plain(" ".join([screen.title, *(line.text for line in screen.lines[:8] if line is not tally.line)]))
    rest = plain(FILLER.sub(" ", tally.label)).split()
    rest = [word for word in rest if word.removesuffix("s") not in about or DONE.search(word) or NOT_DONE.search(word)]
    states = [item.is_done for item in listing.items]
    if not rest and not re.search(r"[$¥￥€£.]", tally.line.text.rstrip(".")):
        found["count"] = [Decimal(1)] * len(listing.items)
    elif None not in states and len(set(states)) == 2:
        for meaning, state in ((DONE, True), (NOT_DONE, False)):
            if meaning.fullmatch(" ".join(rest)) or meaning.fullmatch("".join(rest)):
                found["count"] = [Decimal(1)] * states.count(state)
    if TOTAL.search(tally.label) or found:
        columns = _figure_columns(listing)
        found |= {str(index): column for index, column in enumerate(columns)}
        for index, (left, right) in enumerate(combinations(columns, 2)):
            found[f"product {index}"] = [a * b for a, b in zip(left, right, strict=True)]
    return found


def _figure_columns(listing: Listing) -> list[list[Decimal]]:
    if listing.headings:
        cells = [[figure_of(" ".join(item.under(name))) for item in listing.items] for name in listing.headings]
    else:
        figures = ([figure_of(text) for text in NUMBER.findall(item.text)] for item in listing.items)
        cells = [list(column) for column in zip(*figures, strict=False)]
    return [[cell for cell in column if cell is not None] for column in cells if None not in column][:MOST_MEASURES]


def wrong_page_tally(tally: Tally, listing: Listing, screen: Screen, others: Sequence[Listing]) -> Message | None:
    """A figure that is off by one of the listed items, where nothing sets that item apart."""
    known = page_readings(tally, listing, screen)
    is_regular = len({(len(item.widgets) > 0, len(item.cells) > 1) for item in listing.items}) == 1
    counts = [len(other.items) for other in others] + [sum(len(other.items) for other in others)]
    if len(listing.items) < 3 or not is_regular or tally.line.row or (len(others) > 1 and tally.figure in counts):
        return None
    if any(tally.equals(sum(parts, Decimal(0))) for parts in known.values()):
        return None
    for name, parts in known.items():
        total = sum(parts, Decimal(0))
        if name == "count" and abs(tally.figure - total) == 1:
            return message("results.tally.listed_count", shown=tally.text, right=str(total))
        missed = [at for at, part in enumerate(parts) if part > 1 and tally.equals(total - part)]
        is_telling = len(tally.figure.as_tuple().digits) > 2 or re.search(r"[$¥￥€£元]", tally.line.text)
        if (
            name != "count"
            and TOTAL.search(tally.label)
            and is_telling
            and missed
            and not _stands_apart(listing, missed[0])
        ):
            return message("results.tally.listed_sum", shown=tally.text, right=str(total))
    return None


def _stands_apart(listing: Listing, index: int) -> bool:
    """Whether the item is alone in its state, as the one cancelled order is."""
    item, others = listing.items[index], [*listing.items[:index], *listing.items[index + 1 :]]
    if all(other.is_done != item.is_done for other in others):
        return True
    for at, cell in enumerate(item.cells):
        theirs = [other.cells[at].text for other in others if at < len(other.cells)]
        is_state = len(set(theirs)) < len(theirs) or column_names.is_status(cell.heading) or "状态" in cell.heading
        if is_state and cell.text not in theirs and not re.search(r"\d", cell.text):
            return True
    return False


def without_quantities(few: set[Reading], many: set[Reading], label: str, records: Records) -> bool:
    """Whether the worth of a stock is the bare sum of its prices. `few` and `many` are the readings that it fits."""
    fits = few & many
    if not WORTH.search(label) or any("*" in measure for _, _, measure in fits):
        return False
    priced = (table for table, _, measure in fits if re.search("price|unit_cost", measure))
    return any(re.search("stock|quantity|qty", name) for table in priced for name in records.schema[table])
