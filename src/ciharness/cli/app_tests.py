"""`ciharness test`: how a developer, human or not, runs the app's tests as the build will."""

import tempfile
from pathlib import Path
from typing import Annotated, get_args

import typer

from ciharness.errors import BadInput
from ciharness.messages import message


def test(
    suites: Annotated[
        list[str] | None, typer.Argument(help="backend, frontend, e2e or checks. The default is all.")
    ] = None,
    app: Annotated[Path, typer.Option(metavar="FILE", help="The app file.")] = Path("ciharness.app.yml"),
) -> None:
    """Run the tests that the app file names, each suite on an empty database."""
    from ciharness.app.config import load_app
    from ciharness.cli.terminal import say
    from ciharness.jobs.app_tests import run_tests
    from ciharness.model.case_report import SuiteName

    names = get_args(SuiteName)
    if unknown := set(suites or []).difference(names):
        raise BadInput(
            message("commands.no_suite", name=min(unknown)), message("commands.choose_from", names=list(names))
        )
    with tempfile.TemporaryDirectory(prefix="ciharness-") as logs:
        report = run_tests(
            load_app(app), app.absolute().parent, Path(logs), [n for n in names if n in (suites or names)]
        )
    if not report.cases and not report.faults:
        raise BadInput(message("commands.no_tests", file=str(app)), message("commands.add_tests"))
    for fault in report.faults:
        say(message("test_command.unfinished", suite=fault.suite, detail=fault.detail))
    for case in report.cases:
        say(f"{case.outcome:<8}{case.name}" + (f"\n{case.message}\n" if case.outcome == "failed" else ""))
    say(
        message(
            "test_command.green" if report.green else "test_command.red",
            failed=len(report.failed),
            count=len(report.cases),
        )
    )
    raise typer.Exit(0 if report.green else 1)
