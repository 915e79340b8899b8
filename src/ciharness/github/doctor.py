"""What `doctor` asks GitHub about a repository."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from http import HTTPStatus
from pathlib import Path
from typing import Literal
from urllib.parse import quote, urlsplit

from ciharness.agents.choice import secrets_for
from ciharness.errors import BadInput, GitHubFailed
from ciharness.github.client import Client, Patience, Refused
from ciharness.github.names import BUILD_WORKFLOW, REQUIRED_STATUS, RULESET_FILE, WAKE_WORKFLOW
from ciharness.github.policy import vendor_cli
from ciharness.github.setup import ActionSource, origin_of, project_at
from ciharness.messages import message
from ciharness.model.policy import Policy
from ciharness.system.secrets import CUSTOM_HEADERS

IMPORT_RULESET = message("repository.import_ruleset", file=RULESET_FILE)
NO_RULESETS = message("repository.no_rulesets")

Health = Literal["ok", "fault", "note", "unchecked"]
"""A note is a lack that stops no build on GitHub."""
CauseAndRemedy = tuple[str, str] | None
"""The cause and the remedy."""


@dataclass(frozen=True)
class Diagnosis:
    subject: str
    verdict: Health
    cause: str = ""
    remedy: str = ""


def client_for(root: Path) -> Client:
    """Of the repository that this is a clone of, with the user's token."""
    host = urlsplit(os.environ.get("GITHUB_SERVER_URL", "https://github.com")).netloc
    project, token = project_at(origin_of(root), host), os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN")
    if not project:
        raise BadInput(message("commands.foreign_origin", host=host))
    if not token:
        raise BadInput(message("commands.no_token"), message("commands.give_token"))
    api_url = os.environ.get("GITHUB_API_URL", "https://api.github.com")
    return Client(token.strip(), api_url, project, Patience(timeout=10, pauses=()))


def examine(client: Client, policy: Policy | None, source: ActionSource | None) -> Iterator[Diagnosis]:
    """Without a policy or a source, what depends on it is left out."""
    checks: dict[str, Callable[[], CauseAndRemedy]] = {
        message("repository.workflows"): partial(_workflows, client),
        **({message("repository.access"): partial(_access, client, source)} if source else {}),
        message("repository.pulls"): partial(pulls_fault, client),
        message("repository.ruleset"): partial(_ruleset, client),
    }
    if policy:
        checks |= {
            message("repository.secrets"): partial(secrets_fault, client, policy),
            message("repository.reviewers"): partial(_reviewers, client, policy),
        }
    for subject, check in checks.items():
        try:
            fault = check()
        except GitHubFailed as error:
            if isinstance(error, Refused) and error.needs_a_paid_plan:
                yield Diagnosis(subject, "note", NO_RULESETS)
            else:
                yield Diagnosis(subject, "unchecked", error.cause, message("repository.use_admin"))
        else:
            yield Diagnosis(subject, "fault", *fault) if fault else Diagnosis(subject, "ok")


# Tokens that last an hour come from OIDC, and the caller passes no secret of their names.
NO_STORED_KEYS = (CUSTOM_HEADERS, "CIHARNESS_VERTEX_TOKEN", "ANTHROPIC_FOUNDRY_AUTH_TOKEN")


def keys_for(policy: Policy) -> list[str]:
    """The secrets of which one must be there. None, where the agent may do without."""
    own_sign_in = policy.oidc or any(name.startswith("CLAUDE_CODE_SKIP_") for name in policy.agent_env)
    return [
        name for name in secrets_for(policy) if name not in NO_STORED_KEYS and vendor_cli(policy) and not own_sign_in
    ]


def usual_key(policy: Policy) -> str:
    return max(keys_for(policy), key=lambda name: name.endswith("_API_KEY"))


def _access(client: Client, source: ActionSource) -> CauseAndRemedy:
    copy = client.api.get_repo(source.project)
    if source.project.lower() == f"{client.owner}/{client.name}".lower():
        return None
    if not client.read("show_the_repository", lambda: copy.private):
        return None
    if not client.read("show_the_repository", lambda: client.repo.private):
        return message("repository.private", project=source.project), message("repository.use_public")
    ask = partial(client.api.requester.requestJsonAndCheck, "GET", f"{copy.url}/actions/permissions/access")
    if client.read("show_the_settings", ask)[1]["access_level"] == "none":
        return (
            message("repository.unshared", project=source.project),
            message("repository.share"),
        )
    return None


def _workflows(client: Client) -> CauseAndRemedy:
    states = client.read("list_workflows", lambda: {each.path: each.state for each in client.repo.get_workflows()})
    for name in (BUILD_WORKFLOW, WAKE_WORKFLOW):
        state = states.get(f".github/workflows/{name}")
        if state is None:
            return message("repository.no_workflow", name=name), message("repository.push")
        if state != "active":
            return message("repository.inactive", name=name, state=state), message("repository.enable")
    return None


def pulls_fault(client: Client) -> CauseAndRemedy:
    settings = client.read("show_the_settings", lambda: client.get("actions/permissions/workflow"))
    return (
        None
        if settings["can_approve_pull_request_reviews"]
        else (message("repository.off"), message("github.remedy.pulls"))
    )


def _ruleset(client: Client) -> CauseAndRemedy:
    rules = client.read(
        "show_the_rules",
        lambda: client.get(f"rules/branches/{quote(client.repo.default_branch, safe='')}", per_page=100),
    )
    parameters = [rule.get("parameters", {}) for rule in rules]
    required = [check["context"] for each in parameters for check in each.get("required_status_checks", [])]
    demands = {
        message("repository.demand_status", status=REQUIRED_STATUS): REQUIRED_STATUS in required,
        message("repository.demand_review"): any(each.get("required_approving_review_count") for each in parameters),
        message("repository.demand_fresh"): any(each.get("dismiss_stale_reviews_on_push") for each in parameters),
    }
    missing = [demand for demand, met in demands.items() if not met]
    if not missing:
        return None
    any_of_them = reduce(lambda one, other: message("repository.or", one=one, other=other), missing)
    return message("repository.no_rule", demands=any_of_them), IMPORT_RULESET


def secrets_fault(client: Client, policy: Policy) -> CauseAndRemedy:
    keys = keys_for(policy)
    if not keys:
        return None
    own = client.read("list_secrets", lambda: {secret.name for secret in client.repo.get_secrets()})
    if own.isdisjoint(keys) and _shared_secrets(client).isdisjoint(keys):
        cause = message(
            "repository.no_secret",
            names=reduce(lambda one, other: message("repository.either", one=one, other=other), keys),
        )
        return cause, message("repository.add_secret")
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


def _reviewers(client: Client, policy: Policy) -> CauseAndRemedy:
    # GitHub answers 404 both for an unknown person and to a token that cannot see the repository.
    client.read("show_the_repository", lambda: client.repo.default_branch)
    wrong = [login for login in policy.reviewers if not client.is_writer(login.removeprefix("@"))]
    remedy = message("repository.give_access")
    return (message("repository.no_writer", names=wrong), remedy) if wrong else None
