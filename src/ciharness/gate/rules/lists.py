"""A sort reorders, a pager pages, and a tab shows something else."""

import re

from ciharness.browser import words
from ciharness.browser.effects import data_rows, left_page, listed
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.gate.attempt import Attempt, Judgement, accuse, alive, unsure
from ciharness.gate.checks.faults import crash
from ciharness.gate.checks.persistence import sent_pairs
from ciharness.gate.rules import buttons
from ciharness.gate.rules.links import arrival

PAGE_COUNT = re.compile(r"(?:\d ?/|\bof|共) ?(\d+) ?(?:页|pages?|$)")
PAGE_NUMBER = re.compile(r"page(?: ?(?:num|number|no|index))?|current(?: page)?")


def _asked_server(attempt: Attempt) -> bool:
    """Whether each click sent another query, so that the same rows are the server's doing."""
    return len({call.url + call.sent for seen in attempt.seen for call in seen.calls}) > 1


async def sort(attempt: Attempt) -> Judgement:
    rows = data_rows(attempt.screen)
    if len(set(rows)) < 2:
        return unsure("there are too few rows to sort", retry=True)
    for _ in range(3):  # The first order may be the one that the rows are in.
        seen = await attempt.click()
        if data_rows(seen.after) != rows:
            return alive("reordered the rows")
        if seen.new_layers or crash(seen):
            return alive(attempt.effects(seen))
    widget = attempt.widget
    heading = words.ARROW.sub("", widget.name).strip()
    cells = {line.text for line in attempt.screen.lines if line.row and heading and heading in line.header}
    if len(cells) == 1:
        return unsure("every row has the same value in its column")
    marked = widget.handled or widget.testid or "sort" in widget.classes.lower()
    if not marked and not any(map(attempt.effects, attempt.seen)):
        return unsure("only the cursor marks it as a control, and a click does nothing")
    actual = "The rows stay in the same order, in both directions."
    return accuse(widget, "dead-control", "Sorting reorders the rows.", actual, backend=_asked_server(attempt))


def _pagers(screen: Screen) -> list[Widget]:
    return [w for w in screen.reachable if not w.is_field and (w.pager or words.says(w, words.PAGING))]


def _has_more_pages(screen: Screen) -> bool:
    pagers = _pagers(screen)
    counts = [int(count) for line in screen.lines if not line.row for count in PAGE_COUNT.findall(line.text)]
    if numbers := [int(widget.name) for widget in pagers if widget.name.isdecimal()] + counts:
        return max(numbers) > 1
    return any(widget.disabled for widget in pagers)  # The page disables what leads nowhere, and not this one.


async def reveal_page(attempt: Attempt) -> None:
    others = [widget for widget in attempt.screen.instances(attempt.widget.key) if not widget.active]
    await attempt.click(others[-1] if others else None)


async def turn_page(attempt: Attempt) -> Judgement:
    widget = attempt.widget
    numbered = widget.name.isdecimal()
    goes_back = not numbered and words.says(widget, words.PREVIOUS)
    if numbered:
        others = [w for w in attempt.screen.instances(widget.key) if not w.active and not w.disabled]
        if not others or (len(attempt.screen.instances(widget.key)) == 1 and widget.name == "1"):
            return unsure("there is only one page")
        widget = others[-1]
    seen = await attempt.click(widget)
    if not _turned(attempt, seen):
        meaning = words.NEXT if goes_back else words.PREVIOUS
        opposite = [w for w in _pagers(attempt.screen) if words.says(w, meaning) and not w.disabled and not numbered]
        moved = bool(opposite) and _turned(attempt, await attempt.prepare(opposite[0]))
        if moved and not attempt.now(widget).disabled:
            seen = await attempt.click(widget)
        elif goes_back or not _has_more_pages(seen.before):
            return unsure("there is no other page to turn to", retry=not data_rows(seen.before))
    if not _turned(attempt, seen):
        sent = _asked_for_page(seen)
        actual = "The request carries its value, but the same rows come back." if sent else "The same rows stay."
        return accuse(widget, "dead-control", "It shows another page of rows.", actual, backend=sent)
    await _back_to_first_page(attempt)
    return alive("showed other rows")


def _asked_for_page(seen: Observation) -> bool:
    """Whether a request named a page beyond the first, so that the same rows are the server's doing."""
    pages = [str(value) for name, value in sent_pairs(seen.calls) if PAGE_NUMBER.fullmatch(name)]
    return any(page.isdecimal() and int(page) > 1 for page in pages)


def _turned(attempt: Attempt, seen: Observation) -> bool:
    if data_rows(seen.before):
        return data_rows(seen.before) != data_rows(seen.after)
    return listed(seen.before, attempt.context.noise) != listed(seen.after, attempt.context.noise)


async def _back_to_first_page(attempt: Attempt) -> None:
    """The last page may have too few rows for the controls that come next."""
    pagers = [widget for widget in _pagers(attempt.screen) if not widget.disabled and not widget.active]
    first = [w for w in pagers if w.name == "1"] or [w for w in pagers if words.says(w, words.PREVIOUS)]
    if first and not words.says(attempt.widget, words.PREVIOUS):
        await attempt.prepare(first[0])


async def switch_tab(attempt: Attempt) -> Judgement:
    if attempt.widget.active and not await buttons.leave(attempt):
        return unsure("it is the active tab already, and no other could take its place")
    for _ in range(1 + attempt.careful):
        seen = await attempt.click()
        if outcome := await arrival(attempt, seen):
            return outcome
        if _shows_other(attempt, seen):
            return alive(attempt.effects(seen))
        if attempt.careful and not await buttons.leave(attempt):
            break
    if attempt.screen.rows and not data_rows(attempt.screen) and attempt.effects(seen):
        return unsure("its list is empty, like that of the tab before")
    return accuse(attempt.widget, "dead-control", "The tab shows its own content.", "The content stays the same.")


def _shows_other(attempt: Attempt, seen: Observation) -> bool:
    before, after = ([widget.key for widget in screen.widgets] for screen in (seen.before, seen.after))
    changed = listed(seen.before, attempt.context.noise) != listed(seen.after, attempt.context.noise) or before != after
    return (
        changed or bool(seen.calls) or left_page(seen) or any(kind in ("canvas", "scroll") for kind, _ in seen.events)
    )
