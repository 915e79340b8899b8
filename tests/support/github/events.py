"""The events that changes raise, and the runs that they queue."""

from tests.support.github import views, workflow_file
from tests.support.github.state import Event, Pull, Run


def emit(hub, token, name, payload, *, ref=None, sha="", only=None):
    """Records an event, by default on the default branch, and returns the runs that it queued."""
    if token.of_workflow and name != "workflow_dispatch":
        return []
    ref = ref or f"refs/heads/{hub.default_branch}"
    payload = payload | {"repository": views.repository(hub), "sender": views.user(hub, token.login)}
    event = Event(name, token.login, ref, hub.git.resolve(ref) if sha == "" else sha, payload)
    hub.events.append(event)
    workflows = workflow_file.workflows_at(hub.git, event.sha) if event.sha else {}
    runs = [
        Run(hub.next_id(), path, workflow_file.run_title(workflow, event), event, hub.now())
        for path, workflow in workflows.items()
        if only in (None, path) and workflow_file.listens(workflow, event)
    ]
    hub.runs.extend(runs)
    return runs


def emit_on_pull(hub, token, name, action, pull, **more):
    payload = {"action": action, "pull_request": views.pull(hub, pull), **more}
    base = f"refs/heads/{pull.base}"
    if name == "pull_request":
        payload["number"] = pull.number
        emit(hub, token, "pull_request_target", payload)
    emit(hub, token, name, payload, ref=base if pull.merged else f"refs/pull/{pull.number}/merge", sha=pull.merge_sha)


def changed(hub, token, issue, action, **more):
    """Something happened to an issue or a pull request itself."""
    issue.updated_at = hub.now()
    if action in ("labeled", "unlabeled", "closed", "reopened"):
        actor = views.user(hub, token.login)
        issue.history.append({"id": hub.next_id(), "event": action, "actor": actor, "created_at": hub.now(), **more})
    if isinstance(issue, Pull):
        emit_on_pull(hub, token, "pull_request", action, issue, **more)
    else:
        emit(hub, token, "issues", {"action": action, "issue": views.issue(hub, issue), **more})
