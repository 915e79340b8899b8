"""Figures that stand on a list itself, the count in a group's heading and the sums in a table's foot."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from ciharness.browser.snapshot import Line, Screen
from ciharness.gate.checks.formats import figure_of
from ciharness.gate.checks.listing import Listing
from ciharness.gate.checks.matching import EVERYTHING
from ciharness.gate.checks.paging import is_excerpt
from ciharness.gate.checks.tallies import TOTAL
from ciharness.messages import Message, message

COUNTED = re.compile(r"\D{1,40}?[(（] ?(\d+) ?[)）]")


def wrong_headings(screen: Screen, lists: Sequence[Listing]) -> Iterator[tuple[Line, Message]]:
    """One of several groups whose heading counts them all. Alone, “Inbox (3)” may count anything."""
    groups = []
    for listing in lists:
        start = next(at for at, line in enumerate(screen.lines) if line.row == listing.items[0].ref)
        heading = next((line for line in reversed(screen.lines[:start]) if line.row or not line.header), None)
        if heading and not heading.row and (said := COUNTED.fullmatch(heading.text)):
            groups.append((heading, int(said[1]), listing))
    if any(is_excerpt(screen, listing) or EVERYTHING.search(heading.text) for heading, _, listing in groups):
        return
    everything = sum(len(listing.items) for _, _, listing in groups)
    for heading, count, listing in groups:
        if count == everything != len(listing.items):
            yield heading, message("results.tally.listed_count", shown=heading.text, right=str(len(listing.items)))


def wrong_feet(screen: Screen, listing: Listing) -> Iterator[tuple[Line, Message]]:
    """A total that is the sum of another column. Anything else there may be an average, a rate or a balance."""
    last = listing.items[-1]
    is_foot = bool(last.cells and TOTAL.search(last.cells[0].text))
    items = listing.items[:-1] if is_foot else listing.items
    end = max((at for at, line in enumerate(screen.lines) if items and line.row == items[-1].ref), default=0)
    below = screen.lines[end + 1 : end + 1 + len(listing.headings)]
    foot = {line.header: line for line in below if line.header and line.row in (0, last.ref)}
    if len(items) < 2 or not any(TOTAL.search(line.text) for line in below[:1]):
        return
    cells = {name: [figure_of(" ".join(item.under(name))) for item in items] for name in foot}
    columns = {name: [cell or Decimal(0) for cell in column] for name, column in cells.items() if None not in column}
    sums = {name: sum(column) for name, column in columns.items()}
    shown = {name: figure_of(foot[name].text) for name in columns}
    for name, column in columns.items():
        others = [other for other in sums if sums[other] == shown[name]]
        if len(others) != 1 or shown[name] in (sums[name], round(sums[name] / len(column)), *column):
            continue
        # Under a cell that spans columns, each total seems to stand one heading early. Then none repeats or trades.
        if shown[others[0]] in (shown[name], sums[name]):
            values = {"heading": name, "shown": foot[name].text, "other": others[0], "right": str(sums[name])}
            yield foot[name], message("results.tally.other_column", **values)
