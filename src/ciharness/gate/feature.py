"""Gates one feature: looks at each route, drives it, and reconciles what was planned with what was done."""

import asyncio
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from playwright.async_api import Error as BrowserError

from ciharness.browser import login
from ciharness.browser.addresses import PARAMETER, page_of, url_of
from ciharness.browser.effects import Noise, learn_noise
from ciharness.browser.page import Stuck, Unreachable
from ciharness.browser.selectors import attribute
from ciharness.browser.session import Session
from ciharness.browser.snapshot import Observation, Screen
from ciharness.browser.source import Sources
from ciharness.errors import StackFailed
from ciharness.gate.attempt import RouteContext
from ciharness.gate.checks import page_load
from ciharness.gate.checks.faults import Fault, key_faults
from ciharness.gate.checks.sentinels import Reader, Wanted
from ciharness.gate.collector import Collector
from ciharness.gate.explorer import Explorer
from ciharness.gate.locate import Place
from ciharness.gate.site import Site
from ciharness.gate.visit import TRACE, FeatureRun, Visit
from ciharness.model.app_file import Scope
from ciharness.model.paths import among
from ciharness.model.verdict import EnvError, Verdict

ANONYMOUS_ROUTE = re.compile(r"/(login|signin|sign-in|register|signup|sign-up)$")
IDLE_SECONDS = 1.2


@dataclass(frozen=True)
class Order:
    """What to gate, and where the evidence goes."""

    feature: str
    scope: Scope
    folder: Path
    progress: Callable[[str], None]
    drive: bool = True


async def gate_feature(session: Session[Site], sources: Sources, order: Order) -> Verdict:
    started, routes = time.monotonic(), list(dict.fromkeys(order.scope.routes))
    order.folder.mkdir(parents=True, exist_ok=True)
    (order.folder / TRACE).unlink(missing_ok=True)
    collector = Collector(order.feature, len(routes), session.site.app.waivers)
    feature = FeatureRun(order.feature, order.scope, session, sources, collector, order.folder, order.progress)
    left = list(routes)
    try:
        async with asyncio.timeout(session.limits.feature):
            for number, route in enumerate(routes, 1):
                order.progress(f"{order.feature} {route}")
                await _gate_route(feature, route, number, drive=order.drive)
                left.remove(route)
        if order.drive:
            _reconcile(feature)
    except TimeoutError:
        for route in left:
            reason = f"The deadline of {session.limits.feature:g} s came before the route was finished."
            collector.add_gap("deadline", reason, route, blocking=True)
        await session.close()
    except StackFailed as failure:
        collector.env_error = EnvError(
            kind=failure.kind, detail=failure.detail, root_cause_path=failure.root_cause_path
        )
        for route in left:
            collector.add_gap("stopped", f"The route was not finished: {failure.kind}.", route)
        await session.close()
    return collector.verdict(time.monotonic() - started)


def _account(feature: FeatureRun, route: str) -> str | None:
    site, scope = feature.session.site, feature.scope
    if route in scope.accounts:
        return scope.accounts[route]
    if ANONYMOUS_ROUTE.search(route) or (route == login.form_of(site).route and page_of(route) != "/"):
        return None
    return scope.account or next(iter(site.app.accounts), None)


async def _gate_route(feature: FeatureRun, route: str, number: int, *, drive: bool) -> None:
    site, account = feature.session.site, _account(feature, route)
    shows = feature.scope.shows.get(route, [])
    fillings = page_load.fillings(site, route, shows, account) or ([] if drive else [(PARAMETER.sub("1", route), {})])
    if not fillings:
        feature.collector.add_gap("route", "No seeded row fills the route's parameter.", route, blocking=True)
        return
    path, rows = fillings[0]
    visit = Visit(feature, route, url_of(site.url, path), account)
    wanted = page_load.wanted_rows(site, shows, rows, account) if site.data and drive else []
    try:
        screen = await _look(visit, wanted, number, drive=drive)
        if screen and drive:
            await _drive(visit, wanted)
            await _check_denials(visit, screen)
    except (Stuck, Unreachable, BrowserError) as error:
        visit.gap("stuck", f"The page could not be judged: {str(error)[:300]}.", blocking=True)
        await feature.session.close()
    if not site.alive():
        log = site.log_tail("backend")[-2000:]
        raise StackFailed("stack-not-ready", f"The app ended while the gate was using it.\n{log}")


async def _drive(visit: Visit, wanted: list[Wanted]) -> None:
    feature, site = visit.feature, visit.session.site
    tables = [*(each.table for each in wanted), *(duty.writes for duty in feature.scope.controls if duty.writes)]
    context = RouteContext(feature.session, feature.scope, site.columns(tables), await _noise(visit))
    await Explorer(visit, context).run()
    for other in _other_views(visit):
        if not page_load.unreached(site, other.url, await other.open()):
            await Explorer(other, context).run()


def _other_views(visit: Visit) -> list[Visit]:
    """A record in another state, or another account, may be offered other controls."""
    site, scope, route = visit.session.site, visit.feature.scope, visit.route
    allowed = [name for name in site.app.accounts if name not in scope.denies.get(route, [])] if visit.account else []
    views = [
        visit.again(url=url_of(site.url, path), account=account)
        for account in dict.fromkeys([visit.account, *allowed])
        for path, _ in page_load.fillings(site, route, scope.shows.get(route, []), account)
    ]
    return [view for view in views if (view.url, view.account) != (visit.url, visit.account)]


