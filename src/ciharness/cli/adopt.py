"""`ciharness adopt`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from ciharness.errors import BadInput
from ciharness.messages import message

GATE_WORKFLOW = ".github/workflows/ciharness-gate.yml"


def adopt(
    folder: Annotated[Path, typer.Argument(help="The app's folder.", show_default=False)] = Path(),
    workflow: Annotated[
        bool, typer.Option("--workflow", help="Also write the workflow that gates pull requests.")
    ] = False,
    source: Annotated[
        str | None,
        typer.Option("--from", metavar="OWNER/REPO@REF", help="The copy of ciharness that the workflow calls."),
    ] = None,
) -> None:
    """Write the app file of an app that exists, and prove that the app starts. It needs no model."""
    from ciharness.adopt.proof import prove
    from ciharness.app.config import load_app
    from ciharness.cli.terminal import say
    from ciharness.model.app_file import APP_FILE

    if not folder.is_dir():
        raise BadInput(message("commands.no_folder", folder=str(folder)), message("commands.name_app_folder"))
    root = folder.resolve()
    if (root / APP_FILE).exists():
        say(message("adopt.kept_until_deleted", file=APP_FILE))
    else:
        _write_app_file(root)
    app = load_app(root / APP_FILE)
    if workflow:
        _write_workflow(root, app.database.engine if app.database and not app.database.url else None, source)
    say(message("adopt.starting"))
    tables = prove(app, root)
    say(message("adopt.starts_with_tables", tables=tables) if tables else message("adopt.starts"))
    if not app.accounts:
        say(message("adopt.add_account"))
    say(message("adopt.next", options="" if root == Path.cwd() else f" --app {shlex.quote(str(folder / APP_FILE))}"))


def _write_app_file(root: Path) -> None:
    from ciharness.adopt import app_file
    from ciharness.cli.terminal import say
    from ciharness.model.app_file import APP_FILE

    adoption = app_file.adopt(root)
    for part in adoption.parts:
        say(message("adopt.found", framework=part.framework, folder=part.folder.cwd))
    for name, text in adoption.files.items():
        if (root / name).exists():
            say(message("adopt.kept", file=name))
        else:
            (root / name).write_text(text, encoding="utf-8")
            say(message("adopt.wrote", file=name))
    for part in adoption.parts:
        for remark in part.remarks:
            say(remark)
        if part.unsure:
            raise BadInput(part.unsure, message("adopt.fill_in", key=f"{part.side}.run", file=APP_FILE))


def _write_workflow(root: Path, engine: str | None, source: str | None) -> None:
    from ciharness.cli.terminal import say
    from ciharness.engine.local_repository import LocalRepository
    from ciharness.github import setup
    from ciharness.github.gate_workflow import render
    from ciharness.model.app_file import APP_FILE

    top = LocalRepository(root).root
    chosen = setup.installed_source() if source is None else setup.parse_source(source)
    if (top / GATE_WORKFLOW).exists():
        say(message("adopt.kept_until_deleted", file=GATE_WORKFLOW))
        return
    (top / GATE_WORKFLOW).parent.mkdir(parents=True, exist_ok=True)
    text = render(chosen, top, (root / APP_FILE).relative_to(top).as_posix(), engine)
    (top / GATE_WORKFLOW).write_text(text, encoding="utf-8")
    say(message("adopt.wrote", file=GATE_WORKFLOW))
    if chosen.project == setup.UNKNOWN_PROJECT:
        say(message("adopt.replace_source", source=f"{chosen.project}@{chosen.ref}"))
