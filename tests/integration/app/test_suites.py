import sys

import pytest

from ciharness.app import tests
from ciharness.app.tests import browser_specs, run_suites
from ciharness.errors import StackFailed
from ciharness.model.app_file import AppFile

PASSING = '<testsuite><testcase classname="a" name="b"/></testsuite>'
COPY = 'cp report.xml "$JUNIT_DIR"'


@pytest.fixture
def run(tmp_path):
    def run(command=COPY, report=PASSING, names=("backend", "frontend"), app=None, **suite):
        (tmp_path / "report.xml").write_text(report, encoding="utf-8")
        tests = {name: {"run": command, **suite} for name in names if name != "frontend"}
        return run_suites(AppFile(tests=tests, **app or {}), tmp_path, tmp_path / "logs", names, env={"GIVEN": "yes"})

    return run


def test_cases_are_read_with_names_that_hold_in_any_work_tree(run, tmp_path):
    report = run(
        f"{COPY}; exit 1",
        f"""<testsuites><testsuite><testcase classname="{tmp_path}/a.ts" name="订单"/>
          <testsuite><testcase name="b"><failure message="1 != 2">{"x" * 9000}</failure></testcase></testsuite>
          <testcase name="c"><error/></testcase><testcase name="d"><skipped message="later"/></testcase>
        </testsuite></testsuites>""",
    )
    outcomes = {case.name: case.outcome for case in report.cases}
    assert outcomes == {"a.ts::订单": "passed", "b": "failed", "c": "failed", "d": "skipped"}
    message = next(case.message for case in report.cases if case.name == "b")
    assert message.startswith("1 != 2") and len(message) == 2000
    assert report.faults == [] and not report.green


@pytest.mark.parametrize(
    ("command", "report", "said"),
    [
        ("true", PASSING, "wrote no report"),
        (COPY, "<testsuites/>", "holds no test"),
        (COPY, "", "not JUnit XML"),
        (COPY, "<project/>", "not JUnit XML"),
        (f"{COPY}; exit 2", PASSING, "status 2, although"),
    ],
)
def test_a_suite_with_no_sound_report_is_a_fault(run, command, report, said):
    (fault,) = run(f"echo last words; {command}", report).faults
    assert said in fault.detail and fault.detail.endswith("last words")


def test_time_and_size_are_bounded(run, monkeypatch):
    assert "did not end" in run("sleep 600", timeout=0.1).faults[0].detail
    monkeypatch.setattr(tests, "MAX_CASES", 2)
    report = run(report=f"<testsuites>{PASSING * 3}</testsuites>")
    assert len(report.cases) == 2 and "limit" in report.faults[0].detail


def test_a_stale_report_never_counts_and_is_not_deleted(run, tmp_path):
    assert not run("true", reports="*.xml").green
    assert (tmp_path / "report.xml").exists()
    assert [case.name for case in run("cp report.xml new.xml", reports="*.xml").cases] == ["a::b"]


def test_a_suite_gets_the_setup_and_variables_of_its_process_and_an_empty_database(run):
    process = {"run": "false", "setup": "touch installed", "env": {"OWN": "1"}}
    app = {"database": {"engine": "sqlite"}, "backend": process}
    database = '"${DATABASE_URL#sqlite:///}"'
    command = f'test -f installed -a "$OWN$GIVEN" = 1yes -a -f {database} -a ! -s {database} && echo x > {database}'
    for _ in range(2):
        assert run(f"{command} && {COPY}", app=app).green


def test_a_broken_setup_is_a_fault_but_the_guard_halts(run):
    assert "`backend.setup` ended" in run(app={"backend": {"run": "false", "setup": "false"}}).faults[0].detail
    with pytest.raises(StackFailed, match="TESTDB-GUARD"):
        run(app={"database": {"engine": "sqlite", "url": "sqlite:///shop.db"}})


def test_browser_specs_run_against_the_started_app(run):
    python = f"'{sys.executable}'"
    script = "import sys, urllib.request as r; r.urlretrieve(*sys.argv[1:])"
    fetch = f"{python} -c '{script}' $BASE_URL/report.xml got.xml"
    app = {"frontend": {"run": f"{python} -m http.server --bind 127.0.0.1 $PORT"}}
    report = run(fetch, names=["e2e"], app=app, reports="got.xml")
    assert report.green and [case.suite for case in report.cases] == ["e2e"]


def test_specs_are_listed_from_the_root(tmp_path):
    (tmp_path / "web" / "e2e").mkdir(parents=True)
    for name in ("FE-01.spec.ts", "FE-02-helpers.ts"):
        (tmp_path / "web" / "e2e" / name).touch()
    assert browser_specs(AppFile(tests={"e2e": {"run": "x", "cwd": "web"}}), tmp_path) == ["web/e2e/FE-01.spec.ts"]
    assert browser_specs(AppFile(), tmp_path) == []
