"""The first state of a build."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from ciharness.errors import BadInput
from ciharness.flow.baseline import FINISHED
from ciharness.messages import Language, message
from ciharness.model.policy import Policy
from ciharness.model.proof import TrackedScenario
from ciharness.model.state import BUILD_ITEMS, BuildState, Layout
from ciharness.model.work_item import Feature, Snapshot

MAX_REQUIREMENT_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Ground:
    """What the repository holds when a build starts."""

    base: str
    base_commit: str
    head: Snapshot
    layout: Layout = field(default_factory=Layout)
    earlier_ids: list[str] = field(default_factory=list)
    gated_sources: dict[str, list[str]] = field(default_factory=dict)
    """The features of the app file, with the sources that each owns."""
    has_app: bool = False
    scenarios: dict[str, TrackedScenario] = field(default_factory=dict)


def clean_requirement(text: str) -> str:
    """The same words give the same requirement, however the editor saved them."""
    size = len(text.encode(errors="replace"))
    if size > MAX_REQUIREMENT_BYTES:
        raise BadInput(message("flow.start.too_large", size=size), message("flow.start.too_large_next"))
    cleaned = "\n".join(line.rstrip() for line in text.lstrip("\ufeff").splitlines()).strip()
    if not cleaned:
        raise BadInput(message("flow.start.empty"), message("flow.start.empty_next"))
    return re.sub(r"\n{3,}", "\n\n", cleaned)


def language_of(text: str) -> Language:
    han = len(re.findall(r"[\u4e00-\u9fff]", text))
    has_kana = re.search(r"[\u3040-\u30ff]", text)
    return "zh" if han > len(re.findall(r"[A-Za-z]+", text)) and not has_kana else "en"


def first_state(build: str, requirement: str, policy: Policy, ground: Ground, now: datetime) -> BuildState:
    requirement = clean_requirement(requirement)
    if reserved := sorted(ground.gated_sources.keys() & set(BUILD_ITEMS)):
        raise BadInput(message("flow.start.reserved", name=reserved[0]), message("flow.start.reserved_next"))
    return BuildState(
        build=build,
        requirement=requirement,
        language=policy.language or language_of(requirement),
        base=ground.base,
        base_commit=ground.base_commit,
        head=ground.head,
        at=now,
        stack=policy.stack,
        parallel=policy.parallel,
        approve_plan=policy.approve_plan,
        budgets=policy.budgets.model_copy(),
        layout=ground.layout,
        with_scenarios=True,
        replayed=policy.agent == "replay" and policy.agent_command is None,
        extends_app=ground.has_app,
        scenarios=ground.scenarios,
        earlier_ids=sorted(
            {*ground.earlier_ids, *ground.gated_sources, *(each.scenario.feature for each in ground.scenarios.values())}
        ),
        features={
            name: Feature.model_validate({"id": name, "sources": sources, **FINISHED})
            for name, sources in ground.gated_sources.items()
        },
    )
