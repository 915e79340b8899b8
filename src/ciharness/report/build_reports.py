"""The reports on a sprint and on the build."""

from ciharness.flow.handlers.sprints import built_by
from ciharness.model.app_file import AppFile
from ciharness.model.state import BuildState, Round, Sprint, build_branch
from ciharness.model.work_item import Feature
from ciharness.report import halts
from ciharness.report.rendering import render


def final_report(state: BuildState, app: AppFile | None) -> str:
    """Also of a build that is not done, as far as it has come."""
    return _report(state, app, None, list(state.features.values()), list(state.sprints.values()))


def sprint_report(state: BuildState, app: AppFile | None, number: int) -> str:
    return _report(state, app, number, built_by(state, number), [state.sprints[number]])


def rejection_feedback(state: BuildState, rounds: list[Round]) -> str:
    return render("rejection.md.j2", state.language, rounds=rounds)


def _report(
    state: BuildState, app: AppFile | None, number: int | None, features: list[Feature], sprints: list[Sprint]
) -> str:
    subjects = {feature.id for feature in features} | state.build_items.keys()
    gate_findings = {
        finding.id: (round_.subject, finding)
        for round_ in state.rounds
        if round_.source == "gate" and round_.subject in subjects
        for finding in round_.findings
    }
    return render(
        "build_report.md.j2",
        state.language,
        state=state,
        number=number,
        features=features,
        own=[feature for feature in features if not feature.inherited],
        sprints=sprints,
        accounts=app.accounts if app else {},
        branch=build_branch(state.build),
        caught=list(gate_findings.values()),
        notes=[note for note in state.notes.values() if note.subject in subjects],
        text=halts,
    )
