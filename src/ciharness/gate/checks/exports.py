"""Whether an exported file holds the rows that the page lists."""

import csv
import html
import io
import re
import zipfile

from ciharness.browser.words import words
from ciharness.gate.checks.formats import days_in, figure_of
from ciharness.gate.checks.listing import TOKEN, Item, Listing, plain
from ciharness.messages import Message, message

EXPORT = words("导出|下载", "export|download|csv|excel|xlsx")
NO_DATA_FILE = words("模板|模版|示例|所选|选中|批量|导入", "template|sample|example|selected|import")
UNQUALIFIED = words(
    "导出|下载|全部|所有|当前|数据|列表|表格|记录|明细|文件|为",
    "export|download|all|as|to|the|data|list|table|rows|records|file|csv|excel|xlsx?|json|current|page",
)
EVERY_ROW = words("全部|所有", "all")
AS_LISTED = words(
    "当前(?:结果|列表|数据|页)|本页|(?:筛选|查询|搜索)(?:结果|后)",
    "filtered|visible|(?:current|this|these|search) (?:results?|view|page|list|table|rows)",
)
"""What promises the rows that a filter left. A plain “Export” may hold all."""
GARBAGE = re.compile(r"\bundefined\b|\[object Object\]")
MOST_BYTES = 50_000_000
MOST_LINES = 2000
MOST_LINE_CHARS = 10_000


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


def _telling_columns(listing: Listing) -> list[list[str]]:
    """Those in which each item has a value of its own, shown or stored: an export may have any of them."""
    shown = zip(*([cell.text for cell in item.cells] for item in listing.items), strict=False)
    stored = zip(*(map(str, (item.record or {}).values()) for item in listing.items), strict=False)
    columns = ([" ".join(TOKEN.findall(cell.lower())) for cell in cells] for cells in (*shown, *stored))
    return [cells for cells in columns if len(set(cells)) == len(cells) and all(len(c.encode()) > 2 for c in cells)]


def missing_rows(label: str, text: str, listing: Listing) -> tuple[list[Item], Message | None]:
    """The listed items that the file lacks, and the fault if that is one. It may be a report on other data."""
    spaced = f" {' '.join(TOKEN.findall(text.lower()))} "
    held = [[f" {cell} " in spaced for cell in cells] for cells in _telling_columns(listing)]
    missing = [item for at, item in enumerate(listing.items) if not any(column[at] for column in held)]
    if len(text.strip().splitlines()) < 2 and len(missing) == len(listing.items) and len(text) < 300:
        return missing, message("results.export.empty", count=len(listing.items))
    if missing and (garbage := GARBAGE.search(text)):
        return missing, message("results.export.garbage", garbage=garbage[0])
    rest = plain(UNQUALIFIED.sub(" ", label)).split()
    is_whole = all(word.removesuffix("s") in listing.table.lower() for word in rest)
    is_one_column = any(0 < sum(column) == len(listing.items) - len(missing) for column in held)
    if missing and is_whole and is_one_column and "\ufffd" not in text:
        return missing, message("results.export.lacks", count=len(missing), row=missing[0].text[:200])
    return missing, None


def missing_pages(label: str, text: str, first: Listing, current: Listing) -> Message | None:
    """For an export from a later page. It may hold that page alone, unless it is called “all”."""
    lacks_first, lacks_current = (missing_rows(label, text, page)[0] for page in (first, current))
    if not lacks_first and lacks_current:
        return message("results.export.first_page", row=lacks_current[0].text[:200])
    if lacks_first and not lacks_current and EVERY_ROW.search(label):
        return message("results.export.one_page", row=lacks_first[0].text[:200])
    return None


def ignores_filter(whole: str, text: str, listing: Listing, later: Listing) -> Message | None:
    """`whole` is the file of the unfiltered `listing`, and `text` that of the rows which a filter left."""
    if len(text.splitlines()) != len(whole.splitlines()) or missing_rows("", text, listing)[0]:
        return None
    return message("results.export.unfiltered", count=len(later.items), total=len(listing.items))


def wrong_values(text: str, listing: Listing) -> Message | None:
    """A column of a CSV file that has a heading of the page's, and is wrong in the same way in every row."""
    lines = (line[:MOST_LINE_CHARS] for line in text.splitlines()[:MOST_LINES])
    head, *rows = [next(csv.reader([line]), []) for line in lines] or [[]]
    pairs = []
    for item in listing.items:
        name = listing.name_of(item)
        if len(own := [row for row in rows if name and name in row and len(row) == len(head)]) == 1:
            pairs.append((item, own[0]))
    shown = {name: [" ".join(item.under(name)) for item, _ in pairs] for name in listing.headings}
    for at, title in enumerate(head if len(pairs) > 1 else ()):
        written = [row[at] for _, row in pairs]
        for heading in (name for name in shown if plain(name) == plain(title) and shown[name] != written):
            is_another = len(set(written)) > 1 and written in shown.values() and heading not in ("#", "序号")
            if is_another or _is_damaged(shown[heading], written):
                page, file = next(pair for pair in zip(shown[heading], written, strict=True) if pair[0] != pair[1])
                return message("results.export.value", heading=heading, page=page, file=file)
    return None


def _is_damaged(shown: list[str], written: list[str]) -> bool:
    """Amounts without their cents, or days that are one off."""
    figures = [(figure_of(one), figure_of(other)) for one, other in zip(shown, written, strict=True)]
    fractions = [(abs(one), abs(other)) for one, other in figures if one and other and one % 1]
    if len(fractions) > 1 and all(other % 1 == 0 and abs(one - other) < 1 for one, other in fractions):
        return True
    days = [(days_in(one), days_in(other)) for one, other in zip(shown, written, strict=True) if ":" not in one + other]
    return bool(days) and all(len(one) == len(other) == 1 and abs((one[0] - other[0]).days) == 1 for one, other in days)
