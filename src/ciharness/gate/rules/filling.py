"""Giving every field of a form a value of its own."""

import contextlib
from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass, field, replace

from ciharness.browser import words
from ciharness.browser.actions import NO_CHOICE
from ciharness.browser.forms import Forms, distance, is_button
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.browser.values import Input, entry_for
from ciharness.gate.attempt import Attempt
from ciharness.gate.checks.listing import plain
from ciharness.gate.checks.persistence import sent_as, sent_pairs

MOST_FIELDS = 80
MOST_TICKS = 4
REPEATS = words.words("请?(?:确认|再次输入|重复)", "confirm(?:ation)?|repeat|re-?(?:enter|type)|again")
ASIDE = words.words("请|输入|您的|新|地址|号码?", "please|enter|your|the|new|address|number|required|optional")


@dataclass
class Filling:
    """One pass over a form. Choosing in one field may bring others, so the form is read again until none is new."""

    attempt: Attempt
    fields: Callable[[Screen], list[Widget]]
    value_set: int = 0
    originals: dict[int, str] = field(default_factory=dict)
    """By slot, what the fields held before the first pass."""
    repeat: int = 0
    """How often the form was saved already."""
    sparing: bool = False
    """It keeps what the form holds, but for one text."""
    one_text: bool = False
    """It leaves even the empty fields alone, but for those whose keys are in `unproved`."""
    unproved: Container[str] = ()
    entries: dict[int, Input] = field(default_factory=dict)
    unfilled: list[Widget] = field(default_factory=list)
    saved: list[Input] = field(default_factory=list)
    """What the form held when its button was pressed, and `pressed` what followed."""
    pressed: Observation | None = None
    _visited: set[int] = field(default_factory=set)
    _positions: Counter[str] = field(default_factory=Counter)

    async def run(self) -> None:
        actions = self.attempt.actions

        async def fill_all() -> None:
            while len(self._visited) < MOST_FIELDS and (fresh := self._fresh()):
                for widget in fresh:
                    self._visited.add(widget.ref)
                    await self._fill(widget, fresh)
                await actions.tab.call("blur")
                await actions.tab.call("quiet", 0, 450)
                await actions.tab.read()

        seen = await actions.during(None, fill_all)
        self.attempt.entries = list(self.entries.values())
        # An exception in a change handler is the form's fault, whichever field it was.
        seen.actor, seen.restyled = self.attempt.widget, ""
        seen.before = seen.after if not seen.errors else seen.before
        self.attempt.own(seen)

    def held(self) -> list[Input]:
        """The entries as the form holds them now. A page may tidy a value, or work it out from others."""
        now = {widget.ref: widget for widget in self.attempt.screen.widgets}
        kept = []
        for entry in self.entries.values():
            widget = now.get(entry.widget.ref)
            if widget and entry.widget.kind == "text" and entry.trace != "none" and widget.value != entry.value:
                if widget.value not in ("", entry.widget.value):
                    kept.append(Input(entry.widget, widget.value.replace(",", ""), entry.trace))
            elif widget and not widget.disabled:
                kept.append(entry)
        return kept

    def _fresh(self) -> list[Widget]:
        usable = (w for w in self.fields(self.attempt.screen) if not w.disabled and not w.readonly)
        # A field that is built anew at each key is still the one that was typed into.
        typed = {(each.widget.key, each.widget.slot) for each in self.entries.values() if each.widget.kind == "text"}
        return [w for w in usable if w.ref not in self._visited and not (w.value and (w.key, w.slot) in typed)]

    def _spares(self, widget: Widget, form: list[Widget]) -> bool:
        if widget.key in self.unproved:
            return False
        if self.one_text:
            return (
                any(entry.trace == "text" for entry in self.entries.values())
                or widget.kind != "text"
                or entry_for(self.attempt.wish(widget), widget.value).trace != "text"
            )
        if not self.sparing:
            return False
        if widget.kind == "checkbox":
            return not self.repeat
        if widget.kind == "radio":
            return any(other.kind == "radio" and other.value and same_group(widget, other, form) for other in form)
        if not widget.value or (widget.kind == "select" and NO_CHOICE.search(widget.value)):
            return False
        if widget.kind != "text":
            return True
        return not self.repeat and any(entry.trace == "text" for entry in self.entries.values())

    async def _fill(self, widget: Widget, form: list[Widget]) -> None:
        original = self.originals.setdefault(widget.slot, widget.value)
        if self._spares(widget, form):
            return
        if widget.kind in ("radio", "checkbox") and not self._should_click(widget, form):
            if widget.kind == "checkbox" and widget.value:
                self.entries[widget.ref] = Input(widget, "on", "flag")
            return
        sort = widget.key if widget.kind == "select" else widget.type or widget.kind
        wish = self.attempt.wish(widget, self._positions[sort], self.value_set, self.repeat)
        self._positions[sort] += 1
        entry = None
        with contextlib.suppress(Unreachable):
            if earlier := self._repeated_by(widget):
                await self.attempt.actions.type(widget, earlier.value)
                entry = replace(earlier, widget=widget)
            else:
                entry = await self.attempt.actions.enter(wish, original)
            if widget.kind == "select" and widget.tag == "select":
                await self.attempt.actions.tab.call("quiet", 0, 0, 1)  # The next list may depend on this choice.
        if entry:
            self.entries[widget.ref] = entry
        else:
            self.unfilled.append(widget)

    def _repeated_by(self, widget: Widget) -> Input | None:
        """The entry that a field such as “Confirm email” asks for once more."""
        label = widget.name or widget.placeholder
        if widget.kind != "text" or not REPEATS.search(label):
            return None
        subject = _subject(label)
        typed = (each for each in reversed(self.entries.values()) if each.widget.kind == "text")
        alike = (each for each in typed if each.widget.type == widget.type)
        return next((e for e in alike if widget.type == "password" or _subject(e.widget.label) == subject != ""), None)

    def _should_click(self, widget: Widget, form: list[Widget]) -> bool:
        clicked = [entry.widget for entry in self.entries.values() if entry.widget.kind == widget.kind]
        if widget.kind == "checkbox":
            return not widget.value and not widget.header and len(clicked) < MOST_TICKS
        return not widget.value and not any(same_group(widget, other, form) for other in clicked)


