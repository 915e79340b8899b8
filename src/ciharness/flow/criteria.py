"""The plan's criteria, and how each one stands."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ciharness.model.proof import TrackedScenario
from ciharness.model.state import BuildState
from ciharness.model.work_item import Feature

Standing = Literal["proved", "failed", "judged", "open"]


@dataclass(frozen=True)
class Criterion:
    id: str
    feature: Feature
    text: str
    scenarios: list[TrackedScenario]
    """Those that are not withdrawn."""

    @property
    def standing(self) -> Standing:
        """`proved` by code, `failed` by code, `judged` met by a model, or still `open`."""
        statuses = {each.last_run.status if each.last_run else None for each in self.scenarios}
        if not statuses:
            return "judged" if self.feature.passes else "open"
        return "proved" if statuses == {"passed"} else "failed" if statuses - {"passed", None} else "open"


def criteria_of(features: Iterable[Feature]) -> dict[str, str]:
    return {f"{feature.id}.{n}": text for feature in features for n, text in enumerate(feature.criteria, start=1)}


def feature_of(criterion: str) -> str:
    return criterion.rpartition(".")[0]


def all_criteria(state: BuildState) -> list[Criterion]:
    live: dict[str | None, list[TrackedScenario]] = {}
    for tracked in state.scenarios.values():
        if tracked.live:
            live.setdefault(tracked.criterion, []).append(tracked)
    return [
        Criterion(name, feature, text, live.get(name, []))
        for feature in state.features.values()
        for name, text in criteria_of([feature]).items()
    ]
