"""A sort orders by its own column, a pager pages, and a tab shows something else."""

import re

from ciharness.browser import words
from ciharness.browser.effects import data_rows, left_page, listed
from ciharness.browser.forms import distance
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.gate.attempt import Attempt, GapNote, Judgement, accuse, alive, unsure
from ciharness.gate.checks.faults import crash
from ciharness.gate.checks.listing import has_words, heading_of, listings
from ciharness.gate.checks.ordering import Direction, SortKey, sort_key, wrong_order
from ciharness.gate.checks.paging import has_more_pages, pagers
from ciharness.gate.checks.persistence import sent_pairs
from ciharness.gate.rules import preconditions
from ciharness.gate.rules.links import arrival
from ciharness.messages import message

PAGE_NUMBER = re.compile(r"page(?: ?(?:num|number|no|index))?|current(?: page)?")


def _asked_server(attempt: Attempt) -> bool:
    """Whether each click sent another query, so that the same rows are the server's doing."""
    return len({call.url + call.sent for seen in attempt.seen for call in seen.calls}) > 1


async def sort(attempt: Attempt) -> Judgement:
    rows, widget = data_rows(attempt.screen), attempt.widget
    if len(set(rows)) < 2:
        return unsure(message("results.sort.few"), retry=True)
    heading = heading_of(widget.name)
    for clicks in range(1, 4):  # The first order may be the one that the rows are in.
        seen = await attempt.click(_heading_now(attempt, heading))
        if seen.new_layers or crash(seen):
            return alive(attempt.effects(seen))
        if clicks > 1 and any(data_rows(each.after) != rows for each in attempt.seen):
            return _judge_order(attempt, heading)
    cells = {line.text for line in attempt.screen.lines if line.row and heading and heading in line.header}
    if len(cells) == 1:
        return unsure(message("results.sort.alike"))
    marked = widget.handled or widget.testid or widget.href or "sort" in widget.classes.lower()
    if not marked and not any(map(attempt.effects, attempt.seen)):
        return unsure(message("results.sort.cursor"))
    expected, actual = message("results.sort.reorders"), message("results.sort.stays")
    if _is_in_order_for_good(attempt, heading):
        return unsure(message("results.sort.one_way"))
    return accuse(widget, "dead-control", expected, actual, backend=_asked_server(attempt))


def _heading_in(screen: Screen, widget: Widget, heading: str) -> Widget | None:
    """A heading's arrow, and the address that it links to, change with the order."""
    alike = (other for other in screen.widgets if other.header and other.kind == widget.kind)
    return screen.current(widget) or next((other for other in alike if heading_of(other.name) == heading), None)


def _heading_now(attempt: Attempt, heading: str) -> Widget | None:
    return _heading_in(attempt.screen, attempt.widget, heading)


def _key(attempt: Attempt, screen: Screen, heading: str) -> SortKey | None:
    records = attempt.context.session.site.records()
    lists = [each for each in listings(screen, records) if any(has_words(heading, name) for name in each.headings)]
    lists = lists or [each for each in listings(screen, records) if not each.headings]
    return sort_key(lists[0], heading, records) if len(lists) == 1 else None


def _is_in_order_for_good(attempt: Attempt, heading: str) -> bool:
    """A link that always asks for the same order has nothing to do while the rows are in it."""
    key = _key(attempt, attempt.screen, heading) if attempt.widget.href else None
    return key is not None and key.runs("") and len({seen.after.url for seen in attempt.seen}) == 1


