"""The proof as one page that needs no other file, and as a table in Markdown."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass

from ciharness.report.proof import Proof, ShownCriterion, ShownScenario, feature_pictures, media_type
from ciharness.report.rendering import render
from ciharness.scenarios.wording import Phase, phases, say_step

PROOF_PAGE = "proof.html"
MOST_REPLAY_BYTES = 20 * 1024 * 1024
"""Beyond this, a scenario shows only its last picture."""


@dataclass(frozen=True)
class _Line:
    phase: Phase
    text: str
    outcome: str
    """`held`, `stopped`, `skipped`, or empty where that is not known."""
    picture: str


@dataclass(frozen=True)
class _Section:
    quote: str
    left_out: str
    criteria: list[ShownCriterion]
    repeated: list[ShownCriterion]
    """Shown under an earlier sentence already."""


def proof_page(proof: Proof) -> str:
    room, lines = MOST_REPLAY_BYTES, {}
    for shown in sorted(proof.scenarios, key=lambda shown: shown.status == "passed"):
        lines[shown.scenario.id] = _lines(shown, whole=room > 0)
        room -= sum(len(line.picture) for line in lines[shown.scenario.id])
    pictures = {**feature_pictures(proof.scenarios), **proof.pictures}
    sections = _sections(proof)
    quoted = {criterion.id for section in sections for criterion in section.criteria}
    return render(
        "proof.html.j2",
        proof.language,
        proof=proof,
        sections=sections,
        unquoted=[criterion for criterion in proof.criteria if criterion.id not in quoted],
        lines=lines,
        pictures={name: _address(picture) for name, picture in pictures.items()},
    )


def proof_table(proof: Proof, pictures: Mapping[str, str], page: str, *, criteria: bool = True) -> str:
    """`pictures` and `page` are addresses. Without `criteria` it has a row a feature, and is short."""
    return render("proof.md.j2", proof.language, proof=proof, pictures=pictures, page=page, with_criteria=criteria)


def _address(picture: bytes | None) -> str:
    kind = media_type(picture) if picture else None
    return f"data:{kind};base64,{base64.b64encode(picture).decode()}" if picture and kind else ""


def _lines(shown: ShownScenario, *, whole: bool) -> list[_Line]:
    steps, result = shown.scenario.steps, shown.result
    names = dict(enumerate(result.replay, 1)) if result else {}
    stop = result.step if result and result.status != "passed" else None
    if result and stop:
        names[stop] = result.screenshot or ""
    last = max((number for number, name in names.items() if name), default=0)

    def outcome(number: int) -> str:
        if stop:
            return "held" if number < stop else "stopped" if number == stop else "skipped"
        return "held" if shown.status == "passed" else ""

    def picture(number: int) -> str:
        return _address(shown.picture(names.get(number))) if whole or number == last else ""

    numbered = enumerate(zip(phases(steps), steps, strict=True), 1)
    return [_Line(phase, say_step(step), outcome(number), picture(number)) for number, (phase, step) in numbered]


def _sections(proof: Proof) -> list[_Section]:
    known, seen, sections = {criterion.id: criterion for criterion in proof.criteria}, set(), []
    for quote in proof.quotes:
        cited = [known[name] for name in dict.fromkeys(quote.criteria) if name in known]
        fresh = [criterion for criterion in cited if criterion.id not in seen]
        sections.append(_Section(quote.text, quote.left_out or "", fresh, [c for c in cited if c.id in seen]))
        seen |= {criterion.id for criterion in fresh}
    return sections
