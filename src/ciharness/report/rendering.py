"""The one template set-up.

Templates lie in `templates/`, and those named `*.html` or `*.html.j2` escape every value. A template reads the
catalogue as `words.<topic>.<key>`, and the filter `localise` puts a message into the reader's language. In Markdown,
pass any text that a user, an agent or an app wrote through `md`, `md_code` or `md_block`.
"""

import html
import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context, select_autoescape
from jinja2.runtime import Context

from ciharness.messages import Language, catalogue, localise
from ciharness.report.steps import counted

_FOLDER = Path(__file__).parent

# GitHub finds mentions, references, addresses and emoji after it has undone escapes, so these need a character between.
_JOINER = "\u2060"
_AUTOMATIC = re.compile(r"(?<=@)(?=\S)|(?<=#)(?=\d)|(?<=gh-)(?=\d)|(?<=www)(?=\.)|(?<=:)(?=//|[\w+-]+:)", re.IGNORECASE)
_MARKUP = re.compile(r"[`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=/:]|(?<=\d)[.)](?= |$)")


def render(template: str, language: Language, /, **values: Any) -> str:
    return _environment().get_template(template).render({"language": language, "words": catalogue(language), **values})


@pass_context
def _localise(context: Context, text: str) -> str:
    return localise(text, context["language"])


def md(value: object) -> str:
    """One line that shows the text as it is, and does nothing else: fit for a paragraph, a heading or a table cell."""
    text = _AUTOMATIC.sub(_JOINER, " ".join(visible(value).split()))
    return _MARKUP.sub(r"\\\g<0>", html.escape(text, quote=False).replace("\\", "&bsol;"))


def md_code(value: object, in_table: bool = False) -> str:
    """A code span, for text that a reader will copy: an id, a path, a selector."""
    text = _unmarked(" ".join(visible(value).split()))
    if in_table:
        text = text.replace("\\|", f"\\{_JOINER}|").replace("|", "\\|")
    fence = _fence(text, 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}" if text else ""


def md_block(value: object) -> str:
    """A fenced block, for a log. It must start at the left margin."""
    text = _unmarked(visible(value)).strip("\n")
    fence = _fence(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def visible(value: object) -> str:
    """The text without control characters, and without those that hide or reorder what a reader sees."""
    text = re.sub(r"\r\n?", "\n", str(value))
    return "".join(c for c in text if c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))


def _unmarked(text: str) -> str:
    """Comments are found again by a marker in their source, where a code span would not hide a forged one."""
    return text.replace("<!--", f"<{_JOINER}!--")


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER / "templates"),
        undefined=StrictUndefined,
        autoescape=select_autoescape(["html", "html.j2"]),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(counted=counted, localise=_localise, md=md, md_code=md_code, md_block=md_block)
    return environment
