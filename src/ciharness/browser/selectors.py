"""A control's key and selector: the same from run to run, from row to row and wherever its source line moves."""

import json
import re
from collections import Counter
from collections.abc import Container
from urllib.parse import urlsplit

from ciharness.browser.snapshot import Widget
from ciharness.browser.words import ARROW, EDIT

VARYING = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}|\d+")
GENERATED_ID = re.compile(r"^(el-id|rc[-_]|mui-|tab-|radix|headlessui|_r_|v-\d)|[:«]|\d{3}")
PLAIN_WORD = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
STATE_CLASS = re.compile(r"active|selected|current|focus|hover|disabled|checked|open|^is-|^css-|[^\w-]|\d")
MOST_LABELS_A_COLUMN = 6
MOST_ICONS_A_BAR = 12


def attribute(name: str, value: str, operator: str = "=") -> str:
    return f"[{name}{operator}{value if PLAIN_WORD.fullmatch(value) else json.dumps(value, ensure_ascii=False)}]"


def _pattern(name: str, value: str) -> str:
    """Matches the value in any row: `order-delete-17` is selected by its fixed ends."""
    parts = VARYING.split(value)
    if len(parts) == 1 or not (parts[0] or parts[-1]):
        return attribute(name, value)
    return "".join(attribute(name, part, sign) for part, sign in ((parts[0], "^="), (parts[-1], "$=")) if part)


def _by_class(widget: Widget) -> str:
    if widget.role:
        return attribute("role", widget.role)
    if widget.icon and not widget.name:
        return f"{widget.tag}:has(.lucide-{widget.icon})"
    name = next((name for name in widget.classes.split() if not STATE_CLASS.search(name)), "")
    return f"{widget.tag}.{name}" if name else widget.tag


def _in_column(widget: Widget) -> str:
    return f"td:nth-child({widget.cell + 1}) {_by_class(widget)}" if widget.cell >= 0 else _by_class(widget)


def _is_page_number(widget: Widget) -> bool:
    return widget.pager and widget.name.isdigit()


def _mark_data(widgets: list[Widget], stored: Container[str]) -> None:
    """Notes which controls in rows are named by their row's data, and not by a label."""
    in_rows = [widget for widget in widgets if widget.row and not widget.is_field]
    columns: dict[tuple[int, int, str, str], list[Widget]] = {}
    for widget in in_rows:
        columns.setdefault(_column(widget), []).append(widget)
    varied = {column for column, members in columns.items() if _differs_in_every_row(members)}
    titles = _titles(in_rows)
    for widget in in_rows:
        wordy = len(widget.name) > 16 or bool(VARYING.search(widget.name))
        alone = widget.kind == "double-click" or (_column(widget) in varied and not EDIT.search(widget.name))
        widget.named_by_data = wordy or alone or _by_class(widget) in titles or widget.name in stored


def _differs_in_every_row(column: list[Widget]) -> bool:
    """A few buttons may do that too, if each row is in another state."""
    names, rows = {widget.name for widget in column}, {widget.row for widget in column}
    return len(names) == len(rows) == len(column) > (MOST_LABELS_A_COLUMN if column[0].kind == "button" else 1)


def _titles(in_rows: list[Widget]) -> set[str]:
    """The look of what is clicked by its title in each item of a list or tree. Other controls mark it as a record."""
    controls_in = Counter(widget.row for widget in in_rows)
    alike: dict[str, list[Widget]] = {}
    for widget in in_rows:
        if widget.tag not in ("button", "a") and widget.cell < 0 and controls_in[widget.row] > 1:
            alike.setdefault(_by_class(widget), []).append(widget)
    return {
        look
        for look, members in alike.items()
        if len({member.name for member in members}) > 2 and len({member.row for member in members}) == len(members)
    }


def _column(widget: Widget) -> tuple[int, int, str, str]:
    return widget.listing, widget.cell, widget.kind, VARYING.sub("", widget.href)


def _field_selector(widget: Widget) -> str:
    if widget.field and not GENERATED_ID.search(widget.field):
        return _pattern("name", widget.field) if widget.row else attribute("name", widget.field)
    if widget.row:
        return _in_column(widget)
    if widget.tag in ("input", "textarea") and widget.placeholder:
        return widget.tag + attribute("placeholder", widget.placeholder)
    if widget.name:
        return f"{_by_class(widget)}:near(:text({json.dumps(widget.name, ensure_ascii=False)}))"
    return _by_class(widget)


