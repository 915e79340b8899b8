"""One attempt at one control: what a rule is given to work with, and what it answers."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from ciharness.browser import words
from ciharness.browser.actions import Actions
from ciharness.browser.effects import Noise, effects, left_page, messages
from ciharness.browser.forms import is_button, is_save
from ciharness.browser.page import Unreachable
from ciharness.browser.selectors import has_testid
from ciharness.browser.session import Session
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.browser.values import Input, ValueRequest, column_for
from ciharness.database.schema import Column
from ciharness.gate.checks.faults import Fault, error_fault
from ciharness.gate.checks.held import Collections, held_records
from ciharness.gate.checks.listing import Records
from ciharness.gate.checks.persistence import RowChange, Tables, Write, changes
from ciharness.gate.site import Site
from ciharness.messages import joined, message
from ciharness.model.app_file import Duty, Scope
from ciharness.model.verdict import HardKind

ControlVerdict = Literal["alive", "dead", "inconclusive", "not-driven"]
MOST_ROWS_TRIED = 6
GO_ON = words.words("^放弃", "^continue$|^discard")


@dataclass(frozen=True)
class GapNote:
    """Something about a control that could not be proved."""

    sort: str
    """Goes into the gap's id."""
    reason: str
    blocking: bool = False


@dataclass(frozen=True)
class Judgement:
    verdict: ControlVerdict
    detail: str
    fault: Fault | None = None
    others: tuple[tuple[Widget, ControlVerdict, str], ...] = ()
    """What was learnt of other controls on the way, such as the fields of a form."""
    retry: bool = False
    """A clean page may settle it."""
    gaps: tuple[GapNote, ...] = ()


def alive(detail: str | list[str]) -> Judgement:
    return Judgement("alive", detail if isinstance(detail, str) else joined(detail[:3], "commas"))


def unsure(detail: str, *, retry: bool = False) -> Judgement:
    return Judgement("inconclusive", detail, retry=retry)


def accuse(control: Widget, kind: HardKind, expected: str, actual: str, *, backend: bool = False) -> Judgement:
    return Judgement("dead", actual, Fault(kind, expected, actual, control, side="backend" if backend else "frontend"))


@dataclass
class ClickedRow:
    """The row whose control was clicked last. A menu or a form that it opened is about that row."""

    key: str = ""
    text: str = ""


@dataclass(frozen=True)
class RouteContext:
    """What all attempts on one route share."""

    session: Session[Site]
    scope: Scope
    columns: Mapping[str, tuple[Column, list[str]]]
    noise: Noise = field(default_factory=Noise)
    opened: Screen = field(default_factory=Screen)
    """The route as it loaded."""
    working: set[str] = field(default_factory=set)
    """The keys of search buttons that were seen to work, so that a field they ignore is the one at fault."""
    clicked: ClickedRow = field(default_factory=ClickedRow)
    route_of: Callable[[str], str] | None = None
    """In a crawl, the route of an address."""


