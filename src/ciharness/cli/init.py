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
        _say(message(f"init_command.file.{outcome}", file=name))
    settled = _make_settings(local, yes=yes, trial=trial)
    _say(message("init_command.left"))
    for number, left in enumerate(_steps_left(chosen, settled, trial=trial), 1):
        _say(f"{number}. {left}")


def _make_settings(local: "LocalRepository", *, yes: bool, trial: bool) -> set["RepositorySetting"]:
    """Returns those that need nothing more."""
    from ciharness.github import doctor, settings

    at_a_terminal = sys.stdin.isatty()
    try:
        client = doctor.client_for(local.root)
        if not settings.is_admin(client):
            raise BadInput(message("commands.not_admin"))
        steps = list(settings.steps(client, local.policy(), _ask_for_key if at_a_terminal else None))
    except HarnessError as error:
        _say(message("init_command.untouched", cause=error.cause))
        _say(message("init_command.give_token", command=_command(trial)))
        return set()
    _say(message("init_command.on", project=f"{client.owner}/{client.name}"))
    for step in steps:
        _say(message("init_command.to_change" if step.make else "init_command.as_it_is", words=step.words))
    settled, changes = {step.setting for step in steps if not step.make}, [step for step in steps if step.make]
    if changes and not (yes or (at_a_terminal and typer.confirm(message("init_command.confirm")))):
        _say(message("init_command.unconfirmed"))
        return settled
    return settled | {step.setting for step in changes if _made(step)}


def _made(step: "SetupStep") -> bool:
    assert step.make
    setting = message(f"init_command.setting.{step.setting}")
    try:
        step.make()
    except HarnessError as error:
        _say(message("init_command.failed", setting=setting, cause=error.cause))
        return False
    _say(message("init_command.changed", setting=setting))
    return True


def _ask_for_key(name: str) -> str:
    if key := typer.prompt(message("init_command.ask_key", name=name), "", hide_input=True, show_default=False).strip():
        return str(key)
    raise BadInput(message("commands.no_key"))


def _steps_left(source: "ActionSource", settled: set["RepositorySetting"], *, trial: bool) -> list[str]:
    from ciharness.github.doctor import IMPORT_RULESET
    from ciharness.github.setup import UNKNOWN_PROJECT

    unknown = source.project == UNKNOWN_PROJECT
    steps = {
        message("init_command.no_source", command=_command(trial)): unknown,
        message("init_command.unpinned", ref=source.ref, command=_command(trial)): not (unknown or source.pinned),
        message("init_command.add_secret"): not trial and "secret" not in settled,
        message("github.remedy.pulls"): "pulls" not in settled,
        message("init_command.commit"): True,
        IMPORT_RULESET: "ruleset" not in settled,
        message("init_command.check"): True,
        message("init_command.trial"): trial,
        message("init_command.open_issue"): not trial,
    }
    return [step for step, is_left in steps.items() if is_left]


def _command(trial: bool) -> str:
    """To run again. Without `--trial` it would leave the trial's workflow as it is, and ask for a key."""
    return "ciharness init --trial" if trial else "ciharness init"


def _say(text: str) -> None:
    from ciharness.cli.terminal import say

    say(text)
