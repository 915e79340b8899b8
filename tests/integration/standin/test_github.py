"""The stand-in serves PyGithub and git, and refuses what GitHub refuses."""

import io
import os
import subprocess
import zipfile
from contextlib import contextmanager

import pytest
import requests
from github import GithubException

from tests.support.github import Refusal, StandIn

WORKFLOW = """
run-name: build ${{ inputs.build || github.event.issue.number }}
on:
  issues: {types: [labeled]}
  pull_request_review:
  workflow_dispatch:
    inputs:
      build: {required: true}
jobs: {}
"""
LINES = [f"line {number}\n" for number in range(1, 41)]
ALL = dict.fromkeys(("actions", "contents", "issues", "pull_requests", "statuses"), "write")
RULESET = {
    "name": "gate",
    "enforcement": "active",
    "conditions": {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}},
    "rules": [
        {
            "type": "required_status_checks",
            "parameters": {
                "strict_required_status_checks_policy": False,
                "required_status_checks": [{"context": "ci"}],
            },
        }
    ],
}


@pytest.fixture
def github(tmp_path):
    with StandIn(tmp_path, {"页面.txt": "".join(LINES), ".github/workflows/build.yml": WORKFLOW}) as github:
        yield github


@pytest.fixture
def alice(github):
    return github.person("alice")


@pytest.fixture
def repo(github):
    return repo_for(github, github.workflow_token(**ALL))


@pytest.fixture
def pull(alice, repo):
    alice.push("work/一", {"页面.txt": "".join(["first\n", *LINES[1:-1], "last\n"])})
    return repo.create_pull("main", "work/一", title="Work", body="Closes #2", draft=True)


def repo_for(github, token, **options):
    return github.client(token, **options).get_repo(github.full_name)


@contextmanager
def refused(status, words=""):
    with pytest.raises(GithubException, match=words or None) as caught:
        yield
    assert caught.value.status == status


def test_lists_come_in_pages_and_requests_are_counted(github, alice, repo):
    number = alice.open_issue("需求")
    for index in range(31):
        alice.comment(number, str(index))
    assert [each.body for each in repo.get_issue(number).get_comments()] == [str(index) for index in range(31)]
    assert [each.operation for each in github.api_requests].count("issues/list-comments") == 2


def test_issue_life(github, repo):
    issue = repo.create_issue("需求", "text", labels=["a"])
    issue.add_to_labels("b c")
    issue.remove_from_labels("a")
    comment = issue.create_comment("one")
    comment.edit("two")
    comment.create_reaction("eyes")
    issue.edit(state="closed")
    assert [each.number for each in repo.get_issues(state="closed", labels=["b c"])] == [1]
    assert [each.event for each in issue.get_events()] == ["labeled", "labeled", "unlabeled", "closed"]
    assert issue.get_comment(comment.id).body == "two"
    with refused(422, "too long"):
        issue.create_comment("x" * 65_537)
    assert github.events == []


def test_people_start_the_runs_that_listen(github, alice):
    number = alice.open_issue("需求")
    assert github.runs == []
    with pytest.raises(Refusal):
        github.person("outsider", "none").label(number, "go")
    alice.label(number, "go")
    assert [(run.title, run.event.payload["label"]["name"]) for run in github.runs] == [("build 1", "go")]


def test_tokens_hold_only_their_scopes(github, repo, pull):
    with refused(403, "not accessible"):
        repo_for(github, github.workflow_token(issues="read")).create_issue("x")
    with refused(403):
        repo_for(github, github.workflow_token(issues="write", contents="read")).get_pull(1).create_issue_comment("x")
    with refused(403):
        list(repo.get_secrets())
    with refused(401):
        repo_for(github, "expired")
    github.secrets["KEY"] = "value"
    assert [each.name for each in repo_for(github, github.person("root", "admin").token).get_secrets()] == ["KEY"]
    github.person("keeper", "maintain")
    assert repo.get_collaborator_permission("keeper") == "write"


