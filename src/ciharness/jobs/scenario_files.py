"""Scenarios as text: in a commit, and in an agent's answer."""

import re
import textwrap
from collections.abc import Collection
from typing import Any

from ciharness.errors import BadInput
from ciharness.jobs.layout import app_at, scenario_folder
from ciharness.messages import Message, message
from ciharness.model.paths import is_scenario_file
from ciharness.model.proof import TrackedScenario
from ciharness.model.scenario import Step
from ciharness.scenarios.files import parse_scenarios
from ciharness.system.git import Repository


def scenarios_at(repository: Repository, commit: str) -> dict[str, TrackedScenario]:
    """Raises BadInput for a file that cannot be read."""
    folder = scenario_folder(app_at(repository, commit))
    found: dict[str, TrackedScenario] = {}
    for path in repository.paths(commit, folder) if folder else []:
        if is_scenario_file(path, folder):
            for scenario in parse_scenarios(repository.read(commit, path) or b"", path):
                if scenario.id in found:
                    cause = message("scenario_file.id_twice.cause", id=scenario.id)
                    raise BadInput(cause, message("scenario_file.id_twice.next", id=scenario.id))
                found[scenario.id] = TrackedScenario(scenario=scenario, stage="frozen", file=path)
    return found


def steps_in(answer: dict[str, Any] | None, accounts: Collection[str]) -> dict[str, list[Step] | Message]:
    """For each text of steps in a code-blind role's answer, which may be anything, the steps or what is wrong."""
    entries = (answer or {}).get("scenarios")
    texts = [entry.get("steps") for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []
    return {text: _read_steps(text, accounts) for text in texts if isinstance(text, str)}


def _read_steps(text: str, accounts: Collection[str]) -> list[Step] | Message:
    lines = [line for line in text.split("\n") if line.rstrip() not in ("```", "```yaml", "steps:")]
    steps = textwrap.indent(textwrap.dedent("\n".join(lines)), "    ")
    # The other keys come last, so that a message counts the lines almost as their writer does.
    document = f"- steps:\n{steps}\n  id: S\n  feature: F\n  covers: C\n"
    if re.match(r"\s*- id:", steps):
        document = steps  # A checker may answer in the form in which it was asked.
    try:
        return parse_scenarios(document.encode(errors="replace"), "steps", accounts)[0].steps
    except BadInput as error:
        return error.message
