"""Scenarios as part of the gate's verdicts."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ciharness.errors import StackFailed
from ciharness.messages import joined, message
from ciharness.model.app_file import AppFile
from ciharness.model.scenario import Scenario
from ciharness.model.scenario_result import EVIDENCE_FOLDER, ScenarioResult
from ciharness.model.verdict import EnvError, Finding, Gap, Verdict, stable_id
from ciharness.scenarios.attempt import RunOptions
from ciharness.scenarios.run import needs_browser, open_runner, progress_line
from ciharness.scenarios.wording import say_step


def with_scenarios(
    app: AppFile,
    root: Path,
    verdicts: Sequence[Verdict],
    scenarios: Sequence[Scenario],
    out: Path,
    progress: Callable[[str], None],
) -> list[Verdict]:
    """A feature that has scenarios and no routes, such as a back end's, gets a verdict of its own."""
    by_feature = {verdict.feature: verdict for verdict in verdicts}
    for scenario in scenarios:
        by_feature.setdefault(scenario.feature, Verdict(feature=scenario.feature, status="blocked"))
    results: dict[str, ScenarioResult] = {}
    error = next((v.env_error for v in verdicts if v.env_error and all(each.env_error for each in verdicts)), None)
    if scenarios and error is None:
        logs = out / scenarios[0].feature / EVIDENCE_FOLDER
        try:
            with open_runner(app, root, logs, browser=needs_browser(app, scenarios)) as runner:
                for scenario in scenarios:
                    results[scenario.id] = runner.run(scenario, RunOptions(out / scenario.feature / EVIDENCE_FOLDER))
                    progress(progress_line(results[scenario.id]))
        except StackFailed as failure:
            error = EnvError(kind=failure.kind, detail=failure.detail, root_cause_path=failure.root_cause_path)
    waived = {waiver.id for waiver in app.waivers}
    return [
        _judged(verdict, [each for each in scenarios if each.feature == name], results, waived, error)
        for name, verdict in by_feature.items()
    ]


def _judged(
    verdict: Verdict,
    scenarios: Sequence[Scenario],
    results: Mapping[str, ScenarioResult],
    waived: set[str],
    error: EnvError | None,
) -> Verdict:
    for scenario in scenarios:
        result = results.get(scenario.id)
        if result is None:
            verdict.env_error = verdict.env_error or error
            continue
        verdict.scenarios.append(result)
        verdict.seconds = round(verdict.seconds + result.seconds, 2)
        if result.status == "failed":
            verdict.findings.append(_finding(scenario, result, waived))
        elif result.status == "unbound":
            name = stable_id("gap", "scenario", scenario.id)
            why = message("scenarios.gap", id=scenario.id, step=_at_step(result), actual=result.actual)
            gap = Gap(id=name, reason=why, route=result.route, blocking=True, waived=name in waived)
            verdict.coverage.gaps.append(gap)
    verdict.status = verdict.earned_status
    return verdict


def _at_step(result: ScenarioResult) -> str:
    return message("scenarios.at_step", number=result.step or 0, step=result.expected)


def _finding(scenario: Scenario, result: ScenarioResult, waived: set[str]) -> Finding:
    name = stable_id("scenario-failed", scenario.id)
    return Finding(
        id=name,
        kind="scenario-failed",
        severity="hard",
        route=result.route,
        name=scenario.id,
        expected=joined([scenario.covers, _at_step(result)]),
        actual=result.actual,
        waived=name in waived,
        steps=[say_step(step) for step in scenario.steps[: result.step]],
        screenshot=result.screenshot and f"{EVIDENCE_FOLDER}/{result.screenshot}",
        side="backend" if scenario.api_only else "frontend",
    )
