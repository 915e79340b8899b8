"""The gate on an app that lists no pages: the crawl, the base, a pinned port, and a login on live data."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading

import pytest

from tests.support import shop_site
from tests.support.git_build import UserRepository

APP = f"""\
backend:
  run: "'{sys.executable}' shop_site.py"
accounts:
  clerk: {{username: clerk, password: {shop_site.PASSWORD}}}
"""
BOSS = f"  boss: {{username: boss, password: {shop_site.PASSWORD}}}\n"


def gate(folder, *words, **env):
    command = [sys.executable, "-m", "ciharness", "gate", *words]
    env = os.environ | {"XDG_CACHE_HOME": str(folder.with_name("cache"))} | env
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
    file = folder / "ciharness-evidence/app/verdict.json"
    return done, json.loads(file.read_bytes()) if file.exists() else None


@pytest.fixture
def shop(tmp_path):
    repository = UserRepository.create(tmp_path / "shop")
    shutil.copy(shop_site.__file__, repository.root)
    repository.git("add", ".")
    repository.commit("main", {"faults": "Measure"})
    (repository.root / "ciharness.app.yml").write_text(APP, encoding="utf-8")
    return repository


@pytest.fixture
def live():
    with shop_site.serve() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        server.url = f"http://127.0.0.1:{server.server_port}"
        yield server
        server.shutdown()


def test_the_crawl_finds_each_accounts_pages_by_link_and_by_button(shop):
    (shop.root / "ciharness.app.yml").write_text(APP + BOSS, encoding="utf-8")
    (shop.root / "faults").write_text("Measure throws", encoding="utf-8")
    done, verdict = gate(shop.root)
    assert set(verdict["screenshots"]) == {
        "/",
        "/login",
        "/goods/:id",
        "/goods/:id/delete",
        "/stock",
        "/help",
        "/staff",
    }
    # What a page throws as it loads is its own fault, and not that of the button which leads there.
    found = sorted((finding["route"], finding["name"]) for finding in verdict["findings"])
    assert (done.returncode, found) == (1, [("/goods/:id", "Measure"), ("/stock", None)])
    assert {control["verdict"] for control in verdict["controls"] if control["name"] == "Stock"} == {"alive"}


def test_a_fault_of_the_base_is_listed_and_a_new_one_blocks(shop):
    installing = APP.replace("accounts:", "  setup: mkdir -p node_modules\naccounts:")
    (shop.root / "ciharness.app.yml").write_text(installing, encoding="utf-8")
    (shop.root / "faults").write_text("Measure Explain", encoding="utf-8")
    done, verdict = gate(shop.root, "--base", "main")
    assert {finding["name"]: finding["old"] for finding in verdict["findings"]} == {"Measure": True, "Explain": False}
    assert done.returncode == 1 and "Measure" not in done.stdout and "do not block: 1" in done.stdout


def test_a_login_that_leads_back_to_its_form_has_failed(shop):
    (shop.root / "faults").write_text("forgets", encoding="utf-8")
    assert gate(shop.root)[1]["env_error"]["kind"] == "auth-failed"


def test_a_pinned_port_that_is_in_use_is_never_gated(shop):
    with socket.create_server(("127.0.0.1", 0)) as other:
        text = APP.replace("accounts:", f"  port: {other.getsockname()[1]}\naccounts:")
        (shop.root / "ciharness.app.yml").write_text(text, encoding="utf-8")
        assert gate(shop.root)[1]["env_error"]["kind"] == "port-conflict"


def test_a_crawl_of_live_data_logs_in_reads_by_post_and_changes_nothing(live, tmp_path):
    words = ("--url", live.url, "--crawl", "--user", "clerk")
    done, verdict = gate(tmp_path, *words, CIHARNESS_LOGIN_PASSWORD=shop_site.PASSWORD)
    assert done.returncode == 0, done.stdout
    assert {"/stock", "/help"} < set(verdict["screenshots"]) and "POST /graphql" in live.requests
    assert not {"GET /goods/1/delete", "GET /logout"} & set(live.requests)
    assert "/goods/:id/delete" in [gap["route"] for gap in verdict["coverage"]["gaps"]]


def test_a_saved_login_opens_the_page_and_stays_out_of_the_evidence(live, tmp_path):
    live.faults = ["Explain"]
    cookie = {"name": "user", "value": "dummy-session-value", "domain": "127.0.0.1", "path": "/"}
    (tmp_path / "state.json").write_text(json.dumps({"cookies": [cookie], "origins": []}), encoding="utf-8-sig")
    done, verdict = gate(tmp_path, "--url", f"{live.url}/help", "--storage-state", "state.json")
    assert (done.returncode, list(verdict["screenshots"])) == (1, ["/help"])
    assert not list(tmp_path.glob("ciharness-evidence/**/*.zip"))


@pytest.mark.parametrize(
    ("words", "said"),
    [("--crawl", "need --url"), ("--base nowhere", "no commit"), ("--url http://127.0.0.1:1 --user a", "both --user")],
)
def test_bad_usage_is_refused(shop, words, said):
    done, verdict = gate(shop.root, *words.split())
    assert (done.returncode, verdict) == (2, None) and said in done.stderr
