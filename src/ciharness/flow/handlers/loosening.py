"""A commit that asks less of the gate counts only with a ruling, since anyone who can push could have made it."""

import posixpath

from ciharness.flow.work_items import halt, note
from ciharness.messages import Message, joined, message
from ciharness.model.app_file import AppFile, Scope
from ciharness.model.events import AppFileArrived
from ciharness.model.state import BuildState, Halt, Note, Terms

NO_TERMS = Terms(demands=[], waivers={}, unseeded=[])


def arrived(state: BuildState, event: AppFileArrived) -> None:
    agreed = state.agreed_terms or (_terms(event.before) if event.before else NO_TERMS)
    # An app file that cannot be read proves nothing, so the comparison waits for the commit that mends it.
    waits = not event.after and agreed != NO_TERMS
    changes = _loosened(state, agreed, _terms(event.after)) if event.after else []
    state.agreed_terms = agreed if changes or waits else None
    for earlier in state.open_halts:
        if earlier.kind == "loosened" and not waits and event.after != event.before:
            earlier.open = False
    if changes:
        halt(state, "loosened", None, joined(changes))


def accept(state: BuildState, settled: Halt) -> None:
    state.agreed_terms = None
    note(state, Note(kind="accepted", subject="head", text=settled.detail))


def _loosened(state: BuildState, agreed: Terms, now: Terms) -> list[Message]:
    ruled = agreed.waivers.keys() | {waiver.id for waiver in state.waivers}
    return [
        *(message("loosening.waiver", id=name, reason=why) for name, why in now.waivers.items() if name not in ruled),
        *(message("loosening.lost", demand=demand) for demand in agreed.demands if demand not in now.demands),
        *(message("loosening.unseeded", table=table) for table in now.unseeded if table not in agreed.unseeded),
    ]


def _terms(app: AppFile) -> Terms:
    folders = {"scenarios": app.scenarios, "database.migrations": app.database.migrations if app.database else None}
    return Terms(
        demands=[
            *(f"features.{name}.{demand}" for name, scope in app.features.items() for demand in _demands(scope)),
            *(f"tests.{name}" for name, suite in app.tests if suite),
            *(f"checks.{name}" for name in app.checks),
            *(["database"] if app.database else []),
            *(f"{key}: {posixpath.normpath(folder)}" for key, folder in folders.items() if folder),
        ],
        waivers={waiver.id: waiver.reason for waiver in app.waivers},
        unseeded=app.database.unseeded if app.database else [],
    )


def _demands(scope: Scope) -> list[str]:
    """In the app file's own keys. With no sources a feature owns everything."""
    return [
        *(f"routes: {route}" for route in scope.routes),
        *(f"shows.{route}: {column}" for route, columns in scope.shows.items() for column in columns),
        *(f"denies.{route}: {account}" for route, accounts in scope.denies.items() for account in accounts),
        *(f"controls: {duty.testid}" for duty in scope.controls),
        *(f"controls.{duty.testid}.writes: {duty.writes}" for duty in scope.controls if duty.writes),
        *(f"controls.{duty.testid}.deletes: {duty.deletes}" for duty in scope.controls if duty.deletes),
        *(f"sources: {source}" for source in scope.sources or ["*"]),
    ]
