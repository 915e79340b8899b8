"""Whether what a row opens, or a record's own page, is about that record."""

import re

from ciharness.browser import words
from ciharness.browser.effects import left_page
from ciharness.browser.snapshot import Observation, Screen
from ciharness.gate.checks.listing import Item, Listing, Records, has_words, listings, page_text
from ciharness.gate.checks.own_row import addressed_rows
from ciharness.gate.checks.paging import is_excerpt
from ciharness.messages import Message, message

ASSIGNS = words.words("分配|关联|选择|移入|转移", "assign|attach|link|move|transfer|select|choose")


def _opened_text(seen: Observation) -> str:
    """All that is new: a page, a dialog, a panel, or the values that a form was given."""
    was = {widget.ref: widget.value for widget in seen.before.widgets}
    values = [w.value for w in seen.after.widgets if w.kind == "text" and was.get(w.ref) != w.value]
    lines = [line for line in seen.after.lines if line.zone not in ("shell", "tooltip", "popup")]
    if not left_page(seen):
        old = {(line.ref, line.text) for line in seen.before.lines}
        lines = [line for line in lines if (line.ref, line.text) not in old and (line.layer or not line.row)]
    return "\n".join([*values, *(line.text for line in lines)])


def _own_texts(item: Item, listing: Listing) -> list[str]:
    others = [other.text for other in listing.items if other is not item]
    texts = (cell.text for cell in item.cells if len(cell.text.encode()) > 4 and re.search(r"[^\W\d_]{2}", cell.text))
    return [text for text in texts if not any(has_words(other, text) for other in others)]


def other_row_opened(seen: Observation, records: Records) -> Message | None:
    """What a row's control opened names one other row, and not its own."""
    row, text = seen.actor.row if seen.actor else 0, _opened_text(seen)
    has_form = any(w.kind == "text" and w.value and w.value in text for w in seen.after.widgets if not w.row)
    if not row or not (left_page(seen) or seen.new_layers or has_form):
        return None
    listing = next((each for each in listings(seen.before, records) if any(i.ref == row for i in each.items)), None)
    if listing is None or len(listing.items) < 3:
        return None
    own = next(item for item in listing.items if item.ref == row)
    around = "\n".join(line.text for line in seen.before.lines if not line.row)
    named = [
        name
        for item in listing.items
        if (name := listing.name_of(item)) and len(name.encode()) > 4 and has_words(text, name)
        if not has_words(around, name)
    ]
    # A cell may join what a form shows apart, and a form may show more of a text than its cell does.
    parts = [part for cell in _own_texts(own, listing) for part in (cell, *re.findall(r"\w{4,}", cell))]
    telling = (p for p in parts if not any(has_words(other.text, p) for other in listing.items if other is not own))
    if len(named) != 1 or not listing.name_of(own) or any(has_words(text, p) for p in (listing.name_of(own), *telling)):
        return None
    return message("results.row.other_opened", own=listing.name_of(own), other=named[0])


def other_records_children(screen: Screen, records: Records) -> tuple[Item, Message] | None:
    """A record's page lists rows that belong to another record, and does not say whose they are."""
    own = addressed_rows(screen.url, " ".join(screen.content), records.tables, records.schema)
    if not own.table or len(own.rows) != 1 or own.table in records.children(own.table):
        return None
    for listing in listings(screen, records):
        links = [c for c in records.schema.get(listing.table, {}).values() if (c.foreign_key or [""])[0] == own.table]
        offers = (w for item in listing.items for w in item.widgets)
        if len(links) != 1 or any(words.says(w, ASSIGNS) or words.says(w, words.ADD) for w in offers):
            continue
        shown = records.named(own.table, page_text(screen))
        for item in () if is_excerpt(screen, listing) else listing.items:
            parent = records.parent(links[0], item.record) if item.record else {}
            # The row may have been taken for a namesake of its owner.
            says_whose = parent in shown or own.rows[0] in records.named(own.table, item.text)
            if parent and parent != own.rows[0] and not says_whose:
                return item, message("results.row.other_parent", row=item.text[:200], table=own.table)
    return None
