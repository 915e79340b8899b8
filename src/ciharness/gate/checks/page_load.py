"""What can be told from opening a route: whether it is there, what it shows, and who is turned away."""

import re
from collections.abc import Mapping

from ciharness.browser import words
from ciharness.browser.addresses import arrived, fill_route, page_of
from ciharness.browser.login import is_login_page
from ciharness.browser.snapshot import Observation, Screen
from ciharness.database.schema import Row
from ciharness.gate.checks.faults import Fault, crash, garbage_faults
from ciharness.gate.checks.sentinels import Reader, Wanted
from ciharness.gate.rules.links import says_not_found
from ciharness.gate.site import Site

STATUS = re.compile(r"(status|stage)$|^state$", re.IGNORECASE)
SESSION = re.compile(r"/(auth|login|session|me|health)\b")
MOST_STATES = 8


def unreached(site: Site, url: str, load: Observation) -> str:
    """Why the page that opened is not the route, if it is not."""
    screen = load.after
    if sign := says_not_found(load):
        return f"The route does not exist. {sign}"
    if not screen.url.startswith("http"):
        return "The route did not load."
    if not arrived(url, screen.url):
        return f"Opening the route led to {page_of(screen.url)}."
    if any(call.kind == "document" and call.refused for call in load.calls) or (
        len(screen.content) < 6 and _denial(screen)
    ):
        return f"The route turns the account away: {_denial(screen) or 'its page was refused'}"
    if is_login_page(site, screen) and not words.LOGIN.search(url) and (site.app.accounts or page_of(url) != "/"):
        return "The route asks for a login."
    return ""


def is_empty(screen: Screen) -> bool:
    """Nothing is there but navigation, or a spinner."""
    content = [text for text in screen.content if not (words.RUNNING.search(text) and len(text) < 20)]
    return not (content or screen.pictures or screen.frames or any(not widget.shell for widget in screen.widgets))


def has_made_up_rows(site: Site, load: Observation) -> bool:
    """A front end shows a table although it asked the server for no data, and nothing in it was seeded."""
    screen = load.after
    asked = any(call.kind != "document" and not SESSION.search(call.url) for call in load.calls)
    rows = {line.row for line in screen.lines if line.row and line.header}
    seeded = any(len(text) > 4 and text in screen.text for text in site.texts)
    return bool(site.app.frontend) and len(rows) > 1 and not asked and not seeded


def fillings(site: Site, route: str, shows: list[str], account: str | None) -> list[tuple[str, dict[str, Row]]]:
    """The route as a path, with the rows that fill its parameters: once for each state that such a row can be in."""
    data = site.data
    rows = {table: data.sentinels_of(table, account) or site.seeded[table] for table in site.schema} if data else {}
    by_state: dict[str, tuple[str, dict[str, Row]]] = {}
    for nth in range(MOST_STATES):
        if filled := fill_route(route, shows, rows, site.schema, nth):
            state = [cell for row in filled[1].values() for name, cell in row.items() if STATUS.search(name)]
            by_state.setdefault(repr(state), filled)
    return list(by_state.values())


def wanted_rows(site: Site, shows: list[str], chosen: Mapping[str, Row], account: str | None) -> list[Wanted]:
    """The seeded rows that a route should show: those that its parameters name, or else the account's."""
    assert site.data
    columns: dict[str, list[str]] = {}
    for name in shows:
        table, _, column = name.rpartition(".")
        columns.setdefault(table, []).append(column)
    return [Wanted(table, names, _rows(site, table, chosen, account)) for table, names in columns.items()]


def _rows(site: Site, table: str, chosen: Mapping[str, Row], account: str | None) -> list[Row]:
    assert site.data
    if table in chosen:
        return [chosen[table]]
    rows = site.data.sentinels_of(table, account) or site.seeded.get(table, [])[:20]
    for other, row in chosen.items():
        for column in site.schema[table].values():
            if column.foreign_key and column.foreign_key[0] == other:
                return [child for child in site.seeded[table] if child[column.name] == row[column.foreign_key[1]]]
        for column in site.schema[other].values():
            if column.foreign_key and column.foreign_key[0] == table:
                return [parent for parent in site.seeded[table] if parent[column.foreign_key[1]] == row[column.name]]
    return rows


def load_faults(site: Site, feature: str, load: Observation, wanted: list[Wanted], *, stubs: bool) -> list[Fault]:
    """`stubs` says that placeholders are still in order."""
    screen = load.after
    if left := [ref for name, ref in screen.stubs if name == feature and not stubs]:
        return [
            Fault(
                "stub-left", "The feature has replaced its placeholder.", "It is still there.", None, feature, left[0]
            )
        ]
    if cause := crash(load):
        return [cause]  # Whatever else is missing or wrong may follow from it.
    reader = Reader(screen, site.seeded, site.schema, [call.answer for call in load.calls])
    return [*garbage_faults(load, "\n".join(site.texts)), *(fault for each in wanted for fault in reader.faults(each))]


def _denial(screen: Screen) -> str:
    return next(
        (
            line.text
            for line in screen.lines
            if line.zone in ("", "toast") and not line.row and words.DENIED.search(line.text)
        ),
        "",
    )


def gets_route(site: Site, url: str, allowed: Screen, load: Observation) -> bool:
    """Whether an account that must be turned away sees what the rightful one does."""
    screen = load.after
    if not arrived(url, screen.url) or page_of(screen.url) != page_of(allowed.url) or is_login_page(site, screen):
        return False
    rows, theirs = set(allowed.rows.values()), " ".join(screen.rows.values())
    leaked = any(text in theirs and any(text in row for row in rows) for text in site.texts if len(text) > 4)
    refused = any(call.status in (401, 403) for call in load.calls)
    if refused or _denial(load.shown) not in ("", _denial(allowed)):
        return leaked
    expected = set(allowed.content)
    return leaked or (bool(expected) and len(expected & set(screen.content)) >= 0.8 * len(expected))
