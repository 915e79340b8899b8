"""What confined code reaches. Every server here is the test's own, on loopback."""

import json
import sys
import urllib.request

import pytest

from ciharness.agents.call import ask
from ciharness.agents.choice import choose_agent
from ciharness.app.server import start_stack
from ciharness.errors import BadInput, StackFailed
from ciharness.messages import localise
from ciharness.model.app_file import AppFile
from ciharness.model.policy import Policy
from ciharness.sandbox import proxy
from ciharness.sandbox.hosts import covering, parse_rule
from ciharness.sandbox.model_proxy import ModelProxy
from ciharness.sandbox.seam import current
from ciharness.system.process import base_env
from ciharness.system.sharing import free_port
from tests.support.agent_calls import APPROVAL, make_call
from tests.support.sandboxed import Recorder, sandboxed, shell

KEY = "dummy-model-key-0123456789"
BY_PROXY = 'curl -sS --noproxy "" --proxy "$HTTP_PROXY"'


@pytest.mark.parametrize("client", ["curl -sS", BY_PROXY, f"{BY_PROXY} --proxytunnel"])
def test_only_a_listed_host_is_reached_and_the_other_is_named(tmp_path, client):
    with Recorder() as listed, Recorder() as other, sandboxed(tmp_path, sandbox_hosts=[listed.host]) as tree:
        assert shell(tree, f"{client} -d 数据 {listed.url}/a?b=c") == "reached"
        (explained,) = current().explain(shell(tree, f"{client} {other.url}"))
    assert [(each.path, each.body.decode()) for each in listed.requests] == [("/a?b=c", "数据")]
    assert other.requests == []
    assert f"--sandbox-host {other.host}" in explained and "sandbox_hosts" in explained


def test_a_pattern_never_opens_this_machine(tmp_path):
    with Recorder() as server, sandboxed(tmp_path, sandbox_hosts=[f"*:{server.server_port}"]) as tree:
        for host in ("127.0.0.1", "localhost", "[::ffff:127.0.0.1]"):
            assert "The sandbox blocked" in shell(tree, f"{BY_PROXY} -g http://{host}:{server.server_port}")
    assert server.requests == []


def test_a_listed_host_is_reached_through_the_machines_own_proxy(tmp_path, monkeypatch):
    with Recorder() as outer, Recorder() as target, sandboxed(tmp_path, sandbox_hosts=[target.host]) as tree:
        monkeypatch.setenv("http_proxy", f"http://user:dummy-password@{outer.host}")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.delenv("NO_PROXY", raising=False)
        monkeypatch.setattr(proxy, "is_loopback", lambda _: False)  # Or our target would be reached directly.
        said = shell(tree, f"{BY_PROXY} {target.url}/a; env")
    (request,) = outer.requests
    assert said.startswith("reached") and "dummy-password" not in said
    assert request.path == f"{target.url}/a" and request.headers["Proxy-Authorization"].startswith("Basic ")


def test_the_registries_that_are_set_are_open_without_their_credentials(tmp_path, home, monkeypatch):
    with Recorder() as npm, Recorder() as pip, Recorder() as maven:
        (home / ".npmrc").write_text(f"registry={npm.url}/\n//{npm.host}/:_authToken=dummy-npm\n", encoding="utf-8")
        (home / ".m2").mkdir()
        (home / ".m2/settings.xml").write_text(
            '<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0"><servers><server><password>dummy-maven'
            f"</password></server></servers><mirrors><mirror><url>{maven.url}</url></mirror></mirrors></settings>",
            encoding="utf-8",
        )
        monkeypatch.setenv("PIP_INDEX_URL", f"{pip.url}/simple")
        with sandboxed(tmp_path) as tree:
            said = shell(tree, f"curl -sS {npm.url} {pip.url} {maven.url}; cat ~/.npmrc ~/.m2/settings.xml")
        assert said.startswith("reached" * 3) and npm.url in said and maven.url in said and "dummy-" not in said
        with sandboxed(tmp_path, sandbox_read=["~/.npmrc", "~/.m2/settings.xml"]) as tree:
            said = shell(tree, "cat ~/.npmrc ~/.m2/settings.xml")
        assert "dummy-npm" in said and "dummy-maven" in said and "<proxies>" in said


def test_a_server_inside_is_reached_from_outside_until_it_stops(tmp_path):
    with sandboxed(tmp_path) as tree, free_port() as port:
        (tree / "big").write_bytes(content := bytes(range(256)) * 20_000)
        command = [sys.executable, "-u", "-m", "http.server", "--bind", "127.0.0.1", str(port)]
        with current().start(command, cwd=tree, env=base_env(), log=tmp_path / "log", serves=port) as child:
            while "Serving" not in child.tail():
                assert child.wait(0.05) is None, child.tail()
            assert urllib.request.urlopen(f"http://127.0.0.1:{port}/big").read() == content
        with pytest.raises(OSError, match="refused"):
            urllib.request.urlopen(f"http://127.0.0.1:{port}/big")


