"""A record that nothing refers to. Every seeded parent has children, and an app may offer to delete only such a one."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from ciharness.browser.snapshot import Screen
from ciharness.database import column_names
from ciharness.database.data import Data
from ciharness.gate.checks.own_row import addressed_rows
from ciharness.gate.site import Site


@dataclass(frozen=True)
class Spare:
    """A twin of one row, which is added anew for each load and gets the same key each time."""

    data: Data
    table: str
    place: int

    def __call__(self) -> None:
        self.add()

    def add(self) -> dict[Any, Any]:
        return self.data.add_twins(self.table, [self.place])


def spare_of(site: Site, screen: Screen) -> tuple[Spare, str] | None:
    """For the page of a record that may have children, a spare record and the same page's address for it."""
    own = addressed_rows(screen.url, " ".join(screen.content), site.seeded, site.schema)
    if not (site.data and own.table and len(own.rows) == 1) or column_names.ACCESS_TABLE.search(own.table.lower()):
        return None
    if not site.records(site.seeded).children(own.table):
        return None
    spare = Spare(site.data, own.table, site.seeded[own.table].index(own.rows[0]))
    site.restore()
    for twin, original in spare.add().items():
        around = re.split(rf"(?<=[/=]){re.escape(str(original))}(?=[/?&#]|$)", screen.url)
        if len(around) == 2:
            return spare, quote(str(twin), safe="").join(around)
    return None