@dataclass
class Attempt:
    context: RouteContext
    widget: Widget
    careful: bool = False
    """This is the confirmation, in a fresh context: every precondition is worth trying."""
    opener: Widget | None = None
    """The control that revealed this one."""
    seen: list[Observation] = field(default_factory=list)
    """The actions that are this control's own. Their errors are findings, and what they reveal is explored."""
    borrowed: set[str] = field(default_factory=set)
    """The keys of controls that some other control revealed meanwhile."""
    entries: list[Input] = field(default_factory=list)
    confirmer: Widget | None = None
    written: list[RowChange] = field(default_factory=list)
    before: Tables = field(default_factory=dict)
    """The database before the last action that was compared, as `tables` is after it."""
    tables: Tables = field(default_factory=dict)
    row: str = ""
    """The text of the row that the last compared action was about."""
    elsewhere: list[Fault] = field(default_factory=list)
    """What the pages that it led to threw as they loaded."""
    held: Mapping[str, Collections] = field(default_factory=dict)
    """Where there is no database, the page's `state` and what was `derived` from it, as the attempt began."""

    @property
    def records(self) -> Records:
        """What a list is held to: the database, or else the page's own state."""
        return self.context.session.site.records() if self.has_database else self._held_records

    @cached_property
    def _held_records(self) -> Records:
        return held_records({name: rows for part in self.held.values() for name, rows in part.items()})

    @property
    def actions(self) -> Actions:
        return Actions(self.context.session.tab)

    @property
    def screen(self) -> Screen:
        return self.context.session.tab.screen

    @property
    def has_database(self) -> bool:
        return self.context.session.site.data is not None

    def duty_of(self, widget: Widget | None) -> Duty | None:
        return next((duty for duty in self.context.scope.controls if widget and has_testid(widget, duty.testid)), None)

    @property
    def duty(self) -> Duty | None:
        """What the app file asks of this control, of its confirmation or of the control that opened its dialog."""
        opener = self.opener if is_save(self.widget) or words.says(self.widget, words.DELETE) else None
        duties = (self.duty_of(widget) for widget in (self.widget, self.confirmer, opener))
        return next((duty for duty in duties if duty and (duty.writes or duty.deletes)), None)

    @property
    def culprit(self) -> Widget:
        """Who is blamed for what a click and its confirmation did together."""
        if self.confirmer and not self.duty_of(self.widget) and self.duty_of(self.confirmer):
            return self.confirmer
        return self.widget

    def now(self, widget: Widget | None = None) -> Widget:
        if found := self.screen.current(widget or self.widget):
            return found
        raise Unreachable(message("browser.unreachable.gone"))

    def instances(self) -> Iterator[Widget]:
        """The control, and then the same one in other rows, where it may have more to do."""
        first = self.now()
        enabled = [widget for widget in self.screen.instances(first.key) if widget.row and not widget.disabled]
        if len(enabled) > 2 and first.ref == enabled[0].ref and not first.layer:
            first = enabled[1]  # The first row would hide a control that always acts on the first.
        yield first
        tried = {first.slot}
        while len(tried) < MOST_ROWS_TRIED:
            others = (w for w in self.screen.instances(first.key) if w.slot not in tried and not w.disabled)
            if (other := next(others, None)) is None:
                return
            tried.add(other.slot)
            yield other

    def effects(self, seen: Observation) -> list[str]:
        return effects(seen, self.context.noise, tooltips=self.careful)

    def own(self, seen: Observation) -> Observation:
        seen.typed = tuple(entry.value for entry in self.entries)
        refused = (earlier for earlier in self.seen if any(call.refused for call in earlier.calls))
        seen.still_told = any(text in seen.shown.text for earlier in refused for text in messages(earlier))
        seen.logged_in = self.context.session.account is not None
        self._set_aside_arrival_errors(seen)
        self.seen.append(seen)
        return seen

    def _set_aside_arrival_errors(self, seen: Observation) -> None:
        """One old exception would otherwise accuse every form that leads to its page, and hide what they saved."""
        if self.context.route_of is None or not left_page(seen):
            return
        if fault := error_fault(replace(seen, actor=None, errors=[each for each in seen.errors if each.on_arrival])):
            self.elsewhere.append(replace(fault, route=self.context.route_of(seen.after.url)))
            seen.errors = [each for each in seen.errors if not each.on_arrival]

    def wish(self, widget: Widget, position: int = 0, value_set: int = 0, repeat: int = 0) -> ValueRequest:
        session, columns = self.context.session, self.context.columns
        column = column_for(widget, {name: facts[0] for name, facts in columns.items()})
        known = columns[words.spaced(column.name)][1] if column else []
        password = session.site.app.accounts[session.account].password if session.account else ""
        return ValueRequest(widget, next(session.serials), position, value_set, column, known, password, repeat)

    async def prepare(self, widget: Widget) -> Observation:
        """Clicks another control, to give this one something to do."""
        self._note_row(self.now(widget))
        seen = await self.actions.click(self.now(widget))
        self.borrowed |= seen.after.distinct.keys() - seen.before.distinct.keys()
        return seen

    async def click(self, widget: Widget | None = None) -> Observation:
        target, actions = self.now(widget), self.actions
        self._note_row(target)
        if self.careful and not target.hover and not target.menu:  # Then a tooltip is no effect of the click.
            hovered = await actions.during(target, lambda: actions.hover(target))
            if hovered.new_layers:
                return self.own(hovered)
        return self.own(await actions.click(self.now(target)))

    async def commit(self, widget: Widget | None = None, *, key: str = "") -> Observation:
        """Clicks (or presses a key), agrees if asked “are you sure?”, and notes what the database did."""
        site = self.context.session.site
        before, self.row = site.dump(), self.row_of(self.now(widget))
        seen = self.own(await self.actions.key(key, widget)) if key else await self.click(widget)
        self.confirmer = confirmation(seen)
        if self.confirmer:
            confirmed = await self.actions.click(self.confirmer)
            if not effects(confirmed, self.context.noise):
                raise DeadConfirmation(self.confirmer)
            # The click may have been in another row than the first.
            confirmed.actor = seen.actor if self.culprit is self.widget and not key else self.culprit
            seen = seen.then(self.own(confirmed))
        self.compare(before)
        return seen

    def row_of(self, widget: Widget) -> str:
        """The text of its own row, or of the row that opened its menu or form."""
        clicked, screen = self.context.clicked, self.screen
        opened = self.opener is not None and (widget.layer or self.opener.key == clicked.key)
        if not widget.row:
            return clicked.text if opened else ""
        edited = [entry.widget for entry in self.entries if entry.widget.row == widget.row]
        fields = edited or [other for other in screen.widgets if other.row == widget.row]
        return " ".join([screen.rows.get(widget.row, ""), *(each.value for each in fields if each.kind == "text")])

    def _note_row(self, target: Widget) -> None:
        if not target.layer:
            text = self.screen.rows.get(target.row, "")
            self.context.clicked.key, self.context.clicked.text = target.key, text

    def write(self, seen: Observation) -> Write:
        """The record of the last action that was compared."""
        return Write(self.before, self.tables, self.context.session.site.schema, seen.calls, seen.after.text)

    def compare(self, before: Tables) -> None:
        site = self.context.session.site
        self.before, self.tables = before, site.dump()
        self.written = changes(before, self.tables, site.schema)


class DeadConfirmation(Exception):
    def __init__(self, button: Widget) -> None:
        self.button = button


def confirmation(seen: Observation) -> Widget | None:
    """The button that agrees, where an action led to a question and to nothing that needs filling in."""
    if not seen.after.layers or seen.after.layers[-1] not in seen.new_layers:
        return None
    inside = [widget for widget in seen.after.reachable if widget.layer == seen.after.layers[-1]]
    if len(inside) > 4 or any(widget.is_field or widget.menu or widget.row for widget in inside):
        return None
    buttons = [widget for widget in inside if is_button(widget) and not widget.disabled]
    agreeing = [widget for widget in buttons if not words.says(widget, words.CANCEL)]
    meanings = (words.CONFIRM, words.DELETE, words.CHANGE_STATE, words.LOGOUT, GO_ON)
    asks = len(agreeing) < len(buttons) or len(buttons) == 2
    return next((w for w in reversed(agreeing) if asks and any(words.says(w, meaning) for meaning in meanings)), None)
