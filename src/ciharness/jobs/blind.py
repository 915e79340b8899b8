"""The folder of a code-blind role: the documents that say what the app must do, and nothing of how it does it."""

import posixpath
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress

from ciharness.flow import scenarios
from ciharness.flow.ownership import side_of
from ciharness.flow.quotes import whole_requirement
from ciharness.jobs.context import JobContext
from ciharness.model.job import Job
from ciharness.model.paths import within
from ciharness.model.state import DOCUMENTS
from ciharness.scenarios.files import dump_scenarios
from ciharness.system.git import git

SHOWN_DOCUMENTS = ("requirement.md", "product-spec.md", "api-contract.md", "pages.md")


def lay_out_blind(job: Job, place: JobContext) -> None:
    shutil.rmtree(place.tree, ignore_errors=True)
    place.tree.mkdir(parents=True)
    for name, content in _files(job, place):
        (place.tree / name).parent.mkdir(parents=True, exist_ok=True)
        (place.tree / name).write_bytes(content)
    for path in _agent_program(job, place):
        (place.tree / path).parent.mkdir(parents=True, exist_ok=True)
        (place.tree / path).write_bytes(place.repository.read(job.commit, path) or b"")
        (place.tree / path).chmod(0o755)
    # Agents' programs expect a repository. This one has no history to look into.
    git(place.tree, "init", "--quiet", "--template=", "--initial-branch=work")


def _files(job: Job, place: JobContext) -> Iterator[tuple[str, bytes]]:
    state, repository = place.state, place.repository
    for path in repository.paths(job.commit, DOCUMENTS):
        folder, name = posixpath.split(path)
        if name in SHOWN_DOCUMENTS and posixpath.dirname(folder) == DOCUMENTS:
            shown = name if folder == state.documents else f"earlier/{posixpath.basename(folder)}/{name}"
            yield shown, repository.read(job.commit, path) or b""
    yield "requirement.md", whole_requirement(state).encode()
    if state.short:
        yield "product-spec.md", state.short_plan.encode()
    if state.pages:
        yield "pages.md", state.pages.encode()
    if state.layout.seeds:
        yield "seed.sql", b"\n".join(repository.read(job.commit, path) or b"" for path in state.layout.seeds)
    if others := [tracked.scenario for tracked in scenarios.live(state) if tracked.id not in job.scenarios]:
        yield "other-scenarios.yml", dump_scenarios(others).encode()


def _agent_program(job: Job, place: JobContext) -> list[str]:
    """A committed script that the agent command names comes along, with its folder if that is not the app's."""
    words: list[str] = []
    with suppress(ValueError):
        words = [posixpath.normpath(word) for word in shlex.split(place.policy.agent_command or "")]
    paths = place.repository.paths(job.commit)
    scripts = [path for path in paths if path in words]
    folders = [posixpath.dirname(path) for path in scripts if "/" in path]

    def is_beside(path: str) -> bool:
        return any(within(path, folder) for folder in folders) and not side_of(place.state.layout, path)

    return [path for path in paths if path in scripts or is_beside(path)]
