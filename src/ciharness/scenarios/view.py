"""A page as a reader takes it in: its text, its rows and cards, and the values beside its labels. Pure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from ciharness.browser.words import NO_DATA
from ciharness.scenarios import compare

_NO_ROWS_IN = frozenset({"chrome", "toast", "alert", "heading", "field", "question"})


@dataclass(eq=False)
class Node:
    """A visible element. js/view.js says what each mark means."""

    ref: int = 0
    tag: str = "div"
    classes: str = ""
    marks: frozenset[str] = frozenset()
    heading: str = ""
    """Of the column, for a cell."""
    value: str = ""
    """What it holds, for a field."""
    parent: "Node | None" = None
    children: list["Node | str"] = field(default_factory=list)

    @classmethod
    def of(cls, data: dict[str, Any], values: Mapping[int, str], parent: "Node | None" = None) -> "Node":
        ref = data["ref"]
        node = cls(ref, data["tag"], data["classes"], frozenset(data["marks"]), data["heading"], parent=parent)
        if ref in values:
            node.value, node.marks = values[ref], node.marks | {"field"}
        node.children = [each if isinstance(each, str) else cls.of(each, values, node) for each in data["children"]]
        return node

    @cached_property
    def elements(self) -> list["Node"]:
        return [child for child in self.children if isinstance(child, Node)]

    @cached_property
    def zones(self) -> frozenset[str]:
        """Its own marks, and those of all around it."""
        return self.marks | self.parent.zones if self.parent else self.marks

    @cached_property
    def _raw(self) -> str:
        if "field" in self.marks:  # What was only typed or chosen proves nothing, except in a table's cell.
            return f" {self.value} " if "cell" in self.zones else " "
        text = "".join(child if isinstance(child, str) else child._raw for child in self.children)
        return text if "inline" in self.marks else f" {text} "

    @cached_property
    def text(self) -> str:
        return " ".join(self._raw.split())

    @cached_property
    def parts(self) -> list["Node"]:
        """The smallest elements that hold its text."""
        own = any(isinstance(child, str) and child.strip() for child in self.children)
        if own or "field" in self.marks:
            return [self] if self.text else []
        return [part for child in self.elements for part in child.parts]

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.elements:
            yield from child.walk()

    def outwards(self) -> Iterator["Node"]:
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def near(self, levels: int) -> list["Node"]:
        """The elements around it, out to that many levels."""
        return list(islice(self.outwards(), 1, levels + 1))

    def holds(self, *marks: str) -> bool:
        return any(not node.marks.isdisjoint(marks) for node in self.walk())

    def smallest_with(self, text: str, *, whole: bool = False) -> list["Node"]:
        if not compare.contains(text, self.text, whole=whole) and not (whole and compare.contains(text, self.text)):
            return []
        inner = [node for child in self.elements for node in child.smallest_with(text, whole=whole)]
        return inner or ([self] if compare.contains(text, self.text, whole=whole) else [])

    def has_value(self, wanted: str) -> bool:
        """As a whole, or in one of its parts, as a name above its email address does."""
        if compare.equals(wanted, self.text):
            return True
        only_figure = compare.figures(self.text) == compare.figures(wanted) or not compare.figures(wanted)
        parts = [part for part in self.parts if "control" not in part.zones] or self.parts
        return only_figure and bool(wanted) and any(compare.equals(wanted, part.text) for part in parts)


def _is_twin(one: Node, other: Node) -> bool:
    """Two of a list differ at most in a class or two of state."""
    ours, theirs = set(one.classes.split()), set(other.classes.split())
    alike = len(ours & theirs) >= 0.6 * min(len(ours), len(theirs)) and bool(ours) == bool(theirs)
    shapes = [[inner.tag for inner in node.elements[:1] + node.elements[0].elements[:1]] for node in (one, other)]
    return one is not other and one.tag == other.tag and alike and shapes[0] == shapes[1]


def _is_card(node: Node, anchor: Node) -> bool:
    if "item" in node.marks:
        return True
    parts = node.parts
    has_more = len(parts) > 1 or (parts and node.holds("control", "field") and "control" not in node.marks)
    is_labelled_line = len(parts) == 2 and anchor not in parts[0].outwards() and parts[0] not in anchor.outwards()
    if not has_more or not node.elements or (is_labelled_line and not node.holds("control")):
        return False
    siblings = [other for other in node.parent.elements if other.elements and other.text] if node.parent else []
    return "boxed" in node.marks or any(_is_twin(node, other) for other in siblings)


def row_of(anchor: Node, *, in_chrome: bool = False) -> Node | None:
    """The row or card that an element belongs to."""
    if (anchor.zones & _NO_ROWS_IN) - ({"chrome"} if in_chrome else set()):
        return None
    if "row" in anchor.zones:
        row = next(node for node in anchor.outwards() if "row" in node.marks)
        return None if _is_notice(row) else row
    for node in anchor.outwards():
        if node.parent is None or (node.holds("table", "page", "dialog") and "item" not in node.marks):
            return None
        if _is_card(node, anchor):
            return None if _is_notice(node) else node
    return None


def _is_notice(row: Node) -> bool:
    """As the one cell that says that a search found nothing."""
    cells = [cell for cell in row.elements if "cell" in cell.marks]
    if "row" in row.marks:
        return len(cells) == 1 and not cells[0].heading and bool(NO_DATA.search(row.text))
    return "item" not in row.marks and bool(NO_DATA.match(row.text))


class View:
    def __init__(self, root: Node, said: Sequence[str] = ()) -> None:
        self.root = root
        self.said = said
        """Messages of the last action that may have left the page: toasts and alerts."""

    @cached_property
    def nodes(self) -> dict[int, Node]:
        return {node.ref: node for node in self.root.walk()}

    @cached_property
    def content(self) -> list[Node]:
        """The parts that are neither navigation nor a passing message."""
        return [part for part in self.root.parts if part.zones.isdisjoint(("chrome", "toast"))]

    def shows(self, text: str) -> bool:
        return any(compare.contains(text, shown) for shown in (self.root.text, *self.said))

    def rows_with(self, texts: Sequence[str], *, exact_first: bool = True, in_chrome: bool = False) -> list[Node]:
        """Where some rows hold the first text as a value of its own, those that only mention it do not count."""
        anchors = [(each, row_of(each, in_chrome=in_chrome)) for each in self.root.smallest_with(texts[0], whole=True)]
        found = [
            (anchor, row)
            for anchor, row in anchors
            if row and all(row.smallest_with(text, whole=True) for text in texts[1:])
        ]
        exact = [pair for pair in found if exact_first and compare.is_named(texts[0], pair[0].text)]
        return list(dict.fromkeys(row for _, row in exact or found))

    @cached_property
    def tables(self) -> list[list[Node]]:
        """The rows of data of each table."""
        found = [node for node in self.root.walk() if "table" in node.marks and node.zones.isdisjoint(("foot", "row"))]
        rows = [
            [row for row in table.walk() if "row" in row.marks and row.text and _is_data(row, table)] for table in found
        ]
        return [each for each in rows if each] or [[] for _ in found[:1]]

    def values_of(self, label: str, within: Node | None = None) -> list[Node]:
        """The cell under that heading in a row, or else what stands beside each such label."""
        scope = within or self.root
        cells = [cell for cell in scope.walk() if cell.heading] if within else []
        for name in (str, compare.without_note):
            if found := [cell for cell in cells if compare.is_named(label, name(cell.heading))]:
                return found
        labels = [node for node in scope.walk() if node.text and _may_label(node)]
        for name in (str, compare.without_note):
            named = [node for node in labels if _is_label(label, node.text, name(node.text))]
            if found := list(dict.fromkeys(filter(None, (_beside(node, scope) for node in named)))):
                return found
        inline = ((node, compare.after_label(label, node.text)) for node in labels if node.parts == [node])
        return [Node(node.ref, parent=node, children=[value]) for node, value in inline if value]


def _is_data(row: Node, table: Node) -> bool:
    own = next(node for node in row.outwards() if "table" in node.marks) is table
    return own and "foot" not in row.zones and not row.holds("heading") and not _is_notice(row)


def _may_label(node: Node) -> bool:
    in_column = any(outer.heading for outer in node.outwards()) and "foot" not in node.zones
    return len(node.text) < 200 and not in_column and node.zones.isdisjoint(("heading", "toast", "field"))


def _is_label(label: str, text: str, name: str) -> bool:
    """In `Total 3` the figure is the value, and no note."""
    return compare.is_named(label, name) and (text == name or not compare.figures(text[len(name) :]))


def _beside(label: Node, scope: Node) -> Node | None:
    """What follows a label or, as in a card of statistics, stands just above it."""
    outer = next((node for node in label.outwards() if node.parent and node.parent.text != label.text), None)
    if outer is None or outer.parent is None or outer is scope or "control" in outer.marks:
        return None
    parent, index = outer.parent, outer.parent.children.index(outer)
    after, before = parent.children[index + 1 :], parent.children[:index][::-1]
    following = [child for child in after if isinstance(child, Node)][:1]
    if "cell" not in outer.zones and any(node.holds("field") for node in (outer, *following)):
        return None  # It labels a field.
    for side in (after, before):
        if any(isinstance(child, str) and child.strip(" \n\t:：") for child in side):
            return Node(parent.ref, parent=parent, children=list(after if side is after else side[::-1]))
        nearest = next((child for child in side if isinstance(child, Node) and child.text.strip(":：")), None)
        if nearest:
            return None if nearest.holds("table") or len(nearest.parts) > 4 else nearest
    return None