def _subject(label: str) -> str:
    """What a label asks for: “Your email address” and “Confirm email” ask for the same."""
    return plain(ASIDE.sub(" ", REPEATS.sub(" ", label))).replace("e mail", "email")


def same_group(radio: Widget, other: Widget, among: list[Widget]) -> bool:
    if radio.field and other.field:
        return radio.field == other.field
    closest = min(
        (distance(radio, each) for each in among if each.kind == "radio" and each.ref != radio.ref), default=0
    )
    return other.kind == "radio" and distance(radio, other) <= closest


def fields_of(button: Widget) -> Callable[[Screen], list[Widget]]:
    def find(screen: Screen) -> list[Widget]:
        now = screen.current(button)
        return Forms(screen).saved_by(now) if now else []

    return find


def option_buttons(save: Widget, screen: Screen) -> list[list[Widget]]:
    """A form's choices that are made of buttons, such as stars, time slots or cards. Each list is one choice."""
    fields = Forms(screen).saved_by(save)
    reach = max((distance(save, field) for field in fields), default=-1)
    jobs = (words.SAVE, words.CONFIRM, words.ADD, words.CANCEL, words.RESET, words.DELETE, words.EDIT, words.SEARCH)
    groups: dict[tuple[str, int], list[Widget]] = {}
    for widget in screen.reachable:
        is_inside = widget.form == save.form if save.form else distance(save, widget) <= reach and widget.cell < 0
        submits = widget.form and widget.type == "submit"
        is_free = is_button(widget) and not (widget.disabled or submits or any(words.says(widget, job) for job in jobs))
        if is_inside and is_free and widget.layer == save.layer and not widget.shell:
            groups.setdefault((widget.tag, next(iter(widget.ancestors), 0)), []).append(widget)
    return [group for group in groups.values() if len(group) > 1]


def fields_near(button: Widget) -> Callable[[Screen], list[Widget]]:
    """The closest fields, for a button that has none of its own."""

    def find(screen: Screen) -> list[Widget]:
        now = screen.current(button) or button
        fields = [
            widget
            for widget in screen.reachable
            if widget.is_field and widget.layer == now.layer and not widget.pager and widget.row in (0, now.row)
        ]
        if in_form := [widget for widget in fields if now.form and widget.form == now.form]:
            return in_form
        closest = min((distance(now, widget) for widget in fields), default=0)
        return [widget for widget in fields if distance(now, widget) == closest]

    return find


async def give(attempt: Attempt, value_set: int) -> tuple[Input | None, Observation]:
    """Gives the attempt's own field a value, and watches what follows."""
    widget, actions = attempt.now(), attempt.actions
    given: list[Input | None] = []

    async def act() -> None:
        given.append(await actions.enter(attempt.wish(widget, value_set=value_set), widget.value))

    before, attempt.row = attempt.context.session.site.dump(), attempt.row_of(widget)
    seen = await actions.during(widget, act)
    attempt.compare(before)
    entry, now = given[0], seen.after.current(widget)
    if entry and entry.trace == "text" and now and now.value not in ("", widget.value, entry.value[:1]):
        entry = replace(entry, value=now.value)  # The page may tidy what is typed.
    attempt.entries = [entry] if entry else []
    return entry, attempt.own(seen)


def carried(entries: list[Input], seen: Observation) -> bool:
    """Whether the action took one of the values along: into a request, the page, the address or storage."""
    said = (
        [detail for _, detail in seen.events]
        + [line.text for line in seen.new_lines]
        + [seen.after.url, seen.after.storage]
    )
    values = [entry.label or entry.value for entry in entries if entry.trace != "flag"]
    sent = any(sent_as(entry, sent_pairs(seen.calls)) for entry in entries if entry.trace != "flag")
    return sent or any(len(value) > 1 and value in text for value in values for text in said)
