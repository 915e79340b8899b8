"""Whether a list is in the order that its heading, its arrow or a chosen option promises."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from ciharness.browser.words import heads, words
from ciharness.database import column_names
from ciharness.database.schema import Column
from ciharness.gate.checks.formats import days_in, figure_of, shows
from ciharness.gate.checks.listing import DONE, Listing, Records, has_words
from ciharness.messages import Message, message

Direction = Literal["", "ascending", "descending"]
SortKeys = list[list[Any]]
"""Each way in which an app may rightly compare a column's cells, as one value for each item."""

RANKED = words(
    "状态|优先|级|类型|类别|角色|性别|阶段|难度|星期|月份|尺[码寸]",
    "status|state|stage|priority|level|severity|urgency|type|kind|role|gender|size|grade|tier|plan|difficulty|day|month",
)
PINNED = re.compile(r"pin|sticky|top$|starred|featured|favou?rite")
FOOT = re.compile(r"(?:[合总小共] ?计|汇总|(?:grand |sub)?totals?|sum|average|平均)\W*", re.IGNORECASE)
BLANK = re.compile(r"\W*|n/a|none|无", re.IGNORECASE)
ASCENDING = words(
    "升序|[从由]?[低小少][到至][高大多]|最[低早旧]|↑|▲",
    r"asc|ascending|low(?:est)?\W+(?:to\W+)?high|lowest|cheapest|a\W+(?:to\W+)?z|oldest|earliest",
)
DESCENDING = words(
    "降序|[从由]?[高大多][到至][低小少]|最[高新]|↓|▼",
    r"desc|descending|high(?:est)?\W+(?:to\W+)?low|highest|z\W+(?:to\W+)?a|newest|latest",
)
PRICE = words("价|金额", "price|cheapest|amount|cost")
NAME = words("名称|姓名|标题", r"name|title|alphabetical(?:ly)?|a\W+(?:to\W+)?z|z\W+(?:to\W+)?a")
AGE = words("最[新早旧]", "newest|oldest|latest|earliest")
RATED = words("评分", "rated|rating")
YEARS_OLD = words("年龄", "age")
"""The oldest come first where this descends."""
MONEY = re.compile(r"[$¥￥€£] ?(\d[\d,]*(?:\.\d+)?)|(\d[\d,]*(?:\.\d+)?) ?元")


@dataclass(frozen=True)
class SortKey:
    """One column of a list, as far as the gate can tell its order."""

    cells: Sequence[str]
    keys: SortKeys
    certain: bool = True
    """The keys are all there are. Labels have ranks of their own, and Chinese has several orders."""

    def runs(self, direction: Direction) -> bool:
        wanted = [direction == "descending"] if direction else [False, True]
        return any(key == sorted(key, reverse=reverse) for key in self.keys for reverse in wanted)

    def is_wrong(self, direction: Direction) -> bool:
        if self.runs(direction):
            return False
        is_scattered = len(list(groupby(self.cells))) > len(set(self.cells))
        return self.certain or is_scattered or (len(set(self.cells)) > 4 and self.runs(""))


def direction_in(label: str) -> Direction:
    up, down = ASCENDING.search(label), DESCENDING.search(label)
    return "" if bool(up) == bool(down) or YEARS_OLD.search(label) else "ascending" if up else "descending"


def sort_key(listing: Listing, label: str, records: Records) -> SortKey | None:
    """The column that a heading or an option names. None if there is none, or if its order is not the whole story."""
    columns = records.schema.get(listing.table, {})
    if any(PINNED.search(name.lower()) and column.kind == "boolean" for name, column in columns.items()):
        return None
    named = [heading for heading in listing.headings if has_words(label, heading)]
    if named:
        return _under_heading(listing, max(named, key=len), records)
    if listing.table and (stored := _stored(listing, label, records)):
        return stored
    if PRICE.search(label):
        prices = [MONEY.findall(item.text) for item in listing.items]
        if all(len(found) == 1 for found in prices):
            cells = ["".join(found[0]) for found in prices]
            return SortKey(cells, [[figure_of(cell) for cell in cells]])
    if NAME.search(label) and not listing.table:
        lines = [list(texts) for texts in zip(*([c.text for c in item.cells] for item in listing.items), strict=False)]
        if lines := [texts for texts in lines if len(set(texts)) == len(texts) and all(t[0].isalpha() for t in texts)]:
            certain = all(text.isascii() for texts in lines for text in texts)
            return SortKey(lines[0], [key for texts in lines for key in _collations(texts)], certain)
    return None


