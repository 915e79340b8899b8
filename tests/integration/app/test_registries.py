"""The real package managers against a registry that turns them away."""

import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ciharness.app.server import start_stack
from ciharness.app.tests import run_suites
from ciharness.errors import StackFailed
from ciharness.jobs.checks import _blame
from ciharness.model.app_file import AppFile
from ciharness.model.job import Job, Result
from ciharness.model.verdict import EnvError

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>a</groupId><artifactId>a</artifactId><version>1</version></project>"""
MIRROR = "<settings><mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf><url>{}</url></mirror></mirrors></settings>"
PIP = f"{sys.executable} -m pip download --quiet --retries 0 --no-cache-dir --disable-pip-version-check"


class Registry(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(int(self.path.split("/")[1]))

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def registry():
    with ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def is_the_architects(failure):
    """The first start of an app is the stage that blames the most on the code."""
    job, result = Job(wave=1, stage="start", subject="architect", commit="c"), Result(job="j", commit="c")
    _blame(job, result, EnvError(kind=failure.kind, detail=failure.detail))
    return bool(result.problems)


def run(folder, command, setup=None):
    app = AppFile(backend={"run": "true", "setup": setup}, tests={"backend": {"run": command}})
    return run_suites(app, folder, folder / "logs", ["backend"], env={"PIP_EXTRA_INDEX_URL": ""})


@pytest.mark.parametrize(
    "command",
    [
        # Maven would wait half a minute before it gave up.
        "mvn -B -s settings.xml -Dmaven.repo.local=m2 -Dmaven.wagon.httpconnectionManager.maxBackoffSeconds=0"
        " -Dmaven.wagon.httpconnectionManager.backoffSeconds=0"
        " -Daether.connector.http.retryHandler.count=0 test",
        "npm exec --yes --cache npm --fetch-retries 0 --registry {} a-test-runner",
    ],
    ids=["maven", "npm"],
)
def test_a_refusal_while_the_tests_fetch_their_tools_is_no_fault_of_the_app(registry, tmp_path, command):
    (tmp_path / "pom.xml").write_text(POM, encoding="utf-8")
    (tmp_path / "settings.xml").write_text(MIRROR.format(f"{registry}/429"), encoding="utf-8")
    with pytest.raises(StackFailed, match="429") as raised:
        run(tmp_path, command.format(f"{registry}/429/"))
    assert not is_the_architects(raised.value)


def test_pip_is_asked_whether_it_was_refused_or_the_package_is_misspelt(registry, tmp_path):
    with pytest.raises(StackFailed) as raised:
        run(tmp_path, "true", f"{PIP} --index-url {registry}/429/ a-package")
    assert not is_the_architects(raised.value)
    (fault,) = run(tmp_path, "true", f"{PIP} --index-url {registry}/404/ a-package").faults
    assert "a-package" in fault.detail


@pytest.mark.parametrize(("said", "blamed"), [("npm error code E429", False), ("no such script", True)])
def test_a_server_that_ends_at_once_is_the_architects_fault_unless_a_download_failed(tmp_path, said, blamed):
    app = AppFile(backend={"run": f"echo {said}; exit 1"})
    with pytest.raises(StackFailed) as raised, start_stack(app, tmp_path, tmp_path / "logs"):
        pass
    assert is_the_architects(raised.value) == blamed
