"""The options that a local build last ran with, so that going on with it does not change its agent unnoticed.

They stay on this machine, since a command may name local paths or hold a key.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ciharness.cli.overrides import Flags, flag_of, given
from ciharness.errors import BadInput
from ciharness.messages import message
from ciharness.model.policy import Policy
from ciharness.model.record import Record

FROZEN_IN_THE_STATE = ("stack", "parallel")
CHOICE_OF_AGENT = ("agent", "agent_command")
WHO_ANSWERS = {*CHOICE_OF_AGENT, "recording", "model", "models", "base_url"}


class RememberedOptions(Record):
    flags: dict[str, Any] = {}
    agent: dict[str, Any] = {}
    """The keys of WHO_ANSWERS, as flags and policy together had them."""

    def kept(self, flags: Flags) -> dict[str, Any]:
        """The earlier flags that these do not replace."""
        replaced = set(given(flags))
        if not replaced.isdisjoint(CHOICE_OF_AGENT):
            replaced.update(CHOICE_OF_AGENT)
        return {key: value for key, value in self.flags.items() if key not in replaced}

    def news(self, flags: Flags, policy: Policy) -> Iterator[str]:
        if kept := self.kept(flags):
            shown = (f"{flag_of(key)} {value}" if key == "sandbox" else flag_of(key) for key, value in kept.items())
            yield f"As in its last run: {', '.join(shown)}."
        for key, now in policy.model_dump(include=WHO_ANSWERS).items():
            if self.agent.get(key, now) != now:
                change = (
                    "has changed"
                    if key == "agent_command"
                    else f"was {self.agent[key] or 'unset'}, and is now {now or 'unset'}"
                )
                yield f"`{key}` {change}."


def recall(file: Path) -> RememberedOptions:
    try:
        return RememberedOptions.model_validate_json(file.read_bytes()) if file.exists() else RememberedOptions()
    except ValidationError as error:
        raise BadInput(message("commands.damaged", file=str(file)), message("commands.give_options_again")) from error


def remember(file: Path, flags: Flags, policy: Policy) -> None:
    lasting = {key: value for key, value in given(flags).items() if key not in FROZEN_IN_THE_STATE}
    options = RememberedOptions(flags=lasting, agent=policy.model_dump(include=WHO_ANSWERS))
    file.parent.mkdir(exist_ok=True, mode=0o700)
    draft = file.with_suffix(".part")
    draft.write_text(options.model_dump_json(indent=1), encoding="utf-8")
    draft.replace(file)
