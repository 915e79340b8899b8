"""Which changes of the app file need a ruling."""

from itertools import pairwise

import pytest

from ciharness.flow.handlers.loosening import arrived
from ciharness.model.app_file import AppFile
from ciharness.model.events import AppFileArrived
from tests.support.pure_build import PureBuild

STRICT = {
    "tests": {"backend": {"run": "pytest"}},
    "checks": {"lint": {"run": "ruff"}},
    "scenarios": "scenarios",
    "database": {"engine": "sqlite", "migrations": "sql"},
}


def halts_after(*apps):
    state = PureBuild().state
    for before, after in pairwise(apps):
        arrived(state, AppFileArrived(before and AppFile(**before), after and AppFile(**after)))
    return [halt.detail for halt in state.open_halts]


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        ({"tests": {}}, "tests.backend"),
        ({"checks": {}}, "checks.lint"),
        ({"scenarios": "empty"}, "scenarios: scenarios"),
        ({"database": {"engine": "sqlite"}}, "database.migrations: sql"),
    ],
)
def test_taking_a_check_away_halts(change, shown):
    assert halts_after(STRICT, STRICT | change) == [f"No longer demanded: {shown}"]
    assert halts_after(STRICT | change, STRICT | {"scenarios": "./scenarios/"} | change) == []


def test_a_waiver_in_the_first_pushed_app_file_halts_until_it_is_gone():
    waived = {"waivers": [{"id": "dead-control-00000000", "reason": "Trust me."}]}
    assert "Trust me." in halts_after(None, waived)[0]
    assert halts_after(None, waived, None) == halts_after(None, STRICT) == []
