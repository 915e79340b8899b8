"""Workflows, runs, artifacts and the settings of Actions."""

import base64
import json
import re
from functools import partial

from nacl.public import PrivateKey, SealedBox

from tests.support.github import events, views, workflow_file
from tests.support.github.refusal import Refusal, found
from tests.support.github.routing import Answer, handles, page

KEY_ID, SECRETS_KEY = "568250167242549743", PrivateKey.generate()
RUN_FILTERS = ("status", "event", "branch", "head_sha", "exclude_pull_requests")


def _workflows(hub):
    return workflow_file.workflows_at(hub.git, f"refs/heads/{hub.default_branch}")


def _workflow_path(call):
    def names(path):
        return str(views.number_for(path)), path.rpartition("/")[2]

    return found(next((path for path in _workflows(call.hub) if call.path["workflow_id"] in names(path)), None))


def _workflow(hub, path):
    number, name = views.number_for(path), _workflows(hub)[path].get("name", path)
    url = f"{hub.repo_url}/actions/workflows/{number}"
    return {"id": number, "name": name, "path": path, "state": "active", "url": url}


@handles("actions/list-repo-workflows", "actions:read")
def list_workflows(call):
    return page(call, list(_workflows(call.hub)), partial(_workflow, call.hub), key="workflows")


@handles("actions/get-workflow", "actions:read")
def get_workflow(call):
    return _workflow(call.hub, _workflow_path(call))


def _as_text(value):
    return value if isinstance(value, str) else json.dumps(value)


def _inputs(declared, given):
    if unexpected := [name for name in given if name not in declared]:
        raise Refusal(422, f"Unexpected inputs provided: {json.dumps(unexpected)}")
    if len(json.dumps(given, ensure_ascii=False)) > 65_535:
        raise Refusal(422, "inputs are too large.")
    inputs = {}
    for name, rules in declared.items():
        kind = rules.get("type", "string")
        if not isinstance(given.get(name, ""), (str, bool) if kind == "boolean" else str):
            raise Refusal(422, f"Invalid value for input '{name}'")
        value = _as_text(given.get(name, "")) or _as_text(rules.get("default", ""))
        allowed = {"boolean": ["true", "false"], "choice": rules.get("options")}.get(kind)
        if not value and rules.get("required"):
            raise Refusal(422, f"Required input '{name}' not provided")
        if value and allowed and value not in map(_as_text, allowed):
            raise Refusal(422, f"Provided value '{value}' for input '{name}' not in the list of allowed values")
        if value:
            inputs[name] = value
    return inputs


@handles("actions/create-workflow-dispatch", "actions:write")
def dispatch(call):
    hub, path, name = call.hub, _workflow_path(call), call.body["ref"]
    refs = hub.git.refs()
    ref = next((each for each in (name, f"refs/heads/{name}", f"refs/tags/{name}") if each in refs), None)
    if ref is None:
        raise Refusal(422, f"No ref found for: {name}")
    trigger = workflow_file.trigger(workflow_file.workflows_at(hub.git, ref).get(path, {}), "workflow_dispatch")
    if trigger is None:
        raise Refusal(422, "Workflow does not have 'workflow_dispatch' trigger")
    inputs = _inputs(trigger.get("inputs") or {}, call.body.get("inputs", {}))
    payload = {"inputs": inputs, "ref": ref, "workflow": path}
    (run,) = events.emit(hub, call.token, "workflow_dispatch", payload, ref=ref, only=path)
    if not call.body.get("return_run_details"):
        return Answer(204)
    view = views.run(hub, run)
    return {"workflow_run_id": run.id, "run_url": view["url"], "html_url": view["html_url"]}


def _list_runs(call, runs):
    def wanted(view):
        fields = {"event": "event", "branch": "head_branch", "head_sha": "head_sha"}
        same = all(call.query.get(key, view[field]) == view[field] for key, field in fields.items())
        return same and call.query.get("status", view["status"]) in (view["status"], view["conclusion"])

    return page(call, list(filter(wanted, (views.run(call.hub, run) for run in runs[::-1]))), key="workflow_runs")


@handles("actions/list-workflow-runs-for-repo", "actions:read", query=RUN_FILTERS)
def list_runs(call):
    return _list_runs(call, call.hub.runs)


@handles("actions/list-workflow-runs", "actions:read", query=RUN_FILTERS)
def list_runs_of_workflow(call):
    path = _workflow_path(call)
    return _list_runs(call, [run for run in call.hub.runs if run.workflow == path])


@handles("actions/get-workflow-run", "actions:read")
def get_run(call):
    return views.run(call.hub, call.pick(call.hub.runs, "run_id"))


