"""The repository: its files, refs, statuses, people and rules."""

import base64
import re
from functools import partial
from urllib.parse import quote

from tests.support.github import merging, views
from tests.support.github.access import has_role
from tests.support.github.refusal import Refusal, check_text, found, invalid
from tests.support.github.routing import Answer, handles, page
from tests.support.github.state import Status


@handles("repos/get", "metadata:read")
def get(call):
    if access := call.hub.others.get(call.repository):
        url = f"{call.hub.api_url}/repos/{call.repository}"
        return views.repository(call.hub) | {"full_name": call.repository, "url": url, "private": access != "public"}
    roles = {"admin": "admin", "maintain": "maintain", "push": "write", "triage": "triage", "pull": "read"}
    # For a workflow's token these say nothing of its scopes.
    held = {key: not call.token.of_workflow and has_role(call.hub, call.token.login, to) for key, to in roles.items()}
    return views.repository(call.hub) | {"permissions": held}


@handles("users/get-authenticated", "profile:read")
def get_self(call):
    return views.user(call.hub, call.token.login)


def _known_login(call):
    login = next((each for each in call.hub.roles if each.lower() == call.path["username"].lower()), None)
    if login is None:
        raise Refusal(404, f"{call.path['username']} is not a user")
    return login


@handles("users/get-by-username", "metadata:read")
def get_user(call):
    return views.user(call.hub, _known_login(call))


@handles("repos/get-collaborator-permission-level", "metadata:read", role="write")
def get_permission(call):
    is_bot = call.path["username"].endswith("[bot]")
    login = call.path["username"] if is_bot else _known_login(call)
    role = call.hub.roles.get(login, "none") if is_bot else call.hub.role(login)
    folded = {"maintain": "write", "triage": "read"}.get(role, role)
    return {"permission": folded, "role_name": role, "user": views.user(call.hub, login) | {"role_name": role}}


@handles("repos/get-content", "contents:read", query=("ref",))
def get_content(call):
    hub, path = call.hub, call.path["path"].strip("/")
    sha = found(hub.git.resolve(call.query.get("ref", hub.default_branch)))

    def entry(path):
        kind = "dir" if hub.git.read(sha, path) is None else "file"
        blob, url = hub.git.text("rev-parse", f"{sha}:{path}"), f"{hub.repo_url}/contents/{quote(path)}?ref={sha}"
        return {"type": kind, "path": path, "name": path.rpartition("/")[2], "sha": blob, "url": url}

    data = hub.git.read(sha, path)
    if data is None:
        names = {each.removeprefix(f"{path}/").partition("/")[0] for each in hub.git.files(sha, path)}
        return found([entry(f"{path}/{name}") for name in sorted(names)] or None)
    if call.accept.startswith("application/vnd.github.raw"):
        return Answer(200, data)
    if len(data) > 1024 * 1024:
        return entry(path) | {"size": len(data), "encoding": "none", "content": ""}
    return entry(path) | {"size": len(data), "encoding": "base64", "content": base64.encodebytes(data).decode()}


def _commit_of(call, key):
    sha = call.hub.git.resolve(call.path[key])
    if sha is None:
        raise Refusal(422, f"No commit found for SHA: {call.path[key]}")
    return sha


def _commit(hub, sha):
    parents, _, message = hub.git.text("log", "-1", "--format=%P%n%B", sha).partition("\n")
    return {
        "sha": sha,
        "url": f"{hub.repo_url}/commits/{sha}",
        "html_url": f"{hub.html_url}/commit/{sha}",
        "commit": {"message": message},
        "parents": [{"sha": each, "url": f"{hub.repo_url}/commits/{each}"} for each in parents.split()],
    }


@handles("repos/get-commit", "contents:read")
def get_commit(call):
    return _commit(call.hub, _commit_of(call, "ref"))


def _named(hub, name, sha):
    return {"name": name, "commit": _commit(hub, sha), "protected": bool(merging.branch_rules(hub, name))}


def _list_refs(call, prefix):
    refs = [(ref.removeprefix(prefix), sha) for ref, sha in call.hub.git.refs().items() if ref.startswith(prefix)]
    return page(call, refs, lambda pair: _named(call.hub, *pair))