def _judge_order(attempt: Attempt, heading: str) -> Judgement:
    screens = [attempt.seen[0].before, *(seen.after for seen in attempt.seen if seen.before is not seen.after)]
    arrows: list[Direction] = [w.order if (w := _heading_in(s, attempt.widget, heading)) else "" for s in screens]
    is_live = len(set(arrows)) > 1  # An arrow that never turns only says that the column can be sorted.
    keys = zip(arrows[1:], (_key(attempt, screen, heading) for screen in screens[1:]), strict=True)
    shots: list[tuple[Direction, SortKey]] = [(arrow if is_live else "", key) for arrow, key in keys if key]
    if actual := wrong_order(heading, shots):
        expected = message("results.sort.expected")
        return accuse(attempt.widget, "wrong-result", expected, actual, backend=_asked_server(attempt))
    if any(key.runs(arrow) for arrow, key in shots):
        return alive(message("results.sort.right"))
    gap = GapNote("order", message("results.sort.unproved", column=heading))
    return Judgement("alive", message("results.sort.reordered"), gaps=(gap,))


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
            return unsure(message("results.paging.one_page"))
        widget = others[-1]
    seen = await attempt.click(widget)
    if not _turned(attempt, seen):
        if _turns_something_else(attempt, seen):
            return alive(attempt.effects(seen))
        meaning = words.NEXT if goes_back else words.PREVIOUS
        opposite = [w for w in pagers(attempt.screen) if words.says(w, meaning) and not w.disabled and not numbered]
        moved = bool(opposite) and _turned(attempt, await attempt.prepare(opposite[0]))
        if moved and not attempt.now(widget).disabled:
            seen = await attempt.click(widget)
        elif goes_back or not has_more_pages(seen.before):
            return unsure(message("results.paging.no_other"), retry=not data_rows(seen.before))
    if not _turned(attempt, seen):
        sent = _asked_for_page(seen)
        actual = message("results.same_rows_sent") if sent else message("results.same_rows")
        return accuse(widget, "dead-control", message("results.paging.turns"), actual, backend=sent)
    await _back_to_first_page(attempt)
    return alive(message("results.paging.turned"))


def _turns_something_else(attempt: Attempt, seen: Observation) -> bool:
    """A bare “Next” near a list may lead to a step or a month. A pager that only counts changes no word."""
    screens = (seen.before, seen.after)
    before, after = (re.sub(r"[\d\W]", "", "".join(listed(screen, attempt.context.noise))) for screen in screens)
    return before != after and not attempt.widget.pager and not re.search("page|页", attempt.widget.name.lower())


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
    turners = [widget for widget in pagers(attempt.screen) if not widget.disabled and not widget.active]
    first = [w for w in turners if w.name == "1"] or [w for w in turners if words.says(w, words.PREVIOUS)]
    if first and not words.says(attempt.widget, words.PREVIOUS):
        await attempt.prepare(first[0])


async def switch_tab(attempt: Attempt) -> Judgement:
    if attempt.widget.active and not await preconditions.leave(attempt):
        return unsure(message("results.tab.active"))
    for _ in range(1 + attempt.careful):
        seen = await attempt.click()
        if outcome := await arrival(attempt, seen):
            return outcome
        if await _shows_nothing(attempt, seen):
            return accuse(attempt.widget, "dead-control", message("results.tab.expected"), message("results.tab.blank"))
        if _shows_other(attempt, seen):
            return alive(attempt.effects(seen))
        if attempt.careful and not await preconditions.leave(attempt):
            break
    if attempt.screen.rows and not data_rows(attempt.screen) and attempt.effects(seen):
        return unsure(message("results.tab.empty"))
    tab = attempt.widget
    others = [w for w in attempt.screen.reachable if w.kind == "tab" and w.key != tab.key and distance(tab, w) <= 1]
    if attempt.careful and (back := await preconditions.works_after_another(attempt, others)):
        return alive(attempt.effects(back))
    return accuse(attempt.widget, "dead-control", message("results.tab.expected"), message("results.tab.stays"))


async def _shows_nothing(attempt: Attempt, seen: Observation) -> bool:
    tab, gains = seen.after.current(attempt.widget), seen.new_lines or seen.after.pictures > seen.before.pictures
    if tab is None or gains or seen.calls or left_page(seen):
        return False
    return bool(await attempt.context.session.tab.call("lacksPanel", tab.ref))


def _shows_other(attempt: Attempt, seen: Observation) -> bool:
    before, after = ([(w.key, w.value) for w in screen.widgets] for screen in (seen.before, seen.after))
    changed = listed(seen.before, attempt.context.noise) != listed(seen.after, attempt.context.noise) or before != after
    return (
        changed or bool(seen.calls) or left_page(seen) or any(kind in ("canvas", "scroll") for kind, _ in seen.events)
    )
