"""The sandbox that a policy asks for, and whether this machine can give it."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ciharness.errors import BadInput, MissingTool
from ciharness.messages import joined, message
from ciharness.model.policy import Policy
from ciharness.sandbox.bubblewrap import CACHE_VARIABLES, MAVEN_CACHE, Bubblewrap, SandboxLayout
from ciharness.sandbox.hosts import parse_rule
from ciharness.sandbox.seam import Access, Sandbox, using
from ciharness.system.process import PROBE_SECONDS, base_env
from ciharness.system.secrets import GITHUB_TOKEN_VARIABLES, MODEL_KEY_VARIABLES
from ciharness.system.sharing import cache_folder, scratch_folder

APPARMOR_LIMIT = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
CACHE_KEY_VARIABLE = "CIHARNESS_CACHE_KEY"
"""Repositories that are built with one value of it share npm's downloads."""
CACHES = (".cache/pip", ".cache/uv", ".m2/repository", ".gradle/caches")


@dataclass(frozen=True)
class Workplace:
    """Where a job that installs keeps its home and caches."""

    tree: Path
    kind: str
    """Only jobs of one kind share caches, so that no check runs what an agent left in one."""


@contextmanager
def sandbox_for(
    policy: Policy, root: Path, workplace: Workplace | None = None, private: Sequence[Path] = ()
) -> Iterator[Sandbox]:
    """Make it the current one. Without a `workplace` it has an empty home and no caches.

    The policy's relative paths start at `root`.
    """
    # A key of the model's goes to agents alone, and the job's token to nobody.
    names = set(policy.sandbox_env).difference(MODEL_KEY_VARIABLES, GITHUB_TOKEN_VARIABLES)
    variables = {name: os.environ[name] for name in names if name in os.environ}
    if policy.sandbox == "none":
        with using(Sandbox(variables)) as sandbox:
            yield sandbox
        return
    opened = Access(_paths(policy.sandbox_read, root), _paths(policy.sandbox_write, root), hosts=policy.sandbox_hosts)
    with scratch_folder() as folder:
        hidden = [*private, cache_folder()]
        if workplace:
            tree, kind = workplace.tree.absolute(), workplace.kind
            caches = {name: tree.with_name(f"{kind}-caches") / name for name in CACHES}
            # It outlasts the build. Code can plant a package in it, so no other repository gets it.
            owner = hashlib.sha256(os.fsencode(os.environ.get(CACHE_KEY_VARIABLE) or root.absolute())).hexdigest()
            caches[".npm/_cacache"] = cache_folder() / f"{kind}-npm-{owner[:12]}"
            layout = SandboxLayout(folder, tree.with_name(f"{tree.name}-home"), caches, hidden)
        else:
            layout = SandboxLayout(folder, folder / "home", private=hidden)
        with using(Bubblewrap(layout, opened, variables)) as sandbox:
            yield sandbox


def check_sandbox(policy: Policy, root: Path, programs: Sequence[str] = ()) -> None:
    """Start one, and in it each of `programs` that this machine has. It costs nothing."""
    if policy.sandbox == "none":
        return
    for host in policy.sandbox_hosts:
        parse_rule(host)
    if sys.platform != "linux":
        raise MissingTool(message("sandbox.not_linux"), message("sandbox.or_none"))
    if not shutil.which("bwrap"):
        raise MissingTool(message("sandbox.missing"), joined([message("sandbox.install"), message("sandbox.or_none")]))
    for path in _paths(policy.sandbox_write, root):
        if not path.exists():
            raise BadInput(message("sandbox.no_such_path", path=str(path)), message("sandbox.no_such_path_remedy"))
    with sandbox_for(policy, root) as sandbox, scratch_folder() as logs:
        for command in (["/bin/sh", "-c", ":"], *([name, "--version"] for name in programs if shutil.which(name))):
            done = sandbox.run(command, cwd=Path("/"), env=base_env(), log=logs / "log", timeout=PROBE_SECONDS)
            said = done.tail.strip()[-500:]
            if done.status != 0 and command[0] in programs:
                remedy = [*sandbox.explain(done.tail), message("sandbox.tool_fails_remedy")]
                raise MissingTool(message("sandbox.tool_fails", program=command[0], said=said), joined(remedy))
            if done.status != 0:
                limited = APPARMOR_LIMIT.exists() and APPARMOR_LIMIT.read_bytes().strip() == b"1"
                remedy = [message("sandbox.apparmor" if limited else "sandbox.namespaces"), message("sandbox.or_none")]
                raise MissingTool(message("sandbox.cannot_start", said=said), joined(remedy))


def with_named_caches(policy: Policy) -> Policy:
    """For a runner, whose caches are the job's own: opens those that the package managers' variables name."""
    named = [os.environ.get(name) or os.environ.get(name.lower()) for name in CACHE_VARIABLES if "XDG" not in name]
    folders = [folder for folder in (*named, *MAVEN_CACHE.findall(os.environ.get("MAVEN_OPTS", ""))) if folder]
    for folder in folders:
        Path(folder).mkdir(parents=True, exist_ok=True)
    return policy.model_copy(update={"sandbox_write": [*policy.sandbox_write, *folders]})


def _paths(names: Sequence[str], root: Path) -> list[Path]:
    return [root / os.path.expanduser(name) for name in names]  # noqa: PTH111 (Path's raises on an unknown user)
