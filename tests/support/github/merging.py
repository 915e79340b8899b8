"""What follows when refs move: pull requests track them, and rules decide what may be merged."""

import re
from fnmatch import fnmatchcase

from tests.support.github import events
from tests.support.github.access import has_role

NOTHING = "0" * 40


def move_ref(hub, token, ref, sha):
    before = hub.git.refs()
    hub.git.text("update-ref", *((ref, sha) if sha else ("-d", ref)))
    refs_moved(hub, token, before)


def refs_moved(hub, token, before):
    after = hub.git.refs()
    for ref in sorted(before | after):
        if before.get(ref) != after.get(ref) and ref in after:
            events.emit(
                hub, token, "push", {"ref": ref, "before": before.get(ref, NOTHING), "after": after[ref]}, ref=ref
            )
    for pull in hub.pulls.values():
        if pull.state == "open":
            _follow(hub, token, pull, after.get(f"refs/heads/{pull.base}"), after.get(f"refs/heads/{pull.head}"))


def _follow(hub, token, pull, base, head):
    if (base, head) == pull.merge_of:
        return
    if not base or not head:
        set_state(hub, token, pull, "closed")
    elif hub.git.is_ancestor(head, base):
        pull.merged, pull.merge_sha = head == pull.head_sha, base
        set_state(hub, token, pull, "closed")
    else:
        old = pull.head_sha
        try_merge(hub, pull)
        if head != old:
            _dismiss_stale_approvals(hub, pull, old)
            events.changed(hub, token, pull, "synchronize", before=old, after=head)


def try_merge(hub, pull):
    pull.head_sha = hub.git.tip(pull.head)
    pull.merge_of = (hub.git.tip(pull.base), pull.head_sha)
    pull.merge_sha = hub.git.merge(*pull.merge_of, f"Merge {pull.head} into {pull.base}", "GitHub")
    pull.mergeability_known = False
    hub.git.text("update-ref", f"refs/pull/{pull.number}/head", pull.head_sha)
    if pull.merge_sha:
        hub.git.text("update-ref", f"refs/pull/{pull.number}/merge", pull.merge_sha)


def set_state(hub, token, issue, state, reason=None):
    if issue.state != state:
        closing = state == "closed"
        issue.state, issue.closed_at = state, hub.now() if closing else None
        issue.state_reason = (reason or "completed") if closing else "reopened"
        events.changed(hub, token, issue, "closed" if closing else "reopened")


def close_linked_issues(hub, token, pull):
    if pull.base == hub.default_branch:
        for number in re.findall(r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)", pull.body or ""):
            if int(number) in hub.issues:
                set_state(hub, token, hub.issues[int(number)], "closed")


def _dismiss_stale_approvals(hub, pull, old_head):
    wanted = any(each["dismiss_stale_reviews_on_push"] for each in _parameters(hub, pull.base, "pull_request"))
    if wanted and hub.git.text("diff", "--name-only", old_head, pull.head_sha):
        for review in pull.reviews:
            if review.state == "APPROVED":
                review.state = "DISMISSED"


def branch_rules(hub, branch):
    def names(patterns):
        special = {"~ALL": "*", "~DEFAULT_BRANCH": f"refs/heads/{hub.default_branch}"}
        return any(fnmatchcase(f"refs/heads/{branch}", special.get(each, each)) for each in patterns)

    rules = []
    for ruleset in hub.rulesets:
        refs = ruleset.get("conditions", {}).get("ref_name", {})
        in_force = ruleset["enforcement"] == "active" and ruleset.get("target", "branch") == "branch"
        if in_force and names(refs.get("include", [])) and not names(refs.get("exclude", [])):
            source = {"ruleset_id": ruleset["id"], "ruleset_source": hub.full_name, "ruleset_source_type": "Repository"}
            rules += [rule | source for rule in ruleset.get("rules", [])]
    return rules


def _parameters(hub, branch, kind):
    return [rule["parameters"] for rule in branch_rules(hub, branch) if rule["type"] == kind]


def unmet_rules(hub, pull):
    """Why the rulesets keep a pull request from being merged."""
    passed = {context for context, each in hub.latest_statuses(pull.head_sha).items() if each.state == "success"}
    unmet = [
        f'Required status check "{check["context"]}" is expected.'
        for rule in _parameters(hub, pull.base, "required_status_checks")
        for check in rule["required_status_checks"]
        if check["context"].lower() not in passed
    ]
    counted = [each for each in pull.reviews if each.state not in ("COMMENTED", "PENDING")]
    standing = list({each.author: each.state for each in counted if has_role(hub, each.author, "write")}.values())
    for rule in _parameters(hub, pull.base, "pull_request"):
        if standing.count("APPROVED") < rule["required_approving_review_count"] or "CHANGES_REQUESTED" in standing:
            unmet.append("An approving review is required by reviewers with write access.")
        if rule["required_review_thread_resolution"] and not all(thread.resolved for thread in pull.threads):
            unmet.append("A conversation must be resolved before this pull request can be merged.")
    return unmet
