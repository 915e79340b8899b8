"""The real package managers against a registry that turns them away."""

import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ciharness.app.tests import run_suites
from ciharness.errors import StackFailed
from ciharness.model.app_file import AppFile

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
    assert raised.value.kind == "stack-not-ready"


def test_pip_is_asked_whether_it_was_refused_or_the_package_is_misspelt(registry, tmp_path):
    with pytest.raises(StackFailed) as raised:
        run(tmp_path, "true", f"{PIP} --index-url {registry}/429/ a-package")
    assert raised.value.kind == "stack-not-ready"
    (fault,) = run(tmp_path, "true", f"{PIP} --index-url {registry}/404/ a-package").faults
    assert "a-package" in fault.detail
