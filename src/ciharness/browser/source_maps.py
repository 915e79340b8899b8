"""From a position in a module that a dev server compiled to its line in the source."""

import base64
import json
import re
from collections.abc import Iterator

ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
INLINE_MAP = re.compile(r"sourceMappingURL=data:application/json;[^,]*base64,(\S+)")


def _numbers(segment: str) -> Iterator[int]:
    value = shift = 0
    for digit in map(ALPHABET.index, segment):
        value |= (digit & 31) << shift
        shift += 5
        if digit < 32:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0


def original_line(module: str, line: int, column: int) -> int | None:
    """Lines and columns count from 1. A module with no map is its own source."""
    if not (maps := INLINE_MAP.findall(module)):
        return line
    try:
        rows = json.loads(base64.b64decode(maps[-1]))["mappings"].split(";")[:line]
        source_line, found = 0, None
        for number, row in enumerate(rows, 1):
            at = 0
            for fields in (list(_numbers(segment)) for segment in row.split(",") if segment):
                at += fields[0]
                if len(fields) >= 4:
                    source_line += fields[2]
                    if number < line or at < column or found is None:
                        found = source_line + 1
    except (ValueError, KeyError):
        return None
    return found


def jsx_line(module: str, claimed: int) -> int | None:
    """React 18's `lineNumber` counts lines that a plugin put before the source. Its place in the module maps truly."""
    match = re.search(rf"lineNumber: {claimed}\b", module)
    if not match or not INLINE_MAP.search(module):
        return claimed
    before = module[: match.start()]
    return original_line(module, before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1)
