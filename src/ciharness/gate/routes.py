"""A route as the gate opens it: with which rows in its parameters, what it should show, and whether it got there."""

from collections.abc import Mapping, Sequence

from ciharness.browser import words
from ciharness.browser.addresses import arrived, fill_route, page_of
from ciharness.browser.login import is_login_page
from ciharness.browser.snapshot import Observation, Screen
from ciharness.database.column_names import is_status
from ciharness.database.schema import Row
from ciharness.gate.checks import page_load
from ciharness.gate.checks.columns import wrong_columns
from ciharness.gate.checks.details import other_records_children
from ciharness.gate.checks.faults import Fault, crash, garbage_faults
from ciharness.gate.checks.listing import listings
from ciharness.gate.checks.sentinels import Reader, Wanted
from ciharness.gate.rules.links import says_not_found
from ciharness.gate.site import Site
from ciharness.messages import message

MOST_STATES = 8


def unreached(site: Site, url: str, load: Observation) -> str:
    """Why the page that opened is not the route, if it is not."""
    screen = load.after
    if sign := says_not_found(load):
        return message("routes.unreached.missing", sign=sign)
    if not screen.url.startswith("http"):
        return message("routes.unreached.not_loaded")
    if not arrived(url, screen.url):
        return message("routes.unreached.elsewhere", page=page_of(screen.url))
    if page_load.is_denied(load):
        return message("routes.unreached.denied", text=page_load.denial(screen) or message("routes.unreached.refused"))
    if is_login_page(site, screen) and not words.LOGIN.search(url) and (site.app.accounts or page_of(url) != "/"):
        return message("routes.unreached.login")
    return ""


def fillings(site: Site, route: str, shows: list[str], account: str | None) -> list[tuple[str, dict[str, Row]]]:
    """The route as a path, with the rows that fill its parameters: once for each state that such a row can be in."""
    data = site.data
    rows = {table: data.sentinels_of(table, account) or site.seeded[table] for table in site.schema} if data else {}
    by_state: dict[str, tuple[str, dict[str, Row]]] = {}
    for nth in range(MOST_STATES):
        if filled := fill_route(route, shows, rows, site.schema, nth):
            state = [cell for row in filled[1].values() for name, cell in row.items() if is_status(name)]
            by_state.setdefault(repr(state), filled)
    return list(by_state.values())


def wanted_rows(site: Site, shows: list[str], chosen: Mapping[str, Row], account: str | None) -> list[Wanted]:
    """The seeded rows that a route should show: those that its parameters name, or else the account's."""
    columns: dict[str, list[str]] = {}
    for name in shows:
        table, _, column = name.rpartition(".")
        columns.setdefault(table, []).append(column)
    return [_wanted(site, table, names, chosen, account) for table, names in columns.items()]


def _wanted(site: Site, table: str, names: list[str], chosen: Mapping[str, Row], account: str | None) -> Wanted:
    assert site.data
    if table in chosen:
        return Wanted(table, names, [chosen[table]])
    for other, row in chosen.items():
        for column in site.schema[table].values():
            if column.foreign_key and column.foreign_key[0] == other:
                key = row[column.foreign_key[1]]
                return Wanted(table, names, [child for child in site.seeded[table] if child[column.name] == key])
        for column in site.schema[other].values():
            if column.foreign_key and column.foreign_key[0] == table:
                key = column.foreign_key[1]
                return Wanted(
                    table, names, [parent for parent in site.seeded[table] if parent[key] == row[column.name]]
                )
    rows = site.data.sentinels_of(table, account) or site.seeded.get(table, [])[:20]
    seeded = site.data.sentinels.get(table, [])
    return Wanted(table, names, rows, [row for row in site.seeded.get(table, []) if row not in seeded])


def reader(site: Site, load: Observation, beyond: Sequence[Screen] = ()) -> Reader:
    return Reader(load.after, site.records(site.seeded), [call.answer for call in load.calls], beyond)


def load_faults(
    site: Site, stub: str, load: Observation, wanted: list[Wanted], beyond: Sequence[Screen] = ()
) -> list[Fault]:
    """`stub` is the feature whose placeholder must be gone by now. `beyond` is what the route's tabs showed."""
    if left := page_load.stub_faults(load.after, stub):
        return left
    if cause := crash(load):
        # Whatever else is missing or wrong may follow from it, unless the page has its data all the same.
        has_data = cause.kind == "js-error" and page_load.shows_data(load.after, site.texts)
        return [cause, *(garbage_faults(load, "\n".join(site.texts)) if has_data else ())]
    read = reader(site, load, beyond)
    faults = [*garbage_faults(load, "\n".join(site.texts)), *(fault for each in wanted for fault in read.faults(each))]
    for listing in listings(load.after, read.records) if stub and not faults else ():
        faults += [
            Fault("wrong-result", message("results.column.expected"), actual, subject=heading, ref=item.ref)
            for heading, item, actual in wrong_columns(listing, read.records)
        ]
    if stub and (stray := other_records_children(load.after, read.records)):
        faults.append(Fault("wrong-result", message("results.row.children"), stray[1], None, "children", stray[0].ref))
    return faults or (page_load.tally_faults(load.after, read.records) if stub else [])


def gets_route(site: Site, url: str, allowed: Screen, load: Observation) -> bool:
    """Whether an account that must be turned away is let in."""
    screen = load.after
    if not arrived(url, screen.url) or page_of(screen.url) != page_of(allowed.url) or is_login_page(site, screen):
        return False
    return page_load.sees_as_much(allowed, load, site.texts)