def test_pull_requests_need_commits_and_the_setting(github, alice, repo, pull):
    alice.set_ref("refs/heads/same", github.git.tip("main"))
    with refused(422, "No commits between"):
        repo.create_pull("main", "same", title="x")
    with refused(422, "already exists"):
        repo.create_pull("main", "work/一", title="x")
    with refused(422, "collaborators"):
        pull.create_review_request(["stranger"])
    pull.create_review_request(["alice"])
    assert [each.requested_reviewers[0].login for each in repo.get_pulls(head="octo:work/一")] == ["alice"]
    github.actions_may_open_pulls = False
    with refused(403, "not permitted"):
        repo.create_pull("main", "same", title="x")


def test_a_review_is_all_or_nothing(github, pull):
    good = {"path": "页面.txt", "line": 4, "body": "in the hunk"}
    for bad in ({"line": 5}, {"path": "README.md"}, {"start_line": 1, "line": 40}):
        with refused(422):
            pull.create_review(body="x", event="COMMENT", comments=[good, good | bad])
    for event in ("APPROVE", "REQUEST_CHANGES"):
        with refused(422, "your own"):
            pull.create_review(body="x", event=event)
    assert github.pulls[1].reviews == github.pulls[1].review_comments == []
    review = pull.create_review(body="x", event="COMMENT", comments=[good])
    (comment,) = pull.get_single_review_comments(review.id)
    pull.create_review_comment_reply(comment.id, "fixed")
    assert [(each.line, each.in_reply_to_id) for each in pull.get_review_comments()] == [(4, None), (4, comment.id)]


def test_threads_and_drafts_through_graphql(github, alice, repo, pull):
    review = alice.review(1, "REQUEST_CHANGES", comments=[("页面.txt", 1, "why?")])
    query = """{ repository(owner: "octo", name: "demo") { pullRequest(number: 1) {
        reviewThreads(first: %d) { nodes { id comments(first: 1) { nodes { body author { login } } } } } } } }"""
    with refused(400, "between 1 and 100"):
        repo.requester.graphql_query(query % 101, {})
    _, answer = repo.requester.graphql_query(query % 100, {})
    (thread,) = answer["data"]["repository"]["pullRequest"]["reviewThreads"]["nodes"]
    resolve = ("resolveReviewThread", {"threadId": thread["id"]}, "thread { isResolved }")
    with refused(400, "not accessible"):
        github.client(github.workflow_token(pull_requests="write")).requester.graphql_named_mutation(*resolve)
    repo.requester.graphql_named_mutation(*resolve)
    pull.mark_ready_for_review()
    pull.get_review(review).dismiss("stale")
    assert github.pulls[1].threads[0].resolved
    assert not github.pulls[1].draft
    assert [each.state for each in pull.get_reviews()] == ["DISMISSED"]


def test_a_conflict_shows_late_and_silences_reviews(github, alice, repo, pull):
    alice.push("main", {"页面.txt": "rewritten\n"})
    assert [repo.get_pull(1).mergeable for _ in range(2)] == [None, False]
    alice.review(1, "APPROVE")
    assert (github.events[-1].name, github.runs) == ("pull_request_review", [])


def test_a_ruleset_holds_the_merge_until_the_status_passes(github, alice, repo, pull):
    issue = alice.open_issue("需求")
    github.person("root", "admin").add_ruleset(RULESET)
    _, rules = repo.requester.requestJsonAndCheck("GET", f"{repo.url}/rules/branches/main")
    assert rules[0]["parameters"] == RULESET["rules"][0]["parameters"]
    alice.close(1)
    alice.reopen(1)
    alice.mark_ready(1)
    with pytest.raises(Refusal, match="Required status"):
        alice.merge(1)
    commit = repo.get_commit(pull.head.sha)
    with refused(422, "too long"):
        commit.create_status("success", description="x" * 141)
    commit.create_status("pending", context="ci")
    commit.create_status("success", context="CI")
    assert [each.state for each in commit.get_statuses()] == ["success", "pending"]
    assert commit.get_combined_status().state == "success"
    assert alice.merge(1) == repo.get_branch("main").commit.sha
    assert repo.get_pull(1).merged
    assert github.issues[issue].state == "closed"
    assert repo.get_contents("页面.txt").decoded_content.startswith(b"first")


