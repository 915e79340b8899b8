"""What an attachment says. No job that holds a write token may import this."""

import io
import logging
import zipfile
from pathlib import Path

import docx2txt
from pypdf import PdfReader

from ciharness.messages import Message, message
from ciharness.model.attachment import IMAGES, suffix_of

MAX_CHARACTERS = 200_000
MAX_UNPACKED_MB = 100
IMAGE_STARTS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")

# It warns of each flaw that it gets past.
logging.getLogger("pypdf").setLevel(logging.ERROR)


class UnreadableAttachment(Exception):
    def __init__(self, why: Message) -> None:
        super().__init__(why)
        self.why = why


def text_of(name: str, content: bytes, pictures: Path | None = None) -> str:
    """Empty for an image or a scan. The pictures in a Word document are written to `pictures`."""
    if suffix_of(name) in IMAGES:
        if not content.startswith(IMAGE_STARTS):
            raise UnreadableAttachment(message("attachment.no_image"))
        return ""
    try:
        text = _extracted(suffix_of(name), content, pictures).strip()
    except UnreadableAttachment:
        raise
    except UnicodeDecodeError as error:
        raise UnreadableAttachment(message("attachment.encoding")) from error
    except Exception as error:  # A damaged file makes these libraries raise almost anything.
        raise UnreadableAttachment(message("attachment.damaged", detail=str(error)[:200])) from error
    if len(text) > MAX_CHARACTERS:
        raise UnreadableAttachment(message("attachment.long", count=MAX_CHARACTERS))
    # A PDF's fonts can yield half a surrogate pair.
    return text.encode(errors="replace").decode()


def _extracted(suffix: str, content: bytes, pictures: Path | None) -> str:
    if suffix == ".pdf":
        return "\n\n".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
    if suffix != ".docx":
        return content.decode("utf-8-sig")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_MB * 2**20:
            raise UnreadableAttachment(message("attachment.unpacked", megabytes=MAX_UNPACKED_MB))
    if pictures:
        pictures.mkdir(parents=True, exist_ok=True)
    return str(docx2txt.process(io.BytesIO(content), pictures))
