"""Short views of a verdict, for assertions."""


def accused(verdict):
    """The kind and name of each hard finding."""
    return {(finding.kind, finding.name) for finding in verdict.hard_findings}


def verdicts(verdict):
    return {control.name: control.verdict for control in verdict.controls}


def assert_all_alive(verdict, *names):
    """The feature is green, all its controls are alive, and these are among them."""
    assert not verdict.hard_findings, verdict.hard_findings
    assert set(verdicts(verdict).values()) <= {"alive"}, [each for each in verdict.controls if each.verdict != "alive"]
    assert set(names) <= set(verdicts(verdict)), verdict.controls
    assert verdict.status == "green", (verdict.coverage.gaps, verdict.env_error)
