"""Removing what a reader of an issue does not see, so that agents get no order that nobody has read."""

import html
import re
import unicodedata
from collections import Counter
from itertools import accumulate

from markdown_it import MarkdownIt

# Fillers and variation selectors, which are blank although Unicode does not class them as formatting.
BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\uffa0\ufe00-\ufe0e\U000e0000-\U000e0fff]")
MARKUP = re.compile(
    r"""
      (?P<comment>   <!--.*?(?:-->|\Z) | <!\[CDATA\[.*?(?:\]\]>|\Z) | <[?!][^>]*>? )
    | (?P<shown>     \\[\\`] | (?<!`)(?P<ticks>`{1,3})(?!`)(?:(?!<[!?])[^\n|]){1,500}?(?<!`)(?P=ticks)(?!`) )
    | (?P<element>   <(?P<unseen>script|style|template|noscript|svg|math|rp)\b.*?(?:</(?P=unseen)\s*>|\Z) )
    | (?P<tag>       <(?P<name>/?[a-z][a-z0-9-]*)
                     (?:[\s/]++[\w:.-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]++))?)++ [\s/]*+> )
    | (?P<alt>       !\[(?:[^\[\]]|\[[^\[\]]*+\])*+\] )
    | (?P<link>      \]\(\s*+(?P<address><[^<>\n]*+>|[^\s()]*+)(?:\s++(?:"[^"]*+"|'[^']*+'|\([^()]*+\)))?\s*+\) )
    | (?P<entity>    &\#?\w{1,32}; )
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
PASTED = re.compile(
    r"""
      <img(?:\s++(?:(?:width|height|src)="[^"]*+"|alt="(?:image|screen\ ?shot|截屏|屏幕截图)[^"]{0,40}"))++\s*+/?>
    | !\[(?:image|screen\ ?shot|截屏|屏幕截图)[^\]]{0,40}\]
    """,
    re.VERBOSE | re.IGNORECASE,
)
WEB_ADDRESS = re.compile(r"""https?://[^\s"'<>]+""")


def strip_hidden(text: str) -> str:
    """Code blocks are shown as they are, and so are kept as they are."""
    text, code = _without_hidden_blocks(visible(text))
    kept, at = [], 0
    while match := MARKUP.search(text, at):
        if block := next((block for block in code if match.start() in block), None):
            kept.append(text[at : block.stop])
            at = block.stop
        else:
            kept += [text[at : match.start()], _shown_of(match)]
            at = match.end()
    return "".join([*kept, text[at:]]).strip()


def lines_that_lose_text(text: str) -> list[str]:
    """As they were typed. The size and the made-up name that GitHub gives a pasted image are no loss."""
    kept = set(map(str.strip, strip_hidden(text).split("\n")))
    lines = [line.strip() for line in visible(text).split("\n") if line.strip()]
    return [
        line
        for line in lines
        if line not in kept and PASTED.sub(lambda image: strip_hidden(image[0]), line) not in kept
    ]


def visible(text: str) -> str:
    lines = re.sub(r"\r\n?", "\n", BLANK.sub("", text))
    return "".join(char for char in lines if char in "\n\t" or unicodedata.category(char) not in ("Cc", "Cf", "Cs"))


def _without_hidden_blocks(text: str) -> tuple[str, list[range]]:
    """The text less its link definitions and the words after a fence's language, and where its code blocks lie."""
    lines = [f"{line}\n" for line in text.split("\n")]
    parser = MarkdownIt("commonmark", {"inline_definitions": True}).disable("inline")
    code, labels = [], Counter(re.findall(r"\[([^\[\]]*)\]", text.lower()))
    for token in parser.parse(text):
        first, end = token.map or (0, 0)
        if token.type == "definition":
            label, address = token.meta["label"], token.meta["url"]
            used = labels[label.lower()] > 1 and WEB_ADDRESS.fullmatch(address)
            lines[first:end] = [f"[{label}]: {address}\n" if used else "", *[""] * (end - first - 1)]
        elif token.type in ("fence", "code_block"):
            if words := token.info.split():
                lines[first] = lines[first].replace(token.info, words[0][:20])
            code.append((first, end))
    starts = [0, *accumulate(map(len, lines))]
    return "".join(lines), [range(starts[first], starts[end]) for first, end in code]


def _shown_of(match: re.Match[str]) -> str:
    if match["tag"]:
        # Pasted screenshots arrive as <img> tags, and their address is worth keeping.
        address = WEB_ADDRESS.search(match[0])
        has_values = "=" in match[0]
        return f"<{match['name']}{f' {address[0]}' if address else ''}>" if has_values else _bare_tag(match)
    if match["link"]:
        return f"]({match['address'] if ' ' not in match['address'] else ''})"
    if match["entity"]:
        return match[0] if visible(html.unescape(match[0])) else ""
    return "![]" if match["alt"] else match["shown"] or ""


def _bare_tag(match: re.Match[str]) -> str:
    """GitHub hides `<any words here>` too, which is often a placeholder that its writer meant to be read."""
    return match[0] if len(match[0].split()) <= 2 and len(match[0]) <= 30 else f"<{match['name']}>"
