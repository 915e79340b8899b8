"""Whether a search or a filter kept the items that match, and no others."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from difflib import SequenceMatcher

from ciharness.browser.words import heads, words
from ciharness.database.column_names import HIDING_FLAG, HIDING_STAMP, SHOWING_FLAG, snake
from ciharness.gate.checks.formats import days_in, figure_of
from ciharness.gate.checks.listing import DONE, NOT_DONE, Item, Listing, Records, has_words, is_free_text, plain
from ciharness.messages import Message, message

Matcher = Callable[[Item], bool | None]
"""Whether an item must stay. None where either is right."""

INEXACT = words(
    "以[上下]|至少|最[低高]|排除|隐藏|不[含包]|除",
    "min|minimum|max|maximum|least|above|below|over|under|up|from|to|hide|exclude|except|not|without|sort|group",
)
LOWER_BOUND = words("最[低小少]|开始|起始|下限|^从", "min|minimum|from|start|after|since")
UPPER_BOUND = words("最[高大多]|结束|截止|上限|^[至到]", "max|maximum|to|end|until|before")
STRICT = words("之[前后]|[早晚]于", "before|after")
COSTS = words("价|金额|费|租金", "price|amount|cost|fee|rent")
OTHER_UNIT = words("[万千分]|[均总]|每", "k|thousands?|cents|total|per")
PRICE = re.compile(r"[$¥￥€£] ?[\d,.]*\d(?![\d,.]* ?[万千kKM])|[\d,.]*\d ?元")
ONLY_PRICE = "¤"
"""Stands for a heading where each item shows one amount of money, as cards do."""
ONLY = words("只|仅", "only")
HIDES = words("隐藏", "hide")
NEGATION = words("不|非", "not|non|no|out")
EVERYTHING = words("全部|所有|不限", "all|any|every(?:thing|one)?")
GENERAL = words(
    "请?输入|搜索|查询|查找|关键[字词]|内容|按|框",
    "search|find|filter|query|keywords?|q|for|by|type|enter|to|here|input|box|all|an?",
)
"""What a search field says that names no column."""
ALTERNATIVES = words("或者?|、|/|,|，", "or")
MOST_TERMS = 5
VISIBILITY = words(
    "启用|停用|禁用|有效|失效|删除|归档|隐藏|上架|下架|发布",
    "(?:in)?active|enabled|disabled|deleted|archived|hidden|(?:un)?published|valid|locked",
)


def may_hide_nothing(label: str, columns: Iterable[str]) -> bool:
    """Whether a switch such as “Only enabled” is about a column in which every seeded row has the visible value."""
    hides = any(flag.fullmatch(name.lower()) for name in columns for flag in (HIDING_FLAG, SHOWING_FLAG, HIDING_STAMP))
    return hides and bool(VISIBILITY.search(label))


def wrong_rows(given: str, before: Listing, after: Listing, matches: Matcher, text: str | None) -> Message | None:
    """`text` is all that the page shows now. It is None where a further page may hold the items that are missing."""
    if kept := [item for item in after.items if matches(item) is False]:
        return message("results.filter.keeps", given=given, row=kept[0].text[:200])
    names = ((item, before.name_of(item)) for item in before.items if matches(item))
    squeezed = "".join((text or "").split())  # A search may mark what it found, which splits a word.
    if text is not None and (lost := [item for item, name in names if name and "".join(name.split()) not in squeezed]):
        return message("results.filter.drops", given=given, row=lost[0].text[:200])
    return None


def choice_matcher(
    label: str, value: str, others: Sequence[str], lists: Sequence[Listing], records: Records
) -> Matcher | None:
    """For an option, a tab or a chip that names a value of the items. `others` are the labels beside it."""
    items = [item for listing in lists for item in listing.items]
    if matcher := _by_record(label, value, others, lists[0].table, records):
        return matcher
    is_done, is_open = bool(DONE.search(label)), bool(NOT_DONE.search(label))
    opposite = NOT_DONE if is_done else DONE
    states = {item.is_done for item in items}
    two_ways = sum(bool(DONE.search(other) or NOT_DONE.search(other)) for other in others) == 1
    if is_done != is_open and two_ways and any(map(opposite.search, others)) and {True, False} <= states:
        return lambda item: None if item.is_done is None else item.is_done == is_done
    options = {plain(option) for option in (label, *others)} - {""}
    for heading in [*lists[0].headings, ""]:
        named = {plain(text) for item in items for text in item.under(heading)} & options
        if len(named) > 1 and plain(label) in named:  # One that no item has may stand for several, as “All” does.
            return _by_cell(plain(label), options, heading)
    return None


def flag_matcher(label: str, table: str, records: Records, *, narrows: bool = False) -> Matcher | None:
    """For a box such as “Only in stock” or “Hide done”. A bare “In stock” that `narrows` the list means only."""
    flags = [name for name, column in records.schema.get(table, {}).items() if column.kind == "boolean"]
    named = [name for name in flags if has_words(label, snake(name).removeprefix("is_"))]
    only, hides = bool(ONLY.search(label)), bool(HIDES.search(label))
    only |= narrows and not hides and len(named) == 1
    if only == hides or NEGATION.search(label):
        return None
    if len(named) == 1:
        return lambda item: None if item.record is None else bool(item.record[named[0]]) == only
    if bool(DONE.search(label)) != bool(NOT_DONE.search(label)) and table:
        return lambda item: None if item.is_done is None else item.is_done == (bool(DONE.search(label)) == only)
    return None


def _by_cell(label: str, options: set[str], heading: str) -> Matcher:
    """“Open” may cover a state that has no option of its own, and an item may have several tags."""

    def matches(item: Item) -> bool | None:
        cells = {plain(text) for text in item.under(heading)}
        if label in cells:
            return True if heading or len(cells & options) == 1 else None
        return False if cells & options and not has_words(" ".join(item.under(heading)), label) else None

    return matches


def _by_record(label: str, value: str, others: Sequence[str], table: str, records: Records) -> Matcher | None:
    rows, given = records.tables.get(table, [])[:200], {plain(label), plain(value)} - {""}
    rivals = {plain(other) for other in others}
    found = []
    for name, column in records.schema.get(table, {}).items():
        if column.kind not in ("text", "integer", "uuid") or column.primary_key:
            continue
        if column.foreign_key and column.foreign_key[0] in records.children(column.foreign_key[0]):
            continue  # A branch of a tree covers its twigs.
        spellings = {cell: {plain(str(cell))} if column.kind == "text" else set() for cell in column.allowed}
        for row in rows:
            texts = records.parent(column, row).values() if column.foreign_key else [row[name]]
            spellings[row[name]] = {plain(text) for text in texts if isinstance(text, str)}
        chosen = [cell for cell, texts in spellings.items() if texts & given]
        offered = {cell for cell, texts in spellings.items() if texts & rivals}
        if len(chosen) == 1 and (offered or value):
            found.append((name, chosen[0], offered))
    if len(found) != 1:
        return None
    name, wanted, offered = found[0]

    # An option such as “Overdue” is worked out, and takes rows away from the stored states.
    is_stored = len(offered) >= sum(not EVERYTHING.search(other) for other in others)

    def matches(item: Item) -> bool | None:
        if item.record is None:
            return None
        cells = {plain(cell.text) for cell in item.cells}
        if item.record[name] == wanted:
            return True if plain(label) in cells or (is_stored and not cells & rivals) else None
        return False if (item.record[name] in offered or not offered) and plain(label) not in cells else None

    return matches


@dataclass(frozen=True)
class Term:
    """Something to search for, taken from one item."""

    text: str
    item: Item
    column: str = ""
    """The heading, or the stored column, that it comes from."""
    promised: str = ""
    """The field's own word for that column, if it says that it searches it."""


