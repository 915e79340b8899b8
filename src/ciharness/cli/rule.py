"""`ciharness rule`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from ciharness.cli.options import Build, Repo
from ciharness.errors import BadInput
from ciharness.messages import message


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
    from ciharness.cli.terminal import say
    from ciharness.engine import publish
    from ciharness.engine.local_repository import LocalRepository, load_build
    from ciharness.engine.loop import catch_up
    from ciharness.flow.commands import parse_command
    from ciharness.model.ruling import Ruling
    from ciharness.report.halts import effect_text

    command = parse_command(" ".join(words))
    if command.action == "invalid":
        raise BadInput(command.text)
    local = LocalRepository(repo)
    with local.writer() as store:
        before = catch_up(local, store, load_build(store, build).state.build).state
        if before.closed:
            raise BadInput(message("commands.build_closed", build=before.build), message("commands.start_another"))
        now = datetime.now(UTC)
        ruling = Ruling(id=f"local-{now.isoformat()}", author=local.user(), at=now, command=command)
        record = publish.preview(before, ruling)
        if record.effect != "applied":
            raise BadInput(
                effect_text(before.model_copy(update={"language": "en"}), record), message("commands.see_status")
            )
        state = publish.publish(store, before.build, None, [ruling]).state
    say(f"Recorded: {' '.join([record.action, *record.halts])}.")
    if state.status == "running":
        say("Go on with the same `ciharness build` command as before.")
    else:
        overview.show(state, local.results(state.build))
