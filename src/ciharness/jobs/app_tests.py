"""The app's own tests, run the same way for a check and for a developer."""

from collections.abc import Sequence
from pathlib import Path

from ciharness.app.tests import run_suites
from ciharness.browser.launch import find_browser
from ciharness.model.app_file import AppFile
from ciharness.model.case_report import CaseReport, SuiteName


def run_tests(app: AppFile, root: Path, logs: Path, suites: Sequence[SuiteName]) -> CaseReport:
    browser = find_browser() if "e2e" in suites else None
    return run_suites(app, root, logs, suites, env={"CIHARNESS_BROWSER": str(browser)} if browser else {})
