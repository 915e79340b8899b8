"""`ciharness build`."""

from pathlib import Path
from typing import Annotated

import typer

from ciharness.cli.options import (
    AgentCommand,
    AgentTimeout,
    Repo,
    SandboxEnv,
    SandboxHost,
    SandboxKind,
    SandboxRead,
    SandboxWrite,
)
from ciharness.errors import BadInput
from ciharness.messages import message


def build(
    text: Annotated[
        str | None, typer.Argument(help="The requirement. Leave it out to go on with the newest build.")
    ] = None,
    file: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="The requirement as text, PDF or .docx, or an image or mock-up for it. May be repeated.",
        ),
    ] = None,
    repo: Repo = Path(),
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="claude or codex.")] = None,
    agent_command: AgentCommand = None,
    agent_timeout: AgentTimeout = None,
    backend: Annotated[str | None, typer.Option(metavar="NAME", help="For a new app: spring or fastapi.")] = None,
    frontend: Annotated[str | None, typer.Option(metavar="NAME", help="For a new app: react or vue.")] = None,
    database: Annotated[
        str | None, typer.Option(metavar="NAME", help="For a new app: sqlite, postgres or mysql.")
    ] = None,
    parallel: Annotated[
        int | None, typer.Option(metavar="N", help="How many features are worked on side by side.")
    ] = None,
    sandbox: SandboxKind = None,
    sandbox_read: SandboxRead = None,
    sandbox_write: SandboxWrite = None,
    sandbox_host: SandboxHost = None,
    sandbox_env: SandboxEnv = None,
    record: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the agents' answers and patches in this folder.")
    ] = None,
) -> None:
    """Build a requirement on a branch of its own. Run again, it goes on where it stopped."""
    from ciharness.cli import overview
    from ciharness.cli.local_build import build_locally, save_recording
    from ciharness.cli.local_proof import write_proof
    from ciharness.cli.requirement_files import read_requirement
    from ciharness.cli.terminal import say
    from ciharness.engine.local_repository import LocalRepository
    from ciharness.model.state import build_branch

    if agent is not None and agent_command is not None:
        raise BadInput(message("commands.two_agents"), message("commands.give_one"))
    requirement, enclosures = read_requirement(text, file or [])
    local = LocalRepository(repo)
    flags = {
        "agent": agent,
        "agent_command": agent_command,
        "agent_timeout": agent_timeout,
        "parallel": parallel,
        "stack": {"backend": backend, "frontend": frontend, "database": database},
        "sandbox": sandbox,
        "sandbox_read": [str(path.expanduser().absolute()) for path in sandbox_read or []],
        "sandbox_write": [str(path.expanduser().absolute()) for path in sandbox_write or []],
        "sandbox_hosts": sandbox_host,
        "sandbox_env": sandbox_env,
    }
    state = build_locally(local, local.policy(), requirement, flags, enclosures, file or [])
    say()
    overview.show(state, local.results(state.build))
    if state.planned:
        say(f"\n{write_proof(local, state)}")
    if record:
        save_recording(local, state, record)
    if state.status == "done" and not state.closed:
        say(f"\nTake it with `git merge {build_branch(state.build)}`. `ciharness report` prints its report.")
    raise typer.Exit(overview.exit_status(state))
