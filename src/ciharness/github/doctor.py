"""What `doctor` asks GitHub about a repository."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Literal
from urllib.parse import quote

from ciharness.errors import GitHubFailed
from ciharness.github.client import Client, Refused
from ciharness.github.names import BUILD_WORKFLOW, REQUIRED_STATUS, RULESET_FILE, WAKE_WORKFLOW
from ciharness.github.policy import vendor_cli
from ciharness.messages import message
from ciharness.model.policy import Policy

IMPORT_RULESET = (
    f"Import {RULESET_FILE} under Settings → Rules → Rulesets → New ruleset. "
    "If you work alone, add yourself to its bypass list: nobody can approve their own pull request."
)

Fault = tuple[str, str] | None
"""The cause and the remedy."""


@dataclass(frozen=True)
class Diagnosis:
    subject: str
    verdict: Literal["ok", "fault", "unchecked"]
    cause: str = ""
    remedy: str = ""


def examine(client: Client, policy: Policy | None) -> Iterator[Diagnosis]:
    """Without a policy, what depends on it is left out."""
    checks: dict[str, Callable[[Client, Policy], Fault]]
    checks = {"workflows on GitHub": _workflows, "Actions may open pull requests": _pulls, "ruleset": _ruleset}
    checks |= {"secrets": _secrets, "reviewers": _reviewers} if policy else {}
    for subject, check in checks.items():
        try:
            fault = check(client, policy or Policy())
        except GitHubFailed as error:
            yield Diagnosis(subject, "unchecked", error.cause, "Use the token of one of the repository's admins.")
        else:
            yield Diagnosis(subject, "fault", *fault) if fault else Diagnosis(subject, "ok")


def _workflows(client: Client, _policy: Policy) -> Fault:
    states = client.read("list_workflows", lambda: {each.path: each.state for each in client.repo.get_workflows()})
    for name in (BUILD_WORKFLOW, WAKE_WORKFLOW):
        state = states.get(f".github/workflows/{name}")
        if state is None:
            return f"The default branch has no {name}.", "Commit what `ciharness init` wrote, and push it there."
        if state != "active":
            return f"{name} is not active: {state}.", "Enable it on the Actions tab."
    return None


def _pulls(client: Client, _policy: Policy) -> Fault:
    settings = client.read("show_the_settings", lambda: client.get("actions/permissions/workflow"))
    return (
        None
        if settings["can_approve_pull_request_reviews"]
        else ("The setting is off.", message("github.remedy.pulls"))
    )


def _ruleset(client: Client, _policy: Policy) -> Fault:
    rules = client.read(
        "show_the_rules",
        lambda: client.get(f"rules/branches/{quote(client.repo.default_branch, safe='')}", per_page=100),
    )
    parameters = [rule.get("parameters", {}) for rule in rules]
    required = [check["context"] for each in parameters for check in each.get("required_status_checks", [])]
    demands = {
        f"the status `{REQUIRED_STATUS}`": REQUIRED_STATUS in required,
        "a review": any(each.get("required_approving_review_count") for each in parameters),
        "that stale approvals are dismissed": any(each.get("dismiss_stale_reviews_on_push") for each in parameters),
    }
    missing = [demand for demand, met in demands.items() if not met]
    return (f"No ruleset requires {', or '.join(missing)}.", IMPORT_RULESET) if missing else None


def _secrets(client: Client, policy: Policy) -> Fault:
    cli = vendor_cli(policy)
    if not cli:
        return None
    own = client.read("list_secrets", lambda: {secret.name for secret in client.repo.get_secrets()})
    if own.isdisjoint(cli.key_variables) and _shared_secrets(client).isdisjoint(cli.key_variables):
        cause = f"No secret is named {' or '.join(cli.key_variables)}."
        return cause, "Add one under Settings → Secrets and variables → Actions."
    return None


def _shared_secrets(client: Client) -> set[str]:
    try:
        answer = client.read("list_secrets", lambda: client.get("actions/organization-secrets", per_page=100))
    except Refused as refusal:
        # A person's repository has no organisation to ask about.
        if refusal.status not in (HTTPStatus.NOT_FOUND, HTTPStatus.UNPROCESSABLE_ENTITY):
            raise
        return set()
    return {secret["name"] for secret in answer["secrets"]}


def _reviewers(client: Client, policy: Policy) -> Fault:
    # GitHub answers 404 both for an unknown person and to a token that cannot see the repository.
    client.read("show_the_repository", lambda: client.repo.default_branch)
    wrong = [login for login in policy.reviewers if not client.is_writer(login.removeprefix("@"))]
    remedy = "Give them write access, or take them out of `reviewers`. A team cannot be asked; use CODEOWNERS."
    return (f"Not a person with write access: {', '.join(wrong)}.", remedy) if wrong else None
