"""What a downloaded file holds. Pure."""

import csv
import io
import re
import zipfile
from html import unescape

from ciharness.messages import message
from ciharness.model.scenario import ExpectedDownload
from ciharness.scenarios import compare
from ciharness.scenarios.stops import Unbound, Wrong

MOST_BYTES = 20_000_000


def expect_content(name: str, content: bytes, wanted: ExpectedDownload) -> None:
    text = _text(name, content)
    if not text.strip():
        raise Wrong(message("scenarios.download_is_empty", name=name))
    for expected in wanted.has:
        if not compare.contains(expected, text):
            raise Wrong(message("scenarios.download_lacks", name=name, text=expected, start=text[:300]))
    for unwanted in wanted.lacks:
        if compare.contains(unwanted, text):
            raise Wrong(message("scenarios.download_has", name=name, text=unwanted))


def _text(name: str, content: bytes) -> str:
    try:
        if content.startswith(b"PK\x03\x04"):
            return _office_text(content)
        if content.startswith(b"%PDF"):
            raise ValueError
        text = content.decode("utf-8-sig")
        # Cell by cell, or the 1 and the 250 of two cells would read as 1,250.
        cells = csv.reader(io.StringIO(text)) if name.lower().endswith(".csv") else [[text]]
        return "\n".join(" ".join(row) for row in cells)
    except (ValueError, zipfile.BadZipFile, csv.Error):
        raise Unbound(message("scenarios.download_unreadable", name=name)) from None


def _office_text(content: bytes) -> str:
    """The strings and numbers of a workbook, or the text of a document."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if re.search(r"(sharedStrings|sheet\d+|document)\.xml$", name)]
        if not names or sum(archive.getinfo(name).file_size for name in names) > MOST_BYTES:
            raise ValueError
        xml = " ".join(archive.read(name).decode() for name in names)
    without_indexes = re.sub(r'<c [^>]*t="s"[^>]*><v>\d+</v>', " ", xml)
    return unescape(" ".join(re.sub(r"<[^>]*>", " ", without_indexes).split()))
