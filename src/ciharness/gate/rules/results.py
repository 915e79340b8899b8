"""A control that is alive must also leave the right result on the page, or in its download."""

import asyncio
import contextlib
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ciharness.browser import words
from ciharness.browser.effects import data_rows, left_page, messages, only_restyles
from ciharness.browser.forms import Forms, is_search, looks_like_filter
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Observation, Widget
from ciharness.gate.attempt import Attempt, GapNote, Judgement, accuse, unsure
from ciharness.gate.checks import exports
from ciharness.gate.checks.amounts import steps_backwards
from ciharness.gate.checks.details import other_row_opened
from ciharness.gate.checks.faults import crash
from ciharness.gate.checks.listing import Item, Listing, counterpart, has_words, listings
from ciharness.gate.checks.page_load import NOT_BUILT
from ciharness.gate.checks.paging import is_whole
from ciharness.gate.checks.staleness import ShownWrite, unmoved_tally, wrong_item
from ciharness.gate.rules import choices
from ciharness.messages import Message, message

log = logging.getLogger(__name__)

PUSH_SECONDS = 1.0
DOWNLOAD_SECONDS = 5.0
OPENS = words.words("查看|详情|预览|打开", "view|details?|open|preview|show|read|book|apply")
LAYOUT = words.words(
    "^(?:卡片|表格|列表|网格|看板)(?:视图|模式)?$", "^(?:cards|table|list|grid|board|kanban)(?: view)?$"
)
MOVES = words.words("[上下]移|置顶|默认|排序", "move|up|down|pin|default|primary")


async def after_write(attempt: Attempt, seen: Observation) -> Judgement | None:
    """An accusation, if the page shows the write that `seen` made only after a reload. It may reload the page."""
    site, tab = attempt.context.session.site, attempt.context.session.tab
    if not attempt.written:
        return None
    write = ShownWrite(
        seen.before, attempt.screen, site.records(attempt.before), site.records(attempt.tables), attempt.written
    )
    lags = write.lags()
    if lags and (attempt.screen.layers or tab.has_timers or attempt.careful):
        await _give_time(attempt)
        write = replace(write, after=attempt.screen)
        lags = write.lags()
    if not lags or attempt.screen.modal:
        return None
    log.debug("Reloading, to see whether the page lags: %s", lags[0].actual)
    steps = list(tab.steps)
    reload = await tab.open(attempt.screen.url)
    reloaded = reload.after
    mended = [lag for lag in lags if lag.is_mended(reloaded)]
    tab.steps[:] = [*steps, message("results.step.reload")]
    if not mended and (text := write.denial(reload)):
        reason = message("results.stale.still_empty", text=text)
        return Judgement("inconclusive", reason, gaps=(GapNote("still empty", reason, blocking=True),))
    if not mended or not write.is_same_view(reloaded):
        return None
    return accuse(attempt.culprit, "wrong-result", message("results.stale.expected"), mended[0].actual)


async def _give_time(attempt: Attempt) -> None:
    """A list may follow once its dialog is closed, at its next poll, or when the server pushes the change."""
    tab = attempt.context.session.tab
    await attempt.actions.dismiss()

    async def wait() -> None:
        await tab.call("tick")
        await asyncio.sleep(PUSH_SECONDS * attempt.careful)

    await tab.watch(None, wait)


async def review(attempt: Attempt, outcome: Judgement) -> Judgement:
    """Judges the result of any control, whatever its role, by what it was seen to do."""
    own = [seen for seen in attempt.seen if seen.actor and seen.actor.key == attempt.widget.key]
    if not own or any(map(crash, attempt.seen)):
        return outcome
    if outcome.fault:
        is_idle = outcome.fault.kind == "dead-control" and _is_only_tab(attempt)
        return unsure(message("results.tab.only")) if is_idle else outcome
    if not attempt.written and (excuse := _excuse(attempt.widget, own[-1])):
        return accuse(attempt.widget, "dead-control", message("results.unbuilt.expected"), excuse)
    if outcome.verdict != "alive":
        return outcome
    if not attempt.widget.is_field and (actual := steps_backwards(own[-1])):
        return accuse(attempt.widget, "wrong-result", message("results.counter.expected"), actual)
    if _is_idle_layout(attempt, own[-1]):
        expected, unused = message("controls.expected.value_used"), message("controls.actual.value_unused")
        return accuse(attempt.widget, "dead-control", expected, unused)
    found = other_row(attempt, own[-1]) or _on_the_page(attempt, own[-1]) or await _export(attempt, own[-1], outcome)
    found = found or await choices.review(attempt, own[-1])
    return replace(found, others=outcome.others) if found else outcome


def other_row(attempt: Attempt, seen: Observation) -> Judgement | None:
    """An accusation, if a row's control opened another row."""
    if not (seen.actor and seen.actor.row) or seen.actor.is_field or attempt.written:
        return None
    is_worded = seen.actor.kind == "button" and seen.actor.name and not seen.actor.named_by_data
    if is_worded and not (words.says(seen.actor, words.EDIT) or words.says(seen.actor, OPENS)):
        return None  # What a “Complete” opens may well name the next one.
    actual = other_row_opened(seen, attempt.records)
    return accuse(attempt.widget, "wrong-result", message("results.row.expected"), actual) if actual else None


def _is_idle_layout(attempt: Attempt, seen: Observation) -> bool:
    """An option such as “Cards” that only lights up. Any other may wait for a button to use it."""
    widget = attempt.widget
    is_free = widget.kind == "radio" and not (widget.form or widget.layer or widget.row)
    lights_up = seen.restyled == "group" and only_restyles(attempt.effects(seen))
    return is_free and lights_up and words.says(widget, LAYOUT) and bool(data_rows(seen.before))


