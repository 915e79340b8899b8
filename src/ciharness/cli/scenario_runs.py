"""Runs an app's scenarios for a person: what did not pass in the terminal, and all on the proof page."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from ciharness.app.config import load_app
from ciharness.cli.terminal import note, say
from ciharness.errors import BadInput
from ciharness.flow.start import language_of
from ciharness.messages import Language, message
from ciharness.model.app_file import AppFile
from ciharness.model.scenario import Scenario
from ciharness.model.scenario_result import EVIDENCE_FOLDER
from ciharness.report.gate_report import clear_evidence
from ciharness.report.proof import Proof, ShownScenario, criteria_by_covers
from ciharness.report.proof_page import PROOF_PAGE, proof_page
from ciharness.scenarios.files import load_scenarios
from ciharness.scenarios.run import run_scenarios
from ciharness.system.secrets import redact
from ciharness.system.yaml_file import suggest


def run_existing(path: Path, features: list[str], ids: list[str], out: Path, language: Language | None) -> int:
    app, root = load_app(path), path.parent.resolve()
    scenarios = load_scenarios(app, root)
    if not scenarios:
        raise BadInput(message("app_scenarios.none.cause", path=str(path)), message("app_scenarios.none.next"))
    for wanted, known in ((features, [each.feature for each in scenarios]), (ids, [each.id for each in scenarios])):
        for name in (name for name in wanted if name not in known):
            raise BadInput(message("app_scenarios.unknown", name=name), suggest(name, known))
    chosen = [each for each in scenarios if each.feature in features or each.id in ids or not (features or ids)]
    shown = run_shown(app, root, chosen, out)
    proof = Proof(
        title=root.name,
        language=language or language_of(" ".join(scenario.covers for scenario in chosen)),
        criteria=criteria_by_covers(shown),
        features=feature_titles(app, [scenario.feature for scenario in chosen]),
        unchecked=[message("app_scenarios.not_chosen", count=left)] if (left := len(scenarios) - len(chosen)) else [],
    )
    return report(proof, out)


def feature_titles(app: AppFile, features: Sequence[str]) -> dict[str, str]:
    return {name: app.features[name].title if name in app.features else "" for name in features}


def run_shown(app: AppFile, root: Path, scenarios: Sequence[Scenario], out: Path) -> list[ShownScenario]:
    clear_evidence(out, [EVIDENCE_FOLDER], others=False)
    folder = out.resolve() / EVIDENCE_FOLDER
    results = run_scenarios(app, root, scenarios, folder, replay=True, progress=note)
    return [ShownScenario(each, result.status, result, folder) for each, result in zip(scenarios, results, strict=True)]


def report(proof: Proof, out: Path) -> int:
    """Returns the exit status."""
    page = out / EVIDENCE_FOLDER / PROOF_PAGE
    page.write_text(redact(proof_page(proof)), encoding="utf-8", errors="replace")
    for shown in proof.scenarios:
        if (result := shown.result) and result.status != "passed":
            step = message("scenarios.at_step", number=result.step or 0, step=result.expected)
            picture = [str(out / EVIDENCE_FOLDER / result.screenshot)] if result.screenshot else []
            details = [step, result.actual, *result.requests[-5:], *result.changes[:5], *picture]
            say(f"\n{result.id} {result.status}: {shown.scenario.covers}")
            say(redact(textwrap.indent("\n".join(details), "  ")))
    say(f"\n{proof.headline}.\n{message('app_scenarios.page', path=str(page))}")
    statuses = {shown.status for shown in proof.scenarios}
    return 1 if "failed" in statuses else 0 if statuses == {"passed"} else 3
