"""One route of one feature: how to open it, and how what is found there is written down."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path

from ciharness.browser import words
from ciharness.browser.addresses import matches
from ciharness.browser.selectors import has_testid
from ciharness.browser.session import Session
from ciharness.browser.snapshot import Observation, Widget
from ciharness.browser.source import Sources, marks_of
from ciharness.gate.attempt import ControlVerdict
from ciharness.gate.checks.faults import Fault
from ciharness.gate.checks.outside import missing_script, origin_of
from ciharness.gate.collector import Collector, finding_id
from ciharness.gate.locate import Locator
from ciharness.gate.site import Site
from ciharness.gate.site_map import Address
from ciharness.gate.spares import Spare
from ciharness.messages import clipped, message
from ciharness.model.app_file import Scope
from ciharness.model.paths import among
from ciharness.model.verdict import Control

TRACE = "trace.zip"
LOG_CHARS = 1200


@dataclass
class FeatureRun:
    """What all routes of a feature share."""

    id: str
    scope: Scope
    session: Session[Site]
    sources: Sources
    collector: Collector
    folder: Path
    progress: Callable[[str], None]
    shell_driven: set[str] = field(default_factory=set)
    """The keys of navigation that an earlier route had too."""
    duties: dict[str, bool] = field(default_factory=dict)
    """For each listed control that was driven, whether it was seen to do its duty or was accused."""
    found: dict[str, Address] = field(default_factory=dict)
    """The routes that a crawl has reached."""
    route_of: Callable[[str], str] | None = None
    """In a crawl, the route of an address."""
    text: str = ""
    """Everything that its pages showed."""


class Visit:
    def __init__(self, feature: FeatureRun, route: str, url: str, account: str | None) -> None:
        self.feature = feature
        self.route = route
        self.url = url
        self.account = account
        self.session = feature.session
        self.spare: Spare | None = feature.found[route].spare if route in feature.found else None
        self.locator = Locator(feature.session, feature.sources, feature.scope.sources)
        self.settled: set[str] = set()
        """The keys of controls that were found alive or dead."""
        self.is_huge = False
        """A trace would copy all of its rows at each step."""
        self.missed_scripts: list[str] = []
        """The stopped scripts for lack of which the page throws as it loads."""

    def again(self, *, url: str | None = None, account: str | None = None) -> "Visit":
        """The same route, for another record or another account."""
        other = copy(self)
        other.url, other.account = url or self.url, account or self.account
        return other

    async def open(self) -> Observation:
        return self._loaded(await self.session.open(self.url, self.account, arrange=self.spare))

    async def open_to_confirm(self) -> Observation:
        """In a fresh context, with restored data. The first confirmed finding keeps its trace."""
        trace = not (self.feature.folder / TRACE).exists() and not self.is_huge
        return self._loaded(
            await self.session.open(self.url, self.account, fresh=True, trace=trace, arrange=self.spare)
        )

    def _loaded(self, load: Observation) -> Observation:
        if self.spare:
            self.session.tab.steps.insert(0, message("results.step.spare", table=self.spare.table))
        self.is_huge = load.after.is_huge
        self.missed_scripts = [url for error in load.errors if (url := missing_script(error, load))]
        self.note_stopped(load)
        return load

    def note_stopped(self, seen: Observation) -> None:
        """Whatever the gate kept from the page is a gap."""
        for stopped in (exchange for exchange in seen.exchanges if exchange.stopped):
            origin, host = origin_of(stopped.url), stopped.url.split("/")[2]
            if self.session.tab.traffic.is_ours(stopped.url):
                self.gap("withheld", message("explore.gap.withheld"))
            elif origin in (allowed.rstrip("/") for allowed in self.session.site.app.allow_origins):
                self.gap(f"outside {host}", message("explore.gap.unreachable", origin=origin))
            elif stopped.is_call:
                self.gap(f"outside {host}", message("explore.gap.call", origin=origin))
            else:
                self.gap(f"{stopped.kind} {host}", message(f"explore.gap.{stopped.kind}", origin=origin))

    def is_foreign(self, widget: Widget) -> bool:
        """Whether the shell or another feature owns it. A shared component is owned by whoever uses it."""
        feature, scope = self.feature, self.feature.scope
        if self.session.site.saved_login and words.says(widget, words.LOGOUT):
            return True  # The gate could not log in again.
        if not scope.sources or any(has_testid(widget, duty.testid) for duty in scope.controls):
            return False
        theirs = [pattern for other in self.session.site.app.features.values() for pattern in other.sources]
        if chain := feature.sources.files(widget.files):
            is_stray = self._leads_off_the_plan(widget) and not any(among(file, theirs) for file in chain)
            return not (is_stray or any(among(file, scope.sources) for file in chain))
        marks = marks_of(widget)[:1]
        if not widget.testid or feature.sources.search(marks, feature.sources.owned(scope.sources)):
            return False
        return feature.sources.search(marks, feature.sources.owned(theirs)) is not None

    def _leads_off_the_plan(self, widget: Widget) -> bool:
        """A link to a declared route is proved when that route is opened. Any other has to be followed."""
        routes = (route for scope in self.session.site.app.features.values() for route in scope.routes)
        return widget.kind == "link" and not any(matches(route, widget.href) for route in routes)

    def note(self, widget: Widget, verdict: ControlVerdict, detail: str) -> None:
        file = self.locator.control_file(widget).file
        control = Control(
            route=self.route,
            selector=widget.selector,
            name=widget.label,
            verdict=verdict,
            detail=clipped(detail, 300),
            file=file,
        )
        self.feature.collector.add_control(control, widget.key)
        if verdict in ("alive", "dead"):
            self.settled.add(widget.key)

    def gap(self, sort: str, reason: str, selector: str | None = None, *, blocking: bool = False) -> None:
        collector = self.feature.collector
        # A crawl would otherwise say the same of each of a hundred routes.
        is_general = self.feature.found and not (selector or blocking)
        if not (is_general and any(gap.reason == reason for gap in collector.gaps.values())):
            collector.add_gap(sort, reason, self.route, selector, blocking=blocking)

    async def report(self, fault: Fault) -> None:
        """Records a fault that the page is showing now."""
        feature, tab = self.feature, self.session.tab
        if feature.collector.has(self.route, fault):
            return
        if fault.server_error and (log := self.session.site.log_tail("backend").strip()):
            fault = replace(fault, actual=message("fault.with_log", actual=fault.actual, log=_last_error(log)))
        locator = replace(self.locator, page_files=()) if fault.route else self.locator
        place = await locator.place(fault)
        picture = f"{finding_id(self.route, fault)}.png"
        control = tab.screen.current(fault.control) if fault.control else None
        taken = await tab.screenshot(feature.folder / picture, fault.ref or (control.ref if control else 0))
        feature.collector.add_finding(self.route, fault, place, tab.steps, picture if taken else None)
        feature.progress(f"{feature.id} {fault.route or self.route}: {fault.kind} {fault.identity[1]}")

    async def end_confirmation(self) -> None:
        red = any(finding.severity == "hard" for finding in self.feature.collector.findings.values())
        await self.session.end_trace(self.feature.folder / TRACE if red else None)


def _last_error(log: str) -> str:
    """Java says the cause first and then lists frames at length, so those go."""
    lines = [line for line in log.splitlines() if not line.lstrip().startswith(("at ", "... "))]
    return "\n".join(lines)[-LOG_CHARS:]