def _under_heading(listing: Listing, heading: str, records: Records) -> SortKey | None:
    items = [item for item in listing.items if not BLANK.fullmatch(" ".join(item.under(heading)))]
    items = [item for item in items if item.record or not listing.table]
    if items and FOOT.fullmatch(items[-1].cells[0].text):
        items.pop()
    if len(items) < 2:
        return None
    cells = [" ".join(item.under(heading)) for item in items]
    stored = [
        (column, values)
        for name, column in records.schema.get(listing.table, {}).items()
        if None not in (values := [(item.record or {})[name] for item in items])
        and len(set(map(type, values))) == 1
        and column.kind not in ("json", "binary", "other")
        and all(shows(cell, value) for cell, value in zip(cells, values, strict=True))
    ]
    keys = [key for column, values in stored for key in (_collations(values) if column.kind == "text" else [values])]
    if not stored and cells == [str(number) for number in range(1, len(cells) + 1)] and heading in ("#", "序号", "No."):
        return None  # A running number.
    if measured := _measured(cells):
        return SortKey(cells, keys + measured)
    if any(column.allowed for column, _ in stored) or RANKED.search(heading):
        return SortKey(cells, [], certain=False)
    lines = [list(texts) for texts in zip(*(item.under(heading) for item in items), strict=False)]
    keys += [key for texts in (cells, *lines) for key in _collations(texts)]
    is_prose = len(set(cells)) * 4 > len(cells) * 3 and not any(re.search(r"\d", cell) for cell in cells)
    return SortKey(cells, keys, certain=all(cell.isascii() for cell in cells) and (bool(stored) or is_prose))


def _stored(listing: Listing, label: str, records: Records) -> SortKey | None:
    rows = [item.record for item in listing.items if item.record]
    columns = [column for column in records.schema[listing.table].values() if not column_names.is_coded(column)]
    named = [c for c in columns if has_words(label, column_names.snake(c.name)) or heads(label, c.name)]
    if not named and NAME.search(label):
        named = [column for column in columns if NAME.search(column_names.snake(column.name))]
    if not named and AGE.search(label):  # Seeded rows are made in the order of their keys.
        named = [c for c in columns if c.kind in ("date", "datetime") or "year" in c.name.lower()]
        named += [c for c in columns if c.primary_key and (named or c.kind == "integer")]
    if not named and RATED.search(label):
        named = [column for column in columns if RATED.search(column_names.snake(column.name))]
    if _keeps_done_apart(columns, rows):
        return None
    lists = [[row[column.name] for row in rows] for column in named]
    lists = [values for values in lists if None not in values and len(set(map(type, values))) == 1]
    if not lists or any(column.foreign_key for column in named) or (PRICE.search(label) and _has_discounts(rows)):
        return None
    keys = [key for values in lists for key in (_collations(values) if isinstance(values[0], str) else [values])]
    cells = [str(value) for value in lists[-1]]
    is_worded = isinstance(lists[-1][0], str) and not named[-1].primary_key
    has_own_order = is_worded and (RANKED.search(label) or any(re.search(r"\d", cell) for cell in cells))
    return SortKey(cells, keys, certain=all(cell.isascii() for cell in cells) and not has_own_order)


def _keeps_done_apart(columns: Sequence[Column], rows: Sequence[dict[str, Any]]) -> bool:
    """What is done may stand apart from the rest, whatever the order."""
    flags = (c.name for c in columns if c.kind == "boolean" and DONE.search(column_names.snake(c.name)))
    return any(len(list(groupby(bool(row[flag]) for row in rows))) == 2 for flag in flags)


def _has_discounts(rows: Sequence[dict[str, Any]]) -> bool:
    return any(re.search("discount|sale", name.lower()) for name in rows[0])


def _measured(cells: Sequence[str]) -> SortKeys:
    """Cells that are all dates, or all figures in one unit."""
    days = [days_in(cell) for cell in cells]
    if all(days):
        readings = [[found[way] for found in days] for way in (0, -1)]
        return [[day.timetuple()[:3] for day in reading] for reading in readings]
    figures = [figure_of(cell) for cell in cells]
    units = {re.sub(r"[-−+\d.,\s]|s$", "", cell) for cell in cells}
    return [figures] if None not in figures and len(units) == 1 and not re.search("ago|前", cells[0]) else []


def _collations(texts: Sequence[str]) -> Iterator[list[Any]]:
    yield list(texts)
    yield [text.casefold() for text in texts]
    yield [re.sub(r"[\W_]", "", text.casefold()) for text in texts]
    yield [re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold()) for text in texts]
    yield [text.casefold().split()[-1:] for text in texts]  # By surname.
    yield [re.sub(r"^(the|an?) ", "", text.casefold()) for text in texts]
    yield [text.encode("gbk", "replace") for text in texts]  # Nearly pinyin.


def wrong_order(name: str, shots: Sequence[tuple[Direction, SortKey]]) -> Message | None:
    """`shots` are the list after each use, with the direction that was promised. Of those with none, one must do."""
    promised = [(direction, key) for direction, key in shots if direction]
    wrong = [(direction, key) for direction, key in promised or shots if key.is_wrong(direction)]
    if not wrong or (not promised and len(wrong) < len(shots)):
        return None
    direction, key = wrong[0]
    return message(f"results.sort.{direction or 'unsorted'}", column=name, cells=list(key.cells[:8]))
