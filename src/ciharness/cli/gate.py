"""`ciharness gate`: the behaviour gate alone. What is slow to import waits for the call, so `--help` is instant."""

import re
import textwrap
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import SplitResult, urlsplit

import typer

from ciharness.errors import BadInput
from ciharness.messages import Language, message

if TYPE_CHECKING:
    from ciharness.model.verdict import Verdict

URL_FEATURE = "app"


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
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the evidence goes.")] = Path("ciharness-evidence"),
    language: Annotated[ReportLanguage, typer.Option(help="The language of the reports.")] = ReportLanguage.EN,
) -> None:
    """Drive every control of a web app in a real browser. Exits 0 if green, 1 if red, 3 if blocked."""
    if url is not None and (app or feature):
        raise _refusal("url_and_app")
    if url is None and (route or origin or allow_writes):
        raise _refusal("needs_url")
    if url is None:
        verdicts = _gate_app(app, feature or [], out, language.code)
    else:
        verdicts = [_gate_url(url, _routes(url, route or []), origin or [], out, allow_writes, language.code)]
    for verdict in verdicts:
        _summarise(verdict, out)
    statuses = {verdict.status for verdict in verdicts}
    raise typer.Exit(1 if "red" in statuses else 0 if statuses == {"green"} else 3)


def _refusal(key: str, **values: str) -> BadInput:
    return BadInput(message(f"gate_command.{key}.cause", **values), message(f"gate_command.{key}.next"))


def _gate_app(path: Path | None, wanted: list[str], out: Path, language: Language) -> list["Verdict"]:
    from ciharness.app.config import load_app
    from ciharness.cli.terminal import note
    from ciharness.model.app_file import APP_FILE
    from ciharness.report.gate_report import clear_evidence, write_evidence
    from ciharness.scenarios.files import load_scenarios
    from ciharness.system.yaml_file import suggest

    path = path or Path(APP_FILE)
    app, root = load_app(path), path.parent.resolve()
    scenarios = load_scenarios(app, path.parent)
    known = list(dict.fromkeys([*app.features, *(scenario.feature for scenario in scenarios)]))
    if not known:
        raise _refusal("no_feature", path=str(path))
    for name in wanted:
        if name not in known:
            raise BadInput(message("gate_command.unknown", path=str(path), name=repr(name)), suggest(name, known))
    features = list(dict.fromkeys(wanted or known))
    clear_evidence(out, features, others=not wanted)

    from ciharness.gate.run import gate_app
    from ciharness.scenarios.verdicts import with_scenarios

    with_routes = [name for name in features if name in app.features]
    verdicts = gate_app(app, root, with_routes, out.resolve(), progress=note) if with_routes else []
    scenarios = [scenario for scenario in scenarios if scenario.feature in features]
    verdicts = with_scenarios(app, root, verdicts, scenarios, out.resolve(), note)
    for verdict in verdicts:
        title = app.features[verdict.feature].title if verdict.feature in app.features else ""
        write_evidence(verdict, out / verdict.feature, language, title, {each.id: each.covers for each in scenarios})
    return verdicts


def _gate_url(
    url: str, routes: list[str], origins: list[str], out: Path, allow_writes: bool, language: Language
) -> "Verdict":
    from ciharness.cli.terminal import note
    from ciharness.gate.run import gate_url
    from ciharness.report.gate_report import clear_evidence, write_evidence

    for origin in origins:
        _address(origin)
    clear_evidence(out, [URL_FEATURE], others=False)
    verdict = gate_url(url, routes, out.resolve(), allow_writes=allow_writes, origins=origins, progress=note)
    write_evidence(verdict, out / verdict.feature, language)
    return verdict


def _address(url: str) -> SplitResult:
    wrong = _refusal("no_address", url=repr(url))
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.port != 0 and not re.search(r"\s", url)
    except ValueError:
        raise wrong from None
    if not sound or not re.fullmatch(r"[\w.:-]+", parts.hostname or ""):
        raise wrong
    if parts.username is not None:
        raise _refusal("login_in_address")
    return parts


def _routes(url: str, given: list[str]) -> list[str]:
    """The routes to check, once they and the address prove sound. With none given, the page that the address names."""
    parts = _address(url)
    for route in given:
        if not re.fullmatch(r"(/(?!/)|#)\S{0,499}", route):
            raise _refusal("no_path", route=repr(route))
    return list(dict.fromkeys(given)) or [parts._replace(scheme="", netloc="", path=parts.path or "/").geturl()]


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
    lines.append(message("gate_command.report", path=str(out / verdict.feature / "report.html")))
    say(textwrap.indent("\n".join(lines), "  "))
