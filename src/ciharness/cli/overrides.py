"""Flags that take the place of the policy's keys, or add to its lists."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from ciharness.errors import BadInput
from ciharness.messages import message
from ciharness.model.policy import Policy

Flags = Mapping[str, Any]
"""By the policy's key. None is a flag that was not given."""


def overridden(policy: Policy, flags: Flags) -> Policy:
    # What the user left unset stays so, since a cap on tokens counts as chosen only if it was set.
    keys = policy.model_dump(exclude_unset=True)
    for key, value in given(flags).items():
        if isinstance(value, list):
            value = [*keys.get(key, []), *value]
        keys[key] = keys.get(key, {}) | given(value) if isinstance(value, dict) else value
    if flags.get("agent") is not None:
        keys["agent_command"] = None
    try:
        return Policy.model_validate(keys)
    except ValidationError as error:
        first = error.errors()[0]
        flag = flag_of(next(part for part in reversed(first["loc"]) if isinstance(part, str)))
        raise BadInput(
            message("commands.bad_option", flag=flag, value=str(first["input"]), reason=first["msg"]),
            message("commands.see_help"),
        ) from error


def given(flags: Flags) -> dict[str, Any]:
    return {key: value for key, value in flags.items() if value is not None and value != []}


def flag_of(key: str) -> str:
    return "--" + ("sandbox-host" if key == "sandbox_hosts" else key.replace("_", "-"))
