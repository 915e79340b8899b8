"""Whether an exported file holds the rows that the page lists."""

import html
import io
import re
import zipfile

from ciharness.browser.words import words
from ciharness.gate.checks.listing import Item, Listing, has_words, plain
from ciharness.messages import Message, message

EXPORT = words("导出|下载", "export|download|csv|excel|xlsx")
NO_DATA_FILE = words("模板|模版|示例|所选|选中|批量|导入", "template|sample|example|selected|import")
UNQUALIFIED = words(
    "导出|下载|全部|所有|当前|数据|列表|表格|记录|明细|文件|为",
    "export|download|all|as|to|the|data|list|table|rows|records|file|csv|excel|xlsx?|json|current|page",
)
GARBAGE = re.compile(r"\bundefined\b|\[object Object\]")
MOST_BYTES = 50_000_000


def text_of(file: bytes) -> str | None:
    """The text of a CSV, JSON or Excel file, with a line for each row. None for other formats, such as PDF."""
    if not file.startswith(b"PK"):
        is_wide = file.startswith((b"\xff\xfe", b"\xfe\xff"))
        if not is_wide and (b"\0" in file or file.startswith(b"%PDF")):
            return None
        return file.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    try:
        with zipfile.ZipFile(io.BytesIO(file)) as book:
            parts = [part for part in book.infolist() if re.match(r"xl/(sharedStrings|worksheets/\w)", part.filename)]
            if not parts or sum(part.file_size for part in parts) > MOST_BYTES:
                return None
            markup = "".join(book.read(part).decode(errors="replace") for part in parts).replace("\n", " ")
    except zipfile.BadZipFile:
        return None
    return html.unescape(re.sub(r"<[^>]*>", " ", markup.replace("</row>", "\n")))


def holds(text: str, item: Item, listing: Listing) -> bool:
    """By any text that is the item's own: an export may have other columns than the page."""

    def own(other: Item) -> list[str]:
        stored = [cell for cell in (other.record or {}).values() if isinstance(cell, str) and len(cell) > 3]
        return [*(cell.text for cell in other.cells if re.search(r"[^\W\d_]{2}", cell.text)), *stored]

    theirs = {cell for other in listing.items if other is not item for cell in own(other)}
    marks = [cell.removesuffix("…").removesuffix("...") for cell in own(item) if cell not in theirs]
    return not marks or any(mark.lower() in text or has_words(text[:200_000], mark) for mark in marks)


def missing_rows(label: str, text: str, listing: Listing) -> tuple[list[Item], Message | None]:
    """The listed items that the file lacks, and the fault if that is one. It may be a report on other data."""
    lowered = text.lower()
    missing = [item for item in listing.items if not holds(lowered, item, listing)]
    if len(text.strip().splitlines()) < 2 and len(missing) == len(listing.items) and len(text) < 300:
        return missing, message("results.export.empty", count=len(listing.items))
    if missing and (garbage := GARBAGE.search(text)):
        return missing, message("results.export.garbage", garbage=garbage[0])
    rest = plain(UNQUALIFIED.sub(" ", label)).split()
    is_whole = all(word.removesuffix("s") in listing.table.lower() for word in rest)
    if is_whole and 0 < len(missing) < len(listing.items) and "\ufffd" not in text:
        return missing, message("results.export.lacks", count=len(missing), row=missing[0].text[:200])
    return missing, None
