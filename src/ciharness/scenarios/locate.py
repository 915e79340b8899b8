"""Finds the one control or field that a name means."""

import re
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, Literal

from playwright.async_api import Locator

from ciharness.browser import words
from ciharness.browser.forms import distance
from ciharness.browser.page import Tab
from ciharness.browser.snapshot import Screen, Widget
from ciharness.messages import message
from ciharness.scenarios import compare
from ciharness.scenarios.page_checks import nearest
from ciharness.scenarios.stops import Unbound
from ciharness.scenarios.view import Node, View, row_of

_ROLES: tuple[Literal["button", "link", "tab", "menuitem", "checkbox", "radio", "switch"], ...]
_ROLES = ("button", "link", "tab", "menuitem", "checkbox", "radio", "switch")
_SIGNS = "[^0-9A-Za-z\u00c0-\u1fff\u3040-\u9fff\uac00-\ud7af]*"
_CHAINS = """elements => elements.map(element => {
  const refs = [];
  for (let node = element; node; node = node.parentElement) refs.push(__ciharnessRef(node));
  return refs;
})"""
_PROMPT = re.compile(r"^(?:请(?:输入|选择|填写)|(?:please )?(?:enter|select|choose|pick) (?:an? |the |your )?)", re.I)
_MENU = re.compile(r"更多(?:操作)?|操作|[.…⋯⋮·]+|(?:open )?(?:more|menu|actions|options)(?: actions| options)?", re.I)
_MENU_ICON = re.compile("ellipsis|more|dots", re.IGNORECASE)
UNNAMED_FIELD = "Text field"
UNNAMED_BUTTON = "Unnamed button"
_QUESTION = re.compile(r"[?？]|are you sure|cannot be undone|确定要|确认要|是否", re.IGNORECASE)


def _pattern(name: str) -> re.Pattern[str]:
    """The whole name, whatever icons and marks stand around it. Ant Design spaces out two Chinese characters."""
    letters = r"\s*".join(re.escape(letter) for letter in name if not letter.isspace())
    return re.compile(f"^{_SIGNS}{letters}{_SIGNS}$".replace("/", r"\/"), re.IGNORECASE)


async def _widgets_at(tab: Tab, locator: Locator, *, fields: bool) -> list[Widget]:
    """The controls that Playwright found, each as the widget that it is or is a part of."""
    chains: Any = await tab.within(locator.evaluate_all(_CHAINS), tab.limits.hang)
    known = {widget.ref: widget for widget in tab.screen.widgets}
    found = []
    for chain in chains:
        owners = [known[ref] for ref in chain[:5] if ref in known and (known[ref].is_field or not fields)]
        if owners and (owners[0].ref == chain[0] or owners[0].kind != "pointer"):
            found.append(owners[0])
        elif not fields:
            layer = next((ref for ref in chain if ref in tab.screen.layers), 0)
            found.append(Widget(chain[0], "button", ancestors=chain[1:], layer=layer))
    return found


def _narrowed(found: list[Widget], *preferences: Callable[[Widget], object]) -> list[Widget]:
    for preference in preferences:
        found = [widget for widget in found if preference(widget)] or found
    return list({widget.ref: widget for widget in found}.values())


def _reachable(screen: Screen, found: Sequence[Widget]) -> list[Widget]:
    return [widget for widget in found if widget.layer or not screen.modal]


def _on_top(screen: Screen) -> Callable[[Widget], bool]:
    return lambda widget: bool(screen.layers) and widget.layer == screen.layers[-1]


def _is_in(widget: Widget, rows: Sequence[Node], view: View) -> bool:
    node = view.nodes.get(widget.ref)
    around = {outer.ref for outer in node.outwards()} if node else set(widget.ancestors)
    return any(row.ref in around for row in rows)


def icon_name(widget: Widget) -> str:
    """The name that a control goes by if it shows only an icon."""
    if widget.name or widget.is_field:
        return ""
    if words.says(widget, words.DELETE):
        return "Delete"
    if words.says(widget, words.EDIT):
        return "Edit"
    icon = re.sub(r"-\d+$", "", words.ICONS.get(widget.icon, widget.icon)).replace("-", " ").capitalize()
    return icon or (UNNAMED_BUTTON if widget.row and widget.kind == "button" else "")


async def controls(tab: Tab, view: View, name: str, rows: Sequence[Node] | None) -> list[Widget]:
    """By role and accessible name or by visible text. Else as `Open` in `Open (3)`, by a card's title or an icon."""
    screen = tab.screen
    by_role = reduce(Locator.or_, (tab.page.get_by_role(role, name=_pattern(name)) for role in _ROLES))
    pressable = [widget for widget in screen.widgets if not widget.is_field or widget.kind in ("checkbox", "radio")]
    clickable = {widget.ref: widget for widget in pressable}
    titles: list[Widget] = []
    mentions: list[Widget] = []
    for part in (part for part in view.root.parts if compare.is_named(name, part.text)):
        if card := next((node for node in part.outwards() if node.ref in clickable), None):
            owner = clickable[card.ref]
            is_title = part is next((each for each in card.parts if any(map(str.isalpha, each.text))), None)
            (titles if is_title else mentions).append(
                Widget(
                    part.ref, "button", name=name, ancestors=owner.ancestors, layer=owner.layer, disabled=owner.disabled
                )
            )
    tiers = (
        await _widgets_at(tab, by_role, fields=False) + [w for w in pressable if compare.is_named(name, w.name)],
        [w for w in pressable if compare.is_named(name, compare.without_note(w.name))],
        titles,
        mentions,
        [w for w in pressable if (icon := icon_name(w)) and compare.is_named(name, icon)],
    )
    for tier in tiers:
        if found := [widget for widget in _reachable(screen, tier) if rows is None or _is_in(widget, rows, view)]:
            return found
    return []


