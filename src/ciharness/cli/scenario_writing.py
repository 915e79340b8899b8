"""`ciharness scenarios --file`: has scenarios written for an app that exists, keeps them, and runs them."""

import re
from pathlib import Path

from ciharness.agents.choice import choose_agent
from ciharness.app.config import load_app
from ciharness.app.edits import with_scenarios
from ciharness.cli.overrides import Flags, overridden
from ciharness.cli.scenario_runs import feature_titles, report, run_shown
from ciharness.cli.terminal import note, say
from ciharness.errors import BadInput
from ciharness.flow.start import MAX_REQUIREMENT_BYTES, clean_requirement, language_of
from ciharness.jobs.app_scenarios import Draft, ScenarioWriter
from ciharness.jobs.blind_calls import BlindCalls
from ciharness.messages import Language, message
from ciharness.model.agent_call import Usage
from ciharness.model.app_file import AppFile
from ciharness.model.policy import POLICY_FILE, Policy
from ciharness.report.gate_report import hide_from_git
from ciharness.report.proof import Proof, ShownCriterion, ShownScenario, standing_of, title_of
from ciharness.sandbox.choice import check_sandbox
from ciharness.scenarios.files import dump_scenarios, scenarios_in
from ciharness.scenarios.pages import describe_pages
from ciharness.scenarios.run import run_scenarios
from ciharness.system.yaml_file import MAX_BYTES, read_record, read_text

DEFAULT_FOLDER = "scenarios"
AGENT_FOLDER = "scenario-agents"


def write_and_run(path: Path, file: Path, flags: Flags, out: Path, language: Language | None) -> int:
    requirement = clean_requirement(read_text(file, limit=MAX_REQUIREMENT_BYTES))
    app, root = load_app(path), path.parent.resolve()
    target = root / (app.scenarios or DEFAULT_FOLDER) / (re.sub(r"[^\w-]+", "-", file.stem) + ".yml")
    if target.exists():
        raise BadInput(message("app_scenarios.exists.cause", path=str(target)), message("app_scenarios.exists.next"))
    existing = scenarios_in(target.parent, app.accounts)
    policy = overridden(read_record(Policy, root / POLICY_FILE) if (root / POLICY_FILE).exists() else Policy(), flags)
    agent = choose_agent(policy, root)
    agent.check()
    check_sandbox(policy, root)

    calls = BlindCalls(agent, policy, root, out.resolve() / AGENT_FOLDER, note)
    hide_from_git(calls.folder)
    note(message("app_scenarios.looking"))
    pages = describe_pages(app, root, calls.folder)
    (calls.folder / "pages.md").write_text(pages, encoding="utf-8")
    try:
        draft = ScenarioWriter(calls, app, requirement, pages, existing).write()
    finally:
        say(_cost(calls.usages))
    shown = run_shown(app, root, draft.all_scenarios, out)
    _withdraw_vacuous(app, root, draft, shown, calls.folder)
    _keep(draft, target, path, app)
    calls.forget_answers()

    proof = _proof(app, draft, shown, requirement, language or policy.language or language_of(requirement))
    for line in [*draft.changes, *draft.faults]:
        say(line)
    status = report(proof, out)
    return status or (3 if draft.faults else 0)


def _cost(usages: list[Usage]) -> str:
    known = [usage.cost_usd for usage in usages if usage.cost_usd is not None]
    key = "cost" if len(known) == len(usages) else "cost_unknown"
    return message(f"app_scenarios.{key}", calls=len(usages), dollars=sum(known))


def _withdraw_vacuous(app: AppFile, root: Path, draft: Draft, shown: list[ShownScenario], out: Path) -> None:
    """One that writes, and expects no refusal, must not pass with its writes skipped."""
    passed = [each for each in shown if each.status == "passed" and each.result and each.result.wrote]
    suspects = [each.scenario for each in passed if not each.scenario.expects_refusal]
    results = run_scenarios(app, root, suspects, out / "without-writes", skip_writes=True, once=True)
    for scenario, result in zip(suspects, results, strict=True):
        if result.status == "passed":
            draft.withdraw(scenario, "vacuous", message("app_scenarios.vacuous"))


def _keep(draft: Draft, target: Path, path: Path, app: AppFile) -> None:
    if not draft.all_scenarios:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(dump_scenarios(draft.all_scenarios), encoding="utf-8")
    if app.scenarios is None:
        path.write_text(with_scenarios(read_text(path, limit=MAX_BYTES), DEFAULT_FOLDER), encoding="utf-8")
    say(message("app_scenarios.kept", count=len(draft.all_scenarios), path=str(target)))


def _proof(app: AppFile, draft: Draft, shown: list[ShownScenario], requirement: str, language: Language) -> Proof:
    by_id, criteria = {each.scenario.id: each for each in shown}, []
    for each in draft.criteria:
        own = [by_id[scenario.id] for scenario in draft.scenarios[each.id]]
        reason = each.unstated or message("app_scenarios.none_usable")
        criteria.append(ShownCriterion(each.id, each.feature, each.text, standing_of(own), own, reason))
    return Proof(
        title=title_of(requirement),
        language=language,
        criteria=criteria,
        features=feature_titles(app, [each.feature for each in draft.criteria]),
        quotes=draft.quotes,
        unchecked=draft.faults,
        changes=draft.changes,
    )
