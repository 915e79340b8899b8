"""An option, a tab or a chip that names a value keeps the rows with that value. One that names an order sorts."""

import re
from collections.abc import Sequence
from functools import partial

from ciharness.browser import words
from ciharness.browser.actions import NO_CHOICE
from ciharness.browser.effects import complaint, data_rows, left_page, listed
from ciharness.browser.forms import Forms, distance, is_add, is_save, is_search, nearest
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.gate.attempt import Attempt, Judgement, accuse
from ciharness.gate.checks.faults import crash
from ciharness.gate.checks.listing import Listing, Records, counterpart, has_words, heading_of, listings, page_text
from ciharness.gate.checks.matching import EVERYTHING, INEXACT, choice_matcher, flag_matcher, wrong_rows
from ciharness.gate.checks.ordering import direction_in, sort_key, wrong_order
from ciharness.gate.checks.paging import is_whole
from ciharness.gate.checks.reach import is_same
from ciharness.gate.checks.subjects import unfiltered
from ciharness.messages import message

MOST_OPTIONS = 5
MAY_WIDEN = words.words("显示|包[含括]|排除", "show|include|exclude|skip|ignore")


async def review(attempt: Attempt, seen: Observation) -> Judgement | None:
    """For a control that no rule took for a filter, and that changed a list all the same."""
    widget = attempt.widget
    if widget.row or widget.pager or widget.header or attempt.written or left_page(seen) or seen.new_layers:
        return None
    if widget.kind == "select":
        is_undone = attempt.screen is not seen.after
        is_idle = data_rows(seen.before) == data_rows(seen.after)
        return None if is_undone or is_idle else await try_options(attempt, None)
    if widget.active or widget.value or widget.kind not in ("tab", "button", "pointer", "link", "radio", "checkbox"):
        return None
    if widget.folds or (attempt.opener and attempt.opener.row):  # A row's menu or question is about that row.
        return None
    if data_rows(seen.before) != data_rows(seen.after):
        return judge_press(attempt, seen.before, seen.after)
    return await _judge_idle_press(attempt, seen)


async def _judge_idle_press(attempt: Attempt, seen: Observation) -> Judgement | None:
    """The list stayed as it was. A choice in a form is no filter, and one beside a search button waits for it."""
    widget, forms = attempt.widget, Forms(seen.after)
    if _has_another_job(attempt, seen) or (wrong := judge_press(attempt, seen.before, seen.after)) is None:
        return None
    near = [w for w in seen.after.reachable if not w.row and (distance(widget, w) <= 2 or w.form == widget.form != 0)]
    ending = nearest(widget, (w for w in near if is_search(w) or is_save(w) or (is_add(w) and forms.fields(w))))
    if ending is None or widget.kind in ("tab", "link"):
        return wrong
    if not is_search(ending) or ending.disabled or attempt.screen is not seen.after:
        return None
    return judge_press(attempt, seen.before, (await attempt.prepare(ending)).after)


def _has_another_job(attempt: Attempt, seen: Observation) -> bool:
    """It answers a dialog, picks a row, asks for ticked rows, scrolls, or switches a chart and has no “All”."""
    widget, noise = attempt.widget, attempt.context.noise
    scrolls = any(seen.details("scroll")) or re.search(r"#[^/!=]+$", widget.href)
    picks = any(attempt.records.named(each.table, widget.name) for each in listings(seen.before, attempt.records))
    if (widget.layer and not widget.menu) or complaint(seen) or scrolls or (picks and widget.is_field):
        return True
    shows_other = listed(seen.before, noise) != listed(seen.after, noise) or any(seen.details("canvas"))
    return shows_other and not any(EVERYTHING.search(w.name) for w in seen.before.widgets if distance(widget, w) <= 1)


def judge_press(attempt: Attempt, before: Screen, after: Screen) -> Judgement | None:
    widget, opened = attempt.widget, attempt.context.opened
    beside = [w for w in before.widgets if w.kind == widget.kind and w.key != widget.key and not w.row]
    closest = min((distance(widget, other) for other in beside), default=0)
    beside = [other for other in beside if distance(widget, other) == closest]
    if not before.rows and not opened.rows:
        return None
    others = [] if widget.kind == "checkbox" and any(w.value for w in beside) else [w.name for w in beside]
    # The tab before this one may have hidden the very rows that this one must show.
    start = opened if opened.instances(widget.key) else before
    wrong = _judge(attempt, widget.name, "", others, start, after)
    labels = [widget.name, *others]
    return None if wrong and any(_head_groups(labels, each, attempt.records) for each in (start, after)) else wrong


