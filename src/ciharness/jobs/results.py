"""A job's result folder: written last by the job, and read with distrust by publish."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ciharness.model.agent_call import Failure, FailureKind, Usage
from ciharness.model.job import PATCH_FILE, RESULT_FILE, Job, Result
from ciharness.system.secrets import redact, scrub_folder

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
        return failed(job, "bad-result", "The job left no result.")
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        return failed(job, "bad-result", f"The result is malformed at {first['loc']}: {first['msg']}"[:500])
    except ValueError as error:
        return failed(job, "bad-result", str(error))
    if (result.job, result.commit) != (job.id, job.commit):
        return failed(job, "bad-result", "The result is of another job or another commit.")
    return JobOutput(result, patch)


def _read(path: Path, limit: int) -> bytes:
    if path.is_symlink() or path.parent.is_symlink() or (path.exists() and not path.is_file()):
        raise ValueError(f"{path.name} is not a plain file.")
    if path.stat().st_size > limit:
        raise ValueError(f"{path.name} is larger than {limit // 2**20} MB.")
    return path.read_bytes()
