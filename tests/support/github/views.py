"""The records as GitHub's JSON. Required fields that mean nothing here are filled in from the description."""

import hashlib
import zlib
from urllib.parse import quote

from tests.support.github.state import Pull


def number_for(name):
    return zlib.crc32(name.encode())


def user(hub, login):
    return {
        "login": login,
        "id": number_for(login),
        "type": "Bot" if login.endswith("[bot]") else "User",
        "url": f"{hub.api_url}/users/{quote(login)}",
        "html_url": f"{hub.url}/{quote(login)}",
    }


def authorship(hub, login):
    relation = "NONE" if hub.roles.get(login, "none") == "none" else "COLLABORATOR"
    return {"user": user(hub, login), "author_association": "OWNER" if login == hub.owner else relation}


def repository(hub):
    return {
        "id": number_for(hub.full_name),
        "node_id": "R_1",
        "name": hub.name,
        "full_name": hub.full_name,
        "owner": user(hub, hub.owner),
        "private": hub.private,
        "visibility": "private" if hub.private else "public",
        "fork": False,
        "has_issues": True,
        "default_branch": hub.default_branch,
        "url": hub.repo_url,
        "html_url": hub.html_url,
        "clone_url": hub.clone_url,
    }


def label(hub, name):
    return {"id": number_for(name), "url": f"{hub.repo_url}/labels/{quote(name)}", **hub.labels[name.lower()]}


def issue(hub, record):
    is_pull = isinstance(record, Pull)
    url = f"{hub.repo_url}/issues/{record.number}"
    html_url = f"{hub.html_url}/{'pull' if is_pull else 'issues'}/{record.number}"
    copied = ("id", "number", "title", "body", "state", "state_reason", "created_at", "updated_at", "closed_at")
    view = {key: getattr(record, key) for key in copied} | {
        **authorship(hub, record.author),
        "node_id": f"{'PR' if is_pull else 'I'}_{record.id}",
        "labels": [label(hub, name) for name in record.labels],
        "comments": len(record.comments),
        "url": url,
        "html_url": html_url,
        "comments_url": f"{url}/comments",
        "repository_url": hub.repo_url,
    }
    if is_pull:
        link = {"url": f"{hub.repo_url}/pulls/{record.number}", "html_url": html_url}
        view |= {"draft": record.draft, "pull_request": link | {"merged_at": _merged_at(record)}}
    return view


def _merged_at(record):
    return record.closed_at if record.merged else None


def pull(hub, record):
    def end(branch, sha):
        owner = user(hub, hub.owner)
        return {"ref": branch, "sha": sha, "label": f"{hub.owner}:{branch}", "repo": repository(hub), "user": owner}

    view = issue(hub, record)
    return view | {
        "url": view.pop("pull_request")["url"],
        "issue_url": view["url"],
        "head": end(record.head, record.head_sha),
        "base": end(record.base, record.merge_of[0]),
        "merged": record.merged,
        "merged_at": _merged_at(record),
        "merge_commit_sha": record.merge_sha,
        "mergeable": None,
        "mergeable_state": "unknown",
        "review_comments": len(record.review_comments),
        "requested_reviewers": [user(hub, login) for login in record.requested_reviewers],
        "requested_teams": [],
    }


def _written(hub, record):
    copied = {key: getattr(record, key) for key in ("id", "body", "created_at", "updated_at")}
    return copied | authorship(hub, record.author)


def comment(hub, parent, record):
    return _written(hub, record) | {
        "node_id": f"IC_{record.id}",
        "url": f"{hub.repo_url}/issues/comments/{record.id}",
        "html_url": f"{hub.html_url}/issues/{parent.number}#issuecomment-{record.id}",
        "issue_url": f"{hub.repo_url}/issues/{parent.number}",
    }


def review(hub, parent, record):
    return {
        **authorship(hub, record.author),
        "id": record.id,
        "node_id": f"PRR_{record.id}",
        "body": record.body,
        "state": record.state,
        "commit_id": record.commit,
        "html_url": f"{hub.html_url}/pull/{parent.number}#pullrequestreview-{record.id}",
        "pull_request_url": f"{hub.repo_url}/pulls/{parent.number}",
    } | ({} if record.state == "PENDING" else {"submitted_at": record.submitted_at})


def is_outdated(hub, parent, record):
    """Whether the line that was commented on now reads differently. GitHub also follows a line that only moved."""
    if record.line is None or record.commit == parent.head_sha:
        return False
    then, now = ((hub.git.read(sha, record.path) or b"").split(b"\n") for sha in (record.commit, parent.head_sha))
    return then[record.line - 1 : record.line] != now[record.line - 1 : record.line]


def review_comment(hub, parent, record):
    optional = {
        "line": None if is_outdated(hub, parent, record) else record.line,
        "original_line": record.line,
        "start_line": record.start_line,
        "in_reply_to_id": record.reply_to,
    }
    return _written(hub, record) | {
        **{key: value for key, value in optional.items() if value is not None},
        "node_id": f"PRRC_{record.id}",
        "pull_request_review_id": record.review_id,
        "path": record.path,
        "side": record.side,
        "subject_type": "line" if record.line else "file",
        "position": record.position,
        "original_position": record.position,
        "diff_hunk": record.hunk,
        "commit_id": record.commit,
        "original_commit_id": record.commit,
        "url": f"{hub.repo_url}/pulls/comments/{record.id}",
        "html_url": f"{hub.html_url}/pull/{parent.number}#discussion_r{record.id}",
        "pull_request_url": f"{hub.repo_url}/pulls/{parent.number}",
    }


def status(hub, record):
    copied = ("id", "context", "state", "description", "target_url", "created_at")
    return {key: getattr(record, key) for key in copied} | {
        "updated_at": record.created_at,
        "creator": user(hub, record.author),
        "url": f"{hub.repo_url}/statuses/{record.sha}",
    }


def run(hub, record):
    return {
        "id": record.id,
        "workflow_id": number_for(record.workflow),
        "path": record.workflow,
        "display_title": record.title,
        "event": record.event.name,
        "status": record.status,
        "conclusion": record.conclusion,
        "run_attempt": record.attempt,
        "run_number": hub.runs.index(record) + 1,
        "head_branch": record.event.ref.removeprefix("refs/heads/"),
        "head_sha": record.event.sha,
        "actor": user(hub, record.event.actor),
        "created_at": record.created_at,
        "updated_at": record.created_at,
        "repository": repository(hub),
        "head_repository": repository(hub),
        "url": f"{hub.repo_url}/actions/runs/{record.id}",
        "artifacts_url": f"{hub.repo_url}/actions/runs/{record.id}/artifacts",
        "cancel_url": f"{hub.repo_url}/actions/runs/{record.id}/cancel",
        "html_url": f"{hub.html_url}/actions/runs/{record.id}",
    }


def artifact(hub, record):
    url = f"{hub.repo_url}/actions/artifacts/{record.id}"
    return {key: getattr(record, key) for key in ("id", "name", "created_at", "expires_at")} | {
        "size_in_bytes": len(record.archive),
        "digest": f"sha256:{hashlib.sha256(record.archive).hexdigest()}",
        "expired": record.expires_at <= hub.now(),
        "workflow_run": {"id": record.run_id},
        "url": url,
        "archive_download_url": f"{url}/zip",
    }
