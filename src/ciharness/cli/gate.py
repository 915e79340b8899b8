"""`ciharness gate`: the behaviour gate alone. What is slow to import waits for the call, so `--help` is instant."""

import textwrap
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ciharness.errors import BadInput
from ciharness.messages import Language, message

if TYPE_CHECKING:
    from ciharness.model.verdict import Verdict


class ReportLanguage(StrEnum):
    EN = "en"
    ZH = "zh"

    @property
    def code(self) -> Language:
        return "zh" if self is ReportLanguage.ZH else "en"


def gate(
    app: Annotated[
        Path | None, typer.Option(metavar="FILE", show_default="ciharness.app.yml", help="How to start the app.")
    ] = None,
    feature: Annotated[
        list[str] | None, typer.Option(metavar="ID", show_default="all", help="A feature to check. May be repeated.")
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Check an app that is already running, with no app file.")
    ] = None,
    route: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="With --url: a route to check. May be repeated.")
    ] = None,
    origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="With --url: another origin of the app, such as its API's. May be repeated."),
    ] = None,
    allow_writes: Annotated[
        bool, typer.Option("--allow-writes", help="With --url: let the gate save and delete the app's live data.")
    ] = False,
    crawl: Annotated[bool, typer.Option("--crawl", help="With --url: also check the pages that it leads to.")] = False,
    user: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --url: log in, with $CIHARNESS_LOGIN_PASSWORD.")
    ] = None,
    login: Annotated[
        str | None, typer.Option(metavar="PATH", show_default="/login", help="With --user: the login form's route.")
    ] = None,
    storage_state: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --url: a login that Playwright saved.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="A branch or commit. Faults that it had too do not block.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the evidence goes.")] = Path("ciharness-evidence"),
    language: Annotated[ReportLanguage, typer.Option(help="The language of the reports.")] = ReportLanguage.EN,
) -> None:
    """Drive every control of a web app in a real browser. Exits 0 if green, 1 if red, 3 if blocked."""
    if url is not None and (app or feature or base):
        raise refusal("url_and_app")
    if url is None and (route or origin or allow_writes or crawl or user or login or storage_state):
        raise refusal("needs_url")
    if url is None:
        from ciharness.cli.gate_app import gate_app_file
        from ciharness.model.app_file import APP_FILE

        verdicts = gate_app_file(app or Path(APP_FILE), feature or [], base, out, language.code)
    else:
        from ciharness.cli.gate_url import RunningApp, gate_running_app

        running = RunningApp(url, route or [], origin or [], allow_writes, crawl, user, login, storage_state)
        verdicts = [gate_running_app(running, out, language.code)]
    for verdict in verdicts:
        _summarise(verdict, out)
    statuses = {verdict.status for verdict in verdicts}
    raise typer.Exit(1 if "red" in statuses else 0 if statuses == {"green"} else 3)


def refusal(key: str, **values: str) -> BadInput:
    return BadInput(message(f"gate_command.{key}.cause", **values), message(f"gate_command.{key}.next"))


def _summarise(verdict: "Verdict", out: Path) -> None:
    from ciharness.cli.terminal import say

    colour = {"green": "green", "red": "red", "blocked": "yellow"}[verdict.status]
    alive = sum(control.verdict == "alive" for control in verdict.controls)
    coverage, passed = verdict.coverage, sum(result.status == "passed" for result in verdict.scenarios)
    figures = [
        message("gate_command.routes", reached=coverage.routes_reached, planned=coverage.routes_planned),
        message("gate_command.controls", alive=alive, total=len(verdict.controls)),
    ]
    if verdict.scenarios:
        figures = figures if coverage.routes_planned else []
        figures.append(message("gate_command.scenarios", passed=passed, total=len(verdict.scenarios)))
    status = typer.style(verdict.status, fg=colour, bold=True)
    typer.echo(f"\n{verdict.feature}: {status} ({', '.join(figures)}, {verdict.seconds:.1f} s)")
    lines = []
    if error := verdict.env_error:
        lines += [f"{error.kind} {error.root_cause_path or ''}", *error.detail.splitlines()]
    for finding in verdict.hard_findings:
        name = finding.name or finding.selector or message("gate_command.the_page")
        source = ":".join(str(part) for part in (finding.file, finding.line) if part)
        key = "finding_in" if finding.file else "finding"
        lines.append(message(f"gate_command.{key}", id=finding.id, name=name, route=finding.route, source=source))
        details = [finding.expected, finding.actual] if finding.kind == "scenario-failed" else [finding.actual]
        lines += [textwrap.indent(detail, "  ") for detail in details]
    lines += [f"{gap.id}: {gap.route} {gap.selector or ''}: {gap.reason}" for gap in verdict.blocking_gaps]
    if withheld := [control.name for control in verdict.controls if control.detail.id == "writes.withheld"]:
        lines.append(message("writes.not_checked", names=withheld))
    if old := sum(each.old for each in verdict.findings) + sum(gap.old for gap in coverage.gaps):
        lines.append(message("gate_command.old", count=old))
    lines.append(message("gate_command.report", path=str(out / verdict.feature / "report.html")))
    say(textwrap.indent("\n".join(lines), "  "))
