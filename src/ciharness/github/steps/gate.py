"""The gate as a step of any workflow: its reports become the job's summary, and its findings annotations."""

import os
from functools import partial
from pathlib import Path

from ciharness.github.runner import Annotation, annotate_error, log, set_outputs, summarise
from ciharness.github.toolchains import folder_files, versions_in
from ciharness.github.workflow_run import WorkflowRun
from ciharness.messages import localise, message
from ciharness.model.verdict import Verdict
from ciharness.system.git import git

STATUS_OF_EXIT = {0: "green", 1: "red"}


def show_versions(run: WorkflowRun) -> None:
    """Those that the app's folder names, or else the workspace."""
    in_workspace, in_app = (versions_in(folder_files(each)) for each in (Path(), Path(run.input("app")).parent))
    set_outputs(run, **{tool: in_app[tool] or version for tool, version in in_workspace.items()})


def base_of_pull_request(run: WorkflowRun) -> str | None:
    """A pull request is checked out as a merge whose first parent is the base."""
    if os.environ.get("GITHUB_EVENT_NAME") != "pull_request":
        return None
    workspace = Path(run.variable("GITHUB_WORKSPACE"))
    commits = git(workspace, "rev-list", "--parents", "--max-count=1", "HEAD", allow=(128,)).text.split()
    if len(commits) == 3 and commits[0] == os.environ.get("GITHUB_SHA"):
        return commits[1]
    log(message("crawl.no_base_fetched"))
    return None


def show_verdicts(run: WorkflowRun, out: Path, app_folder: Path, exit_status: int) -> None:
    said = partial(localise, language="zh" if run.input("language") == "zh" else "en")
    set_outputs(run, status=STATUS_OF_EXIT.get(exit_status, "blocked"))
    files = sorted(out.glob("*/verdict.json"))
    summarise(run, "\n".join(file.with_name("report.md").read_text(encoding="utf-8") for file in files))
    for verdict in (Verdict.model_validate_json(file.read_bytes()) for file in files):
        for finding in verdict.hard_findings:
            lines = [
                f"{finding.route} {finding.name or finding.selector or ''}",
                said(finding.expected),
                said(finding.actual),
            ]
            file = finding.file and os.path.relpath(app_folder / finding.file, run.variable("GITHUB_WORKSPACE"))
            annotate_error(Annotation("\n".join(lines), f"{verdict.feature}: {finding.id}", file, finding.line))
        causes = [verdict.env_error.detail] if verdict.env_error else [gap.reason for gap in verdict.blocking_gaps]
        for cause in causes:
            annotate_error(Annotation(said(cause), verdict.feature))
