"""What is said of an install, a server or a suite that failed."""

from ciharness.app.diagnose import plain
from ciharness.errors import EnvErrorKind, StackFailed
from ciharness.messages import Message, joined, message
from ciharness.sandbox.seam import current


def with_output(cause: str, output: str) -> Message:
    """The cause, what the sandbox kept from the command, and the end of its output."""
    output = plain(output).strip()
    return joined([cause, *current().explain(output), output])


def failure(kind: EnvErrorKind, cause: str, output: str, blamed: str | None, *, offline: bool = False) -> StackFailed:
    """A host that the sandbox refused is for a person to open, and no reason to pay a fixer. Nor is being `offline`."""
    if offline:
        cause = joined([cause, message("registry.unreached")])
    if (refused := current().blocked_hosts()) and not blamed:
        kind = "stack-not-ready"
    return StackFailed(kind, with_output(joined([cause, *refused]), output), blamed)


def blames_a_registry(detail: object) -> bool:
    """Whether a failure's detail holds one of the messages that say so."""
    if isinstance(detail, Message):
        return (detail.id or "").startswith("registry.") or any(map(blames_a_registry, detail.values.values()))
    return isinstance(detail, list | tuple) and any(map(blames_a_registry, detail))
