import json
import shlex
import subprocess
import sys

import yaml

from tests.support.desk import TEN_STEPS, copy_desk, scenario_text

REQUIREMENT = "# Order desk\nAn order's total is its quantity times its price. Ten is the most. It looks calm.\n"
ORDER = "request: {method: POST, path: /api/orders, body: {customer: Ada, quantity: 3, price: 12.50}}\n"
AGENT = """
import json, os, pathlib, sys
role, prompt = os.environ["CIHARNESS_ROLE"], sys.stdin.read()
seen = sorted(path.name for path in pathlib.Path().iterdir() if path.name != ".git")
assert "server.py" not in seen and "New order" in pathlib.Path("pages.md").read_text(), seen
answer = ANSWERS["again" if "The last attempt failed" in prompt else role]
pathlib.Path(os.environ["CIHARNESS_USAGE"]).write_text('{"cost_usd": 1, "tokens": 10}')
pathlib.Path(os.environ["CIHARNESS_ANSWER"]).write_text(json.dumps(answer))
"""


def ciharness(root, *arguments):
    return subprocess.run([sys.executable, "-m", "ciharness", *arguments], cwd=root, capture_output=True, text=True)


def steps(text):
    return "\n".join(f"- {line.strip().removeprefix('- ')}" for line in text.strip().splitlines())


def test_the_gate_runs_scenarios_and_a_failed_or_unbound_one_is_not_green(tmp_path):
    (tmp_path / "plain.html").write_text("<h1>Desk</h1><button onclick=\"this.after('Hello')\">Greet</button>")
    features = {"FE-01": {"routes": ["/plain"], "title": "The desk"}}
    copy_desk(tmp_path, scenarios="checks", features=features)
    (tmp_path / "checks").mkdir()
    texts = [
        scenario_text("open: /plain\npress: Wave\nexpect_text: Hello", "S-1"),
        scenario_text(f"{ORDER}expect_answer: {{total: 37.50}}", "S-2", "REQ-01"),
        scenario_text(f"{ORDER}expect_answer: {{total: 36}}", "S-3", "REQ-02"),
    ]
    (tmp_path / "checks" / "all.yml").write_text("".join(texts))

    done = ciharness(tmp_path, "gate")

    out = tmp_path / "ciharness-evidence"
    verdicts = {path.parent.name: json.loads(path.read_text()) for path in out.glob("*/verdict.json")}
    assert {name: verdict["status"] for name, verdict in verdicts.items()} == {
        "FE-01": "blocked",
        "REQ-01": "green",
        "REQ-02": "red",
    }, done.stdout + done.stderr
    assert [(each["id"], each["status"]) for each in verdicts["FE-01"]["scenarios"]] == [("S-1", "unbound")]
    [finding] = verdicts["REQ-02"]["findings"]
    assert (finding["kind"], finding["severity"], finding["actual"]) == ("scenario-failed", "hard", "total is 37.5.")
    assert done.returncode == 1 and "total is 37.5." in done.stdout and "“Greet”" in done.stdout
    assert "FE-01 The desk" in (out / "FE-01" / "report.html").read_text()
    assert ciharness(tmp_path, "scenarios", "--feature", "REQ-01").returncode == 0


def test_scenarios_are_written_for_an_app_that_exists_and_a_paid_answer_is_kept(tmp_path):
    root = tmp_path / "app"
    copy_desk(root, accounts={"admin": {"username": "admin", "password": "admin-pass"}})
    (root / "requirement.md").write_text(REQUIREMENT)
    written = {
        "C-1": [TEN_STEPS, f"{ORDER}open: /orders\nexpect_text: Revenue"],
        "C-2": [f"{ORDER}expect_refused: true"],
    }
    scenarios = {name: [{"covers": "It holds.", "steps": steps(text)} for text in own] for name, own in written.items()}
    criteria = [{"id": name, "feature": "FE-01", "text": name, "scenarios": own} for name, own in scenarios.items()]
    criteria.append({"id": "C-3", "feature": "FE-01", "text": "It is calm.", "unstated": "Looks."})
    clauses = ["An order's total is its quantity times its price.", "Ten is the most.", "It looks calm."]
    quotes = [{"text": text, "criteria": [f"C-{number}"]} for number, text in enumerate(clauses, 1)]
    eleven = steps(ORDER.replace("3,", "11,") + "expect_refused: true")
    checks = [{"id": f"S-0{n}", "working": "11 > 10", "steps": eleven if n == 3 else None} for n in (1, 2, 3)]
    answers = {
        "scenarios": {"criteria": criteria, "quotes": quotes[:2]},
        "again": {"criteria": criteria, "quotes": quotes},
        "crosscheck": {"scenarios": checks},
    }
    (tmp_path / "agent.py").write_text(f"ANSWERS = {answers!r}\n{AGENT}")
    command = ["scenarios", "--file", "requirement.md", "--agent-command"]
    command.append(shlex.join([sys.executable, str(tmp_path / "agent.py")]))

    stopped = ciharness(root, *command, "--budget", "2")
    assert stopped.returncode == 3 and "--budget" in stopped.stderr, stopped.stdout + stopped.stderr
    assert not (root / "scenarios").exists()
    done = ciharness(root, *command)

    assert done.returncode == 0 and "Agent calls: 1." in done.stdout, done.stdout + done.stderr
    assert "2 of 3 criteria proved by code, 1 not checked" in done.stdout
    assert "`S-02` withdrawn" in done.stdout and "`S-03` corrected" in done.stdout
    kept = yaml.safe_load((root / "scenarios" / "requirement.yml").read_text())
    assert [each["id"] for each in kept] == ["S-01", "S-03"]
    assert yaml.safe_load((root / "ciharness.app.yml").read_text())["scenarios"] == "scenarios"
    page = (root / "ciharness-evidence" / "scenarios" / "proof.html").read_text()
    assert "Ten is the most." in page and "data:image/webp" in page
    assert ciharness(root, *command).returncode == 2
