"""Who a token is, and what it may do."""

from dataclasses import dataclass

from tests.support.github.refusal import Refusal

BOT = "github-actions[bot]"
ROLES = ("none", "read", "triage", "write", "maintain", "admin")
LEVELS = ("none", "read", "write")
SCOPES = (
    *("actions", "artifact-metadata", "attestations", "checks", "contents", "deployments", "discussions", "id-token"),
    *("issues", "models", "packages", "pages", "pull-requests", "repository-projects", "security-events", "statuses"),
)


@dataclass
class Token:
    login: str
    permissions: dict[str, str] | None = None
    """Scope to level for a workflow's token; None for a person's, which has that person's role."""

    @property
    def of_workflow(self):
        return self.permissions is not None

    def grants(self, need):
        scope, level = need.split(":")
        held = "read" if scope == "metadata" else self.permissions.get(scope, "none")
        return LEVELS.index(held) >= LEVELS.index(level)


def has_role(hub, login, role):
    return ROLES.index(hub.role(login)) >= ROLES.index(role)


def authorise(hub, token, needs, role=None):
    """`needs` is like "issues:write|pull-requests:write". A person needs `role`, by default the level named.

    A workflow's token must hold even the read scopes, as in a private repository.
    """
    if token.of_workflow:
        if not any(token.grants(need) for need in needs.split("|")):
            raise Refusal(403, "Resource not accessible by integration")
    elif not has_role(hub, token.login, "read"):
        raise Refusal(404, "Not Found")
    elif not has_role(hub, token.login, role or needs.rpartition(":")[2]):
        raise Refusal(403, "Resource not accessible by personal access token")
