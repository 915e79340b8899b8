"""The one place where a stored format changes.

To rename, reshape or reinterpret a stored key, add a step to its format's list, raise the record's `version`, and add a
sample to `tests/formats/`. A step turns one version's JSON into the next one's. A new key with a default needs no step.
"""

from collections.abc import Callable
from typing import Any, Literal

Json = dict[str, Any]
Format = Literal["state", "recording"]


class NewerFormat(Exception):
    """A later release stored it."""


def _state_to_2(state: Json) -> None:
    if "chores" in state:
        state["build_items"] = state.pop("chores")
    if isinstance(state.get("build_items"), dict):
        state["build_items"]["scenarios"] = {"id": "scenarios"}
    if isinstance(state.get("layout"), dict):
        state["layout"]["backend_extras"] = ["backend", "sql", "scripts"]


STEPS: dict[Format, list[Callable[[Json], None]]] = {
    "state": [_state_to_2],
    "recording": [],
}


def current_version(stored_format: Format) -> int:
    return len(STEPS[stored_format]) + 1


def migrate(stored_format: Format, data: Any) -> Any:
    """Brings parsed JSON up to date, in place. What has no proper version is left for validation to refuse."""
    version = data.get("version", 1) if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        return data
    if version > current_version(stored_format):
        raise NewerFormat
    for number, step in enumerate(STEPS[stored_format][version - 1 :], start=version + 1):
        step(data)
        data["version"] = number
    return data
