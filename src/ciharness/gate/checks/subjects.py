"""Whether a figure is about what its label or its place says: the named table or state, or the filtered rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import combinations

from ciharness.browser.snapshot import Screen
from ciharness.browser.words import words
from ciharness.database import column_names
from ciharness.database.schema import Row
from ciharness.gate.checks import paging
from ciharness.gate.checks.listing import DONE, NOT_DONE, Listing, Records, plain
from ciharness.gate.checks.states import is_state
from ciharness.gate.checks.tallies import FILLER, Tally, fitting, page_readings, readings, stated_totals, tallies
from ciharness.messages import Message, message

NOUNS = {
    "product": "商品 产品",
    "order": "订单",
    "customer": "客户 顾客",
    "user": "用户",
    "member": "会员 成员",
    "employee": "员工",
    "department": "部门",
    "student": "学生 学员",
    "teacher": "教师 老师",
    "course": "课程",
    "book": "图书 书籍",
    "reader": "读者",
    "patient": "患者 病人",
    "doctor": "医生",
    "appointment": "预约",
    "task": "任务",
    "project": "项目",
    "ticket": "工单",
    "supplier": "供应商",
    "device": "设备",
    "asset": "资产",
    "vehicle": "车辆",
    "room": "房间 会议室",
    "contract": "合同",
    "article": "文章",
}
"""For a table's name, its Chinese labels."""

FOUND = re.compile(r"\d+ (?:results?|\w+ found)|found \d+ \w|找到 ?\d+|\d+ ?[个条]结果", re.IGNORECASE)
BARE_TOTAL = re.compile(r"(?:total|sum)(?: amount)?|(?:金 额 )?合 计(?: 金 额)?(?: 元)?")
OVERALL = words("全部|所有|累计|余额", "all|overall|grand|balance")
WHOLE_TOTAL = words("合计|总|共", "total")
PARTIAL = words("当前|小计", "showing|shown|displayed|visible|listed|loaded")
MOST_STATES = 8

Count = Callable[[Records], int]


def _singular(word: str) -> str:
    return re.sub(r"(?<=ss)es$|(?<!s)s$", "", re.sub(r"ies$", "y", word))


def _without_table(label: str, table: str) -> str | None:
    """The rest of a label that names the table."""
    noun = " ".join(map(_singular, plain(table).split()))
    said = f" {' '.join(map(_singular, plain(label).split()))} "
    for name in (noun, *map(plain, NOUNS.get(noun, "").split())):
        if f" {name} " in said:
            return said.replace(f" {name} ", " ", 1)
    return None


def _bare(label: str) -> str:
    return plain(FILLER.sub(" ", re.sub(r"(?<=[^\x00-\x7f]) ", "", label)))


def named_tables(labels: Sequence[str], records: Records) -> list[str]:
    """The tables that labels name, by themselves or by one of their states."""
    return [
        table
        for table in records.schema
        if not column_names.ACCESS_TABLE.search(table.lower())
        if any(_without_table(label, table) or _of_a_state(table, _bare(label), records)[0] for label in labels)
    ]


def _counter(table: str, *tests: Callable[[Row], bool]) -> Count:
    return lambda records: sum(all(test(row) for test in tests) for row in records.tables[table])


def _among(name: str, values: Sequence[object]) -> Callable[[Row], bool]:
    return lambda row: row[name] in values


def _periods(name: str, today: date) -> Iterator[Callable[[Row], bool]]:
    yield lambda row: str(row[name])[:10] == str(today)
    yield lambda row: str(row[name])[:10] >= str(today)
    yield lambda row: str(row[name])[:7] == str(today)[:7]


