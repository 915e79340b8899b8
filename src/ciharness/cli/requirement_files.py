"""From a text and the files of `--file` to a requirement and its attachments."""

import os
from collections.abc import Sequence
from pathlib import Path

from ciharness.cli.terminal import say
from ciharness.errors import BadInput
from ciharness.flow.start import MAX_REQUIREMENT_BYTES
from ciharness.jobs.attachment_text import UnreadableAttachment, text_of
from ciharness.messages import message
from ciharness.model.attachment import (
    DOCUMENT_KINDS,
    IMAGES,
    MAX_ATTACHMENT_BYTES,
    MOCK_UPS,
    Enclosures,
    suffix_of,
    unread,
)
from ciharness.system.yaml_file import read_bytes, read_text


def read_requirement(text: str | None, files: Sequence[Path]) -> tuple[str | None, Enclosures]:
    """Files of plain text are the requirement. With none of those and no text, the words of the other files are."""
    attached = [path for path in files if suffix_of(path.name) in (*IMAGES, *DOCUMENT_KINDS, *MOCK_UPS)]
    texts = [read_text(path, limit=MAX_REQUIREMENT_BYTES) for path in files if path not in attached]
    if text is not None and texts:
        raise BadInput(message("commands.text_and_file"), message("commands.give_one"))
    enclosures = Enclosures()
    words = [said for path in dict.fromkeys(attached) if (said := _attach(path, enclosures))]
    if text is not None or not files:
        return text, enclosures
    if not texts and not words:
        raise BadInput(message("attachment.only_pictures"), message("attachment.add_words"))
    return "\n\n".join(texts or words), enclosures


def _attach(path: Path, enclosures: Enclosures) -> str:
    """Returns its text."""
    name, content = os.fsencode(path.name).decode(errors="replace"), read_bytes(path, MAX_ATTACHMENT_BYTES)
    try:
        if why := enclosures.refusal(name, len(content)):
            raise UnreadableAttachment(why)
        text = text_of(name, content)
    except UnreadableAttachment as fault:
        raise BadInput(unread(str(path), fault.why), message("attachment.mend")) from fault
    if not text and suffix_of(name) not in IMAGES:
        say(unread(str(path), message("attachment.no_text")))
    is_second = any(each.source == name for each in enclosures.attachments)
    enclosures.add(name, f"{name} ({len(enclosures.attachments) + 1})" if is_second else name, content)
    return text