def _head_groups(labels: Sequence[str], screen: Screen, records: Records) -> bool:
    """Whether rows stand between the labels that name their values. Those fold a group each, and filter nothing."""
    lists = listings(screen, records)
    values = [
        label
        for label in labels
        if lists and choice_matcher(label, "", [other for other in labels if other != label], lists, records)
    ]
    headings = (
        next((at for at, line in enumerate(screen.lines) if not line.row and has_words(line.text, label)), None)
        for label in values
    )
    places = [at for at in headings if at is not None]
    return bool(places) and any(line.row for line in screen.lines[min(places) : max(places)])


async def try_options(attempt: Attempt, button: Widget | None) -> Judgement | None:
    """Judges the option that was chosen just now, and then the others: any one of them may be wired wrongly."""
    actions, start, entry = attempt.actions, attempt.seen[0].before, next(iter(attempt.entries), None)
    if entry is None or not start.rows or not attempt.screen.current(attempt.widget):
        return None
    shown = attempt.screen
    labels = [label for label, _ in await actions.offered(attempt.now()) if not NO_CHOICE.search(label)]
    records = attempt.records
    for listing in listings(start, records)[:1]:
        later = counterpart(listing, shown, records)
        rest = [label for label in labels if label != entry.label]
        if not (
            any(_sorts(attempt, label) for label in labels)
            or choice_matcher(entry.label, entry.value, rest, [listing, later], records)
        ):
            return None
        if outcome := _judge(attempt, entry.label, entry.value, rest, start, shown):
            return outcome
        for label in [] if _takes_several(attempt) else rest[: MOST_OPTIONS - 1]:
            widget = attempt.now()
            steps = [attempt.own(await actions.during(widget, partial(actions.choose, widget, 0, label)))]
            steps += [await attempt.prepare(button)] if button else []
            if any(map(crash, steps)) or attempt.now().value != label:
                return None
            if outcome := _judge(
                attempt, label, "", [other for other in labels if other != label], start, attempt.screen
            ):
                return outcome
    return None


def _takes_several(attempt: Attempt) -> bool:
    widget = attempt.now()
    return "multiple" in f"{widget.type} {widget.classes}"


def _sorts(attempt: Attempt, label: str) -> bool:
    return bool(words.SORT.search(f"{label} {words.hints(attempt.widget)}") or direction_in(label))


def _judge(
    attempt: Attempt, label: str, value: str, others: Sequence[str], start: Screen, after: Screen
) -> Judgement | None:
    widget, records = attempt.widget, attempt.records
    listing = next(iter(listings(start, records)), None)
    if listing is None or not label:
        return None
    later = counterpart(listing, after, records)
    if is_same(listing, later) and _other_rows(listing, start) != _other_rows(later, after):
        return None  # It is for another list.
    backend = any(call.carries(value or label) for seen in attempt.seen for call in seen.calls)
    if _sorts(attempt, label):
        now = after.current(widget)
        return _judge_order(widget, label, now.name if now else "", listing, later, records)
    narrows = len(later.items) < len(listing.items) and not MAY_WIDEN.search(label)
    matches = flag_matcher(label, listing.table, records, narrows=narrows) if widget.kind == "checkbox" else None
    matches = matches or choice_matcher(label, value, others, [listing, later], records)
    if matches is None or (widget.kind == "select" and INEXACT.search(words.hints(widget))):
        return None
    # A tab may show something else altogether about its state, such as a chart.
    is_list = attempt.has_database or later.items or widget.is_field or any(map(words.NO_DATA.match, after.content))
    if actual := wrong_rows(label, listing, later, matches, page_text(after) if is_whole(after) and is_list else None):
        return accuse(widget, "wrong-result", message("results.filter.expected"), actual, backend=backend)
    actual = unfiltered(listing, later, start, after, records)
    return accuse(widget, "wrong-result", message("results.tally.follows"), actual) if actual else None


def _other_rows(listing: Listing, screen: Screen) -> list[str]:
    own = {item.ref for item in listing.items}
    return [text for ref, text in screen.rows.items() if ref not in own]


def _judge_order(
    widget: Widget, label: str, new_label: str, was: Listing, listing: Listing, records: Records
) -> Judgement | None:
    is_option = widget.kind in ("select", "radio", "tab") or widget.menu
    # A button's words may name the order that it leads to, or the one that it leaves.
    earlier = None if is_option else sort_key(was, label, records)
    if not is_option and (heading_of(new_label) != heading_of(label) or (earlier and earlier.runs(""))):
        return None
    direction = direction_in(label) if is_option else ""
    key = sort_key(listing, label, records) if len(listing.items) > 2 else None
    actual = key and wrong_order(label, [(direction, key)])
    return accuse(widget, "wrong-result", message("results.sort.expected"), actual) if actual else None
