"""The words for a halt, a ruling, a feature's stage and the cost. Comments, reports and the terminal share them."""

from dataclasses import dataclass
from typing import Any

from ciharness.flow.schedule import feature_stage
from ciharness.messages import catalogue, localise
from ciharness.model.ruling import RulingRecord
from ciharness.model.state import BuildState, Halt, HaltKind
from ciharness.model.work_item import Feature

COMMANDS = {
    **dict.fromkeys(
        ("retry", "start", "assume", "continue", "double", "adopt", "allow", "judge", "discard", "leave"),
        "approve {halt}",
    ),
    **dict.fromkeys(("changes", "replan"), "request-changes {halt} <text>"),
    "waive": "waive <id> <reason>",
    "amend": "amend <text>",
    "budget": "budget <dollars>",
    "stop": "stop",
}

CHOICES: dict[HaltKind, tuple[str, ...]] = {
    "questions": ("amend", "assume"),
    "plan-approval": ("start", "replan", "amend"),
    "plan-edit": ("discard", "amend"),
    "failures": ("retry", "changes"),
    "auth": ("retry",),
    "usage-limit": ("retry",),
    "unpriced": ("retry",),
    "handbacks": ("retry", "changes"),
    "test-fixes": ("retry", "changes"),
    "review-rounds": ("continue", "changes"),
    "gate-rounds": ("retry", "changes", "waive"),
    "no-file": ("retry", "changes", "waive"),
    "dispute": ("waive", "retry", "changes"),
    "environment": ("retry", "changes", "waive"),
    "build-failed": ("retry", "changes"),
    "guard": ("mend",),
    "sweeps": ("retry", "changes", "waive"),
    "rejections": ("retry", "changes", "amend"),
    "money": ("budget",),
    "budget": ("double",),
    "rewritten": ("adopt",),
    "loosened": ("allow", "revert"),
    "claims": ("retry",),
    "no-scenario": ("judge", "changes", "amend"),
    "stuck": ("changes", "amend"),
    "conversation": ("respond", "leave", "changes", "amend"),
}


@dataclass(frozen=True)
class HaltText:
    title: str
    cause: str
    evidence: str
    """Written by agents and apps: show it as text."""
    choices: list[str]
    """Markdown."""


def describe_halt(state: BuildState, halt: Halt, prefix: str = "/ciharness") -> HaltText:
    words = _words(state)
    stage, colon = words["stage"].get(halt.stage, halt.stage), catalogue(state.language)["github"]["colon"]
    place = dict.fromkeys(filter(None, [halt.subject or words["whole_build"], stage]))
    choices = [
        f"`{prefix} {COMMANDS[name].format(halt=halt.id)}`{colon}{words['choice'][name]}"
        if name in COMMANDS
        else words["choice"][name]
        for name in (*CHOICES[halt.kind], "stop")
    ]
    return HaltText(
        f"{halt.id}{colon}{' / '.join(place)}",
        words["cause"][halt.kind],
        localise(halt.detail, state.language),
        choices,
    )


def title_of(state: BuildState, feature: Feature) -> str:
    """The app file, from which earlier features are known, holds no titles."""
    if not feature.inherited:
        return feature.title
    return str(_words(state)["report"]["whole_app" if feature.crawled else "inherited"])


def stage_name(state: BuildState, feature: Feature) -> str:
    if any(halt.subject == feature.id for halt in state.open_halts):
        return "halted"
    if feature.done:
        return "accepted" if feature.passes else "done"
    running = state.claim and any(job.subject == feature.id for job in state.claim.jobs)
    return (feature_stage(state, feature) if feature.specified or running else None) or "waiting"


def stage_of(state: BuildState, feature: Feature) -> str:
    return str(_words(state)["stage"][stage_name(state, feature)])


def cost_text(state: BuildState, feature: Feature | None = None) -> str:
    spent = state.spent
    if feature:
        cost, unknown, runs = feature.cost_usd, feature.calls_without_cost, feature.calls
    else:
        cost, unknown, runs = spent.cost_usd, spent.runs_without_cost, spent.runs
    if not unknown:
        return f"${cost:.2f}"
    return str(_words(state)["cost_partly_known" if cost else "unknown"].format(cost=cost, unknown=unknown, runs=runs))


def tokens_text(state: BuildState) -> str:
    spent = state.spent
    if not spent.runs_without_tokens:
        return f"{spent.tokens:,}"
    text = _words(state)["tokens_partly_known" if spent.tokens else "unknown"]
    return str(text.format(tokens=spent.tokens, unknown=spent.runs_without_tokens, runs=spent.runs))


def effect_text(state: BuildState, record: RulingRecord) -> str:
    """Our own words only. For an invalid command, `record.text` has the cause."""
    return str(_words(state)["effect"][record.effect])


def _words(state: BuildState) -> Any:
    return catalogue(state.language)["build"]
