"""Issues, labels, comments and reactions."""

from functools import partial

from tests.support.github import events, merging, views
from tests.support.github.access import authorise, has_role
from tests.support.github.attachments import with_html
from tests.support.github.refusal import Refusal, check_text, found
from tests.support.github.routing import Answer, handles, ordered, page
from tests.support.github.state import Comment, Issue, Pull

READ = "issues:read|pull-requests:read"
WRITE = "issues:write|pull-requests:write"


def _allow(call, issue, level, role=None):
    """The routes are shared, but the scope needed is that of the thing addressed."""
    authorise(call.hub, call.token, f"{'pull-requests' if isinstance(issue, Pull) else 'issues'}:{level}", role)
    return issue


def _issue(call, level, role=None):
    return _allow(call, call.numbered(call.hub.issues, "issue_number"), level, role)


def _comment(call, level):
    comment = call.pick([each for issue in call.hub.issues.values() for each in issue.comments], "comment_id")
    issue = next(issue for issue in call.hub.issues.values() if comment in issue.comments)
    return _allow(call, issue, level, "read"), comment


def require_author_or_writer(call, record):
    if not call.token.of_workflow and call.token.login != record.author:
        authorise(call.hub, call.token, WRITE)


def new_issue(call, kind=Issue, **more):
    hub = call.hub
    title = check_text("Issue", "title", str(call.body.get("title", "")), limit=256, required=True)
    body = check_text("Issue", "body", call.body.get("body")) or None
    issue = kind(hub.next_id(), len(hub.issues) + 1, call.token.login, title, body, hub.now(), hub.now(), **more)
    hub.issues[issue.number] = issue
    return issue


def edit_text(call, issue):
    new = {key: call.body[key] for key in ("title", "body") if key in call.body}
    check_text("Issue", "title", new.get("title", issue.title), limit=256, required=True)
    check_text("Issue", "body", new.get("body"))
    changes = {key: {"from": getattr(issue, key)} for key, text in new.items() if text != getattr(issue, key)}
    vars(issue).update(new)
    if changes:
        events.changed(call.hub, call.token, issue, "edited", changes=changes)


def _label_names(hub, given):
    """Labels are made on first use, and their names ignore case."""
    given = given.get("labels", []) if isinstance(given, dict) else given
    names = [check_text("Label", "name", each if isinstance(each, str) else each["name"], limit=50) for each in given]
    return [hub.labels.setdefault(name.lower(), {"name": name, "color": "ededed"})["name"] for name in names]


def _relabel(call, issue, names):
    for name in dict.fromkeys([*issue.labels, *names]):
        if (name in names) != (name in issue.labels):
            (issue.labels.append if name in names else issue.labels.remove)(name)
            action = "labeled" if name in names else "unlabeled"
            events.changed(call.hub, call.token, issue, action, label=views.label(call.hub, name))
    return [views.label(call.hub, name) for name in issue.labels]


@handles("issues/create", "issues:write", role="read")
def create(call):
    may_label = call.token.of_workflow or has_role(call.hub, call.token.login, "write")
    issue = new_issue(call, labels=_label_names(call.hub, call.body) if may_label else [])
    events.changed(call.hub, call.token, issue, "opened")
    for name in issue.labels:
        events.changed(call.hub, call.token, issue, "labeled", label=views.label(call.hub, name))
    return views.issue(call.hub, issue)


@handles("issues/list-for-repo", "issues:read", query=("state", "labels", "creator", "since", "sort", "direction"))
def list_issues(call):
    labels = set(filter(None, call.query.get("labels", "").lower().split(",")))
    chosen = [
        issue
        for issue in call.hub.issues.values()
        if call.query.get("state", "open") in ("all", issue.state)
        and call.query.get("creator", issue.author) == issue.author
        and labels <= {name.lower() for name in issue.labels}
    ]
    return page(call, ordered(call, chosen, "desc"), partial(views.issue, call.hub))


@handles("issues/get", READ)
def get(call):
    return with_html(call, views.issue(call.hub, _issue(call, "read")))


@handles("issues/update", WRITE, role="read")
def update(call):
    issue = _issue(call, "write", "read")
    require_author_or_writer(call, issue)
    edit_text(call, issue)
    if "labels" in call.body:
        _relabel(call, issue, _label_names(call.hub, call.body))
    merging.set_state(call.hub, call.token, issue, call.body.get("state", issue.state), call.body.get("state_reason"))
    return views.issue(call.hub, issue)


