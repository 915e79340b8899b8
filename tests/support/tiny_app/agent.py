"""An agent command that builds a tiny notes app, for tests that need the real stages but no npm.

    agent.py [--dead-button] [--useless-fixes N] [--extend REQ-NN] [--log FILE]

With --dead-button, FE-01 arrives with a Count button that does nothing. The first N fixes then leave it dead.
With --extend, it adds that one back-end feature to the app that exists.
"""

import argparse
import json
import os
import re
import shlex
import sys
from pathlib import Path

HERE = Path(__file__).parent
PAGE = "frontend/notes.js"
APP_FILE = f"""\
database:
  engine: sqlite
backend:
  cwd: backend
  run: {json.dumps(shlex.join([sys.executable, "server.py"]))}
  ready: /api/notes
tests:
  backend: {{run: sh tests/run.sh tests/unit}}
  e2e: {{run: sh tests/run.sh tests/e2e, specs: tests/e2e}}
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def shipped(name):
    return (HERE / name).read_text(encoding="utf-8")


def page(dead):
    return re.sub(r"(count\]'\)\.onclick = \(\) =>) .*", r"\1 {};", shipped(PAGE)) if dead else shipped(PAGE)


def planner():
    titles = {options.extend: "More API"} if options.extend else {"REQ-01": "Notes API", "FE-01": "Notes page"}
    features = [{"id": name, "title": t, "description": t, "criteria": [f"{t} works."]} for name, t in titles.items()]
    asked = re.findall(r"^(`{3,})text\n(.*?)\n\1$", prompt.partition("## The product spec")[0], re.M | re.S)
    quotes = [{"text": text, "criteria": [f"{name}.1" for name in titles]} for _, text in asked]
    return {"product_spec": "# Notes", "features": features, "quotes": quotes}


def scenarios():
    """The architect has written the API already, so only the page can be seen to fail without its feature."""
    assert not Path("backend").exists(), "this role must see no code"
    criteria = re.findall(r"^- ((?:REQ|FE)-\d+\.\d+):", prompt, re.MULTILINE)
    steps = "- open: /\n- fill: {Note: Milk}\n- press: Save\n- reload: true\n- expect_text: Milk"
    return {
        "scenarios": [{"criterion": c, "covers": "A note is kept.", "steps": steps} for c in criteria if "FE" in c],
        "judged": [{"criterion": c, "reason": "It was there before."} for c in criteria if "REQ" in c],
    }


def crosscheck():
    return {"scenarios": [{"id": name, "working": "Right."} for name in re.findall(r"^### (S-\d+)", prompt, re.M)]}


def architect():
    if options.extend:
        return {"architecture": "# As it was"}
    write({name: shipped(name) for name in ("backend/server.py", "frontend/index.html", "tests/run.sh")})
    write({"ciharness.app.yml": APP_FILE, PAGE: "document.querySelector('main').textContent = 'Notes';\n"})
    write({"tests/unit/smoke.sh": "test -f backend/server.py\n", "tests/e2e/smoke.sh": 'test -n "$BASE_URL"\n'})
    return {"architecture": "# One Python file and one script"}


def splitter():
    tasks = [{"id": "REQ-01", "sprint": 1}, {"id": "FE-01", "sprint": 1, "depends_on": ["REQ-01"], "routes": ["/"]}]
    if options.extend:
        tasks = [{"id": options.extend, "sprint": 1, "depends_on": ["REQ-01"]}]
    return {"api_contract": "GET and POST /api/notes", "tasks": tasks}


def skeleton():
    write({PAGE: """document.querySelector('main').innerHTML = '<div data-fe-stub="FE-01">FE-01</div>';\n"""})
    return {"summary": "Added the placeholder."}


def spec():
    scope = {"routes": [{"path": "/", "shows": ["notes.title"]}], "sources": [PAGE]}
    scope["controls"] = [{"testid": "save", "writes": "notes"}]
    return {"spec": f"# {feature}", "scope": scope if feature == "FE-01" else None}


def develop():
    if feature.startswith("REQ"):
        write({f"tests/unit/{feature}.sh": "grep -q do_POST backend/server.py\n"})
    else:
        write({PAGE: page(options.dead_button), "tests/unit/FE-01.sh": f"grep -q Count {PAGE}\n"})
        write({"tests/e2e/FE-01.spec.sh": 'curl -fsS "$BASE_URL/api/notes"\n'})
    return {"summary": f"Built {feature}."}


def fix():
    if conflict := re.search(r"keeping the work of both sides: (.*)", prompt):
        for name in conflict[1].split(", "):
            write({name: re.sub(r"(?m)^[<=>]{7}.*\n", "", Path(name).read_text(encoding="utf-8"))})
        return {"summary": "Kept both sides."}
    fixes = Path(PAGE).read_text(encoding="utf-8").count("// Fixed.") + 1
    write({PAGE: page(options.dead_button and fixes <= options.useless_fixes) + "// Fixed.\n" * fixes})
    return {"summary": "Wired the Count button."}


def review():
    return {"verdict": "approve", "summary": "Good."}


def acceptance():
    criteria = re.findall(r"^- ((?:REQ|FE)-\d+\.\d+):", prompt, re.MULTILINE)
    return {"criteria": [{"id": name, "met": True, "evidence": "Its test passed."} for name in criteria]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--dead-button", action="store_true")
    parser.add_argument("--useless-fixes", type=int, default=0)
    parser.add_argument("--extend")
    parser.add_argument("--log", type=Path)
    options = parser.parse_args()
    role, feature = os.environ["CIHARNESS_ROLE"], os.environ.get("CIHARNESS_FEATURE", "")
    prompt = sys.stdin.buffer.read().decode()
    Path(os.environ["CIHARNESS_ANSWER"]).write_text(json.dumps(globals()[role]()), encoding="utf-8")
    if options.log:
        with options.log.open("a", encoding="utf-8") as log:
            log.write(f"{role} {feature}".strip() + "\n")
