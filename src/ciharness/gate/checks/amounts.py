"""Numbers that reach the right column, and are wrong there all the same."""

import re
from collections.abc import Sequence

from ciharness.browser.snapshot import Observation, Screen
from ciharness.browser.words import says, words
from ciharness.gate.checks.persistence import Write, as_number
from ciharness.gate.checks.written_values import TracedValue
from ciharness.messages import Message, message

RAISES = words(
    "充值|入库|补货|存入|进货",
    "top[ -]?up|deposit|restock|recharge|(?:add|receive) (?:stock|funds|credit|points)|stock in",
)
LOWERS = words("扣[款费减]|出库|提现|领用", "withdraw|deduct|stock out|dispense")
RUNNING = re.compile(r"balance|stock|credit|points|on_hand|quantity|qty")
MORE = words("^[+＋]$|^增加$", "^(?:increase|increment)|^add$")
LESS = words("^[-−–－]$|^减少$", "^(?:decrease|decrement|minus)")


def opened_in_cents(traced: Sequence[TracedValue]) -> Message | None:
    """A field that is saved in another unit must open in its own, or each edit multiplies it."""
    for value in traced:
        shown = as_number(value.entry.widget.value.replace(",", ""))
        if value.result == "converted" and value.cell and shown and shown == as_number(value.cell.old):
            return message(
                "writes.value.raw", field=value.entry.widget.label, shown=str(shown), column=value.cell.place
            )
    return None


def wrong_step(label: str, traced: Sequence[TracedValue], write: Write) -> Message | None:
    """A top-up or a withdrawal that replaces the balance, or moves it the other way."""
    raises = bool(RAISES.search(label))
    typed = [number for value in traced if value.entry.trace == "number" and (number := as_number(value.entry.value))]
    amounts = {number * unit for number in typed for unit in (1, 100)}
    edits = [change for change in write.changes if change.old and change.new]
    if raises == bool(LOWERS.search(label)) or len(edits) != 1:
        return None
    steps = [
        (name, old, new)
        for name in edits[0].columns
        if RUNNING.search(name.lower())
        if (old := as_number((edits[0].old or {})[name])) and (new := as_number(edits[0].row[name])) is not None
    ]
    if any((new - old if raises else old - new) in amounts for _, old, new in steps):
        return None
    for name, old, new in steps:
        # A field that opened with the old value sets the new one.
        is_set = any(as_number(value.entry.widget.value) in (old, old / 100) for value in traced)
        if not is_set and (new in amounts or abs(new - old) in amounts):
            return message("writes.value.step", column=f"{edits[0].table}.{name}", old=str(old), stored=str(new))
    return None


def _counters(screen: Screen) -> dict[int, int]:
    texts = [*((line.slot, line.text) for line in screen.lines), *((w.slot, w.value) for w in screen.widgets)]
    return {slot: int(text) for slot, text in texts if text.isascii() and text.isdecimal()}


def steps_backwards(seen: Observation) -> Message | None:
    """A plus after which numbers only fall, or a minus after which they only rise."""
    button = seen.actor
    if button is None or len(seen.before.lines) != len(seen.after.lines) or seen.new_layers:
        return None
    raises = says(button, MORE) and button.name.lower() != "add"
    before, after = _counters(seen.before), _counters(seen.after)
    moves = [(old, after[slot]) for slot, old in before.items() if after.get(slot, old) != old]
    if (raises or says(button, LESS)) and moves and all(new - old == (-1 if raises else 1) for old, new in moves):
        return message("results.counter.backwards", old=moves[0][0], new=moves[0][1])
    return None
