"""Review threads and drafts: real queries, run against GitHub's own GraphQL schema."""

from functools import cache, partial

from graphql import GraphQLError, build_schema, graphql_sync

from tests.support.github import description, events, views
from tests.support.github.access import authorise
from tests.support.github.refusal import Refusal


@cache
def _schema():
    return build_schema(description.prepare()[1].read_text(encoding="utf-8"), assume_valid=True)


def execute(hub, token, body):
    def resolve(source, info, **arguments):
        if info.field_name not in source:
            hub.problems.append(f"graphql: {info.parent_type}.{info.field_name} is not modelled")
        value = source.get(info.field_name)
        return value(**arguments) if callable(value) else value

    root = _Graph(hub, token).root()
    result = graphql_sync(_schema(), body["query"], root, variable_values=body.get("variables"), field_resolver=resolve)
    answer = {} if result.data is None else {"data": result.data}
    for error in result.errors or []:
        cause = error.original_error
        if cause and not isinstance(cause, Refusal | GraphQLError):
            raise cause
        kind = {"type": "FORBIDDEN" if cause.status == 403 else "NOT_FOUND"} if isinstance(cause, Refusal) else {}
        message = cause.body["message"] if kind else error.message
        answer.setdefault("errors", []).append(error.formatted | kind | {"message": message})
    return answer


def _connection(records, view, first=None, last=None, after=None, before=None):
    if not 1 <= (first or last or 0) <= 100:
        raise GraphQLError("You must provide a `first` or `last` value between 1 and 100 to paginate the connection.")
    window = range(int(after) + 1 if after else 0, int(before) if before else len(records))
    window = window[:first] if first else window[-last:]
    nodes = [view(records[index]) for index in window]
    return {
        "totalCount": len(records),
        "nodes": nodes,
        "edges": [{"cursor": str(index), "node": node} for index, node in zip(window, nodes, strict=True)],
        "pageInfo": {
            "hasNextPage": window.stop < len(records),
            "hasPreviousPage": window.start > 0,
            "startCursor": str(window[0]) if window else None,
            "endCursor": str(window[-1]) if window else None,
        },
    }


def _actor(login):
    # Unlike REST, GraphQL leaves the suffix off a bot's login.
    return {"__typename": "Bot" if login.endswith("[bot]") else "User", "login": login.removesuffix("[bot]")}


class _Graph:
    def __init__(self, hub, token):
        self.hub, self.token = hub, token

    def root(self):
        return {
            "viewer": {"login": self.token.login},
            "repository": self.repository,
            "node": self.node,
            "resolveReviewThread": partial(self.set_resolved, True),
            "unresolveReviewThread": partial(self.set_resolved, False),
            "markPullRequestReadyForReview": partial(self.set_draft, False),
            "convertPullRequestToDraft": partial(self.set_draft, True),
        }

    def find(self, node_id, prefix=""):
        """The pull request, and the thread if the id names one."""
        authorise(self.hub, self.token, "pull-requests:read")
        nodes = {f"PR_{pull.id}": (pull, None) for pull in self.hub.pulls.values()}
        nodes |= {f"PRRT_{each.id}": (pull, each) for pull in self.hub.pulls.values() for each in pull.threads}
        if node_id not in nodes or not node_id.startswith(prefix):
            raise Refusal(404, f"Could not resolve to a node with the global id of '{node_id}'")
        return nodes[node_id]

    def node(self, id):
        pull, thread = self.find(id)
        return self.thread(pull, thread) if thread else self.pull(pull)

    def repository(self, owner, name, **_):
        def pull_request(number):
            if number not in self.hub.pulls:
                raise Refusal(404, f"Could not resolve to a PullRequest with the number of {number}.")
            return self.node(f"PR_{self.hub.pulls[number].id}")

        if f"{owner}/{name}" != self.hub.full_name:
            raise Refusal(404, f"Could not resolve to a Repository with the name '{owner}/{name}'.")
        return {"id": "R_1", "pullRequest": pull_request}

    def pull(self, pull):
        return {
            "__typename": "PullRequest",
            "id": f"PR_{pull.id}",
            "number": pull.number,
            "isDraft": pull.draft,
            "merged": pull.merged,
            "state": "MERGED" if pull.merged else pull.state.upper(),
            "headRefOid": pull.head_sha,
            "reviewThreads": partial(_connection, pull.threads, partial(self.thread, pull)),
        }

    def thread(self, pull, first):
        comments = [each for each in pull.review_comments if first.id in (each.id, each.reply_to)]
        outdated = partial(views.is_outdated, self.hub, pull, first)
        return {
            "__typename": "PullRequestReviewThread",
            "id": f"PRRT_{first.id}",
            "isResolved": first.resolved,
            "isOutdated": outdated,
            "path": first.path,
            "line": lambda: None if outdated() else first.line,
            "originalLine": first.line,
            "comments": lambda skip=None, **window: _connection(comments[skip:], self.comment, **window),
        }

    def comment(self, comment):
        return {
            "id": f"PRRC_{comment.id}",
            "fullDatabaseId": str(comment.id),
            "author": _actor(comment.author),
            "viewerDidAuthor": comment.author == self.token.login,
            "body": comment.body,
            "path": comment.path,
            "createdAt": comment.created_at,
        }

    def _allow_writing(self):
        # Both scopes are reported to be needed, for threads and for drafts.
        authorise(self.hub, self.token, "pull-requests:write")
        authorise(self.hub, self.token, "contents:write")

    def set_resolved(self, resolved, input):
        self._allow_writing()
        pull, thread = self.find(input["threadId"], "PRRT_")
        thread.resolved = resolved
        return {"clientMutationId": input.get("clientMutationId"), "thread": self.thread(pull, thread)}

    def set_draft(self, draft, input):
        self._allow_writing()
        pull, _ = self.find(input["pullRequestId"], "PR_")
        if pull.state != "open":
            raise GraphQLError("Pull request is closed")
        if pull.draft != draft:
            pull.draft = draft
            events.changed(self.hub, self.token, pull, "converted_to_draft" if draft else "ready_for_review")
        return {"clientMutationId": input.get("clientMutationId"), "pullRequest": self.pull(pull)}
