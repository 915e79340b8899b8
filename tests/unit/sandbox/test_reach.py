"""What the harness itself opens, copies and connects to for a sandbox. No command is started."""

import os
import socket
import tomllib
from contextlib import ExitStack

import pytest

from ciharness.app import server
from ciharness.app.config import load_app
from ciharness.browser.source import Sources
from ciharness.database.scratch import empty_database
from ciharness.database.seed.seeding import read_seed_scripts
from ciharness.errors import BadInput, StackFailed
from ciharness.jobs import preflight
from ciharness.model.app_file import AppFile
from ciharness.model.policy import Policy
from ciharness.sandbox.choice import CACHE_KEY_VARIABLE
from ciharness.sandbox.registries import registry_settings
from ciharness.sandbox.seam import current
from tests.support.sandboxed import sandboxed


@pytest.fixture(autouse=True)
def outside(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/dev.db").write_bytes(b"")
    (tmp_path / "outside/own.js").write_bytes(b"dummy")
    return tmp_path / "outside"


def test_the_clean_up_does_not_follow_a_folder_that_became_a_link(tmp_path, outside):
    app = AppFile(database={"engine": "sqlite", "url": "sqlite:///data/dev.db"})
    with sandboxed(tmp_path) as tree:
        (tree / "data").mkdir()
        with empty_database(app.database, tree):
            (tree / "data").rename(tree / "moved")
            (tree / "data").symlink_to(outside)
    assert (outside / "dev.db").exists()


def test_a_database_that_is_swapped_as_it_opens_is_not_written(tmp_path, outside, monkeypatch):
    app, connect = AppFile(database={"engine": "sqlite"}), server.connect

    def swapping(url):
        (tmp_path / "link").symlink_to(outside / "dev.db")
        (tmp_path / "link").replace(url.database)
        return connect(url)

    monkeypatch.setattr(server, "connect", swapping)
    with (
        sandboxed(tmp_path) as tree,
        empty_database(app.database, tree) as database,
        ExitStack() as cleanup,
        pytest.raises(StackFailed, match=r"outside/dev\.db"),
    ):
        server._fill(database, app, [("a.sql", "CREATE TABLE notes (id INTEGER)")], cleanup, seed=False)
    assert (outside / "dev.db").read_bytes() == b""


def test_sources_and_seeds_are_regular_files_within_reach(tmp_path, outside):
    with sandboxed(tmp_path) as tree:
        (tree / "page.js").write_bytes(b"one\r\ntwo")
        for name, target in {"alias.js": "page.js", "leak.js": outside / "own.js", "gone.js": "nowhere"}.items():
            (tree / name).symlink_to(target)
        os.mkfifo(tree / "pipe.js")
        assert Sources(tree, ".").owned(["*.js"]) == ["alias.js", "page.js"]
        assert read_seed_scripts(["alias.js"], tree) == [("alias.js", "one\ntwo")]
        for name in ("leak.js", "gone.js", "pipe.js"):
            with pytest.raises(StackFailed):
                read_seed_scripts([name], tree)


@pytest.mark.parametrize("part", ["frontend: {run: x, cwd: link}", "tests: {e2e: {run: x, specs: ..}}"])
def test_a_confined_app_keeps_its_folders_in_the_tree(tmp_path, outside, part):
    with sandboxed(tmp_path) as tree:
        (tree / "link").symlink_to(outside)
        (tree / "app.yml").write_text(f"backend: {{run: x}}\n{part}\n", encoding="utf-8")
        with pytest.raises(BadInput, match="leads out of the repository"):
            load_app(tree / "app.yml")
    assert load_app(tree / "app.yml").backend


def test_a_pattern_does_not_open_this_machine(tmp_path, monkeypatch):
    def look_up(host, port, **_):
        if host not in (known := {"near.test": "127.0.0.1", "far.test": "192.0.2.1"}):
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (known[host], port))]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    with sandboxed(tmp_path, sandbox_hosts=["*.test", "named.test"]):
        hosts = ["near.test", "far.test", "unknown.test", "named.test", "binaries.prisma.sh", "other.example"]
        assert [host for host in hosts if current().may_reach(host, 443)] == [hosts[1], *hosts[3:5]]


@pytest.mark.parametrize(
    "keys",
    [{"allow_origins": ["https://far.test"]}, {"database": {"engine": "mysql", "url": "mysql://far.test:443/dev"}}],
)
def test_an_app_that_needs_a_closed_host_is_refused_before_the_build(tmp_path, monkeypatch, keys):
    monkeypatch.setattr(preflight, "app_at", lambda *_: AppFile(**keys))
    monkeypatch.setattr(preflight, "holds_an_app", lambda *_: False)
    monkeypatch.setattr(preflight, "check_sandbox", lambda *_: None)
    with pytest.raises(BadInput, match=r"--sandbox-host far\.test"):
        preflight.check_confinement(None, "", Policy().stack, Policy(), tmp_path)
    preflight.check_confinement(None, "", Policy().stack, Policy(sandbox_hosts=["far.test"]), tmp_path)


def test_only_known_settings_of_the_package_managers_are_copied(tmp_path):
    files = {
        ".yarnrc": '"//y.test/:_authToken" "dummy"\r\n"@own:registry" "https://y.test"\r\n_auth dummy\r\n',
        ".npmrc": "registry = https://me:dummy@n.test/\n  otp=dummy\n//n.test/:username=dummy\n",
        ".pip/pip.conf": "[global]\npassword: dummy\n  dummy\nextra_index_url =\n  https://me:dummy@p.test/\n",
        ".config/uv/uv.toml": 'publish-url = "dummy"\nindex = [\n{url = "https://u.test", pass = "dummy"},\n]\n',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8-sig")
    settings = registry_settings({}, tmp_path, 1, lambda _: False)
    assert "dummy" not in str(settings.files)
    assert {"y.test", "n.test", "p.test", "u.test"} <= set(settings.addresses)
    assert tomllib.loads(settings.files[".config/uv/uv.toml"])["index"] == [{"url": "https://u.test"}]


@pytest.mark.parametrize(("key", "caches"), [("", 2), ("ours", 1)])
def test_each_repository_has_its_own_npm_cache(tmp_path, monkeypatch, key, caches):
    monkeypatch.setenv(CACHE_KEY_VARIABLE, key)
    for repository in ("one", "two", "one"):
        with sandboxed(tmp_path / repository):
            pass
    assert len(list(tmp_path.glob("cache/ciharness/agent-npm*"))) == caches
