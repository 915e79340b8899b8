"""Every error that reaches a user, with its cause and next step. Only the command line turns one into an exit."""

from typing import Literal

from ciharness.messages import joined, verbatim

EnvErrorKind = Literal[
    "port-conflict", "stack-not-ready", "seed-error", "auth-failed", "timeout", "build-failed", "testdb-guard"
]


class HarnessError(Exception):
    exit_status = 3

    def __init__(self, cause: str, next_step: str = "") -> None:
        self.cause = verbatim(cause)
        self.next_step = verbatim(next_step)
        self.message = joined([cause, next_step])
        """Both, for a record or a report. `str(error)` is the same in English."""
        super().__init__(self.message.strip())


class BadInput(HarnessError):
    """A wrong argument, file or text."""

    exit_status = 2


class MissingTool(BadInput):
    """A program that the work needs is absent or too old."""


class BuildBusy(HarnessError):
    """Another command or run holds this build."""

    exit_status = 2


class GitFailed(HarnessError):
    pass


class GitHubFailed(HarnessError):
    """GitHub refused a request, or could not be reached."""


class StackFailed(HarnessError):
    """The app could not be brought to the point where it can be judged."""

    def __init__(self, kind: EnvErrorKind, detail: str, root_cause_path: str | None = None) -> None:
        super().__init__(detail)
        self.kind = kind
        self.detail = verbatim(detail)
        self.root_cause_path = root_cause_path
