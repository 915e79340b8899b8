"""`ciharness doctor`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from ciharness.cli.options import Repo
from ciharness.errors import BadInput
from ciharness.messages import message

if TYPE_CHECKING:
    from ciharness.engine.local_repository import LocalRepository
    from ciharness.github.doctor import Diagnosis, Health
    from ciharness.model.policy import Policy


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
    from ciharness.github.setup import CALLER, WORKFLOWS, origin_of
    from ciharness.sandbox.choice import check_sandbox
    from ciharness.starters.scaffold import check_stack

    yield (sound := _tried(message("doctor_command.policy"), lambda: check_names(local.policy())))
    policy = local.policy() if sound.verdict == "ok" else None
    # Where builds run on GitHub, what this machine lacks is no fault.
    lack: Health = "note" if (local.root / CALLER).is_file() else "fault"
    yield _tried(message("doctor_command.browser"), find_browser, lack)
    if policy:
        yield _tried(message("doctor_command.tools"), lambda: check_stack(policy.stack), lack)
        if policy.sandbox == "none":
            yield Diagnosis(message("doctor_command.sandbox"), "note", message("sandbox.off"))
        else:
            yield _tried(message("doctor_command.sandbox"), lambda: check_sandbox(policy, local.root), lack)
        yield _tried(message("doctor_command.agent"), choose_agent(policy, local.root).check, lack)
    else:
        yield Diagnosis(message("doctor_command.needs_policy"), "unchecked", message("doctor_command.mend_policy"))
    # With no remote and no workflow, builds are only local.
    is_for_github = origin_of(local.root) or any((local.root / name).is_file() for name in WORKFLOWS)
    flaw: Health = "fault" if is_for_github else "note"
    yield _tried(message("doctor_command.workflows"), lambda: _check_workflows(local.root, policy), flaw)
    yield from _on_github(local.root, policy)


def _tried(subject: str, check: Callable[[], object], verdict: "Health" = "fault") -> "Diagnosis":
    from ciharness.github.doctor import Diagnosis

    try:
        check()
    except BadInput as error:
        return Diagnosis(subject, verdict, error.cause, error.next_step)
    return Diagnosis(subject, "ok")


def _check_workflows(root: Path, policy: "Policy | None") -> None:
    from ciharness.github.setup import UNKNOWN_PROJECT, WORKFLOWS, check_caller, source_in

    if missing := [name for name in WORKFLOWS if not (root / name).is_file()]:
        raise BadInput(message("doctor_command.missing", names=missing), message("doctor_command.run_init"))
    sources = {source for name in WORKFLOWS if (source := source_in(root / name))}
    remedy = message("doctor_command.run_init_from")
    if any(source.project == UNKNOWN_PROJECT for source in sources):
        raise BadInput(message("doctor_command.no_source"), remedy)
    if len(sources) > 1:
        raise BadInput(message("doctor_command.mixed_versions"), remedy)
    if policy:
        check_caller(root, policy)


def _on_github(root: Path, policy: "Policy | None") -> Iterator["Diagnosis"]:
    from ciharness.github.doctor import Diagnosis, client_for, examine
    from ciharness.github.setup import CALLER, source_in

    try:
        client = client_for(root)
    except BadInput as error:
        yield Diagnosis(message("doctor_command.on_github"), "unchecked", error.cause, error.next_step)
    else:
        yield from examine(client, policy, source_in(root / CALLER))
