"""Whether an action did anything that a user could notice."""

from collections.abc import Iterable
from dataclasses import dataclass

from ciharness.browser.addresses import page_of
from ciharness.browser.snapshot import Line, Observation, Screen, Widget
from ciharness.browser.words import LANGUAGE, NO_DATA, REFRESH, REFUSAL, SUCCESS, TO_TOP, says
from ciharness.messages import message, verbatim


@dataclass(frozen=True)
class Noise:
    """What the page changes when it is left alone."""

    slots: frozenset[int] = frozenset()
    paths: frozenset[str] = frozenset()
    events: frozenset[str] = frozenset()
    storage: bool = False
    styles: bool = False


def learn_noise(idle: Observation, *, held: bool) -> Noise:
    """`held` says that only timers move the page. Those are held during an action, and cause no request then."""
    before = {(line.slot, line.text) for line in idle.before.lines}
    after = {(line.slot, line.text) for line in idle.after.lines}
    slots = frozenset(slot for slot, _ in before ^ after)
    if held:
        return Noise(slots)
    paths = frozenset(exchange.path for exchange in idle.exchanges)
    events = frozenset(kind for kind, _ in idle.events)
    return Noise(slots, paths, events, idle.before.storage != idle.after.storage, bool(idle.restyled))


def _texts(screen: Screen, noise: Noise, ignored: Iterable[str], layer: int) -> list[str]:
    return [
        line.text
        for line in screen.lines
        if line.slot not in noise.slots and line.zone not in ignored and not (layer and line.layer == layer)
    ]


def _states(screen: Screen, actor: Widget | None, layer: int) -> list[tuple[str, str, bool]]:
    def is_own(widget: Widget) -> bool:
        return bool(actor and actor.is_field and (widget.key == actor.key or widget.kind == actor.kind == "radio"))

    others = (widget for widget in screen.widgets if not is_own(widget) and not (layer and widget.layer == layer))
    return [(widget.kind, widget.value, widget.disabled) for widget in others]


def effects(seen: Observation, noise: Noise, *, tooltips: bool = False) -> list[str]:
    """What changed, apart from a field's own value. Tooltips count only if the mouse was there before."""
    actor, before = seen.actor, seen.before
    is_field = bool(actor and actor.is_field)
    ignored = ["popup", "tooltip", *(["control"] if is_field else [])]
    menu = actor.layer if actor and actor.menu else 0  # A menu closes whether or not its item works.
    screens = (seen.shown, seen.after)
    signs = {
        "address": any(screen.url.rstrip("#") != before.url.rstrip("#") for screen in screens),
        "reload": seen.after.document != before.document,
        "layer": bool(seen.new_layers),
        "text": any(_texts(screen, noise, ignored, menu) != _texts(before, noise, ignored, menu) for screen in screens),
        "tooltip": tooltips and any(line.zone == "tooltip" for line in seen.new_lines),
        "redrawn": seen.redrawn and actor is not None and says(actor, REFRESH),
        "controls": any(_states(screen, actor, menu) != _states(before, actor, menu) for screen in screens),
        "title": seen.after.title != before.title and not noise.slots,
        "storage": seen.after.storage != before.storage and not noise.storage,
        "focus": not is_field and not menu and seen.after.focus not in (0, before.focus),
        "look": seen.restyled in ("group", "page") and not (noise.styles or menu or _is_typed(actor)),
    }
    requests = [message("effect.sent", request=str(call)) for call in seen.calls if call.path not in noise.paths]
    events = [kind for kind, _ in seen.events if kind not in noise.events and _counts(kind, actor)]
    names = [*events, *(sign for sign, holds in signs.items() if holds)]
    return list(dict.fromkeys([*requests[:2], *(message(f"effect.{name.replace(' ', '_')}") for name in names)]))


def _counts(event: str, actor: Widget | None) -> bool:
    if event == "spinner":  # All that a refresh of unchanged data has to show. Any other control owes a result.
        return actor is not None and says(actor, REFRESH)
    if event == "top":  # Where any link to “#” leads.
        return actor is not None and says(actor, TO_TOP)
    return not (event == "scroll" and actor and actor.is_field)


def _is_typed(actor: Widget | None) -> bool:
    """Libraries restyle the surroundings of such a field whenever it is used."""
    return actor is not None and actor.kind in ("text", "select", "picker")


def left_page(seen: Observation) -> bool:
    return page_of(seen.after.url) != page_of(seen.before.url)


def changed_language(seen: Observation) -> bool:
    """Whether the same controls now have other names, by which none of them would be found again."""
    old = {(w.slot, w.classes): w.name for w in seen.before.widgets if not w.row and not w.pager and not w.is_field}
    renamed = [w for w in seen.after.widgets if old.get((w.slot, w.classes), w.name) != w.name]
    is_named_so = seen.actor is not None and says(seen.actor, LANGUAGE)  # A page may be translated only in part.
    enough = len(renamed) > (0 if is_named_so else 2)
    return enough and seen.after.storage != seen.before.storage and seen.after.url == seen.before.url


def data_rows(screen: Screen) -> list[str]:
    rows = list(screen.rows.values())
    return [] if len(rows) == 1 and NO_DATA.match(rows[0]) else rows


def listed(screen: Screen, noise: Noise) -> list[str]:
    """What a sort, filter, pager or tab should change: the page's data, without its controls and headings' arrows."""
    return [
        line.text
        for line in screen.lines
        if line.slot not in noise.slots and (line.zone in ("", "code") or (line.row and line.zone == "control"))
    ]


def messages(seen: Observation) -> list[str]:
    """What the page said in answer. New rows of data are not that."""
    return [*seen.details("alert", "invalid"), *(line.text for line in seen.new_lines if not line.row or line.alarm)]


def complaint(seen: Observation) -> str:
    """The words with which the page turned the action down, if it did."""
    old = {line.text for line in seen.before.lines if line.alarm}
    alarms = [line.text for line in _alarms(seen.shown) if line.text not in old]
    worded = [text for text in messages(seen) if REFUSAL.search(text) and not SUCCESS.search(text)]
    return next(iter([*seen.details("invalid"), *worded, *alarms]), "")[:200]


def standing_complaint(screen: Screen) -> str:
    """A complaint on the screen, which may be left from an earlier attempt."""
    return next((line.text for line in _alarms(screen) if line.zone != "control"), "")


def _alarms(screen: Screen) -> list[Line]:
    """In a row of data, red is a status. The rows of a form that is laid out as a table hold its complaints."""
    of_forms = {widget.row for widget in screen.widgets if widget.form and widget.kind in ("text", "select", "picker")}
    return [line for line in screen.lines if line.alarm and (not line.row or line.row in of_forms)]


def claims_success(seen: Observation) -> bool:
    return any(SUCCESS.search(text) and not REFUSAL.search(text) and len(text) < 80 for text in messages(seen))


def only_restyles(found: list[str]) -> bool:
    """Whether the look is all that changed, among the effects that were found."""
    return [verbatim(effect).id for effect in found] == ["effect.look"]