@handles("repos/list-branches", "contents:read")
def list_branches(call):
    return _list_refs(call, "refs/heads/")


@handles("repos/list-tags", "contents:read")
def list_tags(call):
    return _list_refs(call, "refs/tags/")


@handles("repos/get-branch", "contents:read")
def get_branch(call):
    return _named(call.hub, call.path["branch"], found(call.hub.git.tip(call.path["branch"])))


def _ref(hub, ref, sha):
    target = {"sha": sha, "type": hub.git.text("cat-file", "-t", sha)}
    return {"ref": ref, "url": f"{hub.repo_url}/git/{quote(ref)}", "object": target}


@handles("git/get-ref", "contents:read")
def get_ref(call):
    ref = f"refs/{call.path['ref']}"
    return _ref(call.hub, ref, found(call.hub.git.refs().get(ref)))


@handles("git/list-matching-refs", "contents:read")
def list_matching_refs(call):
    prefix = f"refs/{call.path['ref']}"
    return [_ref(call.hub, ref, sha) for ref, sha in call.hub.git.refs().items() if ref.startswith(prefix)]


@handles("repos/create-commit-status", "statuses:write")
def create_status(call):
    hub, sha, context = call.hub, _commit_of(call, "sha"), call.body.get("context", "default")
    if sha != call.path["sha"]:
        raise invalid("Status", "sha must be a 40 character SHA1")
    text = check_text("Status", "description", call.body.get("description"), limit=140)
    if any(ord(character) > 0xFFFF for character in text or ""):
        raise invalid("Status", "description doesn't accept 4-byte Unicode")
    link = call.body.get("target_url")
    if link and not re.match("https?://", link):
        raise invalid("Status", "target_url must use http(s) scheme")
    if sum((each.sha, each.context.lower()) == (sha, context.lower()) for each in hub.statuses) >= 1000:
        raise invalid("Status", "This SHA and context has reached the maximum number of statuses.")
    hub.statuses.append(
        Status(hub.next_id(), sha, context, call.body["state"], text, link, call.token.login, hub.now())
    )
    return views.status(hub, hub.statuses[-1])


@handles("repos/list-commit-statuses-for-ref", "statuses:read")
def list_statuses(call):
    sha = _commit_of(call, "ref")
    return page(call, [each for each in call.hub.statuses[::-1] if each.sha == sha], partial(views.status, call.hub))


@handles("repos/get-combined-status-for-ref", "statuses:read")
def get_combined_status(call):
    hub, sha = call.hub, _commit_of(call, "ref")
    latest = list(hub.latest_statuses(sha).values())
    states = {each.state for each in latest}
    state = "failure" if states & {"error", "failure"} else "success" if states == {"success"} else "pending"
    about = {"state": state, "sha": sha, "repository": views.repository(hub), "url": call.url}
    return page(call, latest, partial(views.status, hub), key="statuses", **about)


def _need_rulesets(hub):
    if hub.private and hub.free_plan:
        raise Refusal(403, "Upgrade to GitHub Pro or make this repository public to enable this feature.")


@handles("repos/create-repo-ruleset", "administration:write", role="admin")
def create_ruleset(call):
    _need_rulesets(call.hub)
    hub = call.hub
    if any(each["name"] == call.body["name"] for each in hub.rulesets):
        raise Refusal(422, "Validation Failed", ["Name must be unique"])
    hub.rulesets.append(call.body | {"id": hub.next_id(), "source": hub.full_name, "source_type": "Repository"})
    return hub.rulesets[-1]


@handles("repos/get-repo-rulesets", "metadata:read", query=("includes_parents",))
def list_rulesets(call):
    _need_rulesets(call.hub)
    details = ("rules", "conditions", "bypass_actors")
    return page(call, call.hub.rulesets, lambda each: {key: each[key] for key in each if key not in details})


@handles("repos/get-repo-ruleset", "metadata:read", query=("includes_parents",))
def get_ruleset(call):
    return found(next((each for each in call.hub.rulesets if str(each["id"]) == call.path["ruleset_id"]), None))


@handles("repos/get-branch-rules", "metadata:read")
def get_branch_rules(call):
    _need_rulesets(call.hub)
    return page(call, merging.branch_rules(call.hub, call.path["branch"]))
