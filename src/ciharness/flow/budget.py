"""The build's caps on money, tokens, agent calls and waves."""

from ciharness.flow.work_items import halt
from ciharness.messages import message
from ciharness.model.agent_call import Allowance, Usage
from ciharness.model.job import Job
from ciharness.model.state import BuildState
from ciharness.model.work_item import WorkItem

# A result may report any amount, and a sum that overflows could not be stored.
LARGEST_CHARGE = 10**12


def afford(state: BuildState, jobs: list[Job]) -> list[Job]:
    """The jobs that the caps leave room for. The agents of a wave share what is left."""
    caps, spent = state.budgets, state.spent
    if state.wave >= caps.waves:
        return []
    money, tokens = caps.cost_usd - spent.cost_usd, caps.tokens - spent.tokens
    room = min(caps.runs - spent.runs, tokens) if money > 0 else 0
    calls = [job for job in jobs if job.role][: max(room, 0)]
    share = Allowance(cost_usd=money / len(calls), tokens=tokens // len(calls)) if calls else None
    return [job for job in jobs if not job.role] + [job.model_copy(update={"allowance": share}) for job in calls]


def charge(state: BuildState, item: WorkItem, usage: Usage) -> None:
    """The run itself was counted when it was claimed."""
    item.calls += 1
    if usage.cost_usd is None:
        state.spent.runs_without_cost += 1
        item.calls_without_cost += 1
    else:
        state.spent.cost_usd += min(usage.cost_usd, LARGEST_CHARGE)
        item.cost_usd += min(usage.cost_usd, LARGEST_CHARGE)
    if usage.tokens is None:
        state.spent.runs_without_tokens += 1
    else:
        state.spent.tokens += min(usage.tokens, LARGEST_CHARGE)


def halt_for_budget(state: BuildState, job: Job | None = None, usage: Usage | None = None) -> None:
    """Nothing more is affordable, or `job` was stopped at its share."""
    caps, spent = state.budgets, state.spent
    out_of_tokens = bool(job and job.allowance and usage and (usage.tokens or 0) >= job.allowance.tokens)
    if spent.cost_usd >= caps.cost_usd or (job and not out_of_tokens):
        halt(state, "money", None, f"${spent.cost_usd:.2f} / ${caps.cost_usd:.2f}", job)
    else:
        runs, tokens = f"{spent.runs} / {caps.runs}", f"{spent.tokens} / {caps.tokens}"
        figures = message("flow.budget", runs=runs, tokens=tokens, waves=f"{state.wave} / {caps.waves}")
        halt(state, "budget", None, figures, job)


def extend(state: BuildState, *, call_stopped: bool) -> None:
    """Double each cap that was reached, but never the one on money."""
    caps, spent = state.budgets, state.spent
    if spent.runs >= caps.runs:
        caps.runs *= 2
    if spent.tokens >= caps.tokens or call_stopped:
        caps.tokens = max(caps.tokens, spent.tokens) * 2
    if state.wave >= caps.waves:
        caps.waves *= 2
