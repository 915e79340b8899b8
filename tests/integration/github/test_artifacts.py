"""Results are believed only from a job's own artifact."""

import io
import os
import zipfile

import pytest

from ciharness.github import artifacts
from ciharness.github.workflow_run import WorkflowRun
from ciharness.jobs.results import MAX_RESULT_BYTES, read_result
from ciharness.model.job import Job, Result
from ciharness.model.state import Claim
from tests.support.github.artifacts import store

GATE, AGENT = (Job(wave=3, stage=stage, subject="FE-01", commit="c" * 40) for stage in ("gate", "fix"))


def result_of(job, seconds=1):
    return Result(job=job.id, commit=job.commit, seconds=seconds).model_dump_json()


@pytest.fixture
def run(new):
    github, pipeline = new()
    queued = github.person("alice").dispatch("ciharness.yml")

    class Run:
        def upload(self, name, files):
            return github.add_artifact(queued.id, name, files)

        def fetch(self, attempt=1):
            queued.attempt = attempt
            job = WorkflowRun(pipeline.environment(queued, "publish"), pipeline.patience)
            artifacts.fetch_results(job, Claim(run=str(queued.id), jobs=[AGENT, GATE]), job.scratch)
            self.files = sorted(str(path.relative_to(job.temp)).partition("/")[2] for path in job.scratch.rglob("*.*"))
            return read_result(job.scratch / GATE.id, GATE).result

    Run.github, Run.id = github, queued.id
    return Run()


def test_one_job_cannot_answer_for_another(run):
    forged = dict.fromkeys((f"../{GATE.id}/result.json", f"{GATE.id}/result.json"), result_of(GATE))
    run.upload(f"{AGENT.id}-t1", {"result.json": result_of(AGENT), "hook.sh": "", **forged})
    run.upload(f"{GATE.id}-t9", {"result.json": result_of(GATE)})
    assert "no artifact" in run.fetch().failure.detail
    assert run.files == sorted(f"{job.id}/result.json" for job in (AGENT, GATE))


def test_a_result_of_another_job_is_a_failure(run):
    run.upload(f"{GATE.id}-t1", {"result.json": result_of(AGENT)})
    assert "another job" in run.fetch().failure.detail


def test_two_artifacts_of_one_name_are_a_failure(run):
    run.upload(f"{GATE.id}-t1", {"result.json": result_of(GATE)})
    run.upload("other", {"result.json": result_of(GATE)}).name = f"{GATE.id}-t1"
    assert "Two artifacts" in run.fetch().failure.detail


def test_after_a_partial_rerun_the_newest_attempt_counts_also_past_the_first_page(run):
    for attempt in (1, 2):
        run.upload(f"{GATE.id}-t{attempt}", {"result.json": result_of(GATE, seconds=attempt)})
    for number in range(100):
        run.upload(f"other-{number}", {})
    assert run.fetch(attempt=3).seconds == 2


def test_an_oversized_result_is_refused_unread(run):
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("result.json", " " * MAX_RESULT_BYTES + result_of(GATE))
    store(run.github, run.id, f"{GATE.id}-t1", bomb.getvalue())
    assert "larger than" in run.fetch().failure.detail


def test_an_oversized_artifact_is_not_downloaded(run, monkeypatch):
    monkeypatch.setattr(artifacts, "MAX_ARTIFACT_BYTES", 10)
    run.upload(f"{GATE.id}-t1", {"result.json": result_of(GATE)})
    assert "larger than" in run.fetch().failure.detail
    assert "storage/download" not in [each.operation for each in run.github.requests]


def test_a_broken_archive_is_a_failure(run):
    store(run.github, run.id, f"{GATE.id}-t1", b"not a zip file")
    assert "zip" in run.fetch().failure.detail


def test_a_folder_is_made_fit_to_upload(tmp_path, monkeypatch):
    monkeypatch.setattr(artifacts, "MAX_ARTIFACT_BYTES", 2 * sum(artifacts.DELIVERED.values()) + 100)
    folder = tmp_path / "job"
    (folder / "a:b").mkdir(parents=True)
    for name, size in {"result.json": 500, "report.md": 50, "trace.zip": 90, "a:b/shot.png": 1, "what?.log": 1}.items():
        (folder / name).write_bytes(bytes(size))
    (tmp_path / "private").write_text("private", encoding="utf-8")
    (folder / "link").symlink_to(tmp_path / "private")
    (folder / "linked-folder").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe")
    artifacts.make_uploadable(folder)
    assert sorted(path.name for path in folder.rglob("*")) == ["a:b", "report.md", "result.json"]
