"""What an agent command gets of the machine: its own program, and a way to each service that it has a key for."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import dropwhile
from pathlib import Path

from ciharness.agents.claude_providers import ANTHROPIC, ANTHROPIC_URL
from ciharness.agents.codex import CLI as CODEX
from ciharness.agents.codex import DEFAULT_BASE_URL
from ciharness.agents.model_access import ModelService, model_access
from ciharness.model.policy import Policy
from ciharness.sandbox.seam import current
from ciharness.sandbox.toolchains import installation_of
from ciharness.system.secrets import model_keys

INTERPRETER = re.compile(r"python[\d.]*|node|deno|bun|ruby|perl|php|(ba|da|z)?sh")
VENDORS = {
    "ANTHROPIC_BASE_URL": (ANTHROPIC_URL, ANTHROPIC.key_variables),
    "OPENAI_BASE_URL": (DEFAULT_BASE_URL, CODEX.key_variables),
}


def program_paths(command: str) -> list[Path]:
    """The command's program and, if that is an interpreter, its script. No other argument opens anything."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        program, *arguments = dropwhile(lambda word: word in ("exec", "env") or re.match(r"\w+=", word), lexer)
    except ValueError:
        return []
    found = shutil.which(_expanded(program))
    paths = installation_of(Path(found)) if found and found.startswith("/") else []
    script = Path(_expanded(next((word for word in arguments if not word.startswith("-")), "")))
    if INTERPRETER.fullmatch(Path(program).name) and script.is_absolute() and os.access(script, os.R_OK):
        paths += [script] if script.is_file() else []
    return paths


@contextmanager
def model_variables(policy: Policy) -> Iterator[dict[str, str]]:
    keys = model_keys()
    if not current().confines:
        yield {**keys, "CIHARNESS_BASE_URL": policy.base_url or ""}
        return
    variables = {name: key for name, key in keys.items() if name in policy.sandbox_env} | {"CIHARNESS_BASE_URL": ""}
    with ExitStack() as stack:
        if policy.base_url:
            access = stack.enter_context(model_access(ModelService(policy.base_url, list(keys)), policy))
            variables |= {**access.keys, "CIHARNESS_BASE_URL": access.url}
        for url_variable, (usual, names) in VENDORS.items():
            if keys.keys() & set(names) and not policy.base_url:
                service = ModelService(os.environ.get(url_variable) or usual, names)
                access = stack.enter_context(model_access(service, policy))
                variables |= {**access.keys, url_variable: access.url}
        yield variables


def _expanded(word: str) -> str:
    return os.path.expanduser(re.sub(r"^\$(HOME\b|\{HOME\})", "~", word))  # noqa: PTH111 (Path's may raise)
