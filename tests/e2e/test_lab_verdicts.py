"""The part of benchmarks/gate_accuracy.py that is cheap enough for every change."""

import pytest

from tests.support import lab
from tests.support.databases import server_env

MAIN_FEATURES = {"react18": "orders", "antd": "intake", "element": "orders", "plain": "tasks"}
# Within one app these do not hide each other.
TOGETHER = {
    "react18": ["empty-handler", "sort-arrow-only", "delete-only-hides", "row-link-misspelt", "money-read-as-cents"],
    "antd": ["pager-moves-rows-stay", "dead-button-in-drawer", "undefined-in-drawer"],
    "element": ["optional-field-dropped-by-server", "cancel-compares"],
    "plain": ["optional-field-dropped", "delete-only-hides", "wrong-method"],
}


def gate_with(app, names, out, engine="sqlite"):
    defects = [lab.defects(app)[name] for name in names]
    (feature,) = {defect.feature for defect in defects}
    with lab.lab_app(app, defects, engine) as root:
        return defects, lab.gate(root, [feature], out)[feature]


def assert_caught_and_nothing_else(defects, verdict):
    findings = verdict.hard_findings
    assert verdict.status == "red", verdict.env_error
    assert [defect.name for defect in defects if not any(map(defect.is_caught_by, findings))] == [], findings
    assert [finding for finding in findings if not any(defect.is_caught_by(finding) for defect in defects)] == []


@pytest.mark.parametrize(("app", "feature"), MAIN_FEATURES.items())
def test_a_sound_feature_is_green(app, feature, tmp_path):
    with lab.lab_app(app) as root:
        verdict = lab.gate(root, [feature], tmp_path)[feature]
    assert (verdict.hard_findings, verdict.blocking_gaps, verdict.env_error) == ([], [], None)
    assert verdict.status == "green"
    assert sum(control.verdict == "alive" for control in verdict.controls) >= 5


@pytest.mark.parametrize("app", ["react18", "antd", "element"])
def test_defects_get_the_right_kind_control_and_file(app, tmp_path):
    defects, verdict = gate_with(app, TOGETHER[app], tmp_path)
    assert_caught_and_nothing_else(defects, verdict)
    for defect in defects:
        catches = [finding for finding in verdict.hard_findings if defect.is_caught_by(finding)]
        assert any(map(defect.is_located_by, catches)), catches


def test_each_tab_of_ant_design_is_driven(tmp_path):
    """They are drawn from an array, as rows are, and the first one has nothing to do."""
    assert_caught_and_nothing_else(*gate_with("antd", ["tabs-stuck"], tmp_path))


def test_plain_javascript_gets_the_same_verdict_on_every_database(tmp_path, monkeypatch):
    outcomes = {}
    for engine in lab.ENGINES:
        for name, value in server_env(engine).items():
            monkeypatch.setenv(name, value)
        defects, verdict = gate_with("plain", TOGETHER["plain"], tmp_path / engine, engine)
        assert_caught_and_nothing_else(defects, verdict)
        outcomes[engine] = lab.outcome(verdict)
    assert outcomes["postgres"] == outcomes["mysql"] == outcomes["sqlite"]
