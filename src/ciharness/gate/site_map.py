"""The pages of an app that lists none: addresses as they are met, grouped into routes."""

import re
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit

from ciharness.browser import words
from ciharness.browser.addresses import SESSION_IN_PATH, page_of
from ciharness.gate.spares import Spare
from ciharness.messages import Message, message

MOST_ROUTES = 100
MOST_SIBLINGS = 20
"""Routes that differ only in their last part. More are most likely records whose names could not be told from pages."""
MOST_TRIES = 3
"""Addresses of one route. The first may name a record that only existed during an action."""
IDENTIFIER = re.compile(r"\d+|.*\d{3}.*|(?=.*\d)[0-9a-z_-]{16,}|.+@.+", re.IGNORECASE)
NO_PAGE = re.compile(r"\.(?!(?:html?|php|jsp|aspx?|do|action)$)[a-z]\w{1,4}$|^/ciharness-blank$", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    route: str
    url: str
    account: str | None
    """Who was offered it."""
    is_link: bool = True
    """Otherwise an action led there, perhaps to a record that it had just made."""
    spare: Spare | None = None
    """The record that it needs, beside the seeded ones."""


class SiteMap:
    def __init__(self, origin: str, texts: Iterable[str] = (), *, is_live: bool = False) -> None:
        """`texts` are those of the database, which a record's address may be made of."""
        self.origin = urlsplit(origin).netloc
        self.slugs = {_slug(text) for text in texts}
        self.is_live = is_live
        self.reached: dict[str, Address] = {}
        self.left: dict[str, Message] = {}
        """Each route that was met and not checked, and why."""
        self._waiting: deque[Address] = deque()
        self._met: set[Address] = set()
        self._tries: Counter[tuple[str, str | None, bool]] = Counter()

    def meet(self, url: str, account: str | None, label: str | None = "", spare: Spare | None = None) -> None:
        """`label` is the link's text, or None where an action led to the address."""
        url = SESSION_IN_PATH.sub("", url)
        parts = urlsplit(url)
        if parts.netloc != self.origin or NO_PAGE.search(parts.path):
            return
        route = self.route_of(url)
        address = Address(route, url, account, label is not None, spare if ":id" in route or parts.query else None)
        said = words.spaced(f"{page_of(url)} {label or ''}")
        if address.route in self.reached or address in self._met or words.LOGOUT.search(said):
            return
        if self.is_live and words.DELETE.search(said):
            self.leave(address, message("crawl.may_delete"))
        elif self._tries[address.route, account, address.is_link] < MOST_TRIES:
            self._met.add(address)
            self._tries[address.route, account, address.is_link] += 1
            self._waiting.append(address)

    def route_of(self, url: str) -> str:
        first, *others = page_of(url).removeprefix("/").split("/")
        # A first part is a section's name, even where the database holds the same word.
        parts = [":id" if first.isdecimal() else first, *(":id" if self._names_a_record(p) else p for p in others)]
        return ("" if first == "#" else "/") + "/".join(parts)

    def next(self) -> Address | None:
        while self._waiting:
            address = self._waiting.popleft()
            parent = address.route.rpartition("/")[0]
            if address.route in self.reached:
                continue
            if len(self.reached) >= MOST_ROUTES:
                self.leave(address, message("crawl.too_many", limit=MOST_ROUTES))
            elif parent.strip("#") and sum(r.rpartition("/")[0] == parent for r in self.reached) >= MOST_SIBLINGS:
                self.left.setdefault(f"{parent}/*", message("crawl.too_many_alike", limit=MOST_SIBLINGS))
            else:
                return address
        return None

    def reach(self, address: Address) -> None:
        self.reached[address.route] = address
        self.left.pop(address.route, None)

    def leave(self, address: Address, why: Message) -> None:
        self.left.setdefault(address.route, why)

    def _names_a_record(self, part: str) -> bool:
        return bool(IDENTIFIER.fullmatch(part)) or _slug(part) in self.slugs


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")