def _scopes(table: str, records: Records, but: str = "") -> Iterator[Callable[[Row], bool]]:
    """The rows that a count may keep to without saying so: one owner's, today's, those not deleted."""
    yield lambda _: True
    for name, column in records.schema[table].items():
        values = list(dict.fromkeys(str(row[name]) for row in records.tables[table]))
        if name != but and (column.foreign_key or column.kind == "boolean" or column_names.is_coded(column)):
            for value in values:
                yield lambda row, name=name, value=value: str(row[name]) == value  # type: ignore[misc]
                yield lambda row, name=name, value=value: str(row[name]) != value  # type: ignore[misc]
        if column.kind in ("date", "datetime"):
            for days in range(-1, 2):
                yield from _periods(name, date.today() + timedelta(days=days))
        if column.nullable:
            yield _among(name, [None])


def miscounted(few: Tally, few_records: Records, many: Tally, many_records: Records) -> Message | None:
    """A count that fits nothing which its label may mean, and fits something else, with few rows and with many.

    Where rows cannot be added, both are the same.
    """

    def fits(count: Count) -> bool:
        return (count(few_records), count(many_records)) == (int(few.figure), int(many.figure))

    if re.search(r"[$¥￥€£元]|\d\.\d", many.line.text) or not many.figure:
        return None
    rests = {table: _without_table(few.label, table) for table in few_records.schema}
    named = {table: _bare(rest) for table, rest in rests.items() if rest is not None}
    right: list[Count] = []
    wrong: list[Count] = []
    for table, rest in (named or dict.fromkeys(rests, _bare(few.label))).items():
        meant, others = _of_a_state(table, rest, few_records) if rest else _of_a_table(table, few_records)
        if rest or named:
            right, wrong = right + meant, wrong + others
    # Unless what it names has grown, a figure that stays tells nothing.
    if not right or (few is not many and right[0](few_records) == right[0](many_records)):
        return None
    if not any(map(fits, wrong)) or any(map(fits, right)):
        return None
    return message("results.tally.other_subject", shown=many.text, right=right[0](many_records))


def _of_a_table(table: str, records: Records) -> tuple[list[Count], list[Count]]:
    def distinct(name: str) -> Count:
        return lambda known: len({str(row[name]) for row in known.tables[table]})

    columns = records.schema[table].values()
    right = [_counter(table, scope) for scope in _scopes(table, records)]
    wrong = [_counter(other) for other in records.schema if other != table]
    return right, wrong + [distinct(c.name) for c in columns if c.foreign_key or c.kind == "text"]


def _flag_named(label: str, column: str) -> bool | None:
    """The value of a flag that a label stands for, as “Left” does for a `done` that is false."""
    name = column_names.snake(column).removeprefix("is_")
    for meaning, state in ((DONE, True), (NOT_DONE, False)):
        if DONE.fullmatch(name) and meaning.fullmatch(label.replace(" ", "")):
            return state
    return is_state(label, name) or None


def _of_a_state(table: str, label: str, records: Records) -> tuple[list[Count], list[Count]]:
    """“Open” may cover other states too, but not all of them."""
    right: list[Count] = []
    wrong: list[Count] = []
    for name, column in records.schema[table].items():
        if column.kind == "boolean" and (state := _flag_named(label, name)) is not None:
            right += [_counter(table, _among(name, [state]), scope) for scope in _scopes(table, records, name)]
            wrong += [_counter(table), _counter(table, _among(name, [not state]))]
        if column.kind != "text" or not column_names.is_coded(column):
            continue
        values = list(dict.fromkeys(row[name] for row in records.tables[table] if row[name]))
        own = [value for value in values if is_state(label, str(value))]
        others = [value for value in values if value not in own]
        if not own or not others or len(values) > MOST_STATES:
            continue
        right += [_counter(table, _among(name, own), scope) for scope in _scopes(table, records, name)]
        covered = (more for size in range(1, len(others)) for more in combinations(others, size))
        right += [_counter(table, _among(name, [*own, *more])) for more in covered]
        wrong += [_counter(table, _among(name, some)) for some in (values, others, *([each] for each in others))]
    return right, wrong


