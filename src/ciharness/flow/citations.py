"""Whether the evidence of an acceptance names only tests and scenarios that ran."""

import re
from collections.abc import Iterable

from ciharness.flow import scenarios
from ciharness.model.answers import CriterionResult
from ciharness.model.state import BuildState

SCENARIO_ID = re.compile(r"(?<![\w-])S-[0-9]+", re.ASCII)
# As pytest, JUnit and the JavaScript runners name a test or its file.
TEST_NAME = re.compile(r"\btest_\w+|\b[A-Z]\w+Tests?\b|[\w-]+\.(?:spec|test)(?=\.[cm]?[jt]sx?\b)", re.ASCII)


def false_citations(state: BuildState, results: Iterable[CriterionResult]) -> list[str]:
    """Only what is said to be met needs a test that exists."""
    passed = {t.id for t in scenarios.live(state) if t.last_run and t.last_run.status == "passed"}
    tests = "\n".join(name for name, ran in state.tests.items() if ran)
    false = []
    for result in (result for result in results if result.met):
        for name in [*result.cites, *SCENARIO_ID.findall(result.evidence), *TEST_NAME.findall(result.evidence)]:
            if name not in passed and not re.search(rf"(?<![A-Za-z0-9_]){re.escape(name)}(?![A-Za-z0-9_])", tests):
                false.append(name)
    return list(dict.fromkeys(false))
