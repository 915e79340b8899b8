"""What the proof page shows: from the requirement's sentences, through criteria and scenarios, to what was seen."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ciharness.flow.criteria import Standing
from ciharness.messages import Language, Message, joined, message
from ciharness.model.proof import Quote
from ciharness.model.scenario import Scenario
from ciharness.model.scenario_result import ScenarioResult, ScenarioStatus

MOST_PICTURE_BYTES = 2_000_000
MOST_TITLE_CHARS = 100
_SIGNATURES = {b"\x89PNG": "image/png", b"RIFF": "image/webp"}


@dataclass(frozen=True)
class ShownScenario:
    scenario: Scenario
    status: ScenarioStatus | None
    """None if it has not run."""
    result: ScenarioResult | None = None
    """The details, where they are at hand."""
    folder: Path | None = None
    """Holds the result's pictures."""

    def picture(self, name: str | None) -> bytes | None:
        """A job's result names the file, so it must prove to be a picture in the job's own folder."""
        if not (name and self.folder and name.isprintable()):
            return None
        path = self.folder / name
        if path.name != name or any(each.is_symlink() for each in (path, self.folder, self.folder.parent)):
            return None
        content = path.read_bytes() if path.is_file() and path.stat().st_size <= MOST_PICTURE_BYTES else b""
        return content if media_type(content) else None


@dataclass(frozen=True)
class ShownCriterion:
    id: str
    feature: str
    text: str
    standing: Standing
    scenarios: Sequence[ShownScenario] = ()
    reason: str = ""
    """Why no scenario states it."""


@dataclass
class Proof:
    title: str
    language: Language
    criteria: Sequence[ShownCriterion]
    features: Mapping[str, str]
    """Their titles, by id."""
    quotes: Sequence[Quote] = ()
    origin: str = ""
    """What it is the proof of: a build and its commit, say."""
    earlier: Sequence[ShownScenario] = ()
    """Those that belong to no criterion of this requirement."""
    pictures: Mapping[str, bytes] = field(default_factory=dict)
    """One for each feature that has a page."""
    unchecked: Sequence[str] = ()
    """Beside what the criteria and quotes themselves tell."""
    changes: Sequence[str] = ()
    running: Sequence[str] = ()
    """How to run the app."""

    @property
    def counts(self) -> Counter[Standing]:
        return Counter(criterion.standing for criterion in self.criteria)

    @property
    def left_out(self) -> list[Quote]:
        return [quote for quote in self.quotes if quote.left_out]

    @property
    def headline(self) -> Message:
        counts = self.counts
        parts = [message("proof.line.proved", count=counts["proved"], total=len(self.criteria))]
        parts += [message(f"proof.line.{name}", count=counts[name]) for name in ("failed", "open") if counts[name]]
        parts += [message("proof.line.judged", count=counts["judged"])] if self.quotes or counts["judged"] else []
        parts += [message("proof.line.left_out", count=len(self.left_out))] if self.quotes else []
        if broken := sum(shown.status in ("failed", "unbound") for shown in self.earlier):
            parts.append(message("proof.line.earlier", count=broken))
        return joined(parts, "commas")

    def of_feature(self, feature: str) -> list[ShownCriterion]:
        return [criterion for criterion in self.criteria if criterion.feature == feature]

    @property
    def scenarios(self) -> list[ShownScenario]:
        return [*(shown for criterion in self.criteria for shown in criterion.scenarios), *self.earlier]


def media_type(content: bytes) -> str | None:
    return _SIGNATURES.get(content[:4])


def standing_of(scenarios: Sequence[ShownScenario]) -> Standing:
    """Where no model judges, a criterion without a scenario stays open."""
    statuses = {shown.status for shown in scenarios}
    return "proved" if statuses == {"passed"} else "failed" if statuses - {"passed", None} else "open"


def feature_pictures(scenarios: Sequence[ShownScenario]) -> dict[str, bytes]:
    """Of the pages on which a feature's scenarios ended, the one that shows the most, and no refusal."""
    pictures: dict[str, bytes] = {}
    for shown in scenarios:
        frames = [name for name in shown.result.replay if name] if shown.result and shown.status == "passed" else []
        picture = shown.picture(frames[-1]) if frames and not shown.scenario.expects_refusal else None
        if picture and len(picture) > len(pictures.get(shown.scenario.feature, b"")):
            pictures[shown.scenario.feature] = picture
    return pictures


def criteria_by_covers(scenarios: Sequence[ShownScenario]) -> list[ShownCriterion]:
    """Without a plan, each sentence under `covers` is a criterion."""
    groups: dict[tuple[str, str], list[ShownScenario]] = {}
    for shown in scenarios:
        groups.setdefault((shown.scenario.feature, shown.scenario.covers), []).append(shown)
    numbers: Counter[str] = Counter()
    criteria = []
    for (feature, text), group in groups.items():
        numbers[feature] += 1
        criteria.append(ShownCriterion(f"{feature}.{numbers[feature]}", feature, text, standing_of(group), group))
    return criteria


def title_of(requirement: str) -> str:
    """Its heading, or else its first sentence."""
    line = re.split(r"\n|(?<=[。！？])|(?<=[.!?]) ", requirement.strip(), maxsplit=1)[0].strip("# ")
    return line if len(line) <= MOST_TITLE_CHARS else f"{line[: MOST_TITLE_CHARS - 1]}…"
