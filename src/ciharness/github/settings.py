"""The settings on GitHub that `init` makes with an admin's token."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from ciharness.github import doctor
from ciharness.github.client import Client, Refused
from ciharness.github.names import START_LABEL
from ciharness.github.setup import TEMPLATES
from ciharness.messages import message
from ciharness.model.policy import Policy
from ciharness.system.secrets import model_keys

RepositorySetting = Literal["pulls", "label", "ruleset", "secret"]
# Without it the admin could not push what `init` wrote, nor merge when working alone.
ADMINS_BYPASS = {"actor_type": "RepositoryRole", "actor_id": 5, "bypass_mode": "always"}


@dataclass(frozen=True)
class SetupStep:
    setting: RepositorySetting
    words: str
    make: Callable[[], object] | None = None
    """None where there is nothing that could be changed, and `words` says why."""


def is_admin(client: Client) -> bool:
    return client.read("show_the_repository", lambda: bool(client.repo.permissions and client.repo.permissions.admin))


def steps(client: Client, policy: Policy, ask_for_key: Callable[[str], str] | None) -> Iterator[SetupStep]:
    """It only reads. What is there already is never replaced. A setting that it cannot make gets no step."""
    if doctor.pulls_fault(client):
        yield SetupStep("pulls", message("repository.allow_pulls"), partial(_allow_pulls, client))
    else:
        yield SetupStep("pulls", message("repository.has_pulls"))
    if START_LABEL in client.read("list_labels", lambda: [label.name.lower() for label in client.repo.get_labels()]):
        yield SetupStep("label", message("repository.has_label", name=START_LABEL))
    else:
        create = partial(client.repo.create_label, START_LABEL, "1f883d", "Build this with ciharness")
        yield SetupStep(
            "label", message("repository.make_label", name=START_LABEL), partial(client.write, "create_a_label", create)
        )
    yield _ruleset(client)
    yield from _secret(client, policy, ask_for_key)


def _allow_pulls(client: Client) -> None:
    path = "actions/permissions/workflow"
    # The token's default permissions share this route, and must stay as they are.
    default = client.read("show_the_settings", lambda: client.get(path))["default_workflow_permissions"]
    wanted = {"default_workflow_permissions": default, "can_approve_pull_request_reviews": True}
    client.write("change_the_settings", lambda: client.send("PUT", path, wanted))


def _ruleset(client: Client) -> SetupStep:
    ruleset = json.loads((TEMPLATES / "ruleset.json").read_bytes()) | {"bypass_actors": [ADMINS_BYPASS]}
    try:
        present = client.read("list_rulesets", lambda: client.get("rulesets", per_page=100))
    except Refused as refusal:
        if not refusal.needs_a_paid_plan:
            raise
        return SetupStep("ruleset", doctor.NO_RULESETS)
    if ruleset["name"] in [each["name"] for each in present]:
        return SetupStep("ruleset", message("repository.has_ruleset", name=ruleset["name"]))
    words = message("repository.make_ruleset", name=ruleset["name"])
    return SetupStep(
        "ruleset", words, lambda: client.write("create_a_ruleset", partial(client.send, "POST", "rulesets", ruleset))
    )


def _secret(client: Client, policy: Policy, ask_for_key: Callable[[str], str] | None) -> Iterator[SetupStep]:
    def store(name: str, value: str) -> None:
        client.write("set_a_secret", lambda: client.repo.create_secret(name, value))

    wanted, at_hand = doctor.keys_for(policy), model_keys()
    if not doctor.secrets_fault(client, policy):
        yield SetupStep("secret", message("repository.has_secret") if wanted else message("repository.needs_no_secret"))
    elif name := next((name for name in wanted if name in at_hand), None):
        words = message("repository.store_secret", name=name)
        yield SetupStep("secret", words, partial(store, name, at_hand[name]))
    elif ask_for_key:
        usual = doctor.usual_key(policy)
        yield SetupStep(
            "secret", message("repository.ask_secret", name=usual), lambda: store(usual, ask_for_key(usual))
        )
