"""Flags that take the place of the policy's keys."""

from collections.abc import Mapping

from pydantic import ValidationError

from ciharness.errors import BadInput
from ciharness.model.policy import Policy


def overridden(policy: Policy, flags: Mapping[str, object], stack: Mapping[str, object]) -> Policy:
    keys = policy.model_dump() | _given(flags) | {"stack": policy.stack.model_dump() | _given(stack)}
    if flags.get("agent") is not None:
        keys["agent_command"] = None
    try:
        return Policy.model_validate(keys)
    except ValidationError as error:
        first = error.errors()[0]
        flag = "--" + str(first["loc"][-1]).replace("_", "-")
        raise BadInput(f"{flag} {first['input']}: {first['msg']}.", "See `ciharness build --help`.") from error


def _given(values: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in values.items() if value is not None}