def row_menus(screen: Screen, view: View, rows: Sequence[Node]) -> list[Widget]:
    buttons = (widget for widget in screen.reachable if not widget.is_field and _is_in(widget, rows, view))
    return [each for each in buttons if _MENU.fullmatch(each.name) or _MENU_ICON.search(each.icon)]


def the_control(screen: Screen, view: View, name: str, found: list[Widget], filled: Widget | None) -> Widget:
    """The same button twice on a page is one choice. The same button in two rows is not."""
    found = _narrowed(
        found,
        _on_top(screen),
        lambda widget: not any(widget.ref in other.ancestors for other in found),
        lambda widget: not widget.shell,
    )
    rows = {widget.ref: row_of(view.nodes[widget.ref]) if widget.ref in view.nodes else None for widget in found}
    if filled and len(found) > 1:
        least = min(distance(filled, widget) for widget in found)
        found = _narrowed(found, lambda widget: distance(filled, widget) == least)
    found = _narrowed(found, lambda widget: not (rows[widget.ref] or widget.row))
    may_differ = name == UNNAMED_BUTTON or len({rows[widget.ref] or widget.row for widget in found}) > 1
    if may_differ and len({widget.href or widget.ref for widget in found}) > 1:
        raise Unbound(message("scenarios.several_controls", name=name, count=len(found)), found[0].ref)
    return _narrowed(found, lambda widget: not widget.disabled)[0]


def no_control(screen: Screen, view: View, name: str, rows: Sequence[Node] | None) -> Unbound:
    others = [w for w in screen.reachable if not w.is_field and (rows is None or _is_in(w, rows, view))]
    near = nearest(name, (widget.name or icon_name(widget) for widget in others))
    return Unbound(message("scenarios.no_control", name=name, near=near), rows[0].ref if rows else 0)


async def fields(tab: Tab, view: View, label: str) -> list[Widget]:
    """By label. Else by a label with a unit after it, by placeholder, by the words before it or by what it shows."""
    screen = tab.screen
    known = [widget for widget in screen.reachable if widget.is_field]
    tiers = (
        await _widgets_at(tab, tab.page.get_by_label(_pattern(label)), fields=True)
        + [widget for widget in known if compare.is_named(label, widget.name)],
        [widget for widget in known if compare.is_named(label, compare.without_note(widget.name))],
        [w for w in known if any(compare.is_named(label, s) for s in (w.placeholder, _PROMPT.sub("", w.placeholder)))],
        _after_words(view, label, known),
        [w for w in known if w.kind == "select" and not w.name and compare.is_named(label, w.value)],
        [widget for widget in known if label == UNNAMED_FIELD and is_unnamed(screen, widget)],
    )
    for tier in tiers:
        if found := _reachable(screen, tier):
            return _narrowed(found, _on_top(screen), lambda widget: not widget.shell)
    return []


def is_unnamed(screen: Screen, field: Widget) -> bool:
    """Whether it is the one text field with no name, such as an editor, or of several the one with the focus."""
    unnamed = [each for each in screen.reachable if each.kind == "text" and not (each.name or each.placeholder)]
    return [each.ref for each in _narrowed(unnamed, lambda each: each.ref == screen.focus)] == [field.ref]


def _after_words(view: View, label: str, known: Sequence[Widget]) -> list[Widget]:
    """The field, or the group of options, next to a label that is not tied to it."""
    by_ref, found = {widget.ref: widget for widget in known}, []
    for part in view.root.parts:
        if part.zones.isdisjoint(("heading", "control")) and compare.is_named(label, compare.without_note(part.text)):
            for outer in part.near(3):
                if inside := [by_ref[node.ref] for node in outer.walk() if node.ref in by_ref]:
                    is_group = {widget.kind for widget in inside} in ({"radio"}, {"checkbox"})
                    found += inside if is_group or len(inside) == 1 else []
                    break
    return found


def options_of(view: View, screen: Screen, label: str) -> list[Widget]:
    """The radio buttons or checkboxes that one label heads."""
    return _after_words(view, label, [widget for widget in screen.reachable if widget.kind in ("radio", "checkbox")])


def no_field(screen: Screen, label: str) -> Unbound:
    known = (widget for widget in screen.reachable if widget.is_field)
    near = nearest(label, (UNNAMED_FIELD if is_unnamed(screen, w) else w.name or w.placeholder for w in known))
    return Unbound(message("scenarios.no_field", label=label, near=near))


def confirmation(screen: Screen, view: View, layer: int) -> tuple[Widget, Widget] | None:
    """The yes and the no of a dialog that only asks whether the user is sure."""
    inside, node = [widget for widget in screen.widgets if widget.layer == layer], view.nodes.get(layer)
    noes = [widget for widget in inside if words.says(widget, words.CANCEL)]
    yeses = [widget for widget in inside if widget not in noes and widget.name]
    if not node or len(yeses) != 1 or not noes or any(widget.is_field for widget in inside):
        return None
    asks = node.holds("question") or (len(node.text) < 300 and _QUESTION.search(node.text))
    return (yeses[0], max(noes, key=lambda widget: distance(yeses[0], widget) == 0)) if asks else None
