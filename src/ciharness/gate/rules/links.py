"""A link leads to a page that exists."""

import re
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from ciharness.browser import words
from ciharness.browser.addresses import matches, page_of, url_of
from ciharness.browser.effects import left_page
from ciharness.browser.forms import distance
from ciharness.browser.snapshot import Exchange, Observation, Screen, Widget
from ciharness.gate.attempt import Attempt, Judgement, accuse, alive, unsure
from ciharness.gate.checks.faults import UNBOUND
from ciharness.messages import message

EXISTS = message("link.exists")
ONLY_HERE = message("link.only_here")
HOMES = re.compile(r"^/?#?/?(home|index|dashboard|main)?$")


async def follow(attempt: Attempt) -> Judgement:
    link = attempt.widget = next(attempt.instances())
    if not attempt.context.session.tab.traffic.is_ours(link.href) and not link.href.startswith(("blob:", "data:")):
        return alive(message("link.outside"))
    is_here = link.href == attempt.screen.url or (page_of(link.href) == page_of(attempt.screen.url) and link.active)
    if is_here and not await _go_elsewhere(attempt):
        return unsure(ONLY_HERE)
    seen = await attempt.commit()
    if not attempt.effects(seen) and HOMES.search(page_of(link.href)) and link.href != seen.after.url:
        if not await _go_elsewhere(attempt):  # The home address may redirect to this very page.
            return unsure(ONLY_HERE)
        seen = await attempt.commit()
    if outcome := await arrival(attempt, seen):
        return outcome
    if anchor := await _missing_anchor(attempt, seen):
        return accuse(link, "broken-link", message("link.to_anchor"), message("link.no_anchor", name=anchor))
    if found := attempt.effects(seen):
        return alive(found)
    if page_of(link.href) == page_of(seen.after.url):
        return unsure(message("link.here"))
    return accuse(link, "dead-control", message("link.opens", page=page_of(link.href)), message("explore.nothing"))


async def _missing_anchor(attempt: Attempt, seen: Observation) -> str:
    """The part of this page that the link names, if there is none and only the address changed."""
    name = unquote(urlsplit(attempt.widget.href).fragment)
    if not re.fullmatch(r"[\w-]+", name) or name == "top" or left_page(seen):
        return ""
    stays = replace(seen, before=replace(seen.before, url=seen.after.url))
    if attempt.effects(stays) or seen.redrawn or await attempt.context.session.tab.call("hasAnchor", 0, name):
        return ""
    return "" if attempt.careful and await _shows_a_view(attempt) else name


async def _shows_a_view(attempt: Attempt) -> bool:
    """A script may switch views by the fragment, and this link name the one that the page starts with."""
    link = attempt.widget
    others = [w for w in attempt.screen.reachable if w.href != link.href and "#" in w.href and distance(link, w) <= 1]
    if not others or page_of(others[0].href) != page_of(link.href):
        return False
    await attempt.prepare(others[0])
    seen = await attempt.click()
    return seen.after.text != seen.before.text


async def _go_elsewhere(attempt: Attempt) -> bool:
    """Whether another page has the link too."""
    link = attempt.widget
    away = [w for w in attempt.screen.reachable if w.href != link.href and _leads_elsewhere(attempt, w)]
    if away:
        await attempt.prepare(next((other for other in away if other.shell == link.shell), away[0]))
    return bool(away and attempt.screen.instances(link.key))


def _leads_elsewhere(attempt: Attempt, other: Widget) -> bool:
    ours = other.kind == "link" and attempt.context.session.tab.traffic.is_ours(other.href)
    harmless = not words.says(other, words.LOGOUT) and not words.says(other, words.DELETE) and not other.hover
    return ours and harmless and page_of(other.href) != page_of(attempt.screen.url) and "/api/" not in other.href


