"""Pull requests and who is asked to review them."""

from functools import partial

from tests.support.github import events, merging, views
from tests.support.github.access import authorise
from tests.support.github.refusal import Refusal, invalid
from tests.support.github.rest_issues import edit_text, new_issue, require_author_or_writer
from tests.support.github.routing import handles, ordered, page
from tests.support.github.state import Pull

READ, WRITE = "pull-requests:read", "pull-requests:write"


def pull_of(call):
    return call.numbered(call.hub.pulls, "pull_number")


def _check_branches(hub, base, head):
    tips = {"base": hub.git.tip(base), "head": hub.git.tip(head)}
    for end, sha in tips.items():
        if sha is None:
            raise Refusal(422, "Validation Failed", [{"resource": "PullRequest", "field": end, "code": "invalid"}])
    if any((each.base, each.head, each.state) == (base, head, "open") for each in hub.pulls.values()):
        raise invalid("PullRequest", f"A pull request already exists for {hub.owner}:{head}.")
    if not hub.git.related(*tips.values()):
        raise invalid("PullRequest", f"The {head} branch has no history in common with {base}")
    if hub.git.is_ancestor(tips["head"], tips["base"]):
        raise invalid("PullRequest", f"No commits between {base} and {head}")


@handles("pulls/create", WRITE)
def create(call):
    hub, draft = call.hub, call.body.get("draft", False)
    authorise(hub, call.token, "contents:read")
    if call.token.of_workflow and not hub.actions_may_open_pulls:
        raise Refusal(403, "GitHub Actions is not permitted to create or approve pull requests.")
    if draft and not hub.drafts_allowed:
        raise invalid("PullRequest", "Draft pull requests are not supported in this repository.")
    base, head = call.body["base"], call.body["head"].removeprefix(f"{hub.owner}:")
    _check_branches(hub, base, head)
    pull = new_issue(call, Pull, base=base, head=head, head_sha="", draft=draft)
    merging.try_merge(hub, pull)
    events.changed(hub, call.token, pull, "opened")
    return views.pull(hub, pull)


@handles("pulls/list", READ, query=("state", "head", "base", "sort", "direction"))
def list_pulls(call):
    head = call.query.get("head", "")
    chosen = [
        pull
        for pull in call.hub.pulls.values()
        if call.query.get("state", "open") in ("all", pull.state)
        and call.query.get("base", pull.base) == pull.base
        # GitHub ignores a `head` that does not name its owner.
        and (":" not in head or head == f"{call.hub.owner}:{pull.head}")
    ]
    return page(call, ordered(call, chosen, "desc"), partial(views.pull, call.hub))


@handles("pulls/get", f"{READ}|contents:read")
def get(call):
    pull = pull_of(call)
    view = views.pull(call.hub, pull)
    # The first request after a change only starts the job that works this out.
    if pull.mergeability_known and pull.state == "open":
        state = "blocked" if merging.unmet_rules(call.hub, pull) else "clean"
        view |= {"mergeable": bool(pull.merge_sha), "mergeable_state": state if pull.merge_sha else "dirty"}
    pull.mergeability_known = True
    return view


@handles("pulls/update", WRITE, role="read")
def update(call):
    hub, pull = call.hub, pull_of(call)
    require_author_or_writer(call, pull)
    assert call.body.get("base", pull.base) == pull.base, "changing the base is not modelled"
    state = call.body.get("state", pull.state)
    if (pull.state, state) == ("closed", "open"):
        if pull.merged or not hub.git.is_ancestor(pull.head_sha, f"refs/heads/{pull.head}"):
            raise invalid("PullRequest", f"state cannot be changed. {pull.head} was merged, deleted or force-pushed.")
        _check_branches(hub, pull.base, pull.head)
        merging.try_merge(hub, pull)
    edit_text(call, pull)
    merging.set_state(hub, call.token, pull, state)
    return views.pull(hub, pull)


@handles("pulls/merge", "contents:write")
def merge(call):
    hub, pull = call.hub, pull_of(call)
    if pull.state != "open" or not pull.merge_sha:
        raise Refusal(405, "Pull Request is not mergeable")
    if pull.draft:
        raise Refusal(405, "Pull Request is still a draft")
    if call.body.get("sha", pull.head_sha) != pull.head_sha:
        raise Refusal(409, "Head branch was modified. Review and try the merge again.")
    if unmet := merging.unmet_rules(hub, pull):
        raise Refusal(405, "\n\n".join(["Repository rule violations found", *unmet]))
    squash = call.body.get("merge_method", "merge") != "merge"
    sha = hub.git.merge(*pull.merge_of, f"{pull.title} (#{pull.number})", call.token.login, squash=squash)
    pull.state, pull.closed_at, pull.merged, pull.merge_sha = "closed", hub.now(), True, sha
    merging.move_ref(hub, call.token, f"refs/heads/{pull.base}", sha)
    events.changed(hub, call.token, pull, "closed")
    merging.close_linked_issues(hub, call.token, pull)
    return {"merged": True, "sha": sha, "message": "Pull Request successfully merged"}


@handles("pulls/request-reviewers", WRITE)
def request_reviewers(call):
    hub, pull, logins = call.hub, pull_of(call), call.body.get("reviewers", [])
    if pull.author in logins:
        raise Refusal(422, "Review cannot be requested from pull request author.")
    if call.body.get("team_reviewers") or any(hub.roles.get(login, "none") == "none" for login in logins):
        raise Refusal(422, "Reviews may only be requested from collaborators.")
    for login in logins:
        if login not in pull.requested_reviewers:
            pull.requested_reviewers.append(login)
            events.changed(hub, call.token, pull, "review_requested", requested_reviewer=views.user(hub, login))
    return views.pull(hub, pull)


@handles("pulls/remove-requested-reviewers", WRITE)
def remove_requested_reviewers(call):
    pull = pull_of(call)
    pull.requested_reviewers = [login for login in pull.requested_reviewers if login not in call.body["reviewers"]]
    return views.pull(call.hub, pull)


@handles("pulls/list-requested-reviewers", READ)
def list_requested_reviewers(call):
    return {"users": [views.user(call.hub, login) for login in pull_of(call).requested_reviewers], "teams": []}
