"""What a person with write access said with no command, and what came of it."""

from typing import Literal

from pydantic import AwareDatetime

from ciharness.model.record import Record
from ciharness.model.ruling import Remark


class PostResponse(Record):
    """With every field empty, the post asked nothing of the build."""

    at: AwareDatetime
    reply: str = ""
    must_fix: list[str] = []
    proposal: str = ""
    """An amendment that waits for a yes."""
    question: str = ""
    outcome: Literal["answered", "amended", "declined", "failed", "unaffordable"] | None = None
    """What code decided, in words of its own."""

    @property
    def is_silent(self) -> bool:
        return not (self.reply or self.must_fix or self.proposal or self.question or self.outcome)


class PlainPost(Record):
    id: str
    """That of its ruling."""
    author: str
    at: AwareDatetime
    text: str
    remarks: list[Remark] = []
    response: PostResponse | None = None
    """None until it has been read."""
    waits: bool = False
    """The response asked something, and nobody has answered."""

    @property
    def words(self) -> str:
        return "\n\n".join(filter(None, [self.text, *(remark.text for remark in self.remarks)]))
