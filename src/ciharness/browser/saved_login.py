"""A login that Playwright saved as its storage state."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ciharness.browser.addresses import url_of
from ciharness.errors import BadInput
from ciharness.messages import message
from ciharness.system.yaml_file import read_text

LARGEST_FILE = 10 * 2**20


@dataclass(frozen=True)
class Identity:
    """What the browser holds once an account has logged in."""

    cookies: list[Any]
    storage: list[dict[str, str]]


class _StoredItem(BaseModel):
    name: str
    value: str


class _StoredCookie(_StoredItem, extra="allow"):
    domain: str
    path: str = "/"


class _StoredOrigin(BaseModel):
    origin: str
    localStorage: list[_StoredItem] = []


class _StorageState(BaseModel):
    cookies: list[_StoredCookie]
    origins: list[_StoredOrigin] = []


def read_saved_login(path: Path, url: str) -> Identity:
    next_step = message("crawl.save_login", url=url)
    try:
        state = _StorageState.model_validate_json(read_text(path, limit=LARGEST_FILE))
    except ValidationError:
        raise BadInput(message("crawl.no_storage_state", file=str(path)), next_step) from None
    ours = [each for each in state.origins if url_of(each.origin, "/") == url_of(url, "/")]
    storage = {item.name: item.value for each in ours for item in each.localStorage}
    if not state.cookies and not storage:
        raise BadInput(message("crawl.no_login_saved", file=str(path), url=url), next_step)
    return Identity([cookie.model_dump() for cookie in state.cookies], [storage, {}])
