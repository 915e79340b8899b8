"""Gates one feature: looks at each route, drives it, and reconciles what was planned with what was done."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace
from pathlib import Path

from playwright.async_api import Error as BrowserError

from ciharness.browser import login, words
from ciharness.browser.addresses import PARAMETER, page_of, url_of
from ciharness.browser.effects import Noise, learn_noise
from ciharness.browser.page import Stuck, Unreachable
from ciharness.browser.selectors import attribute
from ciharness.browser.session import Session
from ciharness.browser.snapshot import Observation, Screen
from ciharness.browser.source import Sources
from ciharness.errors import StackFailed
from ciharness.gate import routes
from ciharness.gate.attempt import RouteContext
from ciharness.gate.checks import page_load
from ciharness.gate.checks.faults import Fault
from ciharness.gate.checks.sentinels import Wanted
from ciharness.gate.collector import Collector
from ciharness.gate.crawl import Crawl
from ciharness.gate.explorer import Explorer
from ciharness.gate.first_look import IDLE_SECONDS, look
from ciharness.gate.locate import Place
from ciharness.gate.long_list import check_long_list
from ciharness.gate.site import Site
from ciharness.gate.spares import Spare, spare_of
from ciharness.gate.unlisted import unlisted_pages
from ciharness.gate.visit import TRACE, FeatureRun, Visit
from ciharness.messages import clipped, message
from ciharness.model.app_file import Scope
from ciharness.model.verdict import EnvError, Verdict

ANONYMOUS_ROUTE = re.compile(r"/(login|signin|sign-in|register|signup|sign-up)$")


@dataclass(frozen=True)
class Order:
    """What to gate, and where the evidence goes."""

    feature: str
    scope: Scope
    folder: Path
    progress: Callable[[str], None]
    drive: bool = True
    crawl: bool = False
    """The scope's routes are only where to start."""


async def gate_feature(session: Session[Site], sources: Sources, order: Order) -> Verdict:
    started, planned = time.monotonic(), list(dict.fromkeys(order.scope.routes))
    order.folder.mkdir(parents=True, exist_ok=True)
    (order.folder / TRACE).unlink(missing_ok=True)
    collector = Collector(order.feature, len(planned), session.site.app.waivers)
    feature = FeatureRun(order.feature, order.scope, session, sources, collector, order.folder, order.progress)
    crawl = Crawl(session, planned) if order.crawl else None
    left, is_proved, number = list(planned), False, 0
    try:
        async with asyncio.timeout(session.limits.feature) as deadline:
            async for route in _found(feature, crawl, left, deadline) if crawl else _listed(planned):
                order.progress(f"{order.feature} {route}")
                number += 1
                is_proved |= await _gate_route(feature, route, number, drive=order.drive)
                left.remove(route)
        if crawl:
            crawl.list_what_was_left(collector)
        if order.drive:
            _reconcile(feature)
            _demand_proof(feature, is_proved=is_proved)
    except TimeoutError:
        for route in left or planned:
            reason = message("routes.gap.deadline", seconds=session.limits.feature)
            collector.add_gap("deadline", reason, route, blocking=True)
        await session.close()
    except StackFailed as failure:
        collector.env_error = EnvError(
            kind=failure.kind, detail=failure.detail, root_cause_path=failure.root_cause_path
        )
        for route in left:
            collector.add_gap("stopped", message("routes.gap.stopped", kind=failure.kind), route)
        await session.close()
    return collector.verdict(time.monotonic() - started)


async def _listed(planned: list[str]) -> AsyncIterator[str]:
    for route in planned:
        yield route


async def _found(feature: FeatureRun, crawl: Crawl, left: list[str], deadline: asyncio.Timeout) -> AsyncIterator[str]:
    """Nobody knows how many there will be, so each gets the time of a feature."""
    feature.found, feature.route_of = crawl.map.reached, crawl.map.route_of
    async for address in crawl.pages():
        feature.collector.routes_planned = len(feature.found)
        left[:] = [address.route]
        deadline.reschedule(asyncio.get_running_loop().time() + feature.session.limits.feature)
        yield address.route


def _account(feature: FeatureRun, route: str) -> str | None:
    site, scope = feature.session.site, feature.scope
    if route in feature.found:
        return feature.found[route].account
    if route in scope.accounts:
        return scope.accounts[route]
    if ANONYMOUS_ROUTE.search(route) or (route == login.form_of(site).route and page_of(route) != "/"):
        return None
    return scope.account or next(iter(site.app.accounts), None)


