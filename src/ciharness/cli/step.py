"""`ciharness step`: what the action runs. It takes its inputs from the runner's environment."""

import traceback
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated

import typer

from ciharness.errors import BadInput, HarnessError
from ciharness.messages import message

if TYPE_CHECKING:
    from ciharness.github.workflow_run import WorkflowRun

# By name, so that a job imports only its own part.
BUILD_STEPS = {
    "wake": "ciharness.github.steps.wake:wake",
    "plan": "ciharness.github.steps.control:control",
    "run": "ciharness.github.steps.run:run_matrix_job",
    "publish": "ciharness.github.steps.control:control",
    "cache": "ciharness.github.steps.cache:fill_caches",
    "versions": "ciharness.github.steps.gate:show_versions",
    "trial": "ciharness.github.steps.trial:trial",
}
STEPS = ("gate", *BUILD_STEPS)


def step(name: Annotated[str, typer.Argument(help=", ".join(STEPS))]) -> None:
    """Run one step of a GitHub workflow. The action calls this."""
    from ciharness.github.runner import Annotation, annotate_error, commands_ignored
    from ciharness.github.workflow_run import WorkflowRun

    if name not in STEPS:
        raise BadInput(message("commands.no_step", name=repr(name)), message("commands.steps", names=STEPS))
    run, exit_status = WorkflowRun(), 0
    run.variable("GITHUB_RUN_ID")
    try:
        if name == "gate":
            exit_status = _gate(run)
        else:
            with commands_ignored():
                resolve_name(BUILD_STEPS[name])(run)
    except HarnessError as error:
        annotate_error(Annotation(str(error)))
        exit_status = error.exit_status
    except Exception:
        # A traceback can quote an agent's text or a secret, so it may not be printed as it is.
        annotate_error(Annotation(traceback.format_exc()))
        exit_status = HarnessError.exit_status
    raise typer.Exit(exit_status)


def _gate(run: "WorkflowRun") -> int:
    from ciharness.cli.gate import ReportLanguage, gate
    from ciharness.github.runner import commands_ignored
    from ciharness.github.steps.gate import base_of_pull_request, show_verdicts
    from ciharness.github.tools import install_browser

    app, out, language, exit_status = run.input("app"), Path(run.input("out")), run.input("language"), 0
    if language not in list(ReportLanguage) or not {run.input("allow_writes"), run.input("crawl") or "false"} <= {
        "true",
        "false",
    }:
        raise BadInput(message("commands.wrong_input"), message("commands.input_values"))
    install_browser(run.scratch)
    try:
        with commands_ignored():
            gate(
                app=Path(app) if app else None,
                feature=run.input("features").split(),
                url=run.input("url") or None,
                route=run.input("routes").split(),
                allow_writes=run.input("allow_writes") == "true",
                origin=run.input("origin").split(),
                crawl=run.input("crawl") == "true",
                user=run.input("user") or None,
                login=run.input("login") or None,
                storage_state=Path(state) if (state := run.input("storage_state")) else None,
                base=run.input("base") or (None if run.input("url") else base_of_pull_request(run)),
                out=out,
                language=ReportLanguage(language),
            )
    except typer.Exit as ending:
        exit_status = ending.exit_code
    show_verdicts(run, out, Path(app).parent, exit_status)
    return exit_status
