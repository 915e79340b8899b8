"""One run of a scenario from a clean start, with its evidence."""

import base64
import contextlib
import time
from dataclasses import dataclass
from pathlib import Path

from playwright.async_api import Error as BrowserError
from pydantic import ValidationError

from ciharness.browser.launch import Chromium
from ciharness.browser.limits import Limits
from ciharness.browser.page import PageTrouble
from ciharness.browser.snapshot import Exchange
from ciharness.messages import message, verbatim
from ciharness.model.scenario import Scenario, Step
from ciharness.model.scenario_result import ScenarioResult
from ciharness.scenarios import rows
from ciharness.scenarios.play import Play
from ciharness.scenarios.stops import Stop, Unbound
from ciharness.scenarios.visitor import StartedApp, Visitor
from ciharness.scenarios.wording import say_step

MOST_REQUESTS = 15
MOST_CHANGES = 15
FRAME_SCALE = 0.6


@dataclass(frozen=True)
class RunOptions:
    out: Path
    skip_writes: bool = False
    replay: bool = False
    once: bool = False
    limits: Limits = Limits()  # noqa: RUF009 - it is frozen


async def attempt(
    site: StartedApp, chromium: Chromium | None, scenario: Scenario, options: RunOptions, *, trace: bool
) -> ScenarioResult:
    began, data = time.monotonic(), site.stack.data
    if data:
        data.restore()
    start = data.dump() if data else {}
    visitor = Visitor(chromium, site, options.limits) if chromium else None
    play = Play(site, visitor, options.limits, skip_writes=options.skip_writes)
    result = ScenarioResult(id=scenario.id, status="passed")
    browsing = None if scenario.api_only else visitor
    try:
        if browsing:
            await browsing.start(trace=trace)
            if options.skip_writes:
                await browsing.skip_writes()
        stop = await _take_steps(play, scenario, result, browsing if options.replay else None, options.out)
        if stop:
            result.status, result.actual = stop.status, verbatim(stop.actual)
            result.requests = [_request_line(each) for each in play.exchanges[-MOST_REQUESTS:]]
            changed = rows.stored(data, start, data.dump()) if data else []
            result.changes = [rows.described(change) for change in changed[:MOST_CHANGES]]
        if browsing and stop:
            await _keep_evidence(browsing, result, stop, options.out, trace=trace)
    finally:
        if visitor:
            await visitor.close()
    result.route, result.wrote, result.seconds = play.route, play.wrote, round(time.monotonic() - began, 2)
    return result


async def _take_steps(
    play: Play, scenario: Scenario, result: ScenarioResult, filmed: Visitor | None, out: Path
) -> Stop | None:
    for number, written in enumerate(scenario.steps, 1):
        step = written
        try:
            step = play.resolved(written)
            await play.take(step, scenario.steps[number:])
        except (Stop, PageTrouble, BrowserError, ValidationError) as error:
            result.step, result.expected = number, say_step(step)
            return _as_stop(error)
        if filmed:
            result.replay.append(await _frame(filmed, step, out / f"{scenario.id}-{number}.webp"))
    return None


def _as_stop(error: Stop | PageTrouble | BrowserError | ValidationError) -> Stop:
    if isinstance(error, Stop):
        return error
    if isinstance(error, ValidationError):
        return Unbound(message("scenarios.unfit_value", value=str(error.errors()[0]["input"])[:100]))
    why = error.reason if isinstance(error, PageTrouble) else error.message.partition("\n")[0]
    return Unbound(message("scenarios.could_not", why=why))


def _request_line(exchange: Exchange) -> str:
    address = "/" + exchange.url.split("/", 3)[-1] if "//" in exchange.url else exchange.url
    sent = f" {exchange.sent[:300]}" if exchange.sent else ""
    answer = "" if exchange.kind == "document" else " ".join(exchange.answer[:300].split())
    return f"{exchange.method} {address}{sent} → {exchange.status or exchange.failure} {answer}".strip()


async def _frame(visitor: Visitor, step: Step, path: Path) -> str:
    if not step.needs_page or step.is_expectation or step.remember:
        return ""
    tab = visitor.tab
    with contextlib.suppress(BrowserError, PageTrouble):
        # Playwright's own screenshots cannot be scaled down, and a page of proof holds hundreds of these.
        devtools = await tab.context.new_cdp_session(tab.page)
        box = (await devtools.send("Page.getLayoutMetrics"))["cssVisualViewport"]
        clip = {"x": box["pageX"], "y": box["pageY"], "width": box["clientWidth"], "height": box["clientHeight"]}
        request = {"format": "webp", "quality": 60, "clip": clip | {"scale": FRAME_SCALE}}
        picture = await tab.within(devtools.send("Page.captureScreenshot", request), 10)
        await devtools.detach()
        path.write_bytes(base64.b64decode(picture["data"]))
        return path.name
    return ""


async def _keep_evidence(visitor: Visitor, result: ScenarioResult, stop: Stop, out: Path, *, trace: bool) -> None:
    with contextlib.suppress(PageTrouble):
        has_page = visitor.tab.page.url != "about:blank"
        if has_page and await visitor.tab.screenshot(out / f"{result.id}.png", stop.ref):
            result.screenshot = f"{result.id}.png"
    if trace:
        await visitor.end_trace(out / f"{result.id}.trace.zip")
        result.trace = f"{result.id}.trace.zip" if (out / f"{result.id}.trace.zip").exists() else None
