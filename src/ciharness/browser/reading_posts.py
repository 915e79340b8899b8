"""Tells a POST that only reads from one that may write. When in doubt, it writes."""

import json
import re
from typing import Any

GRAPHQL_QUERY = re.compile(r"(?:\s|#[^\n]*\n)*(?:\{|query\b|fragment\b)")
# A page that may not renew its login shows nothing at all.
SEARCH = re.compile(r"/(?:_?search|(?:auth|token|session)/refresh|refresh[-_]?token)/?$", re.IGNORECASE)
LISTING = re.compile(r"/(?:list|page|query|(?:get|find|query|select)?[-_]?\w*(?:list|page))/?$", re.IGNORECASE)
PAGING = re.compile(r"""(?:^|["&])(?:page_?size|per_?page|page_?n(?:um|o)\w*|limit)(?:"\s*:|=)""", re.IGNORECASE)


def only_reads(path: str, body: str) -> bool:
    if operations := _graphql(body):
        return all(GRAPHQL_QUERY.match(text) and not re.search(r"\bmutation\b", text) for text in operations)
    return bool(SEARCH.search(path) or (LISTING.search(path) and PAGING.search(body)))


def _graphql(body: str) -> list[str]:
    """The document of each operation. One that is sent by its hash alone is empty, since nothing shows what it does."""
    try:
        data: Any = json.loads(body)
    except (ValueError, RecursionError):
        return []
    batch = data if isinstance(data, list) else [data]
    if not all(
        isinstance(each, dict) and each.keys() <= {"query", "variables", "operationName", "extensions"}
        for each in batch
    ):
        return []
    documents = [str(each.get("query", "")) for each in batch]
    return documents if any("{" in text for text in documents) else []
