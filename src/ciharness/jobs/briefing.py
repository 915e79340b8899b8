"""What an agent is told, and the files that are laid out for it."""

import json
import os
import shlex
import sys
from pathlib import Path

from ciharness.agents.prompt import render_prompt
from ciharness.flow import limits, scenarios
from ciharness.flow.criteria import all_criteria
from ciharness.flow.handlers.reviewing import JUDGED_BY_REVIEW
from ciharness.flow.handlers.sprints import awaiting_acceptance, criteria_to_judge, current_sprint, under_way
from ciharness.flow.handlers.work import findings_for
from ciharness.jobs.attachments import LaidOut
from ciharness.jobs.context import JobContext
from ciharness.jobs.layout import app_at, holds_an_app
from ciharness.jobs.review_inputs import lay_out_review
from ciharness.jobs.team_rules import team_rules
from ciharness.jobs.work_tree import INPUTS, inputs_folder
from ciharness.model.app_file import SERVER_VARIABLES, AppFile
from ciharness.model.feature_ids import features_named
from ciharness.model.job import CODE_BLIND_ROLES, WRITING_ROLES, Job
from ciharness.model.state import BuildState
from ciharness.model.work_item import Feature, MustFix, WorkItem
from ciharness.sandbox.seam import current
from ciharness.scenarios.files import dump_scenarios
from ciharness.starters.scaffold import starter_notes

HARNESS = f"{INPUTS}/harness"
SHORT_PROMPTS = ("scenarios", "develop", "review")
RECENT_POSTS = 20
LANGUAGES = {"zh": "Chinese", "en": "English"}


def brief(job: Job, place: JobContext, attached: LaidOut | None = None) -> str:
    assert job.role, "only an agent is briefed"
    state, policy, item = place.state, place.policy, place.state.item(job.subject)
    app = app_at(place.repository, job.commit)
    if job.stage in WRITING_ROLES:
        _lay_out_harness(inputs_folder(place.tree))
    language = f"the language of the {'requirement' if job.stage == 'planner' or state.short else 'product spec'}"
    return render_prompt(
        job.role,
        "short" if state.short and job.role in SHORT_PROMPTS else "",
        job=job,
        attachments=attached.files if attached else {},
        unread_attachments=list(dict.fromkeys([*state.unread_attachments, *(attached.unread if attached else [])])),
        short=state.short,
        team_rules=team_rules(place.repository, state.base_commit),
        state=state,
        item=item,
        feature=state.features.get(job.subject),
        features=[feature for feature in state.features.values() if not feature.inherited],
        findings=_findings(job, item),
        feedback=item.feedback,
        unfinished=bool(item.pending and item.pending.unfinished),
        layout=state.layout,
        app=app,
        has_app=holds_an_app(place.repository, job.commit),
        docs=state.documents,
        harness=HARNESS,
        evidence=evidence_folders(job, place),
        writes=job.stage in WRITING_ROLES,
        blind=job.stage in CODE_BLIND_ROLES,
        scenario_files=_scenario_files(state, item),
        language=LANGUAGES[policy.language] if policy.language else language,
        conventions="\n".join(filter(None, [policy.conventions.get("all"), policy.conventions.get(job.role)])),
        **_particulars(job, place),
    )


def gated_features_for(job: Job, state: BuildState) -> list[Feature]:
    """The features whose newest evidence of the gate this job has a use for."""
    if job.stage == "acceptance":
        features = awaiting_acceptance(state, current_sprint(state))
    else:
        features = [state.features[job.subject]] if job.stage == "fix" and job.subject in state.features else []
    return [feature for feature in features if feature.gate_runs]


def evidence_folders(job: Job, place: JobContext) -> list[Path]:
    """Of that evidence, what is at hand."""
    features = gated_features_for(job, place.state)
    folders = [place.results / feature.gate_runs[-1].job / feature.id for feature in features]
    return [folder for folder in folders if folder.is_dir()]


