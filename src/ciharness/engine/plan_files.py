"""Notices what people did to the files of a build's plan."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from ciharness.engine import documents
from ciharness.messages import Message, message
from ciharness.model.answers import PlannedFeature
from ciharness.model.events import PlanEdited
from ciharness.model.state import BuildState
from ciharness.system.git import Repository

FEATURE_LIST = "feature_list.json"
WORDING = tuple(PlannedFeature.model_fields)


def plan_edits(repository: Repository, state: BuildState, commit: str) -> list[PlanEdited]:
    """Of the files that show what the state holds. Agents read the others, so an edit to those is used as it is."""
    head = state.head.commit
    shown = documents.shown_plan(state)
    changed = [path for path in shown if repository.read(head, path) != repository.read(commit, path)]
    if not changed or not repository.is_ancestor(head, commit):
        return []
    features, refusals = None, []
    for path in changed:
        data = repository.read(commit, path) or b""
        if path.endswith(FEATURE_LIST):
            features, faults = _read_features(state, data, repository.read(head, path) or b"", shown[path])
            refusals += faults
        elif data.split() != shown[path].split() and (data or not state.short):
            refusals.append(message("change.edit.read_only", path=path))
    return [PlanEdited(features, refusals)]


def overwritten(repository: Repository, old: str, new: str, answered: Mapping[str, bytes]) -> list[PlanEdited]:
    """An agent that was at work on a document has not seen an edit that came meanwhile."""
    if old == new:
        return []
    edited = [
        path for path in answered if repository.read(new, path) not in (repository.read(old, path), answered[path])
    ]
    refusals = [message("change.edit.overwritten", path=path, commit=new[:12]) for path in edited]
    return [PlanEdited(refusals=refusals)] if refusals else []


def restored(before: BuildState, state: BuildState) -> dict[str, bytes]:
    """Once a refused edit is given up, the files say again what the state holds."""
    return documents.shown_plan(state) if documents.edit_waits(before) and not documents.edit_waits(state) else {}


def _read_features(
    state: BuildState, data: bytes, earlier: bytes, shown: bytes
) -> tuple[list[PlannedFeature] | None, list[Message]]:
    try:
        entries = _entries(data)
        features = [PlannedFeature.model_validate(_wording(entry)) for entry in entries]
    except ValidationError as error:
        first = error.errors()[0]
        return None, [message("change.edit.unreadable", detail=f"{'.'.join(map(str, first['loc']))}: {first['msg']}")]
    except (ValueError, RecursionError) as error:
        return None, [message("change.edit.unreadable", detail=str(error))]
    current = _entries(shown)
    # After a refusal the file that was edited is the refused one, and tells nothing.
    before = current if documents.edit_waits(state) else _entries_or(earlier, current)
    if list(map(_wording, before)) != list(map(_wording, current)):
        return None, [message("change.edit.replanned")]
    known = {(entry.get("id"), key, repr(value)) for entry in [*before, *current] for key, value in entry.items()}
    return features, [
        message("change.edit.key", id=entry["id"], key=key)
        for entry in entries
        for key, value in entry.items()
        if key not in WORDING and entry["id"] in state.features and (entry["id"], key, repr(value)) not in known
    ]


def _entries(data: bytes) -> list[dict[str, Any]]:
    entries = json.loads(data)
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ValueError('[{"id": …}, …]')
    return entries


def _entries_or(data: bytes, default: list[dict[str, Any]]) -> list[dict[str, Any]]:
    try:
        return _entries(data)
    except ValueError:
        return default


def _wording(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: entry[key] for key in WORDING if key in entry}
