"""Where an app keeps its state in the page, an add, an edit or a delete must change what the page holds."""

from dataclasses import replace

from ciharness.browser import words
from ciharness.browser.effects import claims_success, complaint, left_page, messages
from ciharness.browser.snapshot import Screen
from ciharness.browser.values import MADE_UP, Input
from ciharness.gate.attempt import Attempt, Judgement, accuse
from ciharness.gate.rules import held_writes
from ciharness.messages import message

UPDATES = words.words("保存|更新", "save|update")
BOOKS = words.words("预[约订定]|报名", "^(?:book|reserve|schedule|log|record)(?! ?(?:in|out))")
LATER = words.words("审核|等待", r"review|approv\w+|pending|moderat\w+|shortly|soon|e-?mail")
"""In an answer, says that the result is not to be seen yet."""


async def review(attempt: Attempt, role: str, outcome: Judgement) -> Judgement:
    if attempt.has_database or outcome.verdict != "alive" or not attempt.seen:
        return outcome
    if role in ("button", "toggle"):
        return await held_writes.after_row_action(attempt) or outcome
    if role not in ("save", "delete"):
        return outcome
    start, end = attempt.seen[0].before, attempt.screen
    goes_elsewhere = any(seen.calls or seen.events or left_page(seen) for seen in attempt.seen)
    excused = any(complaint(seen) or any(map(LATER.search, messages(seen))) for seen in attempt.seen[-1:])
    if goes_elsewhere or excused or start.storage != end.storage or set(end.layers) - set(start.layers):
        return outcome
    found = _idle_delete(attempt, start, end) if role == "delete" else await _idle_save(attempt, start, end)
    return replace(found, others=outcome.others) if found else outcome


def _page(screen: Screen) -> list[str]:
    return [line.text for line in screen.lines if not line.layer and line.zone not in ("toast", "tooltip", "popup")]


def _idle_delete(attempt: Attempt, start: Screen, end: Screen) -> Judgement | None:
    widget, opener = attempt.widget, attempt.opener
    of_a_row = (widget.row and not widget.layer) or (widget.menu and opener and opener.row)
    is_done = attempt.confirmer or any(map(claims_success, attempt.seen)) or widget.menu
    if not (of_a_row and is_done) or _page(start) != _page(end):
        return None
    expected, actual = message("explore.page_state.deletes"), message("explore.page_state.not_deleted")
    return accuse(attempt.culprit, "dead-control", expected, actual)


async def _idle_save(attempt: Attempt, start: Screen, end: Screen) -> Judgement | None:
    widget, opener = attempt.widget, attempt.opener
    typed = [entry for entry in attempt.entries if entry.trace == "text" and MADE_UP.search(entry.value)]
    is_open = any(field.value == entry.value for entry in typed for field in end.widgets)
    if not typed or is_open or any(entry.widget.type == "password" for entry in attempt.entries):
        return None
    is_shown = set(MADE_UP.findall(" ".join(_page(end)))) - set(MADE_UP.findall(" ".join(_page(start))))
    edits = bool(opener and (opener.row or words.says(opener, words.EDIT)) and words.says(widget, UPDATES))
    if actual := _too_many_rows(typed[0], start, end, edits=edits) or _lost_choice(attempt.entries, typed[0], end):
        return accuse(widget, "wrong-result", message("explore.page_state.one_row"), actual)
    if edits:
        return _lost_edit(attempt, typed, start, end, is_shown=bool(is_shown))
    adds = any(each and (words.says(each, words.ADD) or words.says(each, BOOKS)) for each in (widget, opener))
    sends = words.says(widget, words.SEND) and any(map(messages, attempt.seen[-1:]))
    if is_shown or sends or not adds or not _rows(start) or _rows(start) != _rows(end):
        return None
    # A filter, a tab or another page may hide it. React's own state tells; without that, any of them is a doubt.
    is_held = await attempt.context.session.tab.call("stateHolds", 0, [entry.value for entry in typed])
    if is_held or (is_held is None and any(w.kind in ("tab", "link", "select") or w.pager for w in end.widgets)):
        return None
    actual = message("explore.page_state.not_added", value=typed[0].value)
    return accuse(widget, "dead-control", message("explore.page_state.adds"), actual)


def _rows(screen: Screen) -> list[str]:
    return [line.text for line in screen.lines if line.row and not line.layer]


def _rows_with(screen: Screen, text: str) -> list[int]:
    """Of the first list that shows it. Another may be a log."""
    lines = [line for line in screen.lines if line.row and not line.layer and text and text in line.text]
    return list(dict.fromkeys(line.row for line in lines if line.listing == lines[0].listing))


def _too_many_rows(entry: Input, start: Screen, end: Screen, *, edits: bool) -> str:
    """An edit may rename what several rows show, and an add make a series of rows that differ."""
    rows, had_it = _rows_with(end, entry.value), len(_rows_with(start, entry.widget.value))
    are_twins = len({end.rows[row] for row in rows}) < len(rows)
    if 0 < had_it < len(rows) if edits else are_twins and len(rows) == 2:
        return message("explore.page_state.many_rows", value=entry.value, count=len(rows))
    return ""


def _lost_choice(entries: list[Input], mark: Input, end: Screen) -> str:
    """The saved row shows the option that its select opened with, and not the one that was chosen."""
    rows = _rows_with(end, mark.value)[:1]
    shown = [line.text.casefold() for line in end.lines if line.row in rows and line.zone != "control"]
    labels = {entry.label.casefold() for entry in entries}
    for entry in (entry for entry in entries if entry.widget.kind == "select" and entry.label):
        old = entry.widget.value
        is_lost = not any(text in entry.label.casefold() or entry.label.casefold() in text for text in shown)
        if is_lost and old.casefold() in shown and old.casefold() not in labels:
            return message("explore.page_state.lost_choice", field=entry.widget.label, chosen=entry.label, old=old)
    return ""


def _lost_edit(attempt: Attempt, typed: list[Input], start: Screen, end: Screen, *, is_shown: bool) -> Judgement | None:
    """The old text of a field still stands in the edited row, or on a page that shows nothing of the edit."""
    edited = {line.row for line in end.lines if line.row and any(entry.value in line.text for entry in typed)}
    lines = [line.text for line in end.lines if line.row in edited] if is_shown else _page(end)
    if not is_shown and start.layers and _rows(start) != _rows(end):
        return None
    for entry in typed:
        field = entry.widget  # As it was before it was filled in.
        if len(field.value) > 3 and field.value in lines and entry.value.lower() not in end.text.lower():
            actual = message("explore.page_state.not_edited", old=field.value[:80], value=entry.value)
            return accuse(attempt.widget, "dead-control", message("explore.page_state.edits"), actual)
    return None