def _scenario_files(state: BuildState, item: WorkItem) -> list[str]:
    own = [tracked for tracked in scenarios.to_verify(state, item) if scenarios.in_repository(state, tracked)]
    return sorted({tracked.file for tracked in own})


def _findings(job: Job, item: WorkItem) -> list[MustFix]:
    if job.stage == "review":
        return [finding for finding in item.findings if finding.source in JUDGED_BY_REVIEW]
    if job.stage == "spec":
        return [finding for finding in item.findings if finding.source == "scope"]
    return findings_for(job, item)


def _particulars(job: Job, place: JobContext) -> dict[str, object]:
    state = place.state
    match job.stage:
        case "planner":
            return {
                "limits": limits,
                "next_numbers": _next_numbers(state),
                "earlier": [t for t in scenarios.live(state) if not t.criterion],
            }
        case "reply":
            posts = [post for post in state.posts if post.id in job.posts]
            files = {remark.file for post in posts for remark in post.remarks}
            raised = {each.id: each for round_ in state.rounds for each in round_.findings if each.file in files}
            earlier = [post for post in state.posts if post.response]
            earlier = [post for post in earlier if post.waits or post in earlier[-RECENT_POSTS:]]
            return {"posts": posts, "earlier": earlier, "raised": list(raised.values())[-RECENT_POSTS:]}
        case "architect":
            schema = json.dumps(AppFile.model_json_schema(), indent=1)
            (inputs_folder(place.tree) / "app.schema.json").write_text(schema, encoding="utf-8")
            return {"starter_notes": starter_notes(state.stack)}
        case "review":
            return {"observations": lay_out_review(job, place)}
        case "acceptance":
            sprint = current_sprint(state)
            proved = [each for each in all_criteria(state) if each.scenarios and not each.feature.passes]
            proved = [each for each in proved if each.feature.sprint <= sprint]
            return {"sprint": sprint, "criteria": criteria_to_judge(state), "proved": proved}
        case "fix":
            named = {finding.scenario for finding in _findings(job, state.item(job.subject))}
            failing = [tracked.scenario for tracked in scenarios.live(state) if tracked.id in named]
            return {"failing": dump_scenarios(failing) if failing else ""}
        case "scenarios":
            criteria, sprint = scenarios.next_to_write(state, under_way(state)), current_sprint(state)
            # Journeys come with the sprint's last criteria, when every label is settled.
            last = criteria.keys() == scenarios.unwritten(state, under_way(state)).keys()
            new = criteria.keys() - {redraft.criterion for redraft in state.redrafts}
            return {"criteria": criteria, "sprint": sprint, "journeys": last and bool(new)}
        case "crosscheck" | "judge":
            given = [
                (state.scenarios[name], dump_scenarios([state.scenarios[name].scenario])) for name in job.scenarios
            ]
            disputes = [finding for item in state.work_items for finding in item.findings if finding.dispute]
            return {
                "given": given,
                "criteria": {each.id: each.text for each in all_criteria(state)},
                "disputes": disputes,
            }
    return {}


def _next_numbers(state: BuildState) -> dict[str, int]:
    taken = [name.split("-") for name in features_named(" ".join(state.earlier_ids))]
    return {kind: 1 + max((int(n) for prefix, n in taken if prefix == kind), default=0) for kind in ("REQ", "FE")}


def _lay_out_harness(inputs: Path) -> None:
    """A script, because an agent's own commands may see neither our PATH nor our variables."""
    names = [*(() if current().confines else SERVER_VARIABLES.values()), "CIHARNESS_BROWSER"]
    exports = [f"export {name}={shlex.quote(os.environ[name])}" for name in names if os.environ.get(name)]
    exports += [
        f"export {name}={shlex.quote(value)}" for grant in current().grants for name, value in grant.env.items()
    ]
    command = f'cd "$(dirname "$0")/.." && exec {shlex.quote(sys.executable)} -P -m ciharness "$@"'
    script = inputs / Path(HARNESS).name
    script.write_bytes(os.fsencode("\n".join(["#!/bin/sh", *exports, command, ""])))
    script.chmod(0o700)
