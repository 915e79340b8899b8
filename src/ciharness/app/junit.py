"""Reads a JUnit XML report, which the app's tests wrote and so may be anything."""

from pathlib import Path

from junitparser import Error, Failure, JUnitXml, JUnitXmlError, TestCase

from ciharness.app.diagnose import plain
from ciharness.errors import BadInput
from ciharness.messages import message
from ciharness.model.case_report import CaseResult, SuiteName

MAX_REPORT_BYTES = 32 * 1024 * 1024
MAX_NAME_CHARS = 500
MAX_MESSAGE_CHARS = 2000


def read_cases(report: Path, suite: SuiteName, root: Path) -> list[CaseResult]:
    try:
        if report.stat().st_size > MAX_REPORT_BYTES:
            raise BadInput(message("commands.report_too_large", name=report.name, limit=MAX_REPORT_BYTES))
        return [_result(case, suite, root) for group in JUnitXml.fromfile(str(report)) for case in group]
    except (OSError, SyntaxError, ValueError, LookupError, RecursionError, JUnitXmlError) as error:
        raise BadInput(message("commands.report_not_junit", name=report.name, reason=str(error))) from error


def _result(case: TestCase, suite: SuiteName, root: Path) -> CaseResult:
    def portable(text: str) -> str:
        return plain(text).replace(f"{root.resolve()}/", "").replace(f"{root.absolute()}/", "")

    failures = [result for result in case.result if isinstance(result, Failure | Error)]
    parts: list[str] = []
    for result in failures or case.result:
        message, text = result.message or "", (result.text or "").strip()
        parts += [text] if text.startswith(message) else [message, text]
    return CaseResult(
        suite=suite,
        name=portable("::".join(filter(None, (case.classname, case.name))))[:MAX_NAME_CHARS],
        outcome="failed" if failures else "skipped" if case.result else "passed",
        message=portable("\n".join(filter(None, parts)))[:MAX_MESSAGE_CHARS],
    )
