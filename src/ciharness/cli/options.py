"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Repo = Annotated[Path, typer.Option("--repo", help="The repository.", show_default=False)]
Build = Annotated[str | None, typer.Option("--build", help="The build's number. The default is the newest.")]
