"""The files that set a repository up, and which copy of ciharness they call."""

import hashlib
import json
import re
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from ciharness.errors import BadInput
from ciharness.github.names import APP_SECRETS, BUILD_WORKFLOW, RULESET_FILE, WAKE_WORKFLOW
from ciharness.messages import message
from ciharness.model.policy import POLICY_FILE, Policy
from ciharness.system.git import git

TEMPLATES = Path(__file__).with_name("templates")
CALLER = f".github/workflows/{BUILD_WORKFLOW}"
WORKFLOWS = {
    CALLER: "build.yml",
    f".github/workflows/{WAKE_WORKFLOW}": "wake.yml",
    ".github/workflows/ciharness-pass.yml": "pass.yml",
}
FILES = {
    **WORKFLOWS,
    POLICY_FILE: "policy.yml",
    ".github/ISSUE_TEMPLATE/ciharness.yml": "issue-form.yml",
    RULESET_FILE: "ruleset.json",
}
TRIAL_FILES = {**FILES, POLICY_FILE: "trial-policy.yml", ".github/workflows/ciharness-trial.yml": "trial.yml"}

PROJECT, REF = r"[A-Za-z0-9][\w-]*/[\w.-]+", r"\w[\w./-]*"
USES = re.compile(rf"uses: (?!actions/)({PROJECT})(?:/\S+?)?@({REF})", re.ASCII)
# No account can have this name, so a caller that was left unfinished runs nobody's code.
UNKNOWN_PROJECT = "YOUR_ACCOUNT/ciharness"

# Of templates as earlier releases had them, so that a file written from one does not pass for edited.
EARLIER_TEMPLATES = {"eb631edfa0d7de5c0584ba7edcd8f793a9c2d6b245fbd823a381c19c408aea4a"}

FileOutcome = Literal["wrote", "updated", "unchanged", "kept"]


@dataclass(frozen=True)
class ActionSource:
    project: str
    ref: str

    @property
    def pinned(self) -> bool:
        return bool(re.fullmatch("[0-9a-f]{40}", self.ref))


def parse_source(text: str) -> ActionSource:
    match = re.fullmatch(f"({PROJECT})@({REF})", text.strip(), re.ASCII)
    if not match:
        raise BadInput(message("commands.bad_source", text=repr(text)), message("commands.name_source"))
    return ActionSource(match[1], match[2])


def source_in(path: Path) -> ActionSource | None:
    match = USES.search(_read(path)) if path.is_file() else None
    return ActionSource(match[1], match[2]) if match else None


def installed_source() -> ActionSource:
    """Where this copy came from, as far as its installer noted that."""
    noted = json.loads(distribution("ciharness").read_text("direct_url.json") or "{}")
    url, commit = noted.get("url", ""), noted.get("vcs_info", {}).get("commit_id")
    if url.startswith("file:") and (folder := Path(unquote(urlsplit(url).path))).joinpath(".git").exists():
        url = origin_of(folder)
        commit = commit or git(folder, "rev-parse", "--quiet", "--verify", "HEAD", env={}, allow=(1, 128)).text
    return ActionSource(project_at(url, "github.com") or UNKNOWN_PROJECT, commit or "0" * 40)


def origin_of(folder: Path) -> str:
    return git(folder, "config", "remote.origin.url", env={}, allow=(1, 128)).text


def project_at(url: str, host: str) -> str | None:
    """OWNER/REPO, if this is an address of a repository on that host."""
    match = re.fullmatch(rf"(?:.*[/@])?{re.escape(host)}[:/]({PROJECT}?)(?:\.git)?/?", url)
    return match[1] if match else None


def rendered(template: str, source: ActionSource) -> str:
    return _read(TEMPLATES / template).replace("@PROJECT@", source.project).replace("@REF@", source.ref)


def write_file(path: Path, template: str, source: ActionSource) -> FileOutcome:
    """A file that differs from the template in more than the source that it calls was edited, and is kept."""
    text, existed = rendered(template, source), path.exists() or path.is_symlink()
    if existed:
        present = _read(path) if path.is_file() else None
        if present == text:
            return "unchanged"
        if present is None or not _is_unedited(present, template, source_in(path) or source):
            return "kept"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return "updated" if existed else "wrote"


def check_caller(root: Path, policy: Policy) -> None:
    """What the policy opts into, the caller must grant."""
    text = re.sub(r"(?m)#.*", "", _read(root / CALLER))
    if policy.oidc and not ("/pipeline-oidc.yml@" in text and re.search(r"id-token:\s*write", text)):
        raise BadInput(message("github.fault.no_oidc"), message("github.remedy.no_oidc"))
    on_vertex = (
        policy.agent_env.get("CLAUDE_CODE_USE_VERTEX") and "CLAUDE_CODE_SKIP_VERTEX_AUTH" not in policy.agent_env
    )
    if on_vertex and not policy.oidc:
        raise BadInput(message("github.fault.vertex_key"), message("github.remedy.vertex_key"))
    if missing := [name for name in policy.app_secrets if APP_SECRETS not in text or name not in text]:
        remedy = message("github.remedy.app_secrets", name=missing[0])
        raise BadInput(message("github.fault.app_secrets", names=missing), remedy)


def _is_unedited(text: str, template: str, called: ActionSource) -> bool:
    blank = text.replace(f"uses: {called.project}", "uses: @PROJECT@").replace(f"@{called.ref}\n", "@@REF@\n")
    return text == rendered(template, called) or hashlib.sha256(blank.encode()).hexdigest() in EARLIER_TEMPLATES


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")
