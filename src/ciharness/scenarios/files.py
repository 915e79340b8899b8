"""Reads and writes scenario files. One that could not run, or could not fail, is refused with its place."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from pathlib import Path

import yaml

from ciharness.errors import BadInput
from ciharness.messages import message
from ciharness.model.app_file import AppFile
from ciharness.model.scenario import NOBODY, Scenario, ScenarioFile, Step
from ciharness.scenarios.compare import tokens
from ciharness.scenarios.placeholders import PLACEHOLDER, built_in, texts_in
from ciharness.system.yaml_file import KeyPath, Problem, YamlDocument, read_document, suggest

_ACTIONS = ("open", "press", "fill", "upload", "request")


def load_scenarios(app: AppFile, root: Path) -> list[Scenario]:
    """All in the folder that the app file names, in the order of the files' names."""
    if app.scenarios is None:
        return []
    if not (root / app.scenarios).is_dir():
        raise BadInput(*_said("no_folder", folder=str(root / app.scenarios)))
    return scenarios_in(root / app.scenarios, app.accounts)


def scenarios_in(folder: Path, accounts: Collection[str]) -> list[Scenario]:
    paths = sorted(path for path in folder.rglob("*") if _is_scenario_file(path))
    seen: set[str] = set()
    return [each for path in paths for each in _checked(read_document(ScenarioFile, path), accounts, seen)]


def parse_scenarios(data: bytes, name: str, accounts: Collection[str] | None = None) -> list[Scenario]:
    """Without `accounts`, any account's name will do."""
    return _checked(YamlDocument(ScenarioFile, data, name), accounts, set())


def dump_scenarios(scenarios: Iterable[Scenario]) -> str:
    content = [scenario.model_dump(mode="json", exclude_defaults=True) for scenario in scenarios]
    return yaml.safe_dump(content, allow_unicode=True, sort_keys=False, width=120)


def _is_scenario_file(path: Path) -> bool:
    return path.suffix.lower() in (".yml", ".yaml") and not path.name.startswith(".")


def _checked(document: YamlDocument[ScenarioFile], accounts: Collection[str] | None, seen: set[str]) -> list[Scenario]:
    for path in document.cut_by_comment:
        raise document.refusal(path, *_said("cut_by_comment"))
    for index, scenario in enumerate(document.record.root):
        if scenario.id.lower() in seen:
            raise document.refusal((index, "id"), *_said("id_twice", id=scenario.id))
        seen.add(scenario.id.lower())
        for path, cause, next_step in _problems(scenario, accounts):
            raise document.refusal((index, "steps", *path), cause, next_step)
    if not document.record.root:
        raise BadInput(*_said("none", name=document.name))
    return document.record.root


def _said(key: str, **values: str | int | list[str]) -> tuple[str, str]:
    return message(f"scenario_file.{key}.cause", **values), message(f"scenario_file.{key}.next", **values)


def _problems(scenario: Scenario, accounts: Collection[str] | None) -> Iterator[Problem]:
    remembered: set[str] = set()
    for index, step in enumerate(scenario.steps):
        if len(step.kinds) != 1:
            yield (index,), *(_said("two_steps", kinds=step.kinds) if step.kinds else _said("no_step"))
        at: KeyPath = (index, step.kind)
        yield from ((at, *said) for said in _out_of_place(step, scenario.steps[:index]))
        yield from ((at, *said) for said in _unknown_names(step, remembered, accounts))
        remembered |= set(step.remember or ())
    if not any(step.is_expectation for step in scenario.steps):
        yield (), *_said("no_expectation")


def _out_of_place(step: Step, earlier: list[Step]) -> Iterator[tuple[str, str]]:
    sent = next((each.requests for each in reversed(earlier) if each.requests), [])
    page = next((each.kind for each in reversed(earlier) if each.kind in ("as", "open")), None)
    if step.needs_page and not step.open and page != "open":
        yield _said("no_page")
    if step.reads_answer and not sent:
        yield _said("no_request")
    if step.reads_answer and len(sent) > 1:
        if not step.expect_status:
            yield _said("which_answer")
        elif isinstance(step.expect_status, str) or len(step.expect_status) != len(sent):
            yield _said("status_each", count=len(sent))
    acted = next((each.kind for each in reversed(earlier) if not each.is_expectation and not each.remember), None)
    if step.expect_refused and acted not in _ACTIONS:
        yield _said("no_action")
    if step.expect_count and step.expect_count.rows and step.expect_count.items:
        yield _said("count_both")
    if any(request.method == "GET" and request.body is not None for request in step.requests):
        yield _said("get_with_body")


def _unknown_names(step: Step, remembered: set[str], accounts: Collection[str] | None) -> Iterator[tuple[str, str]]:
    for account in filter(None, (step.as_, *(request.as_ for request in step.requests))):
        if accounts is not None and account not in (*accounts, NOBODY):
            yield message("scenario_file.no_account", name=account), suggest(account, [*accounts, NOBODY])
    for name in step.remember or ():
        if not re.fullmatch(r"\w+", name) or built_in(name, date.today()):
            yield _said("bad_name", name=name)
    for text in texts_in(step.model_dump(exclude={"fill", "upload", "request", "together"})):
        if text and not tokens(text) and step.needs_page:
            yield _said("invisible")
    for text in texts_in(step.model_dump()):
        if braces := re.search(r"\$\{(\w[\w +-]*)\}|\{\{ *(\w[\w+-]*) *\}\}", text):
            yield _said("braces", name=braces[1] or braces[2])
        for name in (name.strip() for name in PLACEHOLDER.findall(text)):
            if name not in remembered and not built_in(name, date.today()):
                yield message("scenario_file.not_remembered", name=name), suggest(name, [*remembered, "today", "fresh"])
