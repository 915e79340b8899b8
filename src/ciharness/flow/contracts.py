"""Path contracts: which changes a job's patch may hold."""

import posixpath
from dataclasses import dataclass
from itertools import dropwhile

from ciharness.flow.migration_files import fits, is_migration, migration_number
from ciharness.flow.ownership import side_of
from ciharness.messages import message
from ciharness.model.app_file import APP_FILE
from ciharness.model.job import Job
from ciharness.model.paths import is_scenario_file, within
from ciharness.model.state import DOCUMENTS, Layout

CLOSED_TO_ALL = (".github", ".ciharness", ".gitmodules", "CODEOWNERS", "docs/CODEOWNERS", DOCUMENTS)


@dataclass(frozen=True)
class Edit:
    """One path of a patch. A rename is two edits, so that both of its ends are checked."""

    path: str
    merged: bool = False
    """The path exists on the head."""
    removed: bool = False
    link_target: str | None = None
    submodule: bool = False


def refusal(job: Job, layout: Layout, edit: Edit) -> str | None:
    """Why the edit is not allowed, or None."""
    if edit.submodule:
        return message("flow.contract.submodule")
    if edit.link_target is not None and (reason := _link_refusal(job, layout, edit.path, edit.link_target)):
        return reason
    return _path_refusal(job, layout, edit.path) or _migration_refusal(job, layout, edit)


def _path_refusal(job: Job, layout: Layout, path: str) -> str | None:
    # A file or link in the place of a parent folder would hide what is closed.
    if any(within(path, closed) or within(closed, path) for closed in CLOSED_TO_ALL):
        return message("flow.contract.closed")
    if layout.scenarios and (is_scenario_file(path, layout.scenarios) or within(layout.scenarios, path)):
        return message("flow.contract.scenarios")
    if job.stage == "architect":
        return None
    if any(within(path, owned) for owned in (APP_FILE, *layout.seeds)):
        return message("flow.contract.app_file")
    side = side_of(layout, path)
    if job.side != "app" and side not in (None, job.side):
        return message(f"flow.contract.{job.side}")
    return None


def _link_refusal(job: Job, layout: Layout, path: str, target: str) -> str | None:
    resolved = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    # After a folder that is itself a link, `..` leads somewhere else than it reads.
    doubles_back = any(part == ".." for part in dropwhile(lambda part: part in (".", ".."), target.split("/")))
    if doubles_back or posixpath.isabs(resolved) or resolved.split("/")[0].casefold() in (".", "..", ".git"):
        return message("flow.contract.link_outside")
    reason = _path_refusal(job, layout, resolved)
    return message("flow.contract.link", target=resolved, reason=reason) if reason else None


def _migration_refusal(job: Job, layout: Layout, edit: Edit) -> str | None:
    if not within(edit.path, layout.migrations) or not is_migration(edit.path):
        return None
    if edit.merged:
        return message("flow.contract.merged_migration")
    if job.stage != "architect" and not edit.removed and not fits(migration_number(edit.path), job.migration):
        return message("flow.contract.migration_number", number=str(job.migration))
    return None
