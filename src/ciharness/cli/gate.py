"""`ciharness gate`: the behaviour gate alone. What is slow to import waits for the call, so `--help` is instant."""

import re
import textwrap
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import SplitResult, urlsplit

import typer

from ciharness.errors import BadInput

if TYPE_CHECKING:
    from ciharness.model.verdict import Verdict

URL_FEATURE = "app"


class ReportLanguage(StrEnum):
    EN = "en"
    ZH = "zh"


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
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the evidence goes.")] = Path("ciharness-evidence"),
    language: Annotated[ReportLanguage, typer.Option(help="The language of the reports.")] = ReportLanguage.EN,
) -> None:
    """Drive every control of a web app in a real browser. Exits 0 if green, 1 if red, 3 if blocked."""
    if url is not None and (app or feature):
        raise BadInput("--url cannot go with --app or --feature.", "Name an app file or a running app, not both.")
    if url is None and (route or origin or allow_writes):
        raise BadInput("--route, --origin and --allow-writes need --url.", "An app file names its own routes.")
    if url is None:
        verdicts = _gate_app(app, feature or [], out)
    else:
        verdicts = [_gate_url(url, _routes(url, route or []), origin or [], out, allow_writes)]

    from ciharness.report.gate_report import write_evidence

    for verdict in verdicts:
        write_evidence(verdict, out / verdict.feature, "zh" if language is ReportLanguage.ZH else "en")
    for verdict in verdicts:
        _summarise(verdict, out)
    statuses = {verdict.status for verdict in verdicts}
    raise typer.Exit(1 if "red" in statuses else 0 if statuses == {"green"} else 3)


def _gate_app(path: Path | None, wanted: list[str], out: Path) -> list["Verdict"]:
    from ciharness.app.config import load_app
    from ciharness.model.app_file import APP_FILE
    from ciharness.report.gate_report import clear_evidence
    from ciharness.system.yaml_file import suggest

    path = path or Path(APP_FILE)
    app = load_app(path)
    if not app.features:
        raise BadInput(f"{path} lists no feature.", "Add one, as in `features: {FE-01: {routes: [/]}}`.")
    for name in wanted:
        if name not in app.features:
            raise BadInput(f"{path} has no feature {name!r}.", suggest(name, app.features))
    features = list(dict.fromkeys(wanted or app.features))
    clear_evidence(out, features, others=not wanted)

    from ciharness.gate.run import gate_app

    return gate_app(app, path.parent.resolve(), features, out.resolve(), progress=_progress)


def _gate_url(url: str, routes: list[str], origins: list[str], out: Path, allow_writes: bool) -> "Verdict":
    from ciharness.gate.run import gate_url
    from ciharness.report.gate_report import clear_evidence

    for origin in origins:
        _address(origin)
    clear_evidence(out, [URL_FEATURE], others=False)
    return gate_url(url, routes, out.resolve(), allow_writes=allow_writes, origins=origins, progress=_progress)


def _address(url: str) -> SplitResult:
    wrong = BadInput(f"{url!r} is not a web address.", "Give one such as http://127.0.0.1:5173/.")
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.port != 0 and not re.search(r"\s", url)
    except ValueError:
        raise wrong from None
    if not sound or not re.fullmatch(r"[\w.:-]+", parts.hostname or ""):
        raise wrong
    if parts.username is not None:
        raise BadInput("The address holds a login, which would end up in the evidence.", "Leave it out.")
    return parts


def _routes(url: str, given: list[str]) -> list[str]:
    """The routes to check, once they and the address prove sound. With none given, the page that the address names."""
    parts = _address(url)
    for route in given:
        if not re.fullmatch(r"(/(?!/)|#)\S{0,499}", route):
            raise BadInput(f"--route {route!r} is not a path.", "Give one such as /orders or '#/orders'.")
    return list(dict.fromkeys(given)) or [parts._replace(scheme="", netloc="", path=parts.path or "/").geturl()]


def _progress(message: str) -> None:
    from ciharness.cli.terminal import inert

    typer.secho(inert(message), dim=True, err=True)


def _summarise(verdict: "Verdict", out: Path) -> None:
    from ciharness.cli.terminal import say
    from ciharness.messages import message

    colour = {"green": "green", "red": "red", "blocked": "yellow"}[verdict.status]
    alive = sum(control.verdict == "alive" for control in verdict.controls)
    typer.echo(
        f"\n{verdict.feature}: {typer.style(verdict.status, fg=colour, bold=True)}"
        f" ({verdict.coverage.routes_reached} of {verdict.coverage.routes_planned} routes reached,"
        f" {alive} of {len(verdict.controls)} controls alive, {verdict.seconds:.1f} s)"
    )
    lines = []
    if error := verdict.env_error:
        lines += [f"{error.kind} {error.root_cause_path or ''}", *error.detail.splitlines()]
    for finding in verdict.hard_findings:
        source = f" in {finding.file}{f':{finding.line}' if finding.line else ''}" if finding.file else ""
        lines.append(f"{finding.id}: {finding.name or finding.selector or 'the page'} on {finding.route}{source}")
        lines.append(f"  {finding.actual}")
    lines += [f"{gap.id}: {gap.route} {gap.selector or ''}: {gap.reason}" for gap in verdict.blocking_gaps]
    if withheld := [control.name for control in verdict.controls if control.detail.id == "writes.withheld"]:
        lines.append(message("writes.not_checked", names=withheld))
    lines.append(f"Report: {out / verdict.feature / 'report.html'}")
    say(textwrap.indent("\n".join(lines), "  "))
