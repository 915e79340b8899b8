"""`ciharness demo`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from ciharness.cli.options import SandboxKind
from ciharness.errors import BadInput
from ciharness.messages import message

INTRODUCTION = """\
The agents are replayed from a recording, so this needs no key and costs nothing.
A model wrote the recording, and two defects were planted in it. Each passes its developer's own tests:
a wrong count, for a scenario to catch, and a dead button, for the gate.
Git, the app, its tests, the database and the browser are real, and every verdict is computed now.
"""
FIRST_COMMIT = "Start the ciharness demo"


def demo(
    folder: Annotated[Path, typer.Option("--dir", metavar="DIR", help="Gets the repository and the evidence.")] = Path(
        "ciharness-demo"
    ),
    sandbox: SandboxKind = None,
) -> None:
    """Run the whole pipeline on a recorded build. It needs no key."""
    from ciharness.agents.recording import load_recording
    from ciharness.browser.launch import find_browser
    from ciharness.cli import overview
    from ciharness.cli.local_build import build_locally
    from ciharness.cli.local_proof import write_proof
    from ciharness.cli.terminal import say
    from ciharness.engine.local_repository import LocalRepository
    from ciharness.model.policy import Policy
    from ciharness.starters.scaffold import check_stack
    from ciharness.system.git import git

    recording, app = load_recording(), folder.absolute() / "app"
    check_stack(recording.stack)
    find_browser()
    _make_repository(app)
    say(f"{INTRODUCTION}\nThe requirement: {recording.requirement}\n")
    local = LocalRepository(app, evidence=folder.absolute() / "evidence")
    state = build_locally(
        local, Policy(agent="replay", stack=recording.stack), recording.requirement, {"sandbox": sandbox}
    )
    say()
    overview.show(state, local.results(state.build))
    if state.status == "done":
        git(app, "merge", "--quiet", state.head.commit)
        say("\nOpen the gate's reports in a browser:")
        for feature in state.features.values():
            for run in feature.gate_runs:
                say(
                    f"  {feature.id} {run.status:<6}{local.results(state.build) / run.job / feature.id / 'report.html'}"
                )
        say(f"Read the final report:\n  {app / state.documents / 'final-report.md'}")
        say(f"Run the app, then open http://localhost:3000:\n  cd {shlex.quote(str(app))} && ./start-dev.sh")
        say(f"\n{write_proof(local, state)}")
    raise typer.Exit(overview.exit_status(state))


def _make_repository(app: Path) -> None:
    from ciharness.system.git import forget_inherited_repository, git, require_git

    require_git()
    forget_inherited_repository()
    if not app.exists():
        app.mkdir(parents=True)
        git(app, "init", "--quiet", "--initial-branch=main")
        git(app, "commit", "--quiet", "--allow-empty", "--message", FIRST_COMMIT)
    elif (
        not (app / ".git").is_dir()
        or git(app, "log", "--max-parents=0", "--format=%s", allow=(128,)).text != FIRST_COMMIT
    ):
        raise BadInput(message("commands.not_a_demo", folder=str(app)), message("commands.another_dir"))
