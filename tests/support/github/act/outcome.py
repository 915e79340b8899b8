"""What a run did, read from act's JSON log."""

import json
from dataclasses import dataclass, field

from tests.support.github.state import Run


@dataclass
class Job:
    id: str
    matrix: dict
    result: str = "failure"
    summary: str = ""
    log: str = field(default="", repr=False)


@dataclass
class Outcome:
    run: Run
    conclusion: str
    """success, failure, skipped (no job ran), cancelled or startup_failure."""
    jobs: list[Job]
    """Those that ran, in the order that they started; one for each job of a matrix."""
    log: str = field(repr=False)

    @property
    def job_ids(self):
        return [job.id for job in self.jobs]

    def job(self, job_id):
        (job,) = [each for each in self.jobs if each.id == job_id]
        return job


def read_log(text):
    """The jobs that ran, and the log as plain text."""
    lines, by_job = [], {}
    for line in filter(None, text.split("\n")):
        entry = json.loads(line) if line.startswith("{") else {"msg": line}
        name = entry.get("job", "").strip()
        lines.append(f"[{name}] {entry['msg'].rstrip()}")
        by_job.setdefault((name, str(entry.get("matrix"))), []).append(entry)
    ran = [entries for entries in by_job.values() if any("step" in entry for entry in entries)]
    return [_job(entries) for entries in ran], "\n".join(lines)


def _job(entries):
    # The jobs of a matrix share one result in act, so one has failed only if one of its steps did.
    step_failed = any(entry.get("stepResult") == "failure" for entry in entries)
    results = [entry["jobResult"] for entry in entries if "jobResult" in entry]
    return Job(
        id=entries[0]["jobID"],
        matrix=entries[0].get("matrix") or {},
        result="success" if results and (results[-1] == "success" or not step_failed) else "failure",
        summary="".join(entry["content"] for entry in entries if entry.get("command") == "summary"),
        log="\n".join(entry["msg"].rstrip() for entry in entries),
    )