def _is_setting(widget: Widget) -> bool:
    """A switch in a list whose id is a word is a setting of its own, and not one record's among many."""
    return widget.kind == "checkbox" and not VARYING.search(widget.id)


def _selector(widget: Widget) -> str:
    repeats = bool(widget.row) or _is_page_number(widget)
    if widget.testid:
        return _pattern("data-testid", widget.testid) if repeats else attribute("data-testid", widget.testid)
    if widget.id and (not repeats or _is_setting(widget)) and not GENERATED_ID.search(widget.id):
        return f"#{widget.id}" if PLAIN_WORD.fullmatch(widget.id) else attribute("id", widget.id)
    if widget.is_field:
        return _field_selector(widget)
    if widget.kind == "link":
        parts = urlsplit(widget.href)
        target = f"#{parts.fragment}" if parts.fragment else parts.path + (f"?{parts.query}" if parts.query else "")
        if repeats:
            return "a" + attribute("href", VARYING.split(target)[0], "*=") + _text(widget)
        return "a" + attribute("href", target or widget.href, "$=")
    if _is_page_number(widget):
        return f'{widget.tag}:text-matches("^[0-9]+$")'
    if widget.named_by_data or not widget.name:
        return _in_column(widget)
    return widget.tag + _text(widget)


def _identity(widget: Widget) -> str:
    """An export's or a sort's link carries the page's filters in its query, and is the same link whatever they are."""
    if widget.selector.startswith("a[href$=") and _text(widget):
        return urlsplit(widget.href)._replace(scheme="", netloc="", query="").geturl() + _text(widget)
    return widget.selector


def _text(widget: Widget) -> str:
    fixed = max(VARYING.split(ARROW.sub("", widget.name)), key=len).strip(" ()（）") or widget.name
    return "" if widget.named_by_data or not fixed else f":has-text({json.dumps(fixed[:40], ensure_ascii=False)})"


def _swatches(widgets: list[Widget]) -> set[int]:
    """The nameless cells of a palette or a seat plan, which are one control as the rows of a table are."""
    cells = [w for w in widgets if w.kind == "pointer" and not w.name and w.selector == _by_class(w)]
    groups = Counter((cell.selector, *cell.ancestors[1:2]) for cell in cells)
    return {cell.ref for cell in cells if groups[cell.selector, *cell.ancestors[1:2]] > MOST_ICONS_A_BAR}


def identify(widgets: list[Widget], stored: Container[str] = ()) -> None:
    """Gives each widget its selector and key. `stored` holds the texts in the database."""
    _mark_data(widgets, stored)
    for widget in widgets:
        widget.selector = _selector(widget)
    first_fields = {widget.layer: widget.selector for widget in reversed(widgets) if widget.is_field and widget.layer}
    swatches = _swatches(widgets)
    seen: Counter[tuple[str, int]] = Counter()
    namesakes: Counter[tuple[str, str, int]] = Counter()
    for widget in widgets:
        # Two dialogs may both have a Cancel. Their first fields tell them apart.
        place = f"{first_fields.get(widget.layer, 'layer')} " if widget.layer else ""
        label = "" if widget.is_field or widget.named_by_data or not widget.row else widget.name
        key = f"{place}{widget.kind} {_identity(widget)} {label} {'row' if widget.row else ''}"
        is_one_of_many = _is_page_number(widget) or widget.ref in swatches
        widget.key = f"{key} {0 if is_one_of_many else seen[key, widget.row]}"
        nth = namesakes[place, widget.selector, widget.row]
        seen[key, widget.row] += 1
        namesakes[place, widget.selector, widget.row] += 1
        if nth and not (widget.row or is_one_of_many):
            widget.selector += f" >> nth={nth}"
    _part_from_toolbar(widgets)


def _part_from_toolbar(widgets: list[Widget]) -> None:
    """A row's “Delete” and the one above the table are two controls, and each needs a verdict of its own."""
    outside = {widget.selector for widget in widgets if not widget.row and not widget.layer}
    for widget in widgets:
        if widget.row and widget.cell >= 0 and not widget.testid and widget.selector in outside:
            widget.selector = f"td:nth-child({widget.cell + 1}) {widget.selector}"


def has_testid(widget: Widget, testid: str) -> bool:
    """Whether it is the control that an app file lists. A row may add its own id to the name."""
    if not widget.testid:
        return False
    bare = re.sub(rf"[-_:]?(?:{VARYING.pattern})", "", widget.testid)
    return widget.testid == testid or bare == testid.rstrip("-_*")
