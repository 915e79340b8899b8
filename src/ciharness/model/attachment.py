"""Files that come with a requirement."""

import hashlib
import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from ciharness.messages import Message, message
from ciharness.model.record import Record

MAX_ATTACHMENTS = 20
MAX_ATTACHMENT_MB = 10
MAX_ATTACHMENT_BYTES = MAX_ATTACHMENT_MB * 2**20

IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
DOCUMENT_KINDS = (".pdf", ".docx")
MOCK_UPS = (".html", ".htm", ".svg")
PLAIN_TEXTS = (".md", ".txt", ".csv", ".json", ".log", ".sql", ".yml", ".yaml")


class Attachment(Record):
    name: str
    """Of its file, among the build's documents."""
    source: str
    """What the requirement calls it: an address, or the name that it was given by."""
    digest: str


def suffix_of(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def unread(source: str, why: str) -> Message:
    return message("attachment.unread", source=source, why=why)


@dataclass
class Enclosures:
    """All that comes with a requirement when its build starts."""

    attachments: list[Attachment] = field(default_factory=list)
    contents: dict[str, bytes] = field(default_factory=dict)
    unread: list[Message] = field(default_factory=list)
    posts: list[str] = field(default_factory=list)
    """The comments whose words the requirement holds."""

    def refusal(self, name: str, size: int) -> Message | None:
        if suffix_of(name) not in (*IMAGES, *DOCUMENT_KINDS, *MOCK_UPS, *PLAIN_TEXTS):
            return message("attachment.kind")
        if size > MAX_ATTACHMENT_BYTES:
            return message("attachment.large", megabytes=MAX_ATTACHMENT_MB)
        return message("attachment.many", count=MAX_ATTACHMENTS) if len(self.contents) >= MAX_ATTACHMENTS else None

    def add(self, name: str, source: str, content: bytes) -> None:
        name = _free_name(name, self.contents)
        self.contents[name] = content
        self.attachments.append(Attachment(name=name, source=source, digest=hashlib.sha256(content).hexdigest()))


def _free_name(name: str, taken: Collection[str]) -> str:
    """One that any file system and shell takes."""
    stem = re.sub(r"[^\w-]+", "-", posixpath.splitext(name)[0]).strip("-")[:60] or "file"
    names = (f"{stem}{f'-{n}' if n > 1 else ''}{suffix_of(name)}" for n in range(1, len(taken) + 2))
    return next(each for each in names if each.lower() not in map(str.lower, taken))