def _is_only_tab(attempt: Attempt) -> bool:
    """A tab with no other beside it is the current one, whether or not it is marked so."""
    widget = attempt.widget

    def is_tab(other: Widget) -> bool:
        return other.kind == "tab" or "tab" in words.spaced(other.classes).split()

    return is_tab(widget) and not any(is_tab(other) and other.key != widget.key for other in attempt.screen.widgets)


def _excuse(widget: Widget, seen: Observation) -> str:
    said = messages(seen)
    excuses = [text for text in said if NOT_BUILT.search(text) and len(text) < 80]
    is_all = len(said) <= 4 and not (left_page(seen) or seen.after.stubs or any(seen.details("download")))
    offered = (other for key, other in seen.after.distinct.items() if key not in seen.before.distinct)
    has_more = seen.before.rows != seen.after.rows or any(other.is_field for other in offered)
    if not excuses or not is_all or has_more or widget.is_field or NOT_BUILT.search(widget.name):
        return ""
    return message("results.unbuilt.actual", text=excuses[0])


def _on_the_page(attempt: Attempt, seen: Observation) -> Judgement | None:
    """Where the state is in the page, its own items are all the evidence."""
    site, widget, after = attempt.context.session.site, seen.actor, attempt.seen[-1].after
    assert widget
    if attempt.written or left_page(seen) or after.modal or any(call.stopped for call in seen.calls):
        return None
    records, deletes = site.records(), words.says(widget, words.DELETE)
    acts_on_row = widget.row and (deletes or widget.kind in ("checkbox", "button")) and not words.says(widget, MOVES)
    if acts_on_row and (actual := wrong_item(widget, seen.before, after, records, deletes=deletes)):
        return accuse(widget, "wrong-result", message("results.row.expected"), actual)
    for listing in listings(seen.before, records)[:1] if is_whole(seen.before) and is_whole(after) else []:
        later = counterpart(listing, after, records)
        adds = len(later.items) > len(listing.items) and not widget.is_field and _lists_input(attempt, later.items)
        if (deletes or adds) and (actual := unmoved_tally(listing, seen.before, after, records)):
            return accuse(widget, "wrong-result", message("results.tally.expected"), actual)
    return None


def _lists_input(attempt: Attempt, items: Sequence[Item]) -> bool:
    return any(
        entry.trace == "text" and has_words(item.text, entry.value) for entry in attempt.entries for item in items
    )


async def _export(attempt: Attempt, seen: Observation, outcome: Judgement) -> Judgement | None:
    session, widget = attempt.context.session, attempt.widget
    asked = any(seen.details("download", "window")) or any(call.kind == "document" for call in seen.calls)
    if not asked or left_page(seen) or not words.says(widget, exports.EXPORT):
        return None
    file = await session.tab.traffic.take_download(DOWNLOAD_SECONDS if any(seen.details("download")) else 1)
    lists = [each for each in listings(seen.before, session.site.records()) if each.table or each.headings]
    lists = [replace(each, items=tuple(i for i in each.items if i.record or not each.table)) for each in lists]
    ticked = any(box.kind == "checkbox" and box.row and box.value for box in seen.before.widgets)
    if widget.row or words.says(widget, exports.NO_DATA_FILE) or not lists or len(lists[0].items) < 2:
        return None
    if file is None or (text := exports.text_of(file)) is None:
        return replace(outcome, gaps=(*outcome.gaps, GapNote("export", message("results.export.unread"))))
    judged = [exports.missing_rows(widget.name, text, listing) for listing in lists]
    if held := [listing for listing, (missing, _) in zip(lists, judged, strict=True) if not missing]:
        actual = exports.wrong_values(text, held[0]) or await _export_filtered(attempt, text, held[0])
        return accuse(widget, "wrong-result", message("results.export.expected"), actual) if actual else None
    if (actual := judged[0][1]) and not ticked and not widget.form:
        return accuse(widget, "wrong-result", message("results.export.expected"), actual, backend=bool(seen.calls))
    return replace(outcome, gaps=(*outcome.gaps, GapNote("export", message("results.export.other"))))


async def _export_filtered(attempt: Attempt, whole: str, listing: Listing) -> Message | None:
    """Narrows the list by one of its filters, exports again, and brings the rows back."""
    actions, tab = attempt.actions, attempt.context.session.tab
    fields = (w for w in attempt.screen.reachable if w.kind in ("select", "text") and not (w.row or w.shell or w.pager))
    usable = [w for w in fields if looks_like_filter(w) and not w.disabled and w.type not in ("number", "date")]
    usable = [w for w in usable if w.kind == "text" or w.value]  # An unset select may offer no way back.
    field = min(usable, key=lambda widget: widget.tag != "select", default=None)
    if field is None or not words.says(attempt.widget, exports.AS_LISTED) or not is_whole(attempt.screen):
        return None
    button, actual = Forms(attempt.screen).owner(field), None

    async def give(text: str | None) -> None:
        now = attempt.now(field)
        act = partial(actions.choose, now, 0, text) if now.kind == "select" else partial(actions.type, now, text or "")
        await actions.during(now, act)
        if button and is_search(button):
            await attempt.prepare(button)

    with contextlib.suppress(Unreachable):
        await give(None if field.kind == "select" else listing.name_of(listing.items[0]))
        later = counterpart(listing, attempt.screen, attempt.context.session.site.records())
        if 0 < len(later.items) < len(listing.items) and is_whole(attempt.screen):
            await attempt.prepare(attempt.widget)
            file = await tab.traffic.take_download(DOWNLOAD_SECONDS)
            text = exports.text_of(file) if file else None
            actual = exports.ignores_filter(whole, text, listing, later) if text else None
        if not actual:
            await give(field.value)
    return actual
