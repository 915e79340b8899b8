"""A stateful GitHub on loopback, holding one repository.

    from tests.support.github import StandIn

    with StandIn(tmp_path, files={"README.md": "hi", ".github/workflows/build.yml": "..."}) as github:
        alice = github.person("alice")                  # role="write"; or admin, maintain, triage, read, none
        number = alice.open_issue("待办清单", "...", labels=["ciharness"])
        github.events[-1]                               # Event(name="issues", payload=...); github.runs has its runs

        token = github.workflow_token(contents="write", issues="write", pull_requests="write")
        repo = github.client(token).get_repo(github.full_name)      # PyGithub; or use github.api_url yourself
        github.clone_url                                # git over HTTP; the token is the Basic password

        github.fail("issues/create-comment", "500", when="after")   # takes effect, then answers 500; see faults.py
        github.before("git/push", lambda: alice.push("main", {"a.txt": "moved"}))
        github.requests                                 # Exchange(operation, method, path, actor, status, writes)
        github.issues[number].comments, github.pulls[2].reviews, github.statuses, github.git.refs()

An operation is named by its id in GitHub's OpenAPI description, or is "git/push", "git/fetch" or "graphql".
people.py has what a person can do, and state.py the records and settings. `tests.support.github.act` runs workflows.

Leaving the block fails if anything went outside the description or outside what is modelled here: an unknown route,
a misspelt field, a malformed answer. The first use fetches the description from npm; to work without a network,
call `prepare()` beforehand.
"""

from tests.support.github.description import prepare
from tests.support.github.refusal import Refusal
from tests.support.github.standin import StandIn

__all__ = ["Refusal", "StandIn", "prepare"]
