"""The short path: a small change is one feature, which goes from the plan to its scenarios and its developer."""

from ciharness.flow import limits
from ciharness.flow.criteria import all_criteria
from ciharness.flow.work_items import note
from ciharness.messages import Message, message
from ciharness.model.answers import PlannerAnswer
from ciharness.model.state import BuildState, Note, Sprint
from ciharness.model.work_item import Feature

CALLS = 5
"""The planner, the scenario writer, the second checker, the developer and the reviewer."""


def choose_path(state: BuildState, answer: PlannerAnswer) -> None:
    """A claim that does not hold costs no second plan: the same one takes the full path."""
    objection = _objection(state, answer)
    if not answer.small or objection:
        state.short_plan = ""
        take_full_path(state, objection)
        return
    feature = state.features[answer.features[0].id]
    feature.crawled = feature.placed = feature.specified = True
    feature.sprint, feature.routes = 1, answer.small.pages
    state.short = state.architected = state.split = True
    state.short_plan = answer.product_spec
    state.sprints.setdefault(1, Sprint())
    # No architect's check will say which tests there are.
    state.head_unchecked |= not state.tests


def check_size(state: BuildState, feature: Feature) -> None:
    files = {*feature.files, *(feature.pending.files if feature.pending else [])}
    if state.short and not feature.inherited and len(files) > limits.SMALL_PATCH_FILES:
        take_full_path(state, message("change.large.patch", count=len(files), limit=limits.SMALL_PATCH_FILES))


def take_full_path(state: BuildState, why: Message | None) -> None:
    """What was written so far stays, and is built on once the feature has its spec."""
    if why:
        note(state, Note(kind="path", subject="planner", text=why))
    if not state.short:
        return
    state.short = state.architected = state.split = False
    for feature in state.features.values():
        if feature.crawled and not feature.inherited:
            feature.crawled = feature.placed = feature.specified = feature.developed = False
            feature.done = feature.passes = False
            feature.gated = None
            feature.findings = [finding for finding in feature.findings if finding.source != "gate"]


def accept(state: BuildState) -> None:
    """In the place of an acceptance. The reviewer has judged what no scenario states."""
    if not state.short or state.sprints[1].tested != state.head.fingerprint:
        return
    unproved = {each.feature.id for each in all_criteria(state) if each.scenarios and each.standing != "proved"}
    for feature in state.features.values():
        if feature.done and not feature.inherited and feature.id not in unproved:
            feature.passes = True


def _objection(state: BuildState, answer: PlannerAnswer) -> Message | None:
    if not answer.small:
        return None
    architect = state.build_items["architect"]
    if not (state.extends_app and state.layout.has_app_file and state.with_scenarios):
        return message("change.large.no_app_file")
    if architect.answers or architect.pending:
        return message("change.large.begun")
    if len(answer.features) > 1:
        return message("change.large.features", count=len(answer.features))
    if (count := len(answer.features[0].criteria)) > limits.SMALL_CRITERIA:
        return message("change.large.criteria", count=count, limit=limits.SMALL_CRITERIA)
    if (count := len(set(answer.small.files))) > limits.SMALL_PLANNED_FILES:
        return message("change.large.files", count=count, limit=limits.SMALL_PLANNED_FILES)
    return None
