"""Each role's prompt, from its template in `prompts/`."""

import posixpath
import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from ciharness.model.policy import Role


def _quoted(text: str) -> str:
    """In a fence that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", text))])
    return f"{fence}text\n{text}\n{fence}"


_templates = Environment(
    loader=PackageLoader("ciharness.agents", "prompts"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_templates.filters |= {"quoted": _quoted, "one_line": lambda text: " ".join(text.split())}


def render_prompt(role: Role, folder: str = "", /, **values: object) -> str:
    return _templates.get_template(posixpath.join(folder, f"{role}.md")).render(values)
