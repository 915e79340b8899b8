"""Where Claude Code finds its model: at Anthropic or a gateway, on Bedrock, on Vertex or on Foundry."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ciharness.agents.model_access import ModelService, model_access
from ciharness.errors import BadInput
from ciharness.messages import message
from ciharness.model.policy import Policy
from ciharness.system.secrets import CUSTOM_HEADERS, custom_headers, model_keys

ANTHROPIC_URL = "https://api.anthropic.com"
VERTEX_TOKEN = "CIHARNESS_VERTEX_TOKEN"
Settings = Mapping[str, str]
# Of the user's environment, what says which model is meant and where. None of it is secret.
SETTING_NAMES = (
    *("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_SKIP_*_AUTH"),
    *("AWS_REGION", "CLOUD_ML_REGION", "ANTHROPIC_VERTEX_PROJECT_ID", "ANTHROPIC_FOUNDRY_RESOURCE"),
    *("ANTHROPIC_*BASE_URL", "ANTHROPIC_DEFAULT_*_MODEL"),
)


@dataclass(frozen=True)
class Provider:
    url_variable: str
    usual_url: Callable[[Settings], str]
    key_variables: tuple[str, ...]
    """The first that is set is used."""
    paths: str = ""


def _vertex_url(settings: Settings) -> str:
    region = settings["CLOUD_ML_REGION"]
    if region in ("us", "eu"):
        return f"https://aiplatform.{region}.rep.googleapis.com/v1"
    return f"https://{'' if region == 'global' else f'{region}-'}aiplatform.googleapis.com/v1"


ANTHROPIC = Provider(
    "ANTHROPIC_BASE_URL",
    lambda _: ANTHROPIC_URL,
    ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"),
)
CLOUDS = {
    "BEDROCK": Provider(
        "ANTHROPIC_BEDROCK_BASE_URL",
        lambda settings: f"https://bedrock-runtime.{settings['AWS_REGION']}.amazonaws.com",
        ("AWS_BEARER_TOKEN_BEDROCK",),
    ),
    "VERTEX": Provider("ANTHROPIC_VERTEX_BASE_URL", _vertex_url, (VERTEX_TOKEN,), "/publishers/anthropic/models/"),
    "FOUNDRY": Provider(
        "ANTHROPIC_FOUNDRY_BASE_URL",
        lambda settings: f"https://{settings['ANTHROPIC_FOUNDRY_RESOURCE']}.services.ai.azure.com/anthropic",
        ("ANTHROPIC_FOUNDRY_AUTH_TOKEN", "ANTHROPIC_FOUNDRY_API_KEY"),
    ),
}


def provider_of(policy: Policy) -> Provider:
    settings = _settings(policy)
    chosen = (name for name in CLOUDS if settings.get(f"CLAUDE_CODE_USE_{name}", "").lower() in ("1", "true", "yes"))
    return CLOUDS.get(next(chosen, ""), ANTHROPIC)


def service_of(policy: Policy) -> ModelService:
    provider, settings, keys = provider_of(policy), _settings(policy), model_keys()
    try:
        url = (policy.base_url or settings.get(provider.url_variable) or provider.usual_url(settings)).rstrip("/")
    except KeyError as error:
        raise BadInput(message("provider.no_setting", name=error.args[0]), message("provider.set_it")) from None
    names = [name for name in provider.key_variables if name in keys][:1]
    # A gateway may do the cloud's signing itself, and know its callers by a header.
    if not names and (provider is ANTHROPIC or not any(name.startswith("CLAUDE_CODE_SKIP_") for name in settings)):
        cause = message("agents.program.no_key", program="claude")
        raise BadInput(cause, message("agents.program.set_key", names=provider.key_variables))
    return ModelService(
        url.removesuffix("/v1") if provider is ANTHROPIC else url, names, custom_headers(), provider.paths
    )


@contextmanager
def provider_variables(policy: Policy) -> Iterator[dict[str, str]]:
    provider, service = provider_of(policy), service_of(policy)
    # Claude Code refuses a Foundry resource beside an address.
    settings = {name: value for name, value in _settings(policy).items() if not name.endswith(("_URL", "_RESOURCE"))}
    with model_access(service, policy) as access:
        headers, keys = {} if access.swapped else dict(service.headers), dict(access.keys)
        if token := keys.pop(VERTEX_TOKEN, None):
            # Claude Code has no variable for a Google token, but sends any header.
            headers["Authorization"], settings["CLAUDE_CODE_SKIP_VERTEX_AUTH"] = f"Bearer {token}", "1"
        if headers:
            keys[CUSTOM_HEADERS] = "\n".join(f"{name}: {value}" for name, value in headers.items())
        yield settings | keys | ({} if access.url == ANTHROPIC_URL else {provider.url_variable: access.url})


def _settings(policy: Policy) -> dict[str, str]:
    own = {name: value for name, value in os.environ.items() if any(fnmatchcase(name, p) for p in SETTING_NAMES)}
    return {name: value for name, value in (own | policy.agent_env).items() if value}
