"""An agent that plays a recording."""

from dataclasses import dataclass
from pathlib import Path

from ciharness.agents.call import Call, Reply
from ciharness.agents.recording import load_recording
from ciharness.errors import BadInput, GitFailed
from ciharness.messages import Message, message
from ciharness.model.agent_call import Failure, Usage
from ciharness.system.git import OWN_ENV, git

FREE = Usage(cost_usd=0, tokens=0)


@dataclass(frozen=True)
class Replay:
    folder: Path

    def check(self) -> None:
        for recorded in load_recording(self.folder).calls:
            if recorded.patch and not (self.folder / recorded.patch).is_file():
                cause = message("agents.recording.lacks", folder=str(self.folder), patch=recorded.patch)
                raise BadInput(cause, message("agents.recording.restore"))

    def attempt(self, call: Call) -> Reply:
        calls = load_recording(self.folder).calls
        matching = [each for each in calls if (each.role, each.subject) == (call.role, call.subject)]
        if not 1 <= call.number <= len(matching):
            name = f"{call.role} {call.subject}".strip()
            return _failed(message("agents.recording.runs_out", number=call.number, name=name, count=len(matching)))
        recorded = matching[call.number - 1]
        if recorded.patch and (error := _apply((self.folder / recorded.patch).absolute(), call)):
            return _failed(message("agents.recording.patch_fails", patch=recorded.patch, said=error))
        return Reply(recorded.answer, FREE)


def _failed(detail: Message) -> Reply:
    return Reply(None, FREE, Failure(kind="crashed", detail=detail))


def _apply(patch: Path, call: Call) -> str | None:
    """The patch is against HEAD, so what is uncommitted goes first. Returns git's complaint, if any."""
    # Naming the repository keeps git from looking upwards and cleaning one that surrounds the tree.
    env = {**OWN_ENV, "GIT_DIR": str(call.tree / ".git"), "GIT_WORK_TREE": str(call.tree)}
    try:
        git(call.tree, "clean", "-fdq", env=env)
        git(call.tree, "reset", "--hard", "-q", env=env)
        git(call.tree, "apply", "--whitespace=nowarn", str(patch), env=env)
    except GitFailed as error:
        return error.cause
    return None