def test_dispatch_checks_inputs_and_artifacts_expire(github, repo):
    workflow = repo.get_workflow("build.yml")
    for ref, inputs in (("main", {}), ("main", {"build": "1", "more": "x"}), (github.git.tip("main"), {"build": "1"})):
        with refused(422):
            workflow.create_dispatch(ref, inputs, throw=True)
    run = workflow.create_dispatch("main", {"build": "7"}, throw=True, return_run_details=True)
    assert [(each.id, each.display_title) for each in workflow.get_runs(status="queued")] == [(run.id, "build 7")]
    github.add_artifact(run.id, "result", {"a.json": "{}"})
    (artifact,) = repo.get_workflow_run(run.id).get_artifacts()
    headers = {"Authorization": f"Bearer {github.workflow_token(actions='read')}"}
    location = requests.get(artifact.archive_download_url, headers=headers, allow_redirects=False).headers["Location"]
    assert zipfile.ZipFile(io.BytesIO(requests.get(location).content)).namelist() == ["a.json"]
    github.advance(days=91)
    assert requests.get(artifact.archive_download_url, headers=headers).status_code == 410


@pytest.mark.parametrize(("kind", "when"), [("500", "before"), ("429", "after"), ("disconnect", "after")])
def test_a_write_fails_before_or_after_it_takes_effect(github, repo, kind, when):
    github.fail("write", kind, when=when, skip=1)
    issue = repo.create_issue("x")
    with pytest.raises((GithubException, requests.ConnectionError)):
        issue.create_comment("one")
    issue.create_comment("two")
    assert [each.body for each in github.issues[1].comments] == (["one", "two"] if when == "after" else ["two"])


def test_a_time_out_lasts_until_the_client_gives_up(github):
    github.fail("repos/get", "timeout")
    with pytest.raises(requests.Timeout):
        requests.get(github.repo_url, headers={"Authorization": f"Bearer {github.workflow_token()}"}, timeout=0.2)


def test_a_misspelt_field_fails_the_test(tmp_path):
    with pytest.raises(AssertionError, match="no field lables"), StandIn(tmp_path) as github:
        github.person("alice").call("issues/create", {"title": "x", "lables": []})


def test_git_over_http(github, alice, tmp_path):
    work = tmp_path / "work"
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}

    def git(*args):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *args]
        return subprocess.run(command, cwd=work, env=env, capture_output=True, encoding="utf-8")

    def push(token, *branches):
        url = github.clone_url.replace("://", f"://x-access-token:{token}@")
        return git("push", "--atomic", url, *(f"HEAD:refs/heads/{branch}" for branch in branches))

    def commit(path, data):
        (work / path).write_bytes(data)
        git("add", ".")
        git("commit", "-m", path)

    work.mkdir()
    git("clone", github.clone_url, ".")
    commit("big.bin", os.urandom(1_200_000))
    writer = github.workflow_token(contents="write")
    assert "403" in push(github.workflow_token(contents="read"), "a").stderr
    github.before("git/push", lambda: alice.push("b", {"mine.txt": "first"}))
    assert push(writer, "a", "b").returncode != 0
    assert github.git.tip("a") is None
    github.fail("git/push", "500", when="after")
    assert push(writer, "a", "c").returncode != 0
    assert github.git.tip("a") == github.git.tip("c") == git("rev-parse", "HEAD").stdout.strip()
    commit(".github/workflows/new.yml", b"on: push\n")
    assert "without `workflows` permission" in push(writer, "a").stderr
    assert push(alice.token, "a").returncode == 0
    assert [(each.actor, each.ref) for each in github.events] == [("alice", "refs/heads/b"), ("alice", "refs/heads/a")]