def run_agent(tmp_path, script, **settings):
    command = f"({script}) > said 2>&1; echo '{json.dumps(APPROVAL)}' > \"$CIHARNESS_ANSWER\""
    policy = Policy(agent_command=command, **settings)
    call = make_call(tmp_path)
    with sandboxed(tmp_path, **settings):
        assert ask(choose_agent(policy, tmp_path), call).failure is None
    return (call.tree / "said").read_text(encoding="utf-8")


def test_an_agent_command_has_a_stand_in_that_works_at_its_service_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("CIHARNESS_MODEL_KEY", KEY)
    monkeypatch.setenv("CIHARNESS_POSTGRES_URL", "postgresql://admin:dummy-admin@127.0.0.1/")
    post = 'curl -sS -d {} -H "Authorization: Bearer $CIHARNESS_MODEL_KEY" -H "X-Note: $CIHARNESS_MODEL_KEY"'
    script = (
        f'env; cat /proc/*/environ; {post} "$CIHARNESS_BASE_URL/chat";'
        f' {post} --path-as-is "$CIHARNESS_BASE_URL/../keys";'
        ' curl -sS -d {} -H "Authorization: Bearer another" "$CIHARNESS_BASE_URL/chat"'
    )
    with Recorder(lambda request: (401, f"refused {request.headers['Authorization']}")) as model:
        said = run_agent(tmp_path, script, base_url=f"{model.url}/v1")
    (request,) = model.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat", f"Bearer {KEY}")
    assert "stand-in" in request.headers["X-Note"]
    assert KEY not in said and "dummy-admin" not in said and "refused Bearer [redacted]" in said


def test_a_vendors_key_is_swapped_at_the_address_that_its_libraries_read(tmp_path, monkeypatch):
    with Recorder() as model:
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
        script = 'env; curl -sS -d {} -H "x-api-key: $ANTHROPIC_API_KEY" "$ANTHROPIC_BASE_URL/v1/messages"'
        assert KEY not in run_agent(tmp_path, script)
        assert KEY in run_agent(tmp_path, script, sandbox_env=["ANTHROPIC_API_KEY"])
    assert [request.headers["x-api-key"] for request in model.requests] == [KEY, KEY]


@pytest.mark.parametrize("path", ["/v1x", "/v1/../x", "/v1/%2e%2e/x", "@other/v1/", "http://other/v1/x", "/v1/jobs"])
def test_the_models_proxy_leads_nowhere_else(path):
    assert ModelProxy("https://model.invalid/v1", {}, paths="x").target(path) is None


@pytest.mark.parametrize(
    ("rule", "host", "port", "covered"),
    [
        ("cdn.example.com", "CDN.example.com.", 443, True),
        ("cdn.example.com", "cdn.example.com", 22, False),
        ("cdn.example.com", "cdn.example.com.example.net", 443, False),
        (" https://cdn.example.com/path ", "cdn.example.com", 443, True),
        ("*.example.com", "a.b.example.com", 80, True),
        ("*.example.com", "badexample.com", 80, False),
        ("localhost:6379", "127.0.0.1", 6379, True),
    ],
)
def test_what_a_rule_covers(rule, host, port, covered):
    assert bool(covering([parse_rule(rule)], host, port)) == covered


@pytest.mark.parametrize("rule", ["", "a.example, b.example", "example.com:port", "[::1"])
def test_a_rule_that_names_no_host_is_refused(rule):
    with pytest.raises(BadInput, match="is not a host"):
        parse_rule(rule)


@pytest.mark.parametrize("setup", ["curl -fsS {url}", f"{BY_PROXY} -f {{url}}", None])
def test_a_host_that_an_install_or_the_browser_needs_is_named(tmp_path, setup):
    with Recorder() as server, sandboxed(tmp_path) as tree:
        backend = {"setup": setup and setup.format(url=server.url), "run": "false"}
        app = AppFile.model_validate({"backend": backend, "allow_origins": [] if setup else [server.url]})
        with pytest.raises(StackFailed, match=server.host) as caught, start_stack(app, tree, tmp_path / "logs"):
            pass
    assert caught.value.kind == "stack-not-ready" and "sandbox_hosts" in caught.value.detail
    assert "沙箱" in localise(caught.value.detail, "zh") and server.requests == []
