"""What a response costs: by the policy's own prices, or else by the list that genai-prices maintains."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from ciharness.errors import BadInput
from ciharness.messages import Message, message
from ciharness.model.agent_call import Usage
from ciharness.model.policy import POLICY_FILE, Policy

MILLION = 1_000_000
SHORT_PROMPT = 100_000
# The list finds most providers by the model's name, but not Bedrock.
PROVIDERS = (None, "aws")


@dataclass(frozen=True)
class ResponseTokens:
    model: str
    input: int = 0
    """All of it, with what was read from the cache or written to it."""
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


def cost_of(policy: Policy, tokens: ResponseTokens) -> float | None:
    """One response at a time, since a long prompt may be in a dearer tier. None if the model has no price."""
    if price := policy.prices.get(tokens.model):
        cached = price.input if price.cached_input is None else price.cached_input
        fresh = max(tokens.input - tokens.cache_read, 0)
        return (fresh * price.input + tokens.cache_read * cached + tokens.output * price.output) / MILLION

    # Only a job that calls an agent has the package.
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=max(tokens.input, tokens.cache_read + tokens.cache_write),
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
    )
    for provider in PROVIDERS:
        with suppress(LookupError):
            return float(genai_prices.calc_price(usage, tokens.model, provider_id=provider).total_price)
    return None


def least_cost_of(policy: Policy, total: ResponseTokens) -> float | None:
    """Of several responses whose sizes are not known: as if none had been long enough for a dearer tier."""
    parts = total.input // SHORT_PROMPT + 1
    counts = (total.input, total.output, total.cache_read, total.cache_write)
    cost = cost_of(policy, ResponseTokens(total.model, *(count // parts for count in counts)))
    return cost and cost * parts


class Meter:
    """Adds up a call's responses. A response that is reported again replaces its earlier figures."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.unpriced: str | None = None
        """A model that answered, and has no price."""
        self._responses: dict[str, tuple[int, float | None]] = {}

    def take(self, response: str, tokens: ResponseTokens) -> None:
        cost = cost_of(self.policy, tokens)
        self._responses[response] = (tokens.input + tokens.output, cost)
        if cost is None:
            self.unpriced = tokens.model

    @property
    def usage(self) -> Usage:
        tokens = sum(count for count, _ in self._responses.values())
        costs = [cost for _, cost in self._responses.values() if cost is not None]
        # A service that reports no usage comes through as zeros.
        return Usage(cost_usd=sum(costs) if costs else None, tokens=tokens) if tokens else Usage()


def require_prices(policy: Policy, models: Iterable[str]) -> None:
    if caps_tokens(policy):
        return
    for model in sorted(models):
        if cost_of(policy, ResponseTokens(model)) is None:
            raise BadInput(message("agents.unpriced", model=model), ask_for_price(model))


def caps_tokens(policy: Policy) -> bool:
    """Whether the user chose a cap on tokens. The default one is too high to stand in for a cap on money."""
    return "tokens" in policy.budgets.model_fields_set


def ask_for_price(model: str) -> Message:
    return message("agents.give_price", model=model, file=POLICY_FILE)
