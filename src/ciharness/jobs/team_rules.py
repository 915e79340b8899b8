"""What a team tells any agent in its repository."""

from ciharness.system.git import Repository

RULE_FILES = ("AGENTS.md", "CLAUDE.md")
MAX_RULE_CHARS = 32_000


def team_rules(repository: Repository, base_commit: str) -> dict[str, str]:
    """From the base, since an agent may have changed the work tree's copy."""
    rules: dict[str, str] = {}
    for name in RULE_FILES:
        text = _text(repository, base_commit, name)
        # One is often a link to the other, or only imports it.
        if "\n" not in text and 0 < len(text) < 200:
            text = _text(repository, base_commit, text.removeprefix("@").removeprefix("./")) or text
        if len(text) > MAX_RULE_CHARS:
            text = f"{text[:MAX_RULE_CHARS]}\n[The rest is left out.]"
        if text and text not in rules.values():
            rules[name] = text
    return rules


def _text(repository: Repository, commit: str, path: str) -> str:
    data = repository.read(commit, path) if path in repository.paths(commit) else None
    return "\n".join((data or b"").decode("utf-8-sig", errors="replace").splitlines()).strip()
