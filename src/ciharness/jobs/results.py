"""A job's result folder: written last by the job, and read with distrust by publish."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ciharness.agents.running_usage import saved_usage
from ciharness.errors import BadInput
from ciharness.messages import clipped, message
from ciharness.model.agent_call import Failure, FailureKind, Usage
from ciharness.model.job import PATCH_FILE, RESULT_FILE, Job, Result
from ciharness.system.secrets import redact, scrub_folder

AGENT_FOLDER = "agent"
MAX_RESULT_BYTES = 20 * 1024 * 1024
MAX_PATCH_BYTES = 50 * 1024 * 1024


@dataclass(frozen=True)
class JobOutput:
    result: Result
    patch: bytes = b""


def failed(job: Job, kind: FailureKind, detail: str, usage: Usage | None = None) -> JobOutput:
    return JobOutput(
        Result(job=job.id, commit=job.commit, failure=Failure(kind=kind, detail=detail), usage=usage or Usage())
    )


def write_result(folder: Path, output: JobOutput) -> None:
    """The result file appears whole or not at all, and only after everything that goes with it."""
    folder.mkdir(parents=True, exist_ok=True)
    # However the job ended, what its agent had reported by then was spent.
    output.result.usage = output.result.usage.at_least(saved_usage(folder / AGENT_FOLDER))
    scrub_folder(folder)
    if output.patch:
        (folder / PATCH_FILE).write_bytes(output.patch)
    draft = folder / f"{RESULT_FILE}.part"
    draft.write_text(redact(output.result.model_dump_json(indent=1)), encoding="utf-8")
    draft.replace(folder / RESULT_FILE)


def read_result(folder: Path, job: Job) -> JobOutput:
    """Whatever is wrong with the folder comes back as the job's failure."""
    try:
        result = Result.model_validate_json(_read(folder / RESULT_FILE, MAX_RESULT_BYTES))
        patch = _read(folder / PATCH_FILE, MAX_PATCH_BYTES) if (folder / PATCH_FILE).exists() else b""
    except (FileNotFoundError, NotADirectoryError):
        return failed(job, "bad-result", message("jobs.result.none"), saved_usage(folder / AGENT_FOLDER))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        cause = message("jobs.result.malformed", place=str(first["loc"]), detail=first["msg"])
        return failed(job, "bad-result", clipped(cause, 500))
    except BadInput as error:
        return failed(job, "bad-result", error.message)
    if (result.job, result.commit) != (job.id, job.commit):
        return failed(job, "bad-result", message("jobs.result.foreign"))
    return JobOutput(result, patch)


def _read(path: Path, limit: int) -> bytes:
    if path.is_symlink() or path.parent.is_symlink() or (path.exists() and not path.is_file()):
        raise BadInput(message("jobs.result.not_a_file", name=path.name))
    if path.stat().st_size > limit:
        raise BadInput(message("jobs.result.too_large", name=path.name, limit=limit // 2**20))
    return path.read_bytes()
