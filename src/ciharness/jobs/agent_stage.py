"""One call of an agent, in a fresh process with only its own inputs."""

from ciharness.agents.call import Call, ask
from ciharness.app.edits import with_engine
from ciharness.jobs.attachments import lay_out_attachments
from ciharness.jobs.blind import lay_out_blind
from ciharness.jobs.briefing import brief, evidence_folders
from ciharness.jobs.context import JobContext
from ciharness.jobs.ignored_sources import ignored_sources
from ciharness.jobs.layout import app_at, holds_an_app, kept_folders
from ciharness.jobs.results import AGENT_FOLDER, MAX_PATCH_BYTES, JobOutput, failed
from ciharness.jobs.work_tree import capture
from ciharness.messages import message, verbatim
from ciharness.model.answers import ANSWERS
from ciharness.model.app_file import APP_FILE
from ciharness.model.job import CODE_BLIND_ROLES, WRITING_ROLES, Job, Result
from ciharness.starters.scaffold import lay_starter
from ciharness.system.secrets import holds_secret

ALWAYS_INSTALLED = ("node_modules", ".venv")


def run_agent(job: Job, place: JobContext, start: str) -> JobOutput:
    assert job.role and job.allowance and place.agent, "an agent's job comes with all three"
    fresh = job.stage == "architect" and not holds_an_app(place.repository, start)
    if fresh:
        lay_starter(place.state.stack, place.tree)
    elif job.stage in CODE_BLIND_ROLES:
        lay_out_blind(job, place)
    attached = lay_out_attachments(job, place)
    reply = ask(
        place.agent,
        Call(
            role=job.role,
            subject=job.subject if job.subject in place.state.features else "",
            number=job.round,
            prompt=brief(job, place, attached),
            schema=ANSWERS[job.role].model_json_schema(),
            tree=place.tree,
            scratch=place.results / job.id / AGENT_FOLDER,
            writes=job.stage in WRITING_ROLES,
            timeout=place.policy.agent_timeout,
            allowance=job.allowance,
            readable=evidence_folders(job, place),
        ),
    )
    result = Result(job=job.id, commit=job.commit, answer=reply.answer, usage=reply.usage, failure=reply.failure)
    result.unread_attachments = attached.unread
    result.problems = [verbatim(note) for note in reply.notes]
    if (reply.failure and not reply.failure.cut_short) or job.stage not in WRITING_ROLES:
        return JobOutput(result)
    return _with_patch(job, place, start, result, fresh=fresh)


def _with_patch(job: Job, place: JobContext, start: str, result: Result, *, fresh: bool) -> JobOutput:
    repository = place.repository
    kept = [*ALWAYS_INSTALLED, *kept_folders(app_at(repository, start))]
    tree = capture(repository, start, place.tree, kept)
    result.ignored = ignored_sources(repository, start, place.tree, kept)
    if fresh and app_at(repository, tree):
        # The policy chooses the database, also for a recording that was made on another.
        text = (repository.read(tree, APP_FILE) or b"").decode("utf-8-sig")
        tree = repository.with_files(tree, {APP_FILE: with_engine(text, place.state.stack.database).encode()})
    patch = repository.diff(start, tree)
    if len(patch) > MAX_PATCH_BYTES:
        cause = message("jobs.patch.too_large", limit=MAX_PATCH_BYTES // 2**20)
        return failed(job, "bad-answer", cause, result.usage)
    if holds_secret(repository.diff(start, tree, "--text")):
        return failed(job, "bad-answer", message("jobs.patch.secret"), result.usage)
    return JobOutput(result, patch)
