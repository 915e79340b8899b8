"""Reading workflow files as GitHub does."""

import re

import yaml

FOLDER = ".github/workflows"
DEFAULT_TYPES = dict.fromkeys(("pull_request", "pull_request_target"), ("opened", "synchronize", "reopened"))


class _Loader(yaml.CSafeLoader):
    """YAML 1.2 booleans, so that the key `on` stays a word."""


_Loader.add_constructor(
    "tag:yaml.org,2002:bool", lambda _, node: {"true": True, "false": False}.get(node.value.lower(), node.value)
)


def parse(text):
    return yaml.load(text, _Loader)


def workflows_at(git, revision):
    paths = [path for path in git.files(revision, FOLDER) if re.fullmatch(rf"{FOLDER}/[^/]+\.ya?ml", path)]
    return {path: parse(git.read(revision, path)) for path in paths}


def listed(value):
    return [value] if isinstance(value, str) else value


def trigger(workflow, event_name):
    """The workflow's settings for an event, or None if it does not listen to it."""
    on = workflow.get("on", {})
    on = on if isinstance(on, dict) else dict.fromkeys(listed(on))
    return (on[event_name] or {}) if event_name in on else None


def listens(workflow, event):
    """Honours `types`, `branches` and `tags`, but not `paths`."""
    settings = trigger(workflow, event.name)
    if settings is None or event.name == "schedule":
        return settings is not None
    types = listed(settings.get("types")) or DEFAULT_TYPES.get(event.name)
    if types and event.payload.get("action") not in types:
        return False
    if not any(key.startswith(("branches", "tags")) for key in settings):
        return True
    ref = event.ref if event.name == "push" else f"refs/heads/{event.payload['pull_request']['base']['ref']}"
    kind, name = "tags" if ref.startswith("refs/tags/") else "branches", ref.split("/", 2)[2]
    if f"{kind}-ignore" in settings:
        return not _selected(name, settings[f"{kind}-ignore"])
    return _selected(name, settings.get(kind, []))


def _selected(name, patterns):
    selected = False
    for pattern in listed(patterns):
        expression = re.escape(pattern.removeprefix("!")).replace(r"\*\*", ".*").replace(r"\*", "[^/]*")
        if re.fullmatch(expression, name):
            selected = not pattern.startswith("!")
    return selected


def run_title(workflow, event):
    """`run-name`, as far as its expressions are dotted names and quoted words joined by `||`."""
    context = {
        "inputs": event.payload.get("inputs"),
        "github": {"event": event.payload, "event_name": event.name, "actor": event.actor},
    }

    def value(term):
        if term.startswith("'"):
            return term.strip("'")
        found = context
        for key in term.split("."):
            found = (found or {}).get(key)
        return found

    def evaluate(match):
        return str(next(filter(None, (value(term.strip()) for term in match[1].split("||"))), ""))

    return re.sub(r"\$\{\{(.*?)\}\}", evaluate, workflow.get("run-name") or workflow.get("name", ""))
