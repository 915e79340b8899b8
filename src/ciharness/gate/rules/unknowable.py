"""A sound form may ask for what the gate cannot give it. Then it is rightly refused, or its button stays disabled."""

from ciharness.browser import words
from ciharness.gate.rules.filling import Filling

ISSUED = words.words(
    "优惠(?![价金])|兑换|邀请码|激活|折扣码|卡号",
    "coupon|promo(?! price)|voucher|invit\\w+ (?:code|key)|redeem|licen[cs]e(?! plate)|card number|cvv|cvc",
)
"""Fields whose value someone hands out, so that none which is made up will do."""
DICTATED = words.words(
    "输入.{1,40}(?:以|来|进行)确认",
    "(?:type|enter(?! (?:your|the) (?:details|information))) .{1,60} to confirm|type .{1,60} to (?:continue|proceed)",
)
NOTHING_PICKED = words.words(
    "购物[车袋篮].{0,4}(?:空|没有|暂无)|未选[择中]任何|已选择? ?0",
    r"(?:cart|basket|bag) is empty|(?:no \w+|nothing) in (?:your|the) (?:cart|basket|bag)|(?:0|nothing) selected",
)


def wants_more(filling: Filling) -> bool:
    """A code, a file, a word to be copied, or a cart that is filled on another page."""
    attempt, entries = filling.attempt, filling.entries.values()
    hints = [words.hints(entry.widget) for entry in entries]
    said = [line.text for line in attempt.screen.lines if line.layer == attempt.widget.layer and not line.row]
    return (
        any(entry.trace == "none" and entry.widget.type != "password" for entry in entries)
        or any(map(ISSUED.search, hints))
        or any(map(DICTATED.search, hints + said))
        or any(map(NOTHING_PICKED.search, said))
    )