@handles("issues/list-events", READ)
def list_events(call):
    return page(call, _issue(call, "read").history)


@handles("issues/list-labels-on-issue", READ)
def list_labels(call):
    return page(call, _issue(call, "read").labels, partial(views.label, call.hub))


@handles("issues/add-labels", WRITE, role="triage")
def add_labels(call):
    issue = _issue(call, "write", "triage")
    return _relabel(call, issue, issue.labels + _label_names(call.hub, call.body))


@handles("issues/set-labels", WRITE, role="triage")
def set_labels(call):
    return _relabel(call, _issue(call, "write", "triage"), _label_names(call.hub, call.body))


@handles("issues/remove-label", WRITE, role="triage")
def remove_label(call):
    issue = _issue(call, "write", "triage")
    kept = [name for name in issue.labels if name.lower() != call.path["name"].lower()]
    if kept == issue.labels:
        raise Refusal(404, "Label does not exist")
    return _relabel(call, issue, kept)


@handles("issues/list-labels-for-repo", READ)
def list_repository_labels(call):
    return page(call, sorted(call.hub.labels), partial(views.label, call.hub))


@handles("issues/get-label", READ)
def get_label(call):
    return views.label(call.hub, found(call.hub.labels.get(call.path["name"].lower()))["name"])


@handles("issues/create-label", WRITE)
def create_label(call):
    name = check_text("Label", "name", call.body["name"], limit=50, required=True)
    check_text("Label", "description", call.body.get("description"), limit=100)
    if name.lower() in call.hub.labels:
        raise Refusal(422, "Validation Failed", [{"resource": "Label", "code": "already_exists", "field": "name"}])
    call.hub.labels[name.lower()] = {"color": "ededed", **call.body}
    return views.label(call.hub, name)


def _announce(call, issue, comment, action):
    view = views.comment(call.hub, issue, comment)
    issue.updated_at = call.hub.now()
    payload = {"action": action, "issue": views.issue(call.hub, issue), "comment": view}
    events.emit(call.hub, call.token, "issue_comment", payload)
    return view


@handles("issues/create-comment", WRITE, role="read")
def create_comment(call):
    hub, issue = call.hub, _issue(call, "write", "read")
    body = check_text("IssueComment", "Body", call.body["body"], required=True)
    if len(issue.comments) >= 2500:
        raise Refusal(403, "Commenting is disabled on issues with more than 2500 comments")
    issue.comments.append(Comment(hub.next_id(), call.token.login, body, hub.now(), hub.now()))
    return _announce(call, issue, issue.comments[-1], "created")


@handles("issues/list-comments", READ, query=("since",))
def list_comments(call):
    issue = _issue(call, "read")
    return page(call, ordered(call, issue.comments, "asc"), partial(views.comment, call.hub, issue))


@handles("issues/get-comment", READ)
def get_comment(call):
    return with_html(call, views.comment(call.hub, *_comment(call, "read")))


@handles("issues/update-comment", WRITE, role="read")
def update_comment(call):
    issue, comment = _comment(call, "write")
    require_author_or_writer(call, comment)
    comment.body = check_text("IssueComment", "Body", call.body["body"], required=True)
    comment.updated_at = call.hub.now()
    return _announce(call, issue, comment, "edited")


@handles("issues/delete-comment", WRITE, role="read")
def delete_comment(call):
    issue, comment = _comment(call, "write")
    require_author_or_writer(call, comment)
    issue.comments.remove(comment)
    _announce(call, issue, comment, "deleted")


def react(call, target):
    reaction = {"user": views.user(call.hub, call.token.login), "content": call.body["content"]}
    for earlier in target.reactions:
        if reaction.items() <= earlier.items():
            return Answer(200, earlier)
    target.reactions.append(reaction | {"id": call.hub.next_id(), "created_at": call.hub.now()})
    return Answer(201, target.reactions[-1])


@handles("reactions/create-for-issue", WRITE, role="read")
def react_to_issue(call):
    return react(call, _issue(call, "write", "read"))


@handles("reactions/create-for-issue-comment", WRITE, role="read")
def react_to_comment(call):
    return react(call, _comment(call, "write")[1])


@handles("reactions/list-for-issue-comment", READ)
def list_reactions(call):
    return page(call, _comment(call, "read")[1].reactions)
