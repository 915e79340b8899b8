"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Repo = Annotated[Path, typer.Option("--repo", metavar="DIR", help="The repository.", show_default=False)]
Build = Annotated[
    str | None, typer.Option("--build", metavar="N", help="The build's number. The default is the newest.")
]
AgentCommand = Annotated[str | None, typer.Option(metavar="CMD", help="Any program, in place of --agent.")]
AgentTimeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="The deadline of one agent call.")]
SandboxKind = Annotated[str | None, typer.Option(metavar="NAME", help="bubblewrap, or none to turn the sandbox off.")]
SandboxRead = Annotated[list[Path] | None, typer.Option(metavar="PATH", help="A path that the sandbox may read too.")]
SandboxWrite = Annotated[
    list[Path] | None, typer.Option(metavar="PATH", help="A path that the sandbox may change too.")
]
SandboxHost = Annotated[
    list[str] | None, typer.Option(metavar="HOST", help="A HOST or HOST:PORT that it may reach too.")
]
SandboxEnv = Annotated[list[str] | None, typer.Option(metavar="NAME", help="A variable of yours that it gets too.")]
