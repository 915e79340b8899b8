"""The halt at which a person approves the plan."""

from math import ceil

from ciharness.flow import limits, short_path
from ciharness.flow.criteria import criteria_of
from ciharness.flow.work_items import halt, labelled
from ciharness.messages import joined, message
from ciharness.model.job import Job
from ciharness.model.state import BuildState

FEATURES_A_SPRINT = 8
"""As the splitter is told."""


def ask_for_approval(state: BuildState, assumptions: list[str], job: Job) -> None:
    """The criteria come last, since a long plan is cut there and its files hold the rest."""
    path = "short" if state.short else "full"
    lines = [message(f"change.plan.{path}", calls=expected_calls(state), folder=state.documents)]
    if assumptions:
        lines.append(message("change.plan.assumptions", lines=[f"- {text}" for text in assumptions]))
    if left_out := [labelled(f"- {quote.text}", quote.left_out) for quote in state.quotes if quote.left_out]:
        lines.append(message("change.plan.left_out", lines=left_out))
    for feature in state.features.values():
        if not feature.inherited:
            criteria = [labelled(f"- {name}", text) for name, text in criteria_of([feature]).items()]
            lines.append(message("change.plan.feature", id=feature.id, title=feature.title, criteria=criteria))
    halt(state, "plan-approval", None, joined(lines), job)
    state.plan_shown = True


def expected_calls(state: BuildState) -> int:
    """Of the whole build, if nothing has to be fixed."""
    if state.short:
        return short_path.CALLS
    features = [feature for feature in state.features.values() if not feature.inherited]
    sprints = ceil(len(features) / FEATURES_A_SPRINT)
    batches = max(sprints, ceil(len(criteria_of(features)) / limits.CRITERIA_A_CALL)) if state.with_scenarios else 0
    planning = len(("planner", "architect", "splitter")) + any(feature.frontend for feature in features)
    return planning + len(("spec", "develop", "review")) * len(features) + 2 * batches + sprints