@handles("actions/cancel-workflow-run", "actions:write")
def cancel_run(call):
    run = call.pick(call.hub.runs, "run_id")
    if run.status == "completed":
        raise Refusal(409, "Cannot cancel a workflow run that is completed.")
    run.status, run.conclusion = "completed", "cancelled"
    return {}


@handles("actions/re-run-workflow", "actions:write")
def rerun(call):
    run = call.pick(call.hub.runs, "run_id")
    if run.status != "completed":
        raise Refusal(403, "This workflow is already running")
    run.status, run.conclusion, run.attempt = "queued", None, run.attempt + 1
    call.hub.artifacts[:] = [each for each in call.hub.artifacts if each.run_id != run.id]
    return {}


def _list_artifacts(call, artifacts):
    chosen = [each for each in artifacts[::-1] if call.query.get("name", each.name) == each.name]
    return page(call, chosen, partial(views.artifact, call.hub), key="artifacts")


@handles("actions/list-artifacts-for-repo", "actions:read", query=("name",))
def list_artifacts(call):
    return _list_artifacts(call, call.hub.artifacts)


@handles("actions/list-workflow-run-artifacts", "actions:read", query=("name",))
def list_artifacts_of_run(call):
    run = call.pick(call.hub.runs, "run_id")
    return _list_artifacts(call, [each for each in call.hub.artifacts if each.run_id == run.id])


@handles("actions/get-artifact", "actions:read")
def get_artifact(call):
    return views.artifact(call.hub, call.pick(call.hub.artifacts, "artifact_id"))


@handles("actions/download-artifact", "actions:read")
def download_artifact(call):
    artifact = call.pick(call.hub.artifacts, "artifact_id")
    if artifact.expires_at <= call.hub.now():
        raise Refusal(410, "Artifact has expired")
    return Answer(302, headers={"Location": f"{call.hub.url}/_storage/{artifact.id}"})


def _list_secrets(call, secrets):
    base = f"{call.hub.repo_url}/actions/secrets"
    return page(call, sorted(secrets), lambda name: {"name": name, "url": f"{base}/{name}"}, key="secrets")


@handles("actions/list-repo-secrets", "secrets:read", role="admin")
def list_secrets(call):
    return _list_secrets(call, call.hub.secrets)


@handles("actions/list-repo-organization-secrets", "secrets:read", role="admin")
def list_organization_secrets(call):
    return _list_secrets(call, call.hub.organization_secrets)


@handles("actions/get-repo-secret", "secrets:read", role="admin")
def get_secret(call):
    found(call.hub.secrets.get(call.path["secret_name"]))
    return {"name": call.path["secret_name"]}


@handles("actions/get-github-actions-default-workflow-permissions-repository", "administration:read", role="admin")
def get_workflow_permissions(call):
    return {
        "default_workflow_permissions": call.hub.default_workflow_permissions,
        "can_approve_pull_request_reviews": call.hub.actions_may_open_pulls,
    }


@handles("actions/set-github-actions-default-workflow-permissions-repository", "administration:write", role="admin")
def set_workflow_permissions(call):
    hub, wanted = call.hub, call.body.get("can_approve_pull_request_reviews", False)
    if wanted and not hub.organization_allows_pulls:
        raise Refusal(409, "The organization does not allow GitHub Actions to create or approve pull requests")
    hub.actions_may_open_pulls = wanted
    hub.default_workflow_permissions = call.body.get("default_workflow_permissions", hub.default_workflow_permissions)
    return Answer(204)


@handles("actions/get-repo-public-key", "secrets:read", role="admin")
def get_public_key(call):
    return {"key_id": KEY_ID, "key": base64.b64encode(bytes(SECRETS_KEY.public_key)).decode()}


@handles("actions/create-or-update-repo-secret", "secrets:write", role="admin")
def set_secret(call):
    name = call.path["secret_name"].upper()
    if call.body["key_id"] != KEY_ID or not re.fullmatch(r"(?!GITHUB_)[A-Z_][A-Z0-9_]*", name):
        raise Refusal(422, "Validation Failed")
    known = name in call.hub.secrets
    call.hub.secrets[name] = SealedBox(SECRETS_KEY).decrypt(base64.b64decode(call.body["encrypted_value"])).decode()
    return Answer(204) if known else Answer(201, {})


@handles("actions/get-actions-cache-list", "actions:read", query=("key", "ref"))
def list_caches(call):
    keys = [key for key in call.hub.caches if key.startswith(call.query.get("key", ""))]
    return page(call, keys, lambda key: {"key": key}, key="actions_caches")


@handles("actions/get-workflow-access-to-repository", "administration:read", role="admin")
def get_workflow_access(call):
    access = call.hub.others.get(call.repository, "none" if call.hub.private else "public")
    if access == "public":
        raise Refusal(422, "Access policy only applies to internal and private repositories.")
    return {"access_level": access}
