"""A person's edit to the plan's files is used, or refused with a halt."""

from ciharness.flow.criteria import criteria_of, feature_of
from ciharness.flow.handlers.planning import id_faults, replace_features
from ciharness.flow.work_items import halt, note
from ciharness.messages import joined, localise, message
from ciharness.model.answers import PlannedFeature
from ciharness.model.events import PlanEdited
from ciharness.model.state import BuildState, Note


def edited(state: BuildState, event: PlanEdited) -> None:
    refusals = [*event.refusals, *(_faults(state, event.features) if event.features is not None else [])]
    for earlier in state.open_halts:
        if earlier.kind == "plan-edit":
            earlier.open = False
    if refusals:
        halt(state, "plan-edit", None, joined(refusals))
    elif event.features is not None:
        _apply(state, event.features)


def _faults(state: BuildState, plan: list[PlannedFeature]) -> list[str]:
    ids, architect = [planned.id for planned in plan], state.build_items["architect"]
    if not ids:
        return [message("change.edit.empty")]
    if set(ids) != _wording(state).keys() and (architect.answers or architect.pending):
        return [message("change.edit.too_late")]
    return list(id_faults(state, ids))


def _apply(state: BuildState, plan: list[PlannedFeature]) -> None:
    before, old_criteria = _wording(state), criteria_of(state.features.values())
    replace_features(state, plan)
    after, criteria = _wording(state), criteria_of(state.features.values())
    for quote in state.quotes:
        followed = (_follow(name, old_criteria, criteria) for name in quote.criteria)
        quote.criteria = list(dict.fromkeys(filter(None, followed)))
        if not quote.criteria and not quote.left_out:
            quote.left_out = localise(message("change.edit.left_out"), state.language)
    if changed := [name for name in before | after if before.get(name) != after.get(name)]:
        note(state, Note(kind="decision", subject="planner", text=message("change.edit.used", features=changed)))


def _wording(state: BuildState) -> dict[str, object]:
    return {name: (f.title, f.description, f.criteria) for name, f in state.features.items() if not f.inherited}


def _follow(name: str, old: dict[str, str], new: dict[str, str]) -> str | None:
    """A criterion keeps its words and moves, or keeps its place and is reworded."""
    moved = (other for other, text in new.items() if feature_of(other) == feature_of(name) and text == old.get(name))
    return next(moved, name if name in new and new[name] not in old.values() else None)
