"""The reports on a sprint and on the build."""

from ciharness.flow.criteria import all_criteria
from ciharness.flow.handlers.sprints import built_by
from ciharness.model.app_file import AppFile
from ciharness.model.state import BuildState, Round, Sprint, build_branch
from ciharness.model.work_item import Feature
from ciharness.report import halts
from ciharness.report.rendering import render
from ciharness.report.waivers import waivers_in_force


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
    raised = {
        finding.id: (round_.subject, finding)
        for round_ in state.rounds
        if round_.subject in subjects
        for finding in round_.findings
    }
    criteria = [criterion for criterion in all_criteria(state) if criterion.feature.id in subjects]
    standings = [criterion.standing for criterion in criteria]
    return render(
        "build_report.md.j2",
        state.language,
        state=state,
        number=number,
        features=features,
        own=[feature for feature in features if not feature.inherited],
        sprints=sprints,
        accounts=app.accounts if app else {},
        waivers=waivers_in_force(state, app),
        branch=build_branch(state.build),
        caught=[(subject, finding) for subject, finding in raised.values() if finding.source == "gate"],
        failed_scenarios=[(subject, finding) for subject, finding in raised.values() if finding.scenario],
        criteria=criteria,
        crawl=next((feature.gate_runs[-1] for feature in features if feature.crawled and feature.gate_runs), None),
        standing={
            "proved": standings.count("proved"),
            "judged": standings.count("judged"),
            "total": len(criteria),
            "left_out": sum(1 for quote in state.quotes if quote.left_out),
        },
        notes=[note for note in state.notes.values() if note.subject in subjects],
        text=halts,
    )
