"""`ciharness scenarios`. What is slow to import waits for the call, so `--help` is instant."""

from pathlib import Path
from typing import Annotated

import typer

from ciharness.cli.gate import ReportLanguage
from ciharness.cli.options import (
    AgentCommand,
    AgentTimeout,
    SandboxEnv,
    SandboxHost,
    SandboxKind,
    SandboxRead,
    SandboxWrite,
)
from ciharness.errors import BadInput
from ciharness.messages import message


def scenarios(
    app: Annotated[
        Path, typer.Option(metavar="FILE", show_default="ciharness.app.yml", help="How to start the app.")
    ] = Path("ciharness.app.yml"),
    feature: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Run this feature's scenarios. May be repeated.")
    ] = None,
    scenario: Annotated[list[str] | None, typer.Option(metavar="ID", help="Run this one. May be repeated.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the evidence goes.")] = Path("ciharness-evidence"),
    language: Annotated[ReportLanguage | None, typer.Option(help="The language of the proof page.")] = None,
    file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A requirement, for which agents that cannot see the code write scenarios."),
    ] = None,
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="With --file: claude or codex.")] = None,
    agent_command: AgentCommand = None,
    agent_timeout: AgentTimeout = None,
    budget: Annotated[float | None, typer.Option(metavar="DOLLARS", help="The most to spend, in dollars.")] = None,
    sandbox: SandboxKind = None,
    sandbox_read: SandboxRead = None,
    sandbox_write: SandboxWrite = None,
    sandbox_host: SandboxHost = None,
    sandbox_env: SandboxEnv = None,
) -> None:
    """Run an app's scenarios, or with --file have them written first. Exits 0 if all pass, 1 if one fails, else 3."""
    from ciharness.cli import scenario_runs
    from ciharness.cli.overrides import given

    flags = {
        "agent": agent,
        "agent_command": agent_command,
        "agent_timeout": agent_timeout,
        "budgets": None if budget is None else {"cost_usd": budget},
        "sandbox": sandbox,
        "sandbox_read": [str(path.expanduser().absolute()) for path in sandbox_read or []],
        "sandbox_write": [str(path.expanduser().absolute()) for path in sandbox_write or []],
        "sandbox_hosts": sandbox_host,
        "sandbox_env": sandbox_env,
    }
    if file is None and given(flags):
        raise _refusal("needs_file")
    if file and (feature or scenario):
        raise _refusal("file_or_choice")
    if agent is not None and agent_command is not None:
        raise _refusal("two_agents")
    if budget is not None and not 0 < budget < float("inf"):
        raise _refusal("no_budget")
    chosen = language.code if language else None
    if file:
        from ciharness.cli.scenario_writing import write_and_run

        raise typer.Exit(write_and_run(app, file, flags, out, chosen))
    raise typer.Exit(scenario_runs.run_existing(app, feature or [], scenario or [], out, chosen))


def _refusal(key: str) -> BadInput:
    return BadInput(message(f"app_scenarios.{key}.cause"), message(f"app_scenarios.{key}.next"))
