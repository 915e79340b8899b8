"""Collects what the gate learns of one feature, and turns it into the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import get_args

from ciharness.gate.checks.faults import Fault
from ciharness.gate.locate import Place
from ciharness.messages import message
from ciharness.model.app_file import Waiver
from ciharness.model.verdict import Control, Coverage, EnvError, Finding, Gap, SoftKind, Verdict, stable_id

WEIGHT = ("not-driven", "inconclusive", "alive", "dead")
"""Of two verdicts on one control, as from a form's use to create and to edit, the weightier stands."""


def finding_id(route: str, fault: Fault) -> str:
    return stable_id(fault.kind, fault.route or route, fault.identity[1])


MOST_UNLISTED = 50


def _cause(fault: Fault, place: Place) -> tuple[object, ...]:
    """What findings share that one fix would end, such as those of a header that every route has. Empty if unknown."""
    if fault.kind == "js-error":
        return (fault.kind, fault.actual, place.file, place.line) if place.line else ()
    if fault.kind not in ("dead-control", "broken-link") or not (control := fault.control):
        return ()
    return fault.kind, fault.actual, place.file, place.line, control.label, control.slot


@dataclass
class Collector:
    feature: str
    routes_planned: int
    waivers: Sequence[Waiver] = ()
    routes_reached: int = 0
    findings: dict[str, Finding] = field(default_factory=dict)
    controls: dict[tuple[str, str], Control] = field(default_factory=dict)
    gaps: dict[str, Gap] = field(default_factory=dict)
    screenshots: dict[str, str] = field(default_factory=dict)
    unlisted: set[str] = field(default_factory=set)
    env_error: EnvError | None = None
    _causes: set[tuple[object, ...]] = field(default_factory=set)
    _repeats: set[str] = field(default_factory=set)
    """The ids of findings that were left out, because another has the same cause."""

    def has(self, route: str, fault: Fault) -> bool:
        identifier = finding_id(route, fault)
        return identifier in self.findings or identifier in self._repeats

    def add_finding(
        self, route: str, fault: Fault, place: Place, steps: Sequence[str] = (), screenshot: str | None = None
    ) -> None:
        identifier, control = finding_id(route, fault), fault.control
        # A waived finding stands for no other: that its cause is the same is only likely.
        if (cause := _cause(fault, place)) and not self._is_waived(identifier):
            if cause in self._causes:
                self._repeats.add(identifier)
                return
            self._causes.add(cause)
        self.findings[identifier] = Finding(
            id=identifier,
            kind=fault.kind,
            severity="soft" if fault.kind in get_args(SoftKind) else "hard",
            route=fault.route or route,
            selector=control.selector if control else place.selector,
            name=control.label if control else fault.subject if fault.subject != "load" else None,
            file=place.file,
            line=place.line,
            expected=fault.expected,
            actual=fault.actual,
            waived=self._is_waived(identifier),
            steps=list(steps),
            screenshot=screenshot,
            side=fault.side,
        )

    def add_control(self, control: Control, identity: str) -> None:
        """Controls that share a selector, as the “OK” of two dialogs do, differ in `identity`."""
        key = control.route, identity
        known = self.controls.get(key)
        if known is None or WEIGHT.index(control.verdict) > WEIGHT.index(known.verdict):
            self.controls[key] = control

    def add_gap(
        self, sort: str, reason: str, route: str, selector: str | None = None, *, blocking: bool = False
    ) -> None:
        """`sort` goes into the id, which must not change with the wording of the reason."""
        identifier = stable_id("gap", sort, route, selector or "")
        waived = self._is_waived(identifier)
        gap = Gap(id=identifier, reason=reason, route=route, selector=selector, blocking=blocking, waived=waived)
        self.gaps.setdefault(identifier, gap)

    def verdict(self, seconds: float) -> Verdict:
        for control in self.controls.values():
            if control.verdict == "not-driven":
                self.add_gap(
                    "control",
                    message("explore.gap.not_driven", name=control.name, why=control.detail),
                    control.route,
                    control.selector,
                )
        coverage = Coverage(
            routes_planned=self.routes_planned,
            routes_reached=self.routes_reached,
            gaps=list(self.gaps.values()),
            unlisted=sorted(self.unlisted)[:MOST_UNLISTED],
        )
        verdict = Verdict(
            feature=self.feature,
            status="blocked",
            findings=list(self.findings.values()),
            controls=list(self.controls.values()),
            coverage=coverage,
            env_error=self.env_error,
            screenshots=self.screenshots,
            seconds=round(seconds, 2),
        )
        return verdict.model_copy(update={"status": verdict.earned_status})

    def _is_waived(self, identifier: str) -> bool:
        return any(waiver.id == identifier for waiver in self.waivers)
