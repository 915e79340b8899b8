"""Reading `/ciharness` commands from what a person typed."""

import re
import unicodedata
from difflib import get_close_matches

from ciharness.messages import joined, message
from ciharness.model.ruling import Command

USAGE = {
    "approve": "approve [<halt> | all]",
    "request-changes": "request-changes [<halt> | all] <text>",
    "waive": "waive <finding or gap> <reason>",
    "amend": "amend <text>",
    "budget": "budget <dollars>",
    "stop": "stop",
    "resume": "resume",
}
MAX_COMMANDS = 50

COMMAND_START = re.compile(r"^[ \t\u3000]{0,3}[/／]ciharness(?=\s|$)", re.MULTILINE | re.IGNORECASE)
FENCED = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)", re.MULTILINE | re.DOTALL)
HALT_NAME = re.compile(r"\s*`?(H[0-9]{1,6}|all)`?(?:[\s:：,，]+|$)", re.IGNORECASE)
AMOUNT = re.compile(r"\$?\s*([0-9]{1,3}(?:,[0-9]{3}){1,2}|[0-9]{1,9})(\.[0-9]{1,2})?\s*(?:USD|美元)?", re.IGNORECASE)


def find_commands(text: str) -> list[Command]:
    """A command runs from the start of a line to the next one. One in a quotation or a code block is not meant."""
    outside_code = FENCED.sub(lambda block: COMMAND_START.sub(r"`\g<0>`", block[0]), text)
    return [parse_command(words) for words in COMMAND_START.split(outside_code)[1 : MAX_COMMANDS + 1]]


def halt_named(text: str) -> tuple[str | None, str]:
    """The halt that a text opens with, and the rest of it."""
    match = HALT_NAME.match(text)
    # "All buttons are dead" names no halt.
    if not match or (match[1].lower() == "all" and match[1] != "all" and text[match.end() :].strip()):
        return None, text.strip()
    return "all" if match[1].lower() == "all" else match[1].upper(), text[match.end() :].strip()


def parse_command(words: str) -> Command:
    """One command without its `/ciharness`. A wrong one comes back as `invalid`, with the cause."""
    verb, rest = [*words.split(maxsplit=1), "", ""][:2]
    verb = verb.lower()
    if verb not in USAGE:
        said = [message("flow.command.unknown", verb=repr(verb[:40]))]
        said += [message("flow.command.near", verb=near) for near in get_close_matches(verb[:40], USAGE, n=1)]
        said += [message("flow.command.all", verbs=list(USAGE))]
        return Command(action="invalid", text=joined(said, "sentences"))
    return _arguments(verb, rest.strip()) or Command(
        action="invalid", text=message("flow.command.usage", usage=USAGE[verb])
    )


def _arguments(verb: str, rest: str) -> Command | None:
    halt, text = halt_named(rest)
    match verb, rest.split(maxsplit=1):
        case "approve", _:
            return Command(action="approve", halt=halt, text=text)
        case "request-changes", _ if text:
            return Command(action="request-changes", halt=halt, text=text)
        case "waive", [target, reason]:
            return Command(action="waive", target=target.strip("`:："), text=reason)
        case "amend", [_, *_]:
            return Command(action="amend", text=rest)
        case "budget", [_, *_] if amount := AMOUNT.fullmatch(
            unicodedata.normalize("NFKC", rest.splitlines()[0]).strip()
        ):
            return Command(action="budget", amount=float(amount[1].replace(",", "") + (amount[2] or "")))
        case "stop", _:
            return Command(action="stop", text=rest)
        case "resume", _:
            return Command(action="resume", text=rest)
    return None
