"""The files that the harness itself commits: agents' documents, scopes, waivers and reports."""

import json
from collections.abc import Mapping
from pathlib import Path

from ciharness.app.edits import with_scopes
from ciharness.jobs.layout import app_at
from ciharness.model.answers import ArchitectAnswer, PlannerAnswer, SpecAnswer, SplitterAnswer, Task
from ciharness.model.app_file import APP_FILE
from ciharness.model.events import Outcome
from ciharness.model.state import BuildState
from ciharness.report import build_reports
from ciharness.report.build_proof import build_proof, committed_pictures, picture_path
from ciharness.report.proof import feature_pictures
from ciharness.report.proof_page import PROOF_PAGE, proof_page, proof_table
from ciharness.system.git import Repository

FINAL_REPORT = "final-report.md"
PROOF_TABLE = "proof.md"
MOST_PICTURE_BYTES = 100_000


def requirement_document(state: BuildState) -> dict[str, bytes]:
    return _placed(state, {"requirement.md": "\n\n---\n\n".join([state.requirement, *state.amendments])})


def shown_plan(state: BuildState) -> dict[str, bytes]:
    """The files that show the plan as the state has it."""
    if state.short:
        return {} if state.finished else requirement_document(state)
    own = [feature for feature in state.features.values() if not feature.inherited]
    texts = {"feature_list.json": _feature_list(state)} if own else {}
    if state.sprints:
        tasks = [Task(id=f.id, sprint=f.sprint, depends_on=f.depends_on, routes=f.routes) for f in own if f.sprint]
        texts["task-list.json"] = _json([task.model_dump() for task in tasks])
    return requirement_document(state) | _placed(state, texts)


def edit_waits(state: BuildState) -> bool:
    """A refused edit stays in its file until a person has ruled on it."""
    return any(halt.kind == "plan-edit" for halt in state.open_halts)


def outcome_documents(state: BuildState, taken: list[Outcome]) -> dict[str, bytes]:
    if state.short:
        return {}
    return _placed(state, {name: text for outcome in taken for name, text in _documents_of(outcome).items()})


def pictures(state: BuildState, taken: list[Outcome], results: Path | None) -> dict[str, bytes]:
    """A small one of each feature, from the sprint's tests. They are committed, since artifacts expire."""
    if state.short or not any(outcome.job.stage == "sprint-tests" for outcome in taken):
        return {}
    found = feature_pictures(build_proof(state, None, {}, results).scenarios).items()
    small = {name: picture for name, picture in found if len(picture) <= MOST_PICTURE_BYTES}
    return {picture_path(state, name): picture for name, picture in small.items() if name in state.features}


def app_file_update(repository: Repository, state: BuildState, taken: list[Outcome]) -> dict[str, bytes]:
    specs = {o.job.subject: SpecAnswer.model_validate(o.result.answer) for o in taken if o.job.stage == "spec"}
    scopes = {
        name: spec.scope.as_scope().model_copy(update={"title": state.features[name].title})
        for name, spec in specs.items()
        if spec.scope and state.features[name].frontend
    }
    app = app_at(repository, state.head.commit) if scopes or state.waivers else None
    if not app:
        return {}
    waivers = list({waiver.id: waiver for waiver in [*state.waivers, *app.waivers]}.values())
    if not scopes and len(waivers) == len(app.waivers):
        return {}
    text = (repository.read(state.head.commit, APP_FILE) or b"").decode("utf-8-sig")
    return {APP_FILE: with_scopes(text, app.features | scopes, waivers).encode()}


def reports(repository: Repository, before: BuildState, state: BuildState) -> Mapping[str, bytes | None]:
    """Each is written when what it reports happens and not again, since a new commit dismisses approvals."""
    if state.short:
        return _short_report(repository, state) if state.status == "done" and not before.finished else {}
    texts = {"product-spec.md": state.short_plan} if before.short and state.short_plan else {}
    if state.planned and not edit_waits(state) and (before.short or _feature_list(state) != _feature_list(before)):
        texts["feature_list.json"] = _feature_list(state)
    sprint_jobs = {job.id for job in before.claim.jobs if job.subject == "sprint"} if before.claim else set()
    if rejected := [r for r in state.rounds[len(before.rounds) :] if r.job in sprint_jobs]:
        texts["rejection-feedback.md"] = build_reports.rejection_feedback(state, rejected)
    for number, sprint in state.sprints.items():
        if sprint.accepted and (number not in before.sprints or sprint.accepted != before.sprints[number].accepted):
            texts[f"sprint-{number}.md"] = build_reports.sprint_report(
                state, app_at(repository, state.head.commit), number
            )
    if state.status == "done" and not before.finished:
        app = app_at(repository, state.head.commit)
        proof = build_proof(state, app, committed_pictures(repository, state))
        addresses = {name: picture_path(state, name).removeprefix(f"{state.documents}/") for name in proof.pictures}
        texts[FINAL_REPORT] = build_reports.final_report(state, app)
        texts |= {PROOF_PAGE: proof_page(proof), PROOF_TABLE: proof_table(proof, addresses, PROOF_PAGE)}
    return _placed(state, texts)


def _short_report(repository: Repository, state: BuildState) -> dict[str, bytes | None]:
    """The one document of a small change. It quotes the whole requirement, and so takes that file's place."""
    report = build_reports.final_report(state, app_at(repository, state.head.commit))
    return {**dict.fromkeys(requirement_document(state)), **_placed(state, {FINAL_REPORT: report})}


def _documents_of(outcome: Outcome) -> dict[str, str]:
    job, result = outcome.job, outcome.result
    match job.stage:
        case "planner" if not (plan := PlannerAnswer.model_validate(result.answer)).questions:
            return {"product-spec.md": plan.product_spec}
        case "architect":
            return {"architecture.md": ArchitectAnswer.model_validate(result.answer).architecture}
        case "splitter":
            split = SplitterAnswer.model_validate(result.answer)
            return {
                "api-contract.md": split.api_contract,
                "task-list.json": _json([t.model_dump() for t in split.tasks]),
            }
        case "spec":
            return {f"specs/{job.subject}.md": SpecAnswer.model_validate(result.answer).spec}
        case "gate":
            return {f"gate/{job.subject}.json": result.verdicts[0].model_dump_json(indent=1, exclude={"seconds"})}
        case "sprint-tests" if result.tests:
            runs = [
                {"id": run.id, "digest": job.scenarios.get(run.id), "status": run.status} for run in result.scenarios
            ]
            scenarios = {"scenario-report.json": _json(runs)} if runs else {}
            return {"test-report.json": result.tests.model_dump_json(indent=1), **scenarios}
        case "acceptance":
            return {"acceptance-result.json": _json(result.answer)}
    return {}


def _feature_list(state: BuildState) -> str:
    fields = {"id", "title", "description", "criteria", "sprint", "depends_on", "routes", "passes"}
    return _json([feature.model_dump(include=fields) for feature in state.features.values() if not feature.inherited])


def _json(data: object) -> str:
    return json.dumps(data, indent=1, ensure_ascii=False)


def _placed(state: BuildState, texts: dict[str, str]) -> dict[str, bytes]:
    return {f"{state.documents}/{name}": f"{text.rstrip()}\n".encode() for name, text in texts.items()}