def says_not_found(seen: Observation) -> str:
    """The sign that the router, the server or the page gives of a route that does not exist."""
    missing = [call for call in seen.calls if call.kind == "document" and call.status == 404 and not call.writes]
    lines = [line.text for line in seen.new_lines if not line.row and len(line.text) < 80]
    lines = [text for text in lines if text != "404" or len(lines) < 6]  # On a full page it is some figure.
    worded = [message("link.says", text=text) for text in lines if words.NOT_FOUND.search(text)]
    # A router also warns of every bad link that a sound page merely holds.
    path = page_of(seen.after.url).rpartition("#")[2]
    warnings = [] if seen.after.routed else seen.warnings
    warned = [warning for warning in warnings if re.search(rf'"{re.escape(path)}/?["?#]', unquote(warning))]
    return next(iter([*(message("link.not_found", request=str(call)) for call in missing), *worded, *warned]), "")


async def arrival(attempt: Attempt, seen: Observation) -> Judgement | None:
    """An accusation, if the action led to a page or a file that is not there."""
    actor = seen.actor or attempt.widget
    await _fetch_downloads(attempt, seen)
    target = actor.href if actor.kind == "link" else seen.shown.url
    if not left_page(seen) and (actor.kind != "link" or page_of(target) == page_of(seen.before.url)):
        return None
    if any(seen.details("download")) or (target == seen.before.url and not seen.warnings):
        return None
    sign = says_not_found(seen) or (message("link.unbound") if UNBOUND.search(page_of(target)) else "")
    declared = [route for scope in attempt.context.session.site.app.features.values() for route in scope.routes]
    if not sign and left_page(seen) and not any(matches(route, target) for route in declared):
        sign = _falls_through(actor, seen) or await _lands_like_nowhere(attempt, seen, target)
    return (
        accuse(actor, "broken-link", EXISTS, message("link.leads_to", page=page_of(target), sign=sign))
        if sign
        else None
    )


async def _fetch_downloads(attempt: Attempt, seen: Observation) -> None:
    """The browser does not tell how a download or another window fared, so the gate asks for the same address."""
    tab = attempt.context.session.tab
    known = {exchange.url for exchange in seen.exchanges if exchange.status}
    for url in {url for url in seen.details("download", "window") if tab.traffic.is_ours(url)} - known:
        answer = await tab.call("download", 0, url)
        if answer["status"] >= 400:
            attempt.seen[-1].exchanges.append(Exchange("GET", url, "fetch", "", answer["status"], answer["text"][:300]))


def _falls_through(link: Widget, seen: Observation) -> str:
    """A catch-all route shows the same page at any address. Only a menu that marks the current link gives it away."""

    def marked(screen: Screen) -> bool:
        return any(w.kind == "link" and w.active and distance(link, w) == 0 for w in screen.widgets)

    stays = link.kind == "link" and any(widget.ref == link.ref for widget in seen.after.widgets)
    same = seen.after.text == seen.before.text and seen.after.title == seen.before.title and not seen.calls
    lost = stays and same and marked(seen.before) and not marked(seen.after) and not HOMES.search(page_of(link.href))
    return message("link.falls_through") if lost else ""


async def _lands_like_nowhere(attempt: Attempt, seen: Observation, target: str) -> str:
    """Many routers answer an unknown address with an empty page, or send it home."""
    redirected = page_of(target) != page_of(seen.after.url)
    empty = not set(seen.after.content) - set(seen.before.content) and len(seen.after.content) < len(
        seen.before.content
    )
    if HOMES.search(page_of(target)) or not (redirected or (empty and not seen.after.rows)):
        return ""
    session = attempt.context.session
    if any(widget.type == "password" for widget in seen.after.widgets):
        return ""
    if not attempt.careful:
        return message("link.doubtful")
    prefix = "#" if urlsplit(target).fragment.startswith("/") else ""
    nowhere = await session.peek(url_of(session.site.url, f"{prefix}/no-such-page-zq"))
    if redirected and page_of(nowhere.url) == page_of(seen.after.url):
        return message("link.redirected", page=page_of(nowhere.url))
    return message("link.empty") if not redirected and _alike(nowhere, seen.after) else ""


def _alike(one: Screen, other: Screen) -> bool:
    return one.content == other.content
