"""What people do on GitHub. The API's rules apply (a `Refusal` is raised), but nothing is counted or failed."""

from tests.support.github import graphql_api, merging
from tests.support.github.access import authorise
from tests.support.github.routing import Call, perform


class Person:
    def __init__(self, hub, login, token):
        self.hub, self.login, self.token = hub, login, token

    @property
    def _identity(self):
        return self.hub.tokens[self.token]

    def call(self, operation, body=None, **path):
        """Any operation, as in `call("issues/update", {"body": "..."}, issue_number=1)`. Returns its JSON."""
        with self.hub.lock:
            return perform(operation, Call(self.hub, self._identity, path, {}, body or {})).body

    def open_issue(self, title, body="", labels=()):
        return self.call("issues/create", {"title": title, "body": body, "labels": list(labels)})["number"]

    def edit_issue(self, number, **fields):
        self.call("issues/update", fields, issue_number=number)

    def label(self, number, name):
        self.call("issues/add-labels", {"labels": [name]}, issue_number=number)

    def unlabel(self, number, name):
        self.call("issues/remove-label", issue_number=number, name=name)

    def comment(self, number, body):
        return self.call("issues/create-comment", {"body": body}, issue_number=number)["id"]

    def open_pull(self, head, title="A change", **fields):
        return self.call("pulls/create", {"head": head, "title": title, "base": self.hub.default_branch} | fields)[
            "number"
        ]

    def review(self, number, event, body="", comments=()):
        """`event` is APPROVE, REQUEST_CHANGES or COMMENT; `comments` are (path, line, text). Returns its id."""
        inline = [{"path": path, "line": line, "body": text} for path, line, text in comments]
        fields = {"event": event, "body": body, "comments": inline}
        return self.call("pulls/create-review", fields, pull_number=number)["id"]

    def dismiss(self, number, review_id):
        self.call("pulls/dismiss-review", {"message": "Dismissed"}, pull_number=number, review_id=review_id)

    def mark_ready(self, number):
        query = "mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }"
        body = {"query": query, "variables": {"id": f"PR_{self.hub.pulls[number].id}"}}
        with self.hub.lock:
            answer = graphql_api.execute(self.hub, self._identity, body)
        assert "errors" not in answer, answer

    def close(self, number):
        self._set_state(number, "closed")

    def reopen(self, number):
        self._set_state(number, "open")

    def _set_state(self, number, state):
        operation = "pulls/update" if number in self.hub.pulls else "issues/update"
        self.call(operation, {"state": state}, pull_number=number, issue_number=number)

    def merge(self, number, method="merge"):
        return self.call("pulls/merge", {"merge_method": method}, pull_number=number)["sha"]

    def push(self, branch, files, message="Change some files", *, onto=None):
        """Commits `files` (path to text, bytes, or None to delete) and returns the commit.

        A new branch starts from the default one. `onto` names another parent, which makes it a forced push.
        """
        git = self.hub.git
        with self.hub.lock:
            parent = git.resolve(onto) if onto else git.tip(branch) or git.tip(self.hub.default_branch)
            sha = git.commit(parent, files, message, self.login)
            self.set_ref(f"refs/heads/{branch}", sha)
        return sha

    def set_ref(self, ref, sha):
        """Creates or moves a branch or tag; deletes it if `sha` is None. Rulesets hold up merges only, not this."""
        with self.hub.lock:
            authorise(self.hub, self._identity, "contents:write")
            merging.move_ref(self.hub, self._identity, ref, sha)

    def dispatch(self, workflow, inputs=None, ref=None):
        """`workflow` is the file's name. Returns the queued run."""
        body = {"ref": ref or self.hub.default_branch, "inputs": inputs or {}}
        self.call("actions/create-workflow-dispatch", body, workflow_id=workflow)
        return self.hub.runs[-1]

    def cancel(self, run):
        self.call("actions/cancel-workflow-run", run_id=run.id)

    def rerun(self, run):
        self.call("actions/re-run-workflow", run_id=run.id)

    def add_ruleset(self, ruleset):
        self.call("repos/create-repo-ruleset", ruleset)
