"""Routes and URLs, for history and hash routers alike."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote, unquote, urlsplit

from ciharness.database.schema import Column, Row

Schema = Mapping[str, Mapping[str, Column]]

PARAMETER = re.compile(r":([A-Za-z_]\w*)\??")
SESSION_IN_PATH = re.compile(r";jsessionid=[^/?#;]*", re.IGNORECASE)
"""A servlet container adds it to links until it has seen its cookie."""


def page_of(url: str) -> str:
    """What names the page in a URL or route: no query, and no fragment unless it is a route."""
    parts = urlsplit(url)
    fragment = parts.fragment.removeprefix("!").partition("?")[0]
    path = SESSION_IN_PATH.sub("", parts.path).removesuffix("index.html").rstrip("/")
    return unquote(path + (f"#{fragment}".rstrip("/").rstrip("#") if fragment.startswith("/") else "")) or "/"


def url_of(base: str, route: str) -> str:
    parts = urlsplit(base)
    return f"{parts.scheme}://{parts.netloc}{(parts.path or '/') if route.startswith('#') else ''}{route}"


def matches(route: str, url: str) -> bool:
    pattern = "[^/]+".join(map(re.escape, PARAMETER.split(page_of(route.replace("?/", "/")))[::2]))
    page = page_of(url)
    return bool(re.fullmatch(pattern, page[page.find("#") :] if route.startswith("#/") and "#" in page else page))


def arrived(wanted: str, url: str) -> bool:
    """Whether opening `wanted` led to it, or to a page of its own that it redirects to."""
    start, page = page_of(wanted), page_of(url)
    return start in ("/", page) or page.startswith((f"{start}/", f"{start}#"))


def _stem(name: str) -> str:
    return re.sub(r"(ies|es|s|e|y)$", "", re.sub(r"[^a-z0-9]", "", name.lower()))


def _table_named(word: str, tables: Iterable[str]) -> str | None:
    stem = _stem(word)
    fitting = [table for table in tables if stem and _stem(table).endswith(stem)]
    return min(fitting, key=len, default=None)


def _sole_owner(column: str, tables: Iterable[str], schema: Schema) -> list[str]:
    """The table that has a column of this name, as a list, unless several have."""
    owners = [table for table in tables if column != "id" and column in schema[table]]
    return owners if len(owners) == 1 else []


def fill_route(
    route: str, shows: list[str], seeded: Mapping[str, list[Row]], schema: Schema, nth: int = 0
) -> tuple[str, dict[str, Row]] | None:
    """The route with each parameter taken from a row, and those rows by table. None if no table fits."""
    tables = [table for table, rows in seeded.items() if rows]
    shown = [table for name in shows if (table := name.rpartition(".")[0]) in tables]
    chosen: dict[str, Row] = {}
    filled = route
    for match in PARAMETER.finditer(route):
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", match[1]).lower()
        leads = [name.removesuffix("id"), *reversed(re.findall(r"(?<![:\w-])[\w-]+", route[: match.start()]))]
        candidates = [*(_table_named(lead, tables) for lead in leads), *shown, *_sole_owner(name, tables, schema)]
        table = next((candidate for candidate in candidates if candidate), "")
        if not table:
            return None
        rows = [row for row in seeded[table] if _belongs(row, schema[table].values(), chosen)] or seeded[table]
        row = chosen[table] = rows[nth % len(rows)]
        keys = [column.name for column in schema[table].values() if column.primary_key]
        if (source := next((key for key in (name, *keys) if key in row), None)) is None:
            return None
        filled = filled.replace(match[0], quote(str(row[source]), safe=""), 1)
    return filled, chosen


def _belongs(row: Row, columns: Iterable[Column], parents: Mapping[str, Row]) -> bool:
    links = ((column.name, *column.foreign_key) for column in columns if column.foreign_key)
    return all(row[name] == parents[table][key] for name, table, key in links if table in parents)
