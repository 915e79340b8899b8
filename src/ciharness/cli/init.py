"""`ciharness init`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ciharness.cli.options import Repo

if TYPE_CHECKING:
    from ciharness.github.setup import Source


def init(
    repo: Repo = Path(),
    source: Annotated[
        str | None,
        typer.Option("--from", metavar="OWNER/REPO@REF", help="The copy of ciharness that the workflows call."),
    ] = None,
    trial: Annotated[
        bool, typer.Option("--trial", help="For a scratch repository: the recorded build, which needs no key.")
    ] = False,
) -> None:
    """Write the files that set a repository up for builds on GitHub. It needs no network, and keeps edited files."""
    from ciharness.cli.terminal import say
    from ciharness.engine.local_repository import LocalRepository
    from ciharness.github import setup

    root = LocalRepository(repo).root
    called = setup.source_in(root / next(iter(setup.WORKFLOWS)))
    chosen = setup.parse_source(source) if source is not None else called or setup.installed_source()
    for name, template in (setup.TRIAL_FILES if trial else setup.FILES).items():
        outcome = setup.write_file(root / name, template, chosen)
        say(f"{outcome:<10}{name}{' (edited; delete it to get a fresh one)' if outcome == 'kept' else ''}")
    say("\nWhat is left:")
    for number, left in enumerate(_steps_left(chosen, trial=trial), 1):
        say(f"{number}. {left}")


def _steps_left(source: "Source", *, trial: bool) -> list[str]:
    from ciharness.github.doctor import IMPORT_RULESET
    from ciharness.github.setup import UNKNOWN_PROJECT
    from ciharness.messages import message

    again = "run `ciharness init --from OWNER/REPO@COMMIT`"
    steps = []
    if source.project == UNKNOWN_PROJECT:
        steps.append(f"The workflows do not know yet which public repository on GitHub holds ciharness: {again}.")
    elif not source.pinned:
        steps.append(f"{source.ref} can be moved by its owner. To pin a commit, {again}.")
    if not trial:
        steps.append(
            "Add the secret ANTHROPIC_API_KEY (for Codex, OPENAI_API_KEY) under Settings → Secrets and variables."
        )
    start = (
        "Dispatch “ciharness trial” on the Actions tab."
        if trial
        else "Open an issue with the form “Build with ciharness”."
    )
    return [
        *steps,
        message("github.remedy.pulls"),
        "Commit these files, and push them to the default branch.",
        IMPORT_RULESET,
        "Check it all: GH_TOKEN=$(gh auth token) ciharness doctor",
        start,
    ]