async def _gate_route(feature: FeatureRun, route: str, number: int, *, drive: bool) -> bool:
    """True if the route proved something, whatever its controls did."""
    site, account = feature.session.site, _account(feature, route)
    shows = feature.scope.shows.get(route, [])
    fillings = routes.fillings(site, route, shows, account) or ([] if drive else [(PARAMETER.sub("1", route), {})])
    if found := feature.found.get(route):
        fillings = [(found.url.removeprefix(url_of(site.url, "")), {})]
    if not fillings:
        feature.collector.add_gap("route", message("routes.gap.parameter"), route, blocking=True)
        return False
    path, rows = fillings[0]
    visit = Visit(feature, route, url_of(site.url, path), account)
    is_proved = False
    try:
        load = await _open(visit)
        if not feature.found:
            feature.collector.unlisted |= unlisted_pages(site, feature.scope, load.after.widgets)
        wanted = routes.wanted_rows(site, shows, rows, visit.account) if site.data and drive else []
        screen = await look(visit, load, wanted, number, drive=drive)
        if screen and drive:
            await _drive(visit, wanted)
            follows_data = await check_long_list(visit, screen, [each.table for each in wanted])
            await _check_denials(visit, screen)
            # To get here as an account, the gate has used the app's login.
            is_behind_login = visit.account is not None and len(screen.content) > 1
            is_proved = bool(wanted) or follows_data or is_behind_login or page_load.shows_data(screen, site.texts)
    except (Stuck, Unreachable, BrowserError) as error:
        why = error.message if isinstance(error, BrowserError) else error.reason
        visit.gap("stuck", message("routes.gap.stuck", why=clipped(why, 300)), blocking=True)
        await feature.session.close()
    if not site.alive():
        log = site.log_tail("backend")[-2000:]
        raise StackFailed("stack-not-ready", message("routes.app.ended", log=log))
    return is_proved


async def _open(visit: Visit) -> Observation:
    """A route that only sounds like a login page, such as a log of logins, needs an account after all."""
    site, scope = visit.session.site, visit.feature.scope
    load = await visit.open()
    is_guess = visit.route not in scope.accounts and visit.route != login.form_of(site).route
    if visit.account is None and is_guess and site.app.accounts and routes.unreached(site, visit.url, load):
        visit.account = scope.account or next(iter(site.app.accounts))
        load = await visit.open()
    return load


async def _drive(visit: Visit, wanted: list[Wanted]) -> None:
    feature, site = visit.feature, visit.session.site
    tables = [*(each.table for each in wanted), *(duty.writes for duty in feature.scope.controls if duty.writes)]
    opened = visit.session.tab.screen
    context = RouteContext(
        feature.session, feature.scope, site.columns(tables), await _noise(visit), opened, route_of=feature.route_of
    )
    await Explorer(visit, context).run()
    for other in _other_views(visit):
        if not routes.unreached(site, other.url, await other.open()):
            await Explorer(other, replace(context, opened=other.session.tab.screen)).run()
    if not visit.spare and (found := spare_of(site, opened)):
        await _delete_a_spare(visit, context, *found)


async def _delete_a_spare(visit: Visit, context: RouteContext, spare: Spare, url: str) -> None:
    """Other controls are left alone, since the app may never meet such a record: an order with no lines, say."""
    other = visit.again(url=url)
    other.spare = spare
    load = await other.open()
    if not routes.unreached(visit.session.site, url, load):
        other.settled = visit.settled | {w.key for w in load.after.widgets if not words.says(w, words.DELETE)}
        await Explorer(other, replace(context, opened=load.after)).run()


def _other_views(visit: Visit) -> list[Visit]:
    """A record in another state, or another account, may be offered other controls."""
    site, scope, route = visit.session.site, visit.feature.scope, visit.route
    allowed = [name for name in site.app.accounts if name not in scope.denies.get(route, [])] if visit.account else []
    views = [
        visit.again(url=url_of(site.url, path), account=account)
        for account in dict.fromkeys([visit.account, *allowed])
        for path, _ in routes.fillings(site, route, scope.shows.get(route, []), account)
    ]
    return [view for view in views if (view.url, view.account) != (visit.url, visit.account)]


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
        if not routes.gets_route(feature.session.site, visit.url, allowed, await other.open()):
            continue
        if routes.gets_route(feature.session.site, visit.url, allowed, await other.open_to_confirm()):
            expected = message("routes.denial.expected", account=account)
            await other.report(Fault("access-not-denied", expected, message("routes.denial.actual"), subject=account))
        await other.end_confirmation()


def _reconcile(feature: FeatureRun) -> None:
    collector, route = feature.collector, feature.scope.routes[0]
    for duty in feature.scope.controls:
        selector = attribute("data-testid", duty.testid)
        if not feature.duties.get(duty.testid):
            seen = next((control for control in collector.controls.values() if duty.testid in control.selector), None)
            why = message("routes.gap.duty_undone", detail=seen.detail) if seen else message("routes.gap.duty_absent")
            collector.add_gap("duty", why, route, selector, blocking=True)
    shown = "".join(feature.text.lower().split())
    for text in feature.scope.texts:
        if "".join(text.lower().split()) not in shown:
            expected, actual = message("routes.literal.expected", text=text), message("routes.literal.actual")
            fault = Fault("literal", expected, actual, subject=text)
            collector.add_finding(route, fault, Place(next(iter(feature.sources.owned(feature.scope.sources)), None)))


def _demand_proof(feature: FeatureRun, *, is_proved: bool) -> None:
    """A feature of which nothing was checked is not green. With live data, a withheld write is all there can be."""
    collector, scope = feature.collector, feature.scope
    settled = ("alive", "dead", *(["inconclusive"] if feature.session.site.read_only else []))
    has_controls = any(control.verdict in settled for control in collector.controls.values())
    missed = sum(finding.kind == "literal" for finding in collector.findings.values())
    is_explained = any(gap.blocking for gap in collector.gaps.values()) or any(
        finding.severity == "hard" for finding in collector.findings.values()
    )
    if not (is_proved or has_controls or is_explained or missed < len(set(scope.texts))):
        collector.add_gap("unproved", message("routes.gap.unproved"), scope.routes[0], blocking=True)
