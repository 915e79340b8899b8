"""Artifacts: how a matrix job's folder reaches publish, and a gate's evidence reaches the agents after it."""

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import IO

import requests
from github import GithubException
from github.Artifact import Artifact as GitHubArtifact
from github.PaginatedList import PaginatedList

from ciharness.github.client import Client, Refused
from ciharness.github.workflow_run import WorkflowRun
from ciharness.jobs.results import MAX_PATCH_BYTES, MAX_RESULT_BYTES, failed, write_result
from ciharness.messages import message
from ciharness.model.job import PATCH_FILE, RESULT_FILE
from ciharness.model.state import Claim
from ciharness.model.work_item import GateRun

MAX_ARTIFACT_BYTES = 300 * 1024 * 1024
DELIVERED = {RESULT_FILE: MAX_RESULT_BYTES, PATCH_FILE: MAX_PATCH_BYTES}
NAME = re.compile(r"(?P<job>.+)-t(?P<attempt>[1-9][0-9]?)")
"""As pipeline.yml names them: the job's id, and which attempt at the run made it."""
REFUSED_IN_PATHS = re.compile(r'[":<>|*?\r\n]')


class UnusableArtifact(Exception):
    """A fault of the artifact itself, as against a failure to reach it."""

    def __init__(self, fault: str, **values: str | int) -> None:
        self.message = message(f"github.artifact_fault.{fault}", **values)
        super().__init__(self.message)


@dataclass(frozen=True)
class Artifact:
    id: int
    job: str
    attempt: int
    size: int
    expired: bool


def make_uploadable(folder: Path) -> None:
    """The upload follows links and fails whole on one odd name, and publish refuses an outsize artifact."""
    sizes = {}
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *files)):
            if path.is_dir() and not path.is_symlink():
                continue
            if path.is_symlink() or not path.is_file() or REFUSED_IN_PATHS.search(str(path.relative_to(folder))):
                path.unlink()
            elif path.parent != folder or path.name not in DELIVERED:
                sizes[path] = path.stat().st_size
    room = MAX_ARTIFACT_BYTES - 2 * sum(DELIVERED.values())
    for path in sorted(sizes, key=sizes.__getitem__):
        room -= sizes[path]
        if room < 0:
            path.unlink()


def fetch_results(run: WorkflowRun, claim: Claim, results: Path) -> None:
    """Fill each job's folder from the artifact of its name alone, so that no job can answer for another."""
    artifacts = _listed(run, claim.run)
    for job in claim.jobs:
        folder = results / job.id
        try:
            with _opened(run.client, _newest(artifacts, job.id)) as archive:
                _take_output(archive, folder)
        except UnusableArtifact as fault:
            shutil.rmtree(folder, ignore_errors=True)
            write_result(folder, failed(job, "bad-result", fault.message))


def fetch_evidence(run: WorkflowRun, gate_run: GateRun, results: Path) -> None:
    """Raises UnusableArtifact for evidence that is no longer there."""
    with _opened(run.client, _newest(_listed(run, gate_run.run), gate_run.job)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_ARTIFACT_BYTES:
            raise UnusableArtifact("large", megabytes=MAX_ARTIFACT_BYTES // 2**20)
        archive.extractall(results / gate_run.job)


def _listed(run: WorkflowRun, run_id: str) -> list[Artifact]:
    client = run.client
    pages = PaginatedList(
        GitHubArtifact,
        client.api.requester,
        f"{client.repo.url}/actions/runs/{run_id}/artifacts",
        list_item="artifacts",
    )
    try:
        found = client.read("list_artifacts", lambda: list(pages))
        attempts = run.attempt if run_id == run.id else _attempts_at(client, run_id)
    except Refused as refusal:
        if refusal.status != HTTPStatus.NOT_FOUND:
            raise
        return []
    return [
        Artifact(each.id, name["job"], int(name["attempt"]), each.size_in_bytes, each.expired)
        for each in found
        # A higher number than the run has reached would outrank the true artifact.
        if (name := NAME.fullmatch(each.name)) and int(name["attempt"]) <= attempts
    ]


def _attempts_at(client: Client, run_id: str) -> int:
    return client.read("show_a_workflow_run", lambda: client.repo.get_workflow_run(int(run_id)).run_attempt)


def _newest(artifacts: list[Artifact], job_id: str) -> Artifact:
    own = [artifact for artifact in artifacts if artifact.job == job_id]
    if not own:
        raise UnusableArtifact("none")
    newest = max(own, key=lambda artifact: artifact.attempt)
    if sum(artifact.attempt == newest.attempt for artifact in own) > 1:
        raise UnusableArtifact("two")
    if newest.expired:
        raise UnusableArtifact("gone")
    if newest.size > MAX_ARTIFACT_BYTES:
        raise UnusableArtifact("large", megabytes=MAX_ARTIFACT_BYTES // 2**20)
    return newest


@contextmanager
def _opened(client: Client, artifact: Artifact) -> Iterator[zipfile.ZipFile]:
    with tempfile.TemporaryFile() as file:
        client.read("hand_over_an_artifact", lambda: _download(client, artifact, file))
        try:
            with zipfile.ZipFile(file) as archive:
                yield archive
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotADirectoryError, FileExistsError) as error:
            raise UnusableArtifact("unsound") from error


def _download(client: Client, artifact: Artifact, file: IO[bytes]) -> None:
    try:
        url = f"{client.repo.url}/actions/artifacts/{artifact.id}/zip"
        headers, _ = client.api.requester.requestJsonAndCheck("GET", url)
    except GithubException as error:
        if error.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            raise UnusableArtifact("gone") from error
        raise
    file.seek(0)
    file.truncate()
    # The address is signed, and lies on a host that must not see the token.
    with requests.get(headers["location"], stream=True, timeout=client.patience.timeout) as response:
        response.raise_for_status()
        file.writelines(response.iter_content(2**20))


def _take_output(archive: zipfile.ZipFile, folder: Path) -> None:
    for member in archive.infolist():
        if member.filename in DELIVERED:
            if member.file_size > DELIVERED[member.filename]:
                raise UnusableArtifact(
                    "large_file", name=member.filename, megabytes=DELIVERED[member.filename] // 2**20
                )
            archive.extract(member, folder)
