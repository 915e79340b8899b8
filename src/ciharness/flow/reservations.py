"""Builds that are open on one base are merged one after the other, so they must not hand out the same names."""

from ciharness.flow import scenarios
from ciharness.model.state import BuildState


def with_reservations(before: BuildState, others: list[BuildState]) -> BuildState:
    """A stopped build has given up its turn, and what a closed one made is on the base or nowhere."""
    others = [other for other in others if other.base == before.base and not (other.closed or other.stopped)]
    if not others:
        return before
    state = before.clone()
    ids = {name for other in others for name, feature in other.features.items() if not feature.inherited}
    state.earlier_ids = sorted({*state.earlier_ids, *(ids - state.features.keys())})
    numbers = [item.migration or 0 for other in others for item in other.work_items]
    state.last_migration = max(state.last_migration, *numbers, *(other.layout.last_migration for other in others))
    state.last_scenario = max(state.last_scenario, *map(scenarios.last_number, others))
    return state
