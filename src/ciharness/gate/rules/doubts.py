"""Reasons why a control that did nothing may be sound all the same."""

from ciharness.gate.attempt import Attempt, GapNote, Judgement, unsure
from ciharness.gate.checks.outside import needed, origin_of
from ciharness.messages import message


def doubt(attempt: Attempt, outcome: Judgement, missed_scripts: list[str]) -> Judgement:
    """For lack of the `missed_scripts` the page threw as it loaded, perhaps before it wired its controls."""
    control = outcome.fault.control if outcome.fault and outcome.fault.kind == "dead-control" else None
    if control is None or not attempt.seen:
        return outcome
    unwired = [] if control.handled else missed_scripts
    if scripts := unwired or (needed(attempt.seen[-1].kept_out) if control.wired else []):
        origin = origin_of(scripts[0])
        reason = message("explore.gap.needs_script", name=control.label, origin=origin)
        gap = GapNote("script", reason, blocking=bool(unwired))
        return Judgement("inconclusive", message("explore.needs_script", origin=origin), gaps=(gap,))
    clicks = [seen for seen in attempt.seen if seen.is_direct and seen.actor and seen.actor.key == control.key]
    if control.kind == "pointer" and not control.row and any(seen.redrawn for seen in clicks):
        return unsure(message("explore.redraws"))
    return outcome
