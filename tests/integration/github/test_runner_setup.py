"""What a job installs and starts before its stage. Scripts stand in for the runner's docker, apt and fonts."""

import os
import sys
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from unittest import mock

import pytest

from ciharness.app.tests import run_suites
from ciharness.errors import BadInput, MissingTool
from ciharness.github import app_setup, tools
from ciharness.github.caches import PACKAGES_FOLDER
from ciharness.github.steps.cache import fill_caches
from ciharness.model.app_file import AppFile
from ciharness.model.policy import POLICY_FILE, Policy
from ciharness.sandbox.choice import Workplace, sandbox_for
from ciharness.system import secrets
from ciharness.system.git import Repository

SECRET = 'pay_test_0123: "456"'


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Puts scripts first on PATH, and gives a function that lists how they were called."""
    folder, calls = tmp_path / "bin", tmp_path / "calls"
    folder.mkdir()
    calls.touch()
    monkeypatch.setattr(secrets, "_kept", set())

    def put(scripts):
        for name, script in scripts.items():
            (folder / name).write_text(f'#!/bin/sh\necho "{name} $*" >> {calls}\n{script}\n', encoding="utf-8")
            (folder / name).chmod(0o755)
        return lambda: calls.read_text(encoding="utf-8")

    with mock.patch.dict(os.environ, PATH=f"{folder}:{os.environ['PATH']}"):
        yield put


@pytest.mark.parametrize(
    ("fonts", "runner", "unpacked"),
    [("", "github-hosted", True), ("Noto Sans CJK SC", "github-hosted", False), ("", "self-hosted", False)],
)
def test_a_throw_away_runner_without_a_chinese_font_gets_one(programs, tmp_path, monkeypatch, fonts, runner, unpacked):
    stale_list = f"grep -q update {tmp_path}/calls"
    calls = programs({"fc-list": f"echo {fonts}", "apt-get": stale_list, "sudo": ""})
    monkeypatch.setattr(tools, "find_browser", lambda: None)
    os.environ["RUNNER_ENVIRONMENT"] = runner
    tools.install_browser(tmp_path / "browser")
    assert (f"dpkg-deb --extract {tools.FONT}" in calls(), "sudo" in calls()) == (unpacked, unpacked)


def test_the_apps_tests_reach_its_service_and_get_its_secret_in_the_sandbox(programs, tmp_path):
    policy = Policy(
        setup=["env > seen"],
        services={"store": {"image": "s:7", "port": 80, "ready": "ping", "variables": {"URL": "127.0.0.1:$PORT"}}},
        app_secrets=["PAY"],
    )
    os.environ["CIHARNESS_APP_SECRETS"] = 'PAY: "pay_test_0123: \\"456\\""\nUNNAMED: "other"\n'
    os.environ["ANTHROPIC_API_KEY"] = "sk-dummy-0123456789"
    tree = tmp_path / "app"
    tree.mkdir()
    (tree / "test.py").write_text(
        "import http.client, os\n"
        "http.client.HTTPConnection(os.environ['URL']).request('OPTIONS', '/')\n"
        f"assert os.environ['PAY'] == {SECRET!r} and 'other' not in os.environ.values()\n"
        "open(os.environ['JUNIT_DIR'] + '/a.xml', 'w').write('<testsuite><testcase name=\"a\"/></testsuite>')\n",
        encoding="utf-8",
    )
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as service:
        threading.Thread(target=service.handle_request, daemon=True).start()
        ready_at_second_try = f"[ $(grep -c exec {tmp_path}/calls) -gt 1 ]"
        docker = f"case $1 in port) echo 127.0.0.1:{service.server_port};; exec) {ready_at_second_try};; esac"
        calls = programs({"docker": docker})
        with (
            app_setup.set_up(policy, tmp_path / "main", tmp_path / "logs") as opened,
            sandbox_for(opened, tmp_path / "main", Workplace(tree, "check")),
        ):
            app = AppFile(tests={"backend": {"run": f"{sys.executable} test.py"}})
            report = run_suites(app, tree, tmp_path / "logs", ["backend"])
    assert report.green, report
    assert [line.split()[1] for line in calls().splitlines()] == ["run", "exec", "exec", "port", "rm"]
    assert secrets.redact(SECRET) == "[redacted]"
    assert not any(word in (tmp_path / "main/seen").read_text(encoding="utf-8") for word in ("pay_test", "sk-dummy"))


@pytest.mark.parametrize("given", ["", 'PAY: ""', "PAY=pay_test_0123", 'PAY: "pay_test_0123'])
def test_a_secret_that_was_not_passed_is_named_and_nothing_is_quoted(programs, tmp_path, given):
    os.environ["CIHARNESS_APP_SECRETS"] = given
    with pytest.raises(BadInput) as raised, app_setup.set_up(Policy(app_secrets=["PAY"]), tmp_path, tmp_path):
        pass
    assert "${{ toJSON(secrets.PAY) }}" in str(raised.value) and "pay_test" not in str(raised.value)


def test_a_set_up_command_that_fails_is_quoted_with_its_log(programs, tmp_path):
    policy = Policy(setup=["echo no such package; false"])
    with pytest.raises(MissingTool, match="false`:\nno such package"), app_setup.set_up(policy, tmp_path, tmp_path):
        pass


@pytest.mark.long
def test_the_cache_job_downloads_the_starters_and_fetches_no_builds_branch(at):
    github, pipeline = at("started")
    github.person("alice").push("main", {POLICY_FILE: "agent: replay\n"})
    with mock.patch.dict(os.environ):
        for name in [name for name in os.environ if "CACHE" in name.upper() or name == "MAVEN_OPTS"]:
            del os.environ[name]
        ended = pipeline.job(pipeline.queued[0], "cache", fill_caches)
    assert ended.outputs == {"tools": "true", "packages": "true"}
    packages = pipeline.temp / PACKAGES_FOLDER
    assert list(packages.glob("maven/**/maven-surefire-plugin/*/*.jar")) and (packages / "npm/_cacache").is_dir()
    (mirror,) = pipeline.temp.glob("*/mirror.git")
    assert list(Repository(mirror).refs("refs/seen/")) == ["base/main"]
