"""`ciharness doctor`."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import typer

from ciharness.cli.options import Repo
from ciharness.errors import BadInput

if TYPE_CHECKING:
    from ciharness.engine.local_repository import LocalRepository
    from ciharness.github.doctor import Diagnosis
    from ciharness.model.policy import Policy

ON_GITHUB = "the secrets, settings, reviewers and ruleset on GitHub"


def doctor(repo: Repo = Path()) -> None:
    """Check the tools, the policy and the set-up on GitHub, which takes a token in GH_TOKEN. Exits 2 on a fault."""
    from ciharness.cli.terminal import say
    from ciharness.engine.local_repository import LocalRepository

    faults = 0
    for diagnosis in _diagnoses(LocalRepository(repo)):
        faults += diagnosis.verdict == "fault"
        say(f"{diagnosis.verdict:<11}{diagnosis.subject}")
        for line in f"{diagnosis.cause}\n{diagnosis.remedy}".strip().splitlines():
            say(f"{'':<13}{line}")
    raise typer.Exit(BadInput.exit_status if faults else 0)


def _diagnoses(local: "LocalRepository") -> Iterator["Diagnosis"]:
    from ciharness.agents.choice import choose_agent
    from ciharness.browser.launch import find_browser
    from ciharness.github.doctor import Diagnosis
    from ciharness.github.policy import check_names
    from ciharness.starters.scaffold import check_stack

    yield (sound := _tried("policy", lambda: check_names(local.policy())))
    policy = local.policy() if sound.verdict == "ok" else None
    yield _tried("browser, for builds on this machine", find_browser)
    if policy:
        yield _tried("the stack's tools, for builds on this machine", lambda: check_stack(policy.stack))
        yield _tried("agent, for builds on this machine", choose_agent(policy, local.root).check)
    else:
        yield Diagnosis("the stack's tools, the agent, its secret and the reviewers", "unchecked", "Mend the policy.")
    yield _tried("workflow files", lambda: _check_workflows(local.root))
    yield from _on_github(local.root, policy)


def _tried(subject: str, check: Callable[[], object]) -> "Diagnosis":
    from ciharness.github.doctor import Diagnosis

    try:
        check()
    except BadInput as error:
        return Diagnosis(subject, "fault", error.cause, error.next_step)
    return Diagnosis(subject, "ok")


def _check_workflows(root: Path) -> None:
    from ciharness.github.setup import UNKNOWN_PROJECT, WORKFLOWS, source_in

    if missing := [name for name in WORKFLOWS if not (root / name).is_file()]:
        raise BadInput(f"Missing: {', '.join(missing)}.", "Run `ciharness init`.")
    sources = {source for name in WORKFLOWS if (source := source_in(root / name))}
    remedy = "Run `ciharness init --from OWNER/REPO@COMMIT`, and change `uses:` in any file that it keeps."
    if any(source.project == UNKNOWN_PROJECT for source in sources):
        raise BadInput("They do not say which repository holds ciharness.", remedy)
    if len(sources) > 1:
        raise BadInput("They call different versions of ciharness.", remedy)


def _on_github(root: Path, policy: "Policy | None") -> Iterator["Diagnosis"]:
    from ciharness.github.client import Client, Patience
    from ciharness.github.doctor import Diagnosis, examine
    from ciharness.github.setup import origin_of, project_at

    host = urlsplit(os.environ.get("GITHUB_SERVER_URL", "https://github.com")).netloc
    project, token = project_at(origin_of(root), host), os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN")
    if not project:
        yield Diagnosis(ON_GITHUB, "unchecked", f"The remote `origin` is not a repository on {host}.")
    elif not token:
        yield Diagnosis(ON_GITHUB, "unchecked", "There is no token.", "Run GH_TOKEN=$(gh auth token) ciharness doctor")
    else:
        api_url = os.environ.get("GITHUB_API_URL", "https://api.github.com")
        yield from examine(Client(token.strip(), api_url, project, Patience(timeout=10, pauses=())), policy)
