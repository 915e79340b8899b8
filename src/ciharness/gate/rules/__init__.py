"""The roles that a control can have. To add one, write its rule and give it a line in ROLES."""

import logging
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from ciharness.browser import words
from ciharness.browser.forms import Forms, is_add, is_button, is_save, is_search
from ciharness.browser.selectors import has_testid
from ciharness.browser.snapshot import Widget
from ciharness.browser.words import says
from ciharness.gate.attempt import Attempt, Judgement
from ciharness.gate.rules import applying, buttons, cancelling, deleting, fields, filters, links, lists, saving
from ciharness.gate.rules.frozen import frozen_page
from ciharness.model.app_file import Scope

log = logging.getLogger(__name__)

SORT_MARK = re.compile(r"sort|order(ing|_?by)?=|up-down", re.IGNORECASE)
"""In the icon or the address of a control in a table's heading."""
CHANGES_VIEW = words.words("已[删移]除|[删移]除(?:筛选|条件)", "^trash(?: \\W*\\d+\\W*)?$|remove filters?")
"""It has a word for deleting, and only shows other rows."""
APPLY = re.compile(r"^\W*apply\b(?!.*(?:filter|search|sort|range))", re.IGNORECASE)


@dataclass(frozen=True)
class Setting:
    """What a role may depend on, beside the control itself."""

    forms: Forms
    scope: Scope
    has_rows: bool


@dataclass(frozen=True)
class ControlRole:
    name: str
    fits: Callable[[Widget, Setting], bool]
    own_rule: Callable[[Attempt], Awaitable[Judgement]]
    turn: int
    """Lower turns come first. What hides rows, destroys them or leaves the page comes late."""
    reveal: Callable[[Attempt], Awaitable[object]] = buttons.reveal
    """Repeats as little of the action as brings back the controls that it revealed."""
    per_opener: bool = False
    """Driven again for each control that opens it: one form may both create and edit."""
    wakes: bool = False
    """Its rule can enable it, so it is driven even when it is disabled."""

    async def rule(self, attempt: Attempt) -> Judgement:
        """Its own rule, and the one that holds for every control: the page takes clicks afterwards."""
        outcome = await self.own_rule(attempt)
        if outcome.verdict == "alive" and attempt.seen and (frozen := await frozen_page(attempt)):
            outcome = replace(frozen, others=outcome.others)
        log.debug("%s as %s is %s: %s", attempt.widget.selector, self.name, outcome.verdict, outcome.detail)
        return outcome


def _saves(widget: Widget, setting: Setting) -> bool:
    listed = any(duty.writes and has_testid(widget, duty.testid) for duty in setting.scope.controls)
    may_save = is_save(widget) or is_add(widget) or (listed and is_button(widget))
    return may_save and bool(setting.forms.saved_by(widget))


def _applies(widget: Widget, setting: Setting) -> bool:
    return is_search(widget) and bool(APPLY.search(widget.name)) and bool(setting.forms.fields(widget))


def _deletes(widget: Widget, setting: Setting) -> bool:
    listed = any(duty.deletes and has_testid(widget, duty.testid) for duty in setting.scope.controls)
    named = says(widget, words.DELETE) and (widget.kind != "link" or bool(widget.row))
    return not widget.is_field and (listed or (named and (bool(widget.row) or not CHANGES_VIEW.search(widget.name))))


def _pages(widget: Widget, setting: Setting) -> bool:
    named = says(widget, words.PAGING) and setting.has_rows and not widget.form and not widget.layer
    return not widget.is_field and widget.kind != "link" and (widget.pager or named)


def _sorts(widget: Widget, _: Setting) -> bool:
    named = words.SORT.search(f"{widget.name} {words.spaced(widget.testid)}") or words.ARROW.search(widget.name)
    marked = widget.order or SORT_MARK.search(f"{widget.classes} {widget.href.partition('?')[2]}")
    may_sort = is_button(widget) or widget.kind == "link"
    return widget.kind == "sort" or (may_sort and widget.header and bool(named or marked))


def _named(meaning: words.Meaning) -> Callable[[Widget, Setting], bool]:
    return lambda widget, _: widget.kind in ("button", "pointer") and says(widget, meaning)


def _kind(*kinds: str) -> Callable[[Widget, Setting], bool]:
    return lambda widget, _: widget.kind in kinds


# The first that fits is the control's role.
ROLES = (
    ControlRole("logout", lambda widget, _: not widget.is_field and says(widget, words.LOGOUT), buttons.press, 99),
    ControlRole("pager", _pages, lists.turn_page, 35, lists.reveal_page),
    ControlRole("sort", _sorts, lists.sort, 15),
    ControlRole("tab", _kind("tab"), lists.switch_tab, 55),
    ControlRole("save", _saves, saving.save, 10, saving.reveal, per_opener=True, wakes=True),
    ControlRole("delete", _deletes, deleting.delete, 70, wakes=True),
    ControlRole("link", _kind("link"), links.follow, 80),
    ControlRole("menu", lambda widget, _: widget.shell and not widget.is_field, buttons.press, 85),
    ControlRole("apply", _applies, applying.apply, 39, wakes=True),
    ControlRole("search", lambda widget, _: is_search(widget), filters.search, 39, wakes=True),
    ControlRole("reset", _named(words.RESET), buttons.reset, 50, wakes=True),
    ControlRole("cancel", _named(words.CANCEL), cancelling.cancel, 30),
    ControlRole("toggle", _kind("checkbox", "radio"), fields.toggle, 38, fields.reveal),
    ControlRole("field", lambda widget, _: widget.is_field, fields.enter, 40, fields.reveal),
    ControlRole("button", lambda widget, _: True, buttons.press, 20, wakes=True),
)


def role_of(widget: Widget, setting: Setting) -> ControlRole:
    role = next(role for role in ROLES if role.fits(widget, setting))
    log.debug(
        "%s has the role %s: a %s called %r, in a row: %s, with %d fields",
        *(widget.selector, role.name, widget.kind, widget.label, bool(widget.row), len(setting.forms.fields(widget))),
    )
    return role
