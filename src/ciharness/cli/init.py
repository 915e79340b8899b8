"""`ciharness init`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ciharness.cli.options import Repo
from ciharness.errors import BadInput, HarnessError
from ciharness.messages import message

if TYPE_CHECKING:
    from ciharness.engine.local_repository import LocalRepository
    from ciharness.github.settings import RepositorySetting, SetupStep
    from ciharness.github.setup import ActionSource

ADD_SECRET = "Add the secret ANTHROPIC_API_KEY (for Codex, OPENAI_API_KEY) under Settings → Secrets and variables."


def init(
    repo: Repo = Path(),
    source: Annotated[
        str | None,
        typer.Option("--from", metavar="OWNER/REPO@REF", help="The copy of ciharness that the workflows call."),
    ] = None,
    trial: Annotated[
        bool, typer.Option("--trial", help="For a scratch repository: the recorded build, which needs no key.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Change the settings on GitHub without asking.")] = False,
) -> None:
    """Set a repository up for builds on GitHub. It keeps edited files.

    With an admin's token in GH_TOKEN it also makes the settings there, after showing them. Otherwise it lists them.
    """
    from ciharness.engine.local_repository import LocalRepository
    from ciharness.github import setup

    local = LocalRepository(repo)
    called = setup.source_in(local.root / setup.CALLER)
    chosen = setup.parse_source(source) if source is not None else called or setup.installed_source()
    for name, template in (setup.TRIAL_FILES if trial else setup.FILES).items():
        outcome = setup.write_file(local.root / name, template, chosen)
        _say(f"{outcome:<10}{name}{' (edited; delete it to get a fresh one)' if outcome == 'kept' else ''}")
    settled = _make_settings(local, yes=yes)
    _say("\nWhat is left:")
    for number, left in enumerate(_steps_left(chosen, settled, trial=trial), 1):
        _say(f"{number}. {left}")


def _make_settings(local: "LocalRepository", *, yes: bool) -> set["RepositorySetting"]:
    """Returns those that need nothing more."""
    from ciharness.github import doctor, settings

    at_a_terminal = sys.stdin.isatty()
    try:
        client = doctor.client_for(local.root)
        if not settings.is_admin(client):
            raise BadInput(message("commands.not_admin"))
        steps = list(settings.steps(client, local.policy(), _ask_for_key if at_a_terminal else None))
    except HarnessError as error:
        _say(f"\nNothing was changed on GitHub. {error.cause}")
        _say("With an admin's token, `init` makes the settings: GH_TOKEN=$(gh auth token) ciharness init")
        return set()
    _say(f"\nOn {client.owner}/{client.name}:")
    for step in steps:
        _say(f"{'to change' if step.make else 'as it is':<11}{step.words}")
    settled, changes = {step.setting for step in steps if not step.make}, [step for step in steps if step.make]
    if changes and not (yes or (at_a_terminal and typer.confirm("Make these changes?"))):
        _say("Nothing was changed on GitHub. To make these changes, run this again with --yes.")
        return settled
    return settled | {step.setting for step in changes if _made(step)}


def _made(step: "SetupStep") -> bool:
    assert step.make
    try:
        step.make()
    except HarnessError as error:
        _say(f"{'failed':<11}{step.setting}: {error.cause}")
        return False
    _say(f"{'changed':<11}{step.setting}")
    return True


def _ask_for_key(name: str) -> str:
    if key := typer.prompt(f"{name} (empty to skip)", "", hide_input=True, show_default=False).strip():
        return str(key)
    raise BadInput(message("commands.no_key"))


def _steps_left(source: "ActionSource", settled: set["RepositorySetting"], *, trial: bool) -> list[str]:
    from ciharness.github.doctor import IMPORT_RULESET
    from ciharness.github.setup import UNKNOWN_PROJECT

    again = "run `ciharness init --from OWNER/REPO@COMMIT`"
    unknown = source.project == UNKNOWN_PROJECT
    steps = {
        f"The workflows do not know yet which repository on GitHub holds ciharness: {again}.": unknown,
        f"{source.ref} can be moved by its owner. To pin a commit, {again}.": not (unknown or source.pinned),
        ADD_SECRET: not trial and "secret" not in settled,
        message("github.remedy.pulls"): "pulls" not in settled,
        "Commit these files, and push them to the default branch.": True,
        IMPORT_RULESET: "ruleset" not in settled,
        "Check it all: GH_TOKEN=$(gh auth token) ciharness doctor": True,
        "Dispatch “ciharness trial” on the Actions tab.": trial,
        "Open an issue with the form “Build with ciharness”.": not trial,
    }
    return [step for step, is_left in steps.items() if is_left]


def _say(text: str) -> None:
    from ciharness.cli.terminal import say

    say(text)
