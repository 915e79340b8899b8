"""The manual says what the product does."""

import re
import shlex
from typing import get_args

import pytest
import typer.main
import yaml
from typer.testing import CliRunner

from ciharness.cli.main import app
from ciharness.errors import EnvErrorKind
from ciharness.flow.commands import USAGE
from ciharness.model.app_file import AppFile
from ciharness.model.policy import Budgets, Policy, Role
from ciharness.model.state import HaltKind
from ciharness.model.verdict import HardKind, SoftKind
from ciharness.system.yaml_file import parse_record
from tests.support.paths import ROOT

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = typer.main.get_command(app).commands
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(page), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"```.*?```", "", read(page), flags=re.DOTALL), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def options(command):
    return {name for parameter in COMMANDS[command].params for name in parameter.opts if name.startswith("--")}


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"


@each_page
def test_the_commands_shown_exist_with_their_options(page):
    lines = [line for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines()]
    for line in [*lines, *re.findall(r"`(ciharness [^`\n]+)`", read(page))]:
        if found := re.search(r"(?:^|bin/|\) )ciharness ([a-z]+)(.*)", line):
            flags = {word.strip("[]") for word in shlex.split(found[2], comments=True) if re.match(r"\[?--", word)}
            assert flags <= options(found[1]) | {"--help"}, line


@each_page
def test_the_rulings_shown_exist(page):
    assert set(re.findall(r"`(?:/ciharness|ciharness rule) ([a-z][a-z-]+)", read(page))) <= set(USAGE)


@each_page
def test_the_files_named_exist(page):
    for name in re.findall(r"(?<![\w/.])((?:benchmarks|scripts)/[\w./]*\w)", read(page)):
        assert (ROOT / name).exists(), name


@each_page
def test_policy_examples_load(page):
    for block in blocks(page, "yaml"):
        if isinstance(keys := yaml.safe_load(block), dict) and set(keys) & (set(Policy.model_fields) - {"version"}):
            assert parse_record(Policy, block.encode(), page.name).model_fields_set == set(yaml.safe_load(block))


def test_every_public_command_and_option_is_listed():
    text = read("docs/commands.md")
    for name, command in COMMANDS.items():
        if not command.hidden:
            assert f"`ciharness {name}" in text
            assert [option for option in options(name) if option not in text] == []


@pytest.mark.parametrize("name", [name for name, command in COMMANDS.items() if not command.hidden])
def test_the_help_says_what_an_option_takes_and_not_its_python_type(name):
    options_shown = CliRunner().invoke(app, [name, "--help"]).output.partition("Options:")[2]
    assert "--verbose" in options_shown
    assert re.findall(r"<(?:str|int|float|path|list)\b", options_shown) == []


def test_every_key_of_the_policy_is_listed():
    text = read("docs/policy.md")
    assert [key for key in (*Policy.model_fields, *Budgets.model_fields) if f"`{key}`" not in text] == []


def test_every_key_of_the_app_file_is_listed():
    schema, text = AppFile.model_json_schema(), read("docs/app-file.md")
    keys = {key for record in (schema, *schema["$defs"].values()) for key in record.get("properties", ())}
    assert [key for key in sorted(keys) if not re.search(rf"[`.]{key}`|\b{key}:", text)] == []


@pytest.mark.parametrize(
    ("names", "page"),
    [(HaltKind, "builds"), (Role, "agents"), (HardKind, "gate"), (SoftKind, "gate"), (EnvErrorKind, "app-file")],
)
def test_every_kind_and_role_is_listed(names, page):
    assert get_args(names)
    assert [name for name in get_args(names) if f"`{name}`" not in read(f"docs/{page}.md")] == []


def test_the_modules_that_contributors_are_sent_to_exist():
    named = re.findall(
        r"`((?:cli|github|engine|jobs|agents|scenarios|gate|browser|app|database|flow|sandbox|system|model|report)/[\w/.]*)`",
        read("docs/architecture.md"),
    )
    assert named
    assert [name for name in named if not (ROOT / "src/ciharness" / name).exists()] == []


def test_both_readmes_give_the_same_commands_and_figures():
    def facts(page):
        commands = [line.split(" #")[0].strip() for block in blocks(page, "sh") for line in block.splitlines()]
        return commands, sorted(re.findall(r"[0-9]+(?:\.[0-9]+)?", read(page)))

    assert facts("README.md") == facts("README.zh.md")