def terms(listing: Listing, hint: str, records: Records, item: Item | None = None) -> list[Term]:
    """Texts that one item has and no other, the likeliest to be searched first."""
    candidates = [item for item in listing.items if listing.name_of(item)]
    if len(listing.items) < 2 or not candidates or (item and item not in candidates):
        return []
    item = item or candidates[len(candidates) // 2]
    columns = [column.name for column in records.schema.get(listing.table, {}).values() if is_free_text(column)]
    own = [(snake(name), item.record[name]) for name in columns if item.record and item.record[name]]
    shown = [(cell.heading, cell.text) for cell in item.cells if re.search(r"[^\W\d_]{2}", cell.text)]
    noun = listing.table.lower().removesuffix("s")
    parts = [plain(GENERAL.sub(" ", part)) for part in ALTERNATIVES.split(hint)]
    parts += [part.removeprefix(f"{noun} ").removeprefix(f"{noun}s ") for part in parts]

    def promise(column: str, text: str) -> str:
        names = [column, *(heading for heading, cell in shown if text in cell)]
        return next(
            (part for part in parts for name in names if part and (part == plain(name) or heads(part, name))), ""
        )

    own.sort(key=lambda pair: not has_words(item.text, str(pair[1])))
    # A cell may join what is stored apart, as a first and a last name are.
    longest_words = [(heading, max(re.findall(r"\w+", text), key=len)) for heading, text in shown]
    found: dict[str, Term] = {}
    for column, text in [*((name, str(cell)) for name, cell in own), *shown, *longest_words]:
        if 1 < len(text) <= 60 and sum(has_words(other.text, text) for other in listing.items) <= 1:
            found.setdefault(text, Term(text, item, column, promise(column, text)))
    return sorted(found.values(), key=lambda term: not term.promised)


def with_title_promised(candidates: list[Term]) -> list[Term]:
    """A search that names no column must at least find a row by the name that it shows."""
    titles = (t for t in candidates if t.column.lower() in ("name", "title") and has_words(t.item.text, t.text))
    if any(term.promised for term in candidates) or (title := next(titles, None)) is None:
        return candidates
    return [replace(term, promised=title.column) for term in candidates if term.column == title.column]


def term_matcher(term: Term, listing: Listing, records: Records) -> Matcher:
    """An item may be found by a text that the list does not show, by any word of several, or by a near miss."""
    parts = term.text.lower().split()

    def matches(item: Item) -> bool | None:
        if item.text == term.item.text:
            return True
        texts = [item.text]
        if item.record:
            parents = (records.parent(column, item.record) for column in records.schema[listing.table].values())
            texts += [str(cell) for row in (item.record, *parents) for cell in row.values()]
        known = " ".join(texts).lower()
        near = any(SequenceMatcher(None, parts[0], word).ratio() > 0.6 for word in known.split()[:200])
        is_note = bool(listing.table) and item.record is None
        return None if near or is_note or any(part in known.replace(" ", "") for part in parts) else False

    return matches


def shared_part(term: Term, listing: Listing) -> tuple[str, list[Item]] | None:
    """Letters from inside the term that other items have in the same column, so that several must be found."""

    def cell(item: Item) -> str:
        stored = (str(text) for name, text in (item.record or {}).items() if snake(name) == term.column)
        return next(stored, " ".join(item.under(term.column)) if term.column else "")

    parts = (term.text[at : at + size] for size in (3, 2, 1) for at in range(1, len(term.text) - size + 1))
    for part in parts:
        holders = [item for item in listing.items if part in cell(item)[1:]]
        starts = any(re.search(rf"\b{re.escape(part)}", _all_text(i), re.IGNORECASE) for i in holders)
        if part.isalpha() and not starts and 1 < len(holders) <= MOST_TERMS and all(map(listing.name_of, holders)):
            return part, holders
    return None


def outer_words(term: Term) -> tuple[str, str] | None:
    """The first word of a text, and a later one with which none of its item's other texts starts."""
    first, *rest = term.text.split()
    texts = [*(cell.text for cell in term.item.cells), *map(str, (term.item.record or {}).values())]
    later = (w for w in reversed(rest) if len(w) > 3 and w.isalpha() and not any(t.startswith(w) for t in texts))
    return next(((first, word) for word in later), None) if first.isalpha() else None


def _all_text(item: Item) -> str:
    return " ".join([item.text, *(cell for cell in (item.record or {}).values() if isinstance(cell, str))])


def bound(listing: Listing, hint: str, *, is_date: bool, records: Records) -> tuple[str, Matcher] | None:
    """For a field that sets a least or a greatest value: one from the middle of the list. A day includes itself."""
    is_lower = bool(LOWER_BOUND.search(hint))
    if is_lower == bool(UPPER_BOUND.search(hint)):
        return None

    def read(item: Item, heading: str) -> Decimal | None:
        text = " ".join(item.under(heading))
        if heading == ONLY_PRICE:
            prices = [figure_of(price) for price in PRICE.findall(item.text)]
            return prices[0] if len(prices) == 1 else None
        days = set(days_in(text))
        if is_date or days:
            return Decimal(days.pop().toordinal()) if is_date and len(days) == 1 else None
        return figure_of(text)

    readable = [name for name in listing.headings if all(read(item, name) is not None for item in listing.items)]
    dated = [c for c in records.schema.get(listing.table, {}).values() if c.kind in ("date", "datetime")]
    named = [name for name in readable if has_words(hint, name)]
    is_money = not is_date and COSTS.search(hint) and not OTHER_UNIT.search(hint)
    if not named and is_money and all(read(item, ONLY_PRICE) is not None for item in listing.items):
        named = [ONLY_PRICE]
    is_only_date = is_date and sum(not re.search("creat|updat", c.name.lower()) for c in dated) <= 1
    if len(headings := named or (readable if is_only_date else [])) != 1:
        return None
    values = sorted({value for item in listing.items if (value := read(item, headings[0])) is not None})
    if len(values) < 3:
        return None
    below, above = values[len(values) // 2 - 1 : len(values) // 2 + 1]
    limit = int(above if is_date else (below + above) / 2)
    includes = not STRICT.search(hint) and is_date

    def matches(item: Item) -> bool | None:
        value = read(item, headings[0])
        if value is None or value == limit:
            return True if value and includes else None
        return (value > limit) == is_lower

    return str(date.fromordinal(limit) if is_date else limit), matches
