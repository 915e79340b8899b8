"""The first look at a route: is it there, and does it show what it should?"""

import asyncio
import contextlib
from functools import partial

from ciharness.browser import words
from ciharness.browser.actions import Actions
from ciharness.browser.effects import data_rows, left_page
from ciharness.browser.forms import distance, is_search, looks_like_filter
from ciharness.browser.page import Unreachable
from ciharness.browser.snapshot import Observation, Screen, Widget
from ciharness.gate import routes
from ciharness.gate.checks import page_load
from ciharness.gate.checks.faults import Fault, key_faults
from ciharness.gate.checks.listing import is_free_text
from ciharness.gate.checks.sentinels import Wanted
from ciharness.gate.visit import Visit
from ciharness.messages import message
from ciharness.model.paths import among

IDLE_SECONDS = 1.2
MOST_TABS = 8


async def look(visit: Visit, load: Observation, wanted: list[Wanted], number: int, *, drive: bool) -> Screen | None:
    """The route's screen, if it is there. `load` is its first opening, and the tab is left on a fresh one."""
    feature, site = visit.feature, visit.session.site
    beyond: list[Screen] = []

    def faults(load: Observation) -> list[Fault]:
        there = not routes.unreached(site, visit.url, load)
        return routes.load_faults(site, feature.id if drive else "", load, wanted if there else [], beyond)

    if any(fault.kind == "sentinel-mismatch" for fault in faults(load)) and (
        beyond := await _behind_tabs(visit) + await _searched_for(visit, load.after, wanted)
    ):
        load = await visit.open()
    suspects = faults(load)
    if suspects or routes.unreached(site, visit.url, load) or _lacks_content(visit, load):
        load = await _wait_for_content(visit, await visit.open_to_confirm())
    if {fault.identity for fault in faults(load)} - {suspect.identity for suspect in suspects}:
        suspects = faults(load)  # Seen once so far, which is not enough.
        load = await _wait_for_content(visit, await visit.open_to_confirm())
    await visit.locator.learn_page(load)
    for fault in faults(load):
        if fault.identity in {suspect.identity for suspect in suspects}:
            await visit.report(fault)
    await visit.end_confirmation()
    if reason := routes.unreached(site, visit.url, load):
        visit.gap("route", reason, blocking=True)
        return None
    screen = load.after
    feature.collector.routes_reached += 1
    feature.text += f"\n{screen.title}\n{screen.text}\n" + "\n".join(widget.placeholder for widget in screen.widgets)
    if await visit.session.tab.screenshot(feature.folder / f"route-{number}.png"):
        feature.collector.screenshots[visit.route] = f"route-{number}.png"
    for fault in key_faults(screen, "\n".join(site.texts)):
        await visit.report(fault)
    if reason := _emptiness(visit, load, wanted, drive=drive):
        visit.gap("empty", reason, blocking=True)
    _note_unseen(visit, load)
    if drive and site.data:
        _note_unchecked_values(visit, load, wanted, beyond)
    return screen


async def _behind_tabs(visit: Visit) -> list[Screen]:
    """What the route's other tabs show. Buttons of which one is marked as the current are tabs too."""
    tab, screens = visit.session.tab, []
    plain = [w for w in tab.screen.reachable if not (w.row or w.shell or w.pager or w.form or w.is_field or w.disabled)]
    current = [widget for widget in plain if widget.active]

    def is_tab(widget: Widget) -> bool:
        named = widget.kind == "tab" or widget.tag == "summary" or "tab" in words.spaced(widget.classes).split()
        return named or any(other.kind == widget.kind and distance(other, widget) == 0 for other in current)

    for widget in [widget for widget in plain if is_tab(widget) and not widget.active][:MOST_TABS]:
        with contextlib.suppress(Unreachable):
            if now := tab.screen.current(widget):
                screens.append((await Actions(tab).click(now)).after)
    return screens


async def _searched_for(visit: Visit, screen: Screen, wanted: list[Wanted]) -> list[Screen]:
    """What a search that starts empty shows for the texts of a seeded row."""
    tab, screens = visit.session.tab, []
    actions, schema = Actions(tab), visit.session.site.schema
    fields = [widget for widget in screen.reachable if widget.kind == "text" and not widget.shell]
    button = next(filter(is_search, screen.reachable), None)
    field = next(filter(looks_like_filter, fields), fields[0] if fields and button else None)
    if field is None or data_rows(screen):
        return []
    texts = [
        str(row[name])
        for each in wanted
        for row in each.rows[:1]
        for name in dict.fromkeys([*each.columns, *row])
        if row[name] and is_free_text(schema[each.table][name])
    ]
    with contextlib.suppress(Unreachable):
        for text in texts[:3]:
            if (now := tab.screen.current(field)) is None:
                break
            await actions.during(now, partial(actions.type, now, text))
            presser = button and tab.screen.current(button)
            seen = await (actions.click(presser) if presser else actions.key("Enter", now))
            # The field's own text, and a page that merely repeats it, prove nothing.
            lines = [line for line in seen.after.lines if not words.NO_DATA.search(line.text)]
            screens.append(Screen(lines=lines, text_beyond=seen.after.text_beyond))
            if left_page(seen):
                break
    return screens


def _lacks_content(visit: Visit, load: Observation) -> bool:
    return page_load.is_empty(load.after) or bool(page_load.stand_in(load, visit.session.site.texts))


async def _wait_for_content(visit: Visit, load: Observation) -> Observation:
    """Gives a page that fills itself by other means than requests and timers a little real time."""
    tab = visit.session.tab
    if not tab.restless and not _lacks_content(visit, load):
        return load

    async def wait() -> None:
        await tab.call("tick")
        await asyncio.sleep(IDLE_SECONDS)

    return load.then(await tab.watch(None, wait))


def _emptiness(visit: Visit, load: Observation, wanted: list[Wanted], *, drive: bool) -> str:
    screen, sources, authors = load.after, visit.feature.scope.sources, visit.locator.authors
    if drive and (reason := page_load.stand_in(load, visit.session.site.texts)):
        return reason
    if page_load.is_empty(screen) and not (screen.stubs and not drive):
        return message("routes.empty.nothing")
    if drive and sources and authors and not any(among(file, sources) for file in authors):
        return message("routes.empty.foreign")
    if screen.modal and screen.widgets and not screen.reachable:
        return message("routes.empty.covered")
    if drive and screen.stubs and all(widget.shell for widget in screen.widgets) and not wanted:
        return message("routes.empty.stub", feature=screen.stubs[0][0])
    return ""


def _note_unseen(visit: Visit, load: Observation) -> None:
    if load.after.rows_beyond:
        visit.gap("rows", message("routes.gap.rows", count=load.after.rows_beyond))
    if load.after.frames:
        visit.gap("frames", message("routes.gap.frames"))


def _note_unchecked_values(visit: Visit, load: Observation, wanted: list[Wanted], beyond: list[Screen]) -> None:
    site = visit.session.site
    if not wanted and site.app.frontend and page_load.has_made_up_rows(load, site.texts):
        visit.gap("made-up rows", message("routes.gap.made_up"), blocking=True)
    elif not wanted and load.after.rows:
        visit.gap("shows", message("routes.gap.no_shows"))
    for each in wanted:
        if not each.rows:
            visit.gap(f"shows {each.table}", message("routes.gap.no_rows", table=each.table), blocking=True)
        for name in routes.reader(site, load, beyond).unseen(each):
            visit.gap(f"shows {name}", message("routes.gap.translated", column=name))
