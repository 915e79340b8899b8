"""`ciharness rule`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from ciharness.cli.options import Build, Repo
from ciharness.errors import BadInput


def rule(
    words: Annotated[list[str], typer.Argument(metavar="RULING...", help="One of the rulings above.")],
    repo: Repo = Path(),
    build: Build = None,
) -> None:
    """Settle a halt, or steer a build.

    \b
    approve [HALT | all]
    request-changes [HALT | all] TEXT
    waive FINDING REASON
    amend TEXT
    budget DOLLARS
    stop
    resume
    """
    from ciharness.cli import overview
    from ciharness.cli.loop import catch_up
    from ciharness.cli.terminal import say
    from ciharness.flow.commands import parse_command
    from ciharness.forge import engine
    from ciharness.forge.local import LocalForge, load_build
    from ciharness.model.ruling import Ruling
    from ciharness.report.halts import effect_text

    command = parse_command(" ".join(words))
    if command.action == "invalid":
        raise BadInput(command.text)
    forge = LocalForge(repo)
    with forge.writer() as store:
        before = catch_up(forge, store, load_build(store, build).state.build).state
        if before.closed:
            raise BadInput(f"Build {before.build} is merged or closed.", "Start another with `ciharness build TEXT`.")
        now = datetime.now(UTC)
        ruling = Ruling(id=f"local-{now.isoformat()}", author=forge.user(), at=now, command=command)
        record = engine.preview(before, ruling)
        if record.effect != "applied":
            raise BadInput(effect_text(before.model_copy(update={"language": "en"}), record), "See `ciharness status`.")
        state = engine.publish(store, before.build, None, [ruling]).state
    say(f"Recorded: {' '.join([record.action, *record.halts])}.")
    if state.status == "running":
        say("Go on with the same `ciharness build` command as before.")
    else:
        overview.show(state, forge.results(state.build))
