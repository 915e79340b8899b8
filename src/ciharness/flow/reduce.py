"""The one way in which a state changes between claims."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from ciharness.flow import budget, plain_posts, scenarios, short_path
from ciharness.flow.handlers import landing, loosening, plan_edits, replying
from ciharness.flow.handlers.outcomes import wave_ended
from ciharness.flow.handlers.sprints import awaiting_acceptance, current_sprint, due_for_sweep
from ciharness.flow.schedule import needs_review, next_jobs, wanted_jobs
from ciharness.flow.work_items import halt
from ciharness.model import events
from ciharness.model.ruling import Ruling
from ciharness.model.state import BuildState, BuildStatus
from ciharness.model.work_item import Feature


def _documented(state: BuildState, event: events.Documented) -> None:
    state.head = event.head


def _merged(state: BuildState, _event: events.Merged) -> None:
    state.closed = True


HANDLERS: dict[type, Callable[[BuildState, Any], None]] = {
    events.WaveEnded: wave_ended,
    Ruling: replying.take_ruling,
    events.Landed: landing.landed,
    events.Conflicted: landing.conflicted,
    events.PatchLost: landing.patch_lost,
    events.Documented: _documented,
    events.Pushed: landing.pushed,
    events.AppFileArrived: loosening.arrived,
    events.PlanEdited: plan_edits.edited,
    events.BaseConflicted: landing.base_conflicted,
    events.Rewritten: landing.rewritten,
    events.Merged: _merged,
}


def reduce(before: BuildState, happened: Iterable[events.Event], now: datetime) -> BuildState:
    state = before.clone()
    state.at = now
    for event in happened:
        HANDLERS[type(event)](state, event)
    return state


def settle(before: BuildState) -> BuildState:
    """Draw the conclusions once a publish has folded everything: what is done, and whether the build can go on."""
    state = before.clone()
    for feature in state.features.values():
        if not feature.done and _has_earned_done(feature) and scenarios.frozen(state, feature):
            _finish(feature)
        if feature.waits_for and not state.features[feature.waits_for].findings:
            feature.waits_for = None
    short_path.accept(state)
    complete = _close_sprints(state)
    if not state.claim and not any(job.posts for job in next_jobs(state)):
        replying.ask_back(state)
    replying.hold_the_end(state, complete=complete)
    if not (complete or state.claim or state.stopped or state.closed or next_jobs(state)):
        if wanted_jobs(state):
            budget.halt_for_budget(state)
        elif not state.open_halts:
            halt(state, "stuck", None, ", ".join(name for name, f in state.features.items() if not f.passes))
    state.status = _status(state, complete=complete)
    only_talk = complete and all(each.kind == "conversation" for each in state.open_halts)
    state.was_done = before.finished and only_talk and state.status != "done"
    return state


def _has_earned_done(feature: Feature) -> bool:
    settled = feature.specified and feature.developed and not (feature.pending or feature.findings or feature.removals)
    checked = feature.gated_as_tested if feature.has_gate else feature.tested is not None
    return settled and feature.approved and checked


def _finish(feature: Feature) -> None:
    checked = feature.gated or feature.tested
    feature.done, feature.last_change = True, {}
    if checked and not feature.inherited:
        feature.tag_commit = feature.tag_commit or checked.commit


def _close_sprints(state: BuildState) -> bool:
    """Mark each sprint that has all its proof on the head. True when the last one has."""
    repair = state.build_items["repair"]
    if not (state.planned and state.architected and state.split) or repair.pending or needs_review(repair):
        return False
    while True:
        number = current_sprint(state)
        sprint = state.sprints[number]
        unfinished = any(not feature.done for feature in state.features.values() if feature.sprint <= number)
        unproven = sprint.tested != state.head.fingerprint or due_for_sweep(state, number)
        if unfinished or unproven or awaiting_acceptance(state, number):
            return False
        if not sprint.accepted or sprint.accepted.fingerprint != state.head.fingerprint:
            sprint.accepted = state.head
            # What people push later gets the full allowance again.
            sprint.sweeps = 0
        sprint.tag_commit = sprint.tag_commit or state.head.commit
        if number == max(state.sprints):
            return True


def _status(state: BuildState, *, complete: bool) -> BuildStatus:
    if complete and not (state.open_halts or state.claim or plain_posts.unread(state)):
        return "done"
    if state.closed:
        return "closed"
    if state.stopped:
        return "stopped"
    held = any(halt.subject is None for halt in state.open_halts)
    if plain_posts.to_read(state):
        return "running"
    return "running" if not held and (state.claim or next_jobs(state)) else "halted"
