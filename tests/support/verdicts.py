"""Short views of a verdict, for assertions."""


def accused(verdict):
    """The kind and name of each hard finding."""
    return {(finding.kind, finding.name) for finding in verdict.hard_findings}


def verdicts(verdict):
    return {control.name: control.verdict for control in verdict.controls}


def assert_all_alive(verdict, *names):
    """The feature is green, all its controls are alive, and these are among them."""
    assert [(finding.kind, finding.name, finding.actual) for finding in verdict.hard_findings] == []
    assert [(control.name, control.detail) for control in verdict.controls if control.verdict != "alive"] == []
    assert set(names) <= set(verdicts(verdict))
    assert verdict.status == "green", (verdict.coverage.gaps, verdict.env_error)
