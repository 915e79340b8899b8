"""`ciharness status` and `ciharness report`. Both only look, and so work while a build runs."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ciharness.cli.options import Build, Repo


def status(
    repo: Repo = Path(),
    build: Build = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
) -> None:
    """Show each feature's stage, rounds and cost, and the open halts. The exit status is 3 for a halted build."""
    from ciharness.cli import overview
    from ciharness.engine.local_repository import LocalRepository, load_build

    local = LocalRepository(repo)
    state = load_build(local.reader(), build).state
    if as_json:
        print(json.dumps(overview.summary(state), indent=2))
    else:
        overview.show(state, local.results(state.build))
    raise typer.Exit(0 if state.status == "running" else overview.exit_status(state))


def report(repo: Repo = Path(), build: Build = None) -> None:
    """Print the build's report as Markdown, as far as the build has come."""
    from ciharness.engine.local_repository import LocalRepository, load_build
    from ciharness.jobs.layout import app_at
    from ciharness.report.build_reports import final_report

    store = LocalRepository(repo).reader()
    state = load_build(store, build).state
    # As bytes, since a Markdown file is UTF-8 whatever the locale.
    typer.echo(final_report(state, app_at(store.repository, state.head.commit)).encode(), nl=False)
