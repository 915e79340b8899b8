"""What the browser saw. Every decision of the gate is a function of these records."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal
from urllib.parse import unquote_plus, urlsplit

from ciharness.browser.reading_posts import only_reads

FieldKind = Literal["text", "select", "picker", "checkbox", "radio", "slider", "file"]
WidgetKind = FieldKind | Literal["button", "link", "tab", "sort", "pointer", "double-click"]
FIELD_KINDS = frozenset({"text", "select", "picker", "checkbox", "radio", "slider", "file"})
HUGE_ROWS = 1000
NO_ANSWER = "no answer"
"""The failure of a request that was still open when the wait ended."""


@dataclass
class Widget:
    """One control on one screen. A ref names an element for as long as it stays in the page; 0 is none."""

    ref: int
    kind: WidgetKind
    tag: str = "button"
    name: str = ""
    testid: str = ""
    id: str = ""
    classes: str = ""
    role: str = ""
    """Its ARIA role, where that tells more than its classes do."""
    icon: str = ""
    handler: int = 0
    """In a row, stands for the code that it runs."""
    wired: bool = False
    """Its attributes ask some script to bring it to life."""
    type: str = ""
    ancestors: list[int] = field(default_factory=list)
    """Innermost first."""
    form: int = 0
    row: int = 0
    listing: int = 0
    """Where the list that holds its row stands in the page."""
    slot: int = 0
    cell: int = -1
    layer: int = 0
    """The dialog, drawer or menu that it is in."""
    disabled: bool = False
    shell: bool = False
    pager: bool = False
    hover: bool = False
    """It shows only under the mouse."""
    toast: bool = False
    header: bool = False
    order: Literal["", "ascending", "descending"] = ""
    """What its arrow shows."""
    menu: bool = False
    active: bool = False
    folds: bool = False
    """Its markup says that it shows and hides a part of the page."""
    handled: bool = False
    """More than the cursor promises a click: a handler, or the look of a link."""
    chip: str = ""
    """The text of the tag that it is the cross of."""
    href: str = ""
    value: str = ""
    placeholder: str = ""
    readonly: bool = False
    limits: dict[str, str] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    """Who wrote it, innermost first, as the framework spells them."""
    field: str = ""
    """Its `name` attribute."""
    named_by_data: bool = False
    key: str = ""
    """The same on every screen, and in every row that repeats the control."""
    selector: str = ""

    @property
    def is_switch(self) -> bool:
        """As against a box that is ticked to pick something."""
        return "switch" in self.classes.lower()

    @property
    def is_field(self) -> bool:
        return self.kind in FIELD_KINDS

    @property
    def label(self) -> str:
        shown = self.value if self.kind == "select" else self.icon
        return self.name or self.placeholder or self.testid or self.field or shown or self.role or self.kind


@dataclass
class Line:
    text: str
    ref: int = 0
    slot: int = 0
    """Its place in the page's structure, which outlives its element."""
    row: int = 0
    layer: int = 0
    zone: Literal["", "tooltip", "popup", "toast", "shell", "code", "pager", "control"] = ""
    alarm: bool = False
    """Styled as an error or a warning."""
    header: str = ""
    listing: int = 0
    """Where the list that holds its row stands in the page."""
    caption: str = ""
    """The words around it, if it is a figure that stands alone."""


