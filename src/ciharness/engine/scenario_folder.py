"""Keeps the repository's scenario files as the state has them, and notices what people did to them."""

from ciharness.app.edits import with_scenarios
from ciharness.errors import BadInput
from ciharness.flow.scenarios import in_repository
from ciharness.jobs.layout import app_at
from ciharness.jobs.scenario_files import scenarios_at
from ciharness.model.app_file import APP_FILE
from ciharness.model.proof import TrackedScenario
from ciharness.model.scenario import Scenario
from ciharness.model.state import BuildState
from ciharness.scenarios.files import dump_scenarios, parse_scenarios
from ciharness.system.git import Repository


def scenario_updates(repository: Repository, state: BuildState) -> dict[str, bytes | None]:
    """The files that must change, and None for one that must go. A file that is right keeps its comments."""
    wanted: dict[str, list[Scenario]] = {tracked.file: [] for tracked in state.scenarios.values()}
    for tracked in state.scenarios.values():
        if in_repository(state, tracked):
            wanted[tracked.file].append(tracked.scenario)
    files: dict[str, bytes | None] = {}
    for path, scenarios in wanted.items():
        old, new = repository.read(state.head.commit, path), dump_scenarios(scenarios).encode() if scenarios else None
        if old != new and not (old and _may_stay(old, path, scenarios)):
            files[path] = new
    app = app_at(repository, state.head.commit) if any(wanted.values()) else None
    if app and not app.scenarios:
        text = (repository.read(state.head.commit, APP_FILE) or b"").decode("utf-8-sig")
        files[APP_FILE] = with_scenarios(text, state.layout.scenarios).encode()
    return files


def edits_by_hand(repository: Repository, old: str, new: str) -> dict[str, TrackedScenario | None]:
    """While a file cannot be read, the build goes on with the scenarios that it has."""
    try:
        after = scenarios_at(repository, new) if app_at(repository, new) else None
    except BadInput:
        after = None
    if after is None:
        return {}
    try:
        before = scenarios_at(repository, old)
    except BadInput:
        before = {}
    return {name: after.get(name) for name in [*before, *after] if before.get(name) != after.get(name)}


def _may_stay(data: bytes, path: str, scenarios: list[Scenario]) -> bool:
    try:
        return {each.id: each for each in parse_scenarios(data, path)} == {each.id: each for each in scenarios}
    except BadInput:
        return True  # Someone is in the middle of an edit, which must not be lost.