async def _look(visit: Visit, wanted: list[Wanted], number: int, *, drive: bool) -> Screen | None:
    """The route's screen, if it is there and has something to drive."""
    feature, site = visit.feature, visit.session.site

    def faults(load: Observation) -> list[Fault]:
        there = not page_load.unreached(site, visit.url, load)
        return page_load.load_faults(site, feature.id, load, wanted if there else [], stubs=not drive)

    load = await visit.open()
    suspects = faults(load)
    if suspects or page_load.unreached(site, visit.url, load) or page_load.is_empty(load.after):
        load = await _wait_for_content(visit, await visit.open_to_confirm())
    if {fault.identity for fault in faults(load)} - {suspect.identity for suspect in suspects}:
        suspects = faults(load)  # Seen once so far, which is not enough.
        load = await _wait_for_content(visit, await visit.open_to_confirm())
    await visit.locator.learn_page(load)
    for fault in faults(load):
        if fault.identity in {suspect.identity for suspect in suspects}:
            await visit.report(fault)
    await visit.end_confirmation()
    if reason := page_load.unreached(site, visit.url, load):
        visit.gap("route", reason, blocking=True)
        return None
    screen = load.after
    feature.collector.routes_reached += 1
    feature.text += f"\n{screen.title}\n{screen.text}\n" + "\n".join(widget.placeholder for widget in screen.widgets)
    if await visit.session.tab.screenshot(feature.folder / f"route-{number}.png"):
        feature.collector.screenshots[visit.route] = f"route-{number}.png"
    for fault in key_faults(screen, "\n".join(site.texts)):
        await visit.report(fault)
    _note_gaps(visit, load, wanted, drive=drive)
    return screen


async def _wait_for_content(visit: Visit, load: Observation) -> Observation:
    """Gives a page that fills itself by other means than requests and timers a little real time."""
    tab = visit.session.tab
    if not tab.restless and not page_load.is_empty(load.after):
        return load
    return load.then(await tab.watch(None, lambda: asyncio.sleep(IDLE_SECONDS)))


def _note_gaps(visit: Visit, load: Observation, wanted: list[Wanted], *, drive: bool) -> None:
    site, screen, scope = visit.session.site, load.after, visit.feature.scope
    if page_load.is_empty(screen) and not (screen.stubs and not drive):
        visit.gap("empty", "The route shows nothing that could be checked.", blocking=True)
    elif (
        drive
        and scope.sources
        and visit.locator.authors
        and not any(among(file, scope.sources) for file in visit.locator.authors)
    ):
        visit.gap("empty", "Nothing on the route comes from the feature's source files.", blocking=True)
    elif screen.modal and screen.widgets and not screen.reachable:
        visit.gap("empty", "Something covers the whole page, so no control can be used.", blocking=True)
    elif drive and screen.stubs and all(widget.shell for widget in screen.widgets) and not wanted:
        visit.gap("empty", f"The route shows only the placeholder of {screen.stubs[0][0]}.", blocking=True)
    if screen.rows_beyond:
        visit.gap("rows", f"{screen.rows_beyond} rows of a long list were read as text only.")
    if screen.frames:
        visit.gap("frames", "The gate does not look inside frames.")
    for host in {call.url.split("/")[2] for call in load.calls if not visit.session.tab.traffic.is_ours(call.url)}:
        visit.gap(f"outside {host}", f"The page calls {host}, which the gate does not let it reach.")
    if drive and site.data:
        _note_unchecked_values(visit, load, wanted)


def _note_unchecked_values(visit: Visit, load: Observation, wanted: list[Wanted]) -> None:
    site, screen = visit.session.site, load.after
    if not wanted and page_load.has_made_up_rows(site, load):
        visit.gap("made-up rows", "The page asks the server for no data, yet shows a table.", blocking=True)
    elif not wanted and screen.rows:
        visit.gap("shows", "The route lists nothing under `shows`, so its rows were not compared with the database.")
    for each in wanted:
        if not each.rows:
            visit.gap(f"shows {each.table}", f"{each.table} has no row that the route would show.", blocking=True)
        for name in Reader(screen, site.seeded, site.schema).unseen(each):
            visit.gap(f"shows {name}", f"{name} was not checked: the page may show a label or a picture for it.")


async def _noise(visit: Visit) -> Noise:
    tab = visit.session.tab
    if not (tab.has_timers or tab.restless):
        return Noise()

    async def idle() -> None:
        await tab.call("tick")
        await asyncio.sleep(IDLE_SECONDS if tab.restless else 0)

    return learn_noise(await tab.watch(None, idle), held=not tab.restless)


async def _check_denials(visit: Visit, allowed: Screen) -> None:
    feature = visit.feature
    for account in feature.scope.denies.get(visit.route, []):
        other = visit.again(account=account)
        if not page_load.gets_route(feature.session.site, visit.url, allowed, await other.open()):
            continue
        if page_load.gets_route(feature.session.site, visit.url, allowed, await other.open_to_confirm()):
            expected = f"The account `{account}` is turned away."
            await other.report(Fault("access-not-denied", expected, "It gets the page.", subject=account))
        await other.end_confirmation()


def _reconcile(feature: FeatureRun) -> None:
    collector, route = feature.collector, feature.scope.routes[0]
    for duty in feature.scope.controls:
        selector = attribute("data-testid", duty.testid)
        if not feature.duties.get(duty.testid):
            seen = next((control for control in collector.controls.values() if duty.testid in control.selector), None)
            why = f"was not seen to do its duty: {seen.detail}" if seen else "was not found on the feature's routes"
            collector.add_gap("duty", f"The listed control {why}.", route, selector, blocking=True)
    shown = "".join(feature.text.lower().split())
    for text in feature.scope.texts:
        if "".join(text.lower().split()) not in shown:
            fault = Fault("literal", f"A page shows “{text}”.", "None does.", subject=text)
            collector.add_finding(route, fault, Place(next(iter(feature.sources.owned(feature.scope.sources)), None)))