@dataclass
class Screen:
    url: str = ""
    document: int = 0
    title: str = ""
    lines: list[Line] = field(default_factory=list)
    widgets: list[Widget] = field(default_factory=list)
    layers: list[int] = field(default_factory=list)
    modal: bool = False
    routed: bool = False
    """The router says that it has a route for this address, whatever it warned of on the way."""
    stubs: list[tuple[str, int]] = field(default_factory=list)
    storage: str = ""
    focus: int = 0
    pictures: int = 0
    frames: int = 0
    rows_beyond: int = 0
    """Rows of long lists that were read as text only."""
    text_beyond: str = ""
    build_error: str = ""

    @property
    def is_huge(self) -> bool:
        return self.rows_beyond > HUGE_ROWS

    @cached_property
    def reachable(self) -> list[Widget]:
        return [widget for widget in self.widgets if widget.layer or not self.modal]

    @cached_property
    def distinct(self) -> dict[str, Widget]:
        """One reachable control for each key: the first that is enabled, if any is."""
        found: dict[str, Widget] = {}
        for widget in self.reachable:
            if found.setdefault(widget.key, widget).disabled:
                found[widget.key] = widget
        return found

    @cached_property
    def rows(self) -> dict[int, str]:
        """The text of each row, in page order. The one row that says a table is empty is among them."""
        rows: dict[int, str] = {}
        for line in self.lines:
            if line.row:
                rows[line.row] = f"{rows.get(line.row, '')} {line.text}".strip()
        return rows

    @cached_property
    def content(self) -> list[str]:
        """The text that is the route's own, and no passing message."""
        return [line.text for line in self.lines if line.zone in ("", "code", "control")]

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def instances(self, key: str) -> list[Widget]:
        return [widget for widget in self.reachable if widget.key == key]

    def current(self, widget: Widget) -> Widget | None:
        """The same control on this screen, though its element may have been replaced."""
        twins = [other for other in self.widgets if other.key == widget.key]
        return (
            next((other for other in self.widgets if other.ref == widget.ref), None)
            or next((other for other in twins if other.slot == widget.slot), None)
            or next(iter(twins), None)
        )


@dataclass
class Exchange:
    method: str
    url: str
    kind: str = "fetch"
    """The browser's resource type."""
    sent: str = ""
    status: int | None = None
    answer: str = ""
    failure: str = ""
    stopped: bool = False
    """The gate did not let it out: it went to another origin, or would have written to live data."""

    @property
    def is_call(self) -> bool:
        return self.kind in ("fetch", "xhr", "document")

    @property
    def writes(self) -> bool:
        return self.method not in ("GET", "HEAD", "OPTIONS") and not (
            self.method == "POST" and only_reads(self.path, self.sent)
        )

    @property
    def refused(self) -> bool:
        return self.status is not None and 400 <= self.status < 500

    @property
    def path(self) -> str:
        return urlsplit(self.url).path

    def carries(self, value: str) -> bool:
        return bool(value) and (value in self.sent or value in unquote_plus(f"{self.url} {self.sent}"))

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


@dataclass(frozen=True)
class PageError:
    name: str
    message: str
    stack: str = ""
    caught: bool = False
    """The app caught it, and only logged it."""
    on_arrival: bool = False
    """A new document threw it."""


@dataclass
class Observation:
    """One action, or one page load, and all that followed from it."""

    actor: Widget | None
    before: Screen
    shown: Screen
    """Before the long timers ran, so with the messages that they take away."""
    after: Screen
    exchanges: list[Exchange] = field(default_factory=list)
    errors: list[PageError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    events: list[tuple[str, str]] = field(default_factory=list)
    """Effects outside the DOM, as kind and detail."""
    restyled: Literal["", "own", "group", "page"] = ""
    """How far the look changed: the control's own, that of the options beside it, or beyond."""
    typed: tuple[str, ...] = ()
    """Values that the gate made up and entered before this action."""
    logged_in: bool = False
    still_told: bool = False
    """The page's answer to an earlier, refused attempt is still there, so it need not say it again."""
    redrawn: bool = False
    """Part of the page was written again, if only with the same content."""
    is_direct: bool = True
    """The actor itself was used, and not fields around it."""
    kept_out: tuple[str, ...] = ()
    """The scripts of this page that the gate stopped, at any time since it loaded."""

    @property
    def calls(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.is_call]

    @property
    def new_lines(self) -> list[Line]:
        old = {line.text for line in self.before.lines}
        fresh = {line.text: line for line in (*self.shown.lines, *self.after.lines) if line.text not in old}
        return list(fresh.values())

    @property
    def new_layers(self) -> list[int]:
        return [layer for layer in self.after.layers if layer not in self.before.layers]

    def details(self, *kinds: str) -> Iterable[str]:
        return (detail for kind, detail in self.events if kind in kinds)

    def then(self, later: "Observation") -> "Observation":
        """Two steps of one action, such as a click and its confirmation."""
        return Observation(
            self.actor,
            self.before,
            later.shown,
            later.after,
            self.exchanges + later.exchanges,
            self.errors + later.errors,
            self.warnings + later.warnings,
            self.events + later.events,
            later.restyled or self.restyled,
            self.typed,
            redrawn=self.redrawn or later.redrawn,
            kept_out=later.kept_out,
        )
