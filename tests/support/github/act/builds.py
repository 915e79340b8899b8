"""What tests of whole builds under act share."""

import io
import json
import re
import subprocess
import sys
import zipfile

from ciharness.model.state import BuildState
from tests.support import databases
from tests.support.github import StandIn
from tests.support.github.act import Runner
from tests.support.github.pipeline import JOBS
from tests.support.paths import ROOT

KEY = "sk-dummy-0123456789abcdef"
PINS = ROOT / "action/requirements.txt"


def initialised(folder, policy):
    """A new repository that holds what `init` wrote."""
    clone = folder / "clone"
    subprocess.run(["git", "init", "--quiet", clone], check=True)
    subprocess.run([sys.executable, "-m", "ciharness", "init", "--repo", clone, "--from", Runner.SOURCE], check=True)
    files = {str(path.relative_to(clone)): path.read_bytes() for path in clone.glob(".github/**/*.*")}
    github = StandIn(folder, files | {".github/ciharness.yml": json.dumps(policy)})
    github.person("octo", "admin").add_ruleset(json.loads(files[".github/ciharness-ruleset.json"]))
    github.secrets["ANTHROPIC_API_KEY"] = KEY
    return github


def services(stack, engine):
    """A server process in place of the service container, with the password that the YAML gives that."""
    if engine == "sqlite":
        return {}
    (databases.PASSWORD,) = JOBS["check"]["services"][engine]["env"].values()
    url = stack.enter_context({"postgres": databases.postgres_server, "mysql": databases.mysql_server}[engine]())
    return {engine: int(re.search(r"127\.0\.0\.1:(\d+)", url)[1])}


def state_of(github):
    return BuildState.model_validate_json(github.git.read("ciharness/state/1", "build-state.json"))


def statuses(github, commit):
    return {context: status.state for context, status in github.latest_statuses(commit).items()}


def verdicts(github, feature):
    """Of each of the feature's gate artifacts, oldest first."""
    artifacts = [each for each in github.artifacts if re.match(rf"{feature}-behavior-r\d-a\d-", each.name)]
    archives = [zipfile.ZipFile(io.BytesIO(each.archive)) for each in artifacts]
    assert all({f"{feature}/report.html", "result.json"} <= set(archive.namelist()) for archive in archives)
    assert all(any(name.endswith((".png", ".jpg")) for name in archive.namelist()) for archive in archives)
    return [json.loads(archive.read(f"{feature}/verdict.json"))["status"] for archive in archives]
