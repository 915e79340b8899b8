"""Expectations of a page. Pure."""

import difflib
from collections.abc import Iterable, Sequence

from ciharness.browser.words import NO_DATA
from ciharness.messages import message
from ciharness.model.scenario import ExpectedCount, ExpectedRow, Texts
from ciharness.scenarios import compare
from ciharness.scenarios.stops import Stop, Unbound, Wrong
from ciharness.scenarios.view import Node, View, row_of

MOST_NAMES = 12


def listed(texts: Texts) -> list[str]:
    return [texts] if isinstance(texts, str) else texts


def nearest(wanted: str, names: Iterable[str]) -> list[str]:
    """What the page has instead, the most alike first."""
    known = dict.fromkeys(name[:120] for name in names if name)
    ranked = sorted(known, key=lambda name: -difflib.SequenceMatcher(None, wanted.lower(), name.lower()).ratio())
    return [message("scenarios.quoted", text=name) for name in ranked[:MOST_NAMES]] or [message("scenarios.nothing")]


def expect_text(view: View, text: str, faded: Sequence[str] = ()) -> None:
    if not view.shows(text) and not any(compare.contains(text, line) for line in faded):
        lines = [*view.said, *(part.text for part in view.content)]
        raise Wrong(message("scenarios.no_text", near=nearest(text, lines)[:5]))


def expect_no_text(view: View, text: str) -> None:
    if view.shows(text):
        holder = next(iter(view.root.smallest_with(text)), None)
        shown = holder.text if holder else next(said for said in view.said if compare.contains(text, said))
        raise Wrong(message("scenarios.text_is_there", text=shown[:200]), holder.ref if holder else 0)


def find_rows(view: View, texts: Sequence[str]) -> list[Node]:
    if rows := view.rows_with(texts):
        return rows
    if partly := view.rows_with(texts[:1]):
        raise Wrong(message("scenarios.row_shows", text=partly[0].text[:300]), partly[0].ref)
    _refuse_loose_text(view, texts)
    others = dict.fromkeys(filter(None, map(row_of, view.content[:300])))
    raise Wrong(message("scenarios.no_row", rows=nearest(texts[0], (row.text for row in others))[:5]))


def _refuse_loose_text(view: View, texts: Sequence[str]) -> None:
    """A list that is not recognised as one must not pass for a list without the row."""
    if view.tables:
        return
    for part in view.content:
        loose = "alert" not in part.zones and not row_of(part) and not NO_DATA.search(part.text.replace(texts[0], ""))
        if loose and compare.contains(texts[0], part.text, whole=True):
            raise Unbound(message("scenarios.not_in_row", text=part.text[:200]), part.ref)


def expect_row(view: View, wanted: ExpectedRow) -> None:
    stops: list[Stop] = []
    for row in find_rows(view, listed(wanted.with_)):
        try:
            for heading, value in wanted.has.items():
                expect_value(view, heading, value, row)
        except Stop as stop:
            stops.append(stop)
        else:
            return
    raise next((stop for stop in stops if isinstance(stop, Wrong)), stops[0])


def expect_no_row(view: View, texts: Sequence[str]) -> None:
    if rows := view.rows_with(texts, exact_first=False):
        raise Wrong(message("scenarios.row_shows", text=rows[0].text[:300]), rows[0].ref)
    _refuse_loose_text(view, texts)


def value_of(view: View, label: str, row: Node | None = None, fields: Sequence[Node] = (), like: str = "") -> Node:
    """The one value that the label names. Of several, only those can be meant that are of the same sort as `like`."""
    is_tick = like.lower() in ("on", "off") and fields
    found = [*([] if is_tick else view.values_of(label, row)), *fields]
    on_top = [node for node in found if "dialog" in view.nodes.get(node.ref, node).zones]
    if not any("typed" in node.marks for node in fields):  # After a save that failed, the dialog still holds the input.
        found = on_top or found
    if like:
        found = [node for node in found if node.text] or found
        found = [node for node in found if bool(compare.figures(node.text)) == bool(compare.figures(like))] or found
    if not found:
        headings = [cell.heading for cell in row.walk() if cell.heading] if row else []
        labels = headings or [part.text for part in (row.parts if row else view.content)]
        raise Unbound(message("scenarios.no_label", label=label, near=nearest(label, labels)), row.ref if row else 0)
    if not all(compare.equals(found[0].text, node.text) or compare.equals(node.text, found[0].text) for node in found):
        values = nearest(like, (node.text for node in found))
        raise Unbound(message("scenarios.several_values", label=label, values=values), found[0].ref)
    return found[0]


def expect_value(view: View, label: str, wanted: str, row: Node | None = None, fields: Sequence[Node] = ()) -> None:
    node = value_of(view, label, row, fields, wanted)
    if not node.has_value(wanted):
        shown = message("scenarios.quoted", text=node.text[:200])
        raise Wrong(message("scenarios.value_is", name=label, value=shown), node.ref)


def expect_order(view: View, texts: Sequence[str]) -> None:
    """By where each first stands, so that a text which is shown twice cannot make a wrong order look right."""
    rows = [view.rows_with([text]) for text in texts]
    order = list(view.nodes)
    places = [order.index(each[0].ref) for each in rows if each]
    if len(set(places)) < len(texts):
        content = " ".join(part.text for part in view.content)
        places = [next(compare.places(text, content), -1) for text in texts]
    if -1 in places:
        raise Wrong(message("scenarios.text_missing", text=texts[places.index(-1)]))
    if places != sorted(set(places)):
        shown = [text for _, text in sorted(zip(places, texts, strict=True))]
        raise Wrong(message("scenarios.order_is", texts=shown), rows[0][0].ref if rows[0] else 0)


def expect_count(view: View, wanted: ExpectedCount) -> None:
    if wanted.rows:
        rows = view.rows_with(listed(wanted.rows), exact_first=False)
        if not rows:
            _refuse_loose_text(view, listed(wanted.rows))
    elif len(view.tables) == 1:
        rows = view.tables[0]
    elif not view.tables and not wanted.is_ and any(NO_DATA.match(part.text) for part in view.content):
        rows = []
    else:
        raise Unbound(message("scenarios.which_table", count=len(view.tables)))
    if len(rows) != wanted.is_:
        raise Wrong(message("scenarios.count_is", count=len(rows)), rows[0].ref if rows else 0)