def unfiltered(listing: Listing, later: Listing, before: Screen, after: Screen, records: Records) -> Message | None:
    """A figure that belongs to the list, and stayed as it was when a filter took rows away.

    One that stands apart, such as a card above the filters, may well be about all rows.
    """
    count = len(later.items)
    if not 0 < count < len(listing.items) or after.rows_beyond:
        return None
    was, now = tallies(before, [listing]), tallies(after, [later])
    stated = [total for total in stated_totals(after) if not re.search(r"showing \d+ of", total.text, re.IGNORECASE)]
    counts = [tally for tally in now.values() if FOUND.search(tally.line.text)]
    earlier = {tally.figure for tally in (*was.values(), *stated_totals(before))}
    for tally in (*counts, *(stated if paging.pagers(after) else [])):
        is_beside_its_part = str(count) in re.findall(r"\d+", tally.line.text) and tally not in stated
        if tally.figure in earlier and tally.figure >= len(listing.items) and not is_beside_its_part:
            return message("results.tally.unfiltered", shown=tally.text, count=count)

    known = readings([listing.table], [listing], records) if listing.table else {}
    for label, tally in now.items():
        if label not in was or was[label].figure != tally.figure or not tally.figure:
            continue
        if not _is_attached(tally, later, after) or _adds_up(tally, later, after):
            continue
        is_stored = any(measure and group in ("all", "listed") for _, group, measure in fitting(tally, known))
        if is_stored or _adds_up(was[label], listing, before):
            return message("results.tally.unfiltered", shown=tally.text, count=count)
    return None


def _adds_up(tally: Tally, listing: Listing, screen: Screen) -> bool:
    sums = (parts for name, parts in page_readings(tally, listing, screen).items() if name != "count")
    return any(tally.equals(sum(parts, Decimal(0))) for parts in sums)


def _is_attached(tally: Tally, listing: Listing, screen: Screen) -> bool:
    """Whether a sum stands in the table's foot, right below it, or beside the number of listed rows."""
    if OVERALL.search(tally.text) or not WHOLE_TOTAL.search(tally.label):
        return False
    refs = {item.ref for item in listing.items}
    end = max(at for at, line in enumerate(screen.lines) if line.row in refs)
    is_below = any(line is tally.line for line in screen.lines[end : end + 5])
    at = next(at for at, line in enumerate(screen.lines) if line is tally.line)
    beside = [] if tally.line.caption else [line.text for line in screen.lines[max(at - 2, 0) : at + 3] if not line.row]
    has_count = any(re.search(rf"(?<![\d.,$¥￥]){len(listing.items)} ?[^\W\d]", text) for text in (tally.text, *beside))
    return has_count or (is_below and bool(tally.line.header or BARE_TOTAL.fullmatch(plain(tally.label))))


def page_totals(screens: Sequence[Screen], pages: Sequence[Listing]) -> list[tuple[Tally, Message]]:
    """Totals that are those of each page. A table's own foot may be, and so may a figure whose label says so."""
    figures = [tallies(screen, [page]) for screen, page in zip(screens, pages, strict=True)]
    found = []
    for label, first in figures[0].items():
        each = [of_page[label] for of_page in figures if label in of_page]
        is_total = WHOLE_TOTAL.search(label) and not (PARTIAL.search(first.text) or "页" in first.text)
        if not is_total or len(each) < len(pages) or len({tally.figure for tally in each}) == 1:
            continue
        is_count = all(tally.figure == len(page.items) for tally, page in zip(each, pages, strict=True))
        end = max(at for at, line in enumerate(screens[0].lines) if line.listing == pages[0].place and line.row)
        is_foot = first.line.header or (first.line.caption and first.line in screens[0].lines[end : end + 8])
        if is_count or (not is_foot and all(map(_adds_up, each, pages, screens))):
            found.append((each[-1], message("results.tally.one_page", shown=first.text, later=each[-1].text)))
    return found
