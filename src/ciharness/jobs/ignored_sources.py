"""Source files that an agent wrote and that git keeps out of its patch."""

import posixpath
from collections.abc import Iterable
from pathlib import Path

from ciharness.messages import Message, message
from ciharness.system.git import Repository

MAX_NAMED = 20
SOURCE_ENDINGS = (
    *(".py", ".java", ".kt", ".go", ".rb", ".php", ".rs", ".cs", ".sql", ".sh"),
    *(".js", ".mjs", ".jsx", ".ts", ".tsx", ".vue", ".svelte", ".html", ".css", ".scss"),
)
# Where tools put what they install or make. Folders whose names start with a dot are left out too.
OUTPUT_FOLDERS = (
    *("node_modules", "venv", "site-packages", "vendor", "dist", "build", "out", "target", "generated"),
    *("staticfiles", "coverage", "htmlcov", "test-results", "playwright-report", ".*"),
)


def ignored_sources(repository: Repository, commit: str, tree: Path, keep: Iterable[str]) -> list[Message]:
    """The work tree began with no ignored file outside `keep`, so these are of this job."""
    left_out = [f":(exclude,literal){folder}" for folder in keep]
    left_out += [f":(exclude,glob)**/{folder}/**" for folder in OUTPUT_FOLDERS]
    with repository.index(commit) as index:
        env = {**index, "GIT_WORK_TREE": str(tree), "GIT_LITERAL_PATHSPECS": "0"}
        listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ":/", *left_out)
        paths = [path for path in repository.run(*listing, env=env).names if _is_source(path)][:MAX_NAMED]
        if not paths:
            return []
        asked = "\0".join(f"./{path}" for path in paths).encode(errors="replace")
        said = repository.run("-C", str(tree), "check-ignore", "-vz", "--stdin", stdin=asked, env=env, allow=(1,)).names
    rules = (said[start : start + 4] for start in range(0, len(said), 4))
    return [
        message("change.ignored.file", path=posixpath.normpath(path), rule=rule, place=f"{source}:{line}")
        for source, line, rule, path in rules
    ]


def _is_source(path: str) -> bool:
    return path.endswith(SOURCE_ENDINGS) and not path.endswith(".d.ts")
