"""What came of running one scenario."""

from typing import Literal

from ciharness.messages import Message
from ciharness.model.worded import Sentence, Worded

EVIDENCE_FOLDER = "scenarios"

ScenarioStatus = Literal["passed", "failed", "unbound"]


class ScenarioResult(Worded):
    id: str
    status: ScenarioStatus
    """`failed` is a wrong result, twice. `unbound` is a name that was not found, or a run that could not tell."""
    step: int | None = None
    """The step at which it stopped, from 1."""
    expected: Sentence = Message("")
    actual: Sentence = Message("")
    route: str = ""
    """The page or API path at which it ended."""
    requests: list[str] = []
    """The last requests of a scenario that did not pass, with their answers."""
    changes: list[Sentence] = []
    """The rows that it had changed by then."""
    wrote: bool = False
    """It changed the database or, where there is none, sent a request that writes."""
    screenshot: str | None = None
    """The page at which it stopped. Relative to the folder of the evidence, as `replay` is."""
    replay: list[str] = []
    """A small picture after each step, where they were asked for. Empty text for a step that has none."""
    trace: str | None = None
    """A Playwright trace of a scenario that did not pass."""
    seconds: float = 0
