"""A build's proof, from its state and whatever evidence is at hand."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from ciharness.flow.criteria import all_criteria
from ciharness.flow.quotes import whole_requirement
from ciharness.messages import message
from ciharness.model.app_file import AppFile
from ciharness.model.job import RESULT_FILE, Result
from ciharness.model.proof import ScenarioRun, TrackedScenario
from ciharness.model.scenario_result import EVIDENCE_FOLDER, ScenarioResult
from ciharness.model.state import BuildState, build_branch
from ciharness.report.proof import Proof, ShownCriterion, ShownScenario, title_of
from ciharness.report.waivers import waivers_in_force
from ciharness.system.git import Repository

PICTURES = "pictures"
"""The folder, among a build's documents, that holds a picture of each feature."""


def picture_path(state: BuildState, feature: str) -> str:
    return f"{state.documents}/{PICTURES}/{feature}.webp"


def committed_pictures(repository: Repository, state: BuildState) -> dict[str, bytes]:
    there = set(repository.paths(state.head.commit, f"{state.documents}/{PICTURES}"))
    paths = {name: picture_path(state, name) for name in state.features if picture_path(state, name) in there}
    return {name: repository.read(state.head.commit, path) or b"" for name, path in paths.items()}


def build_proof(
    state: BuildState,
    app: AppFile | None,
    pictures: Mapping[str, bytes],
    results: Path | None = None,
    fresh: Result | None = None,
) -> Proof:
    """`results` holds the jobs' folders, with the details and pictures of each scenario's last run.

    `fresh` is a job's result that the state does not know yet.
    """
    if fresh:
        state = state.clone()
        for each in fresh.scenarios:
            state.scenarios[each.id].last_run = ScenarioRun(status=each.status, fingerprint="", job=fresh.job, run="")

    @cache
    def results_of(job: str) -> dict[str, ScenarioResult]:
        result = fresh if fresh and fresh.job == job else None
        if results and not result:
            with suppress(OSError, ValueError):
                result = Result.model_validate_json((results / job / RESULT_FILE).read_bytes())
        return {each.id: each for each in result.scenarios} if result else {}

    def shown(tracked: TrackedScenario) -> ShownScenario:
        if (run := tracked.last_run) is None:
            return ShownScenario(tracked.scenario, None)
        folder = results / run.job / EVIDENCE_FOLDER if results else None
        return ShownScenario(tracked.scenario, run.status, results_of(run.job).get(tracked.id), folder)

    criteria = [
        ShownCriterion(
            each.id,
            each.feature.id,
            each.text,
            each.standing,
            [shown(tracked) for tracked in each.scenarios],
            each.feature.judged.get(each.id, ""),
        )
        for each in all_criteria(state)
    ]
    return Proof(
        title=title_of(whole_requirement(state)),
        language=state.language,
        criteria=criteria,
        features={name: feature.title for name, feature in state.features.items() if feature.criteria},
        quotes=state.quotes,
        origin=message("proof.origin", build=state.build, status=message(f"build.status.{state.status}")),
        earlier=[shown(tracked) for tracked in state.scenarios.values() if tracked.live and not tracked.criterion],
        pictures=pictures,
        unchecked=list(_unchecked(state, app)),
        changes=list(_changes(state)),
        running=list(_running(state, app)) if app else [],
    )


def _unchecked(state: BuildState, app: AppFile | None) -> Iterator[str]:
    if not state.with_scenarios:
        yield message("build.report.no_scenarios")
    if gaps := sum(len(feature.gaps) for feature in state.features.values()):
        yield message("proof.gaps", count=gaps)
    for waiver in waivers_in_force(state, app):
        yield message("proof.waived", id=waiver.id, reason=waiver.reason)
    for note in state.notes.values():
        if note.kind == "accepted":
            yield message("proof.accepted", subject=note.subject, text=note.text)


def _changes(state: BuildState) -> Iterator[str]:
    for tracked in state.scenarios.values():
        for change in tracked.changes:
            verb = message("build.report.withdrawn" if change.withdrew else "build.report.corrected")
            when = message(f"build.change.{change.kind}")
            quote = message("scenarios.quoted", text=change.quote) if change.quote else ""
            yield message("proof.change", id=tracked.id, verb=verb, when=when, reason=change.reason, quote=quote)


def _running(state: BuildState, app: AppFile) -> Iterator[str]:
    if not state.extends_app:
        yield message("proof.start_script", branch=build_branch(state.build))
    for side, process in (("backend", app.backend), ("frontend", app.frontend)):
        if process:
            command = " && ".join(filter(None, [f"cd {process.cwd}", process.setup, process.run]))
            yield message(f"proof.started_{side}", command=command)
    for name, account in app.accounts.items():
        yield message("proof.account", name=name, username=account.username, password=account.password)
