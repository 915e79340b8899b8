"""A change answers for what it broke. A fault that the base had too is listed, and does not block."""

import shutil
from pathlib import Path

from ciharness.gate.crawl import NOT_REACHED
from ciharness.messages import message
from ciharness.model.verdict import Gap, Verdict, stable_id


def needs_the_base(verdict: Verdict) -> bool:
    """Most changes break nothing in an app with no old fault, and then one run is enough."""
    return not verdict.env_error and (verdict.status != "green" or any(map(_is_unreached, verdict.coverage.gaps)))


def against(verdict: Verdict, base: Verdict) -> Verdict:
    """A base that could not be judged excuses nothing."""
    judged = verdict.model_copy(deep=True)
    if base.env_error:
        return judged
    known = {finding.id for finding in base.findings} | {gap.id for gap in base.coverage.gaps if gap.blocking}
    for finding in judged.findings:
        finding.old = finding.id in known
    for gap in judged.coverage.gaps:
        # A run that was cut short has not seen the other pages, on the base or now.
        gap.old = gap.id in known and gap.id != stable_id("gap", "deadline", gap.route, "")
        if _is_unreached(gap) and gap.route in base.screenshots:
            gap.blocking, gap.reason = True, message("crawl.lost", why=gap.reason)
    return judged.model_copy(update={"status": judged.earned_status})


def lend_harness_files(root: Path, base: Path, app_file: str) -> None:
    """A base from before the app was adopted lacks the app file, and the settings that go with it."""
    if not (base / app_file).exists():
        for file in [root / app_file, *root.glob("ciharness_*"), *root.glob("*/ciharness_*")]:
            copy = base / file.relative_to(root)
            if file.is_file() and not file.is_symlink() and copy.parent.resolve().is_relative_to(base.resolve()):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.unlink(missing_ok=True)
                shutil.copyfile(file, copy)


def _is_unreached(gap: Gap) -> bool:
    return gap.id == stable_id("gap", NOT_REACHED, gap.route, "")
