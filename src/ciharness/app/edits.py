"""The harness's own changes to an app file. Everything else in the file, comments included, stays as it was typed."""

from collections.abc import Mapping, Sequence

import yaml

from ciharness.model.app_file import Scope, Waiver
from ciharness.model.record import Engine


def with_scopes(text: str, features: Mapping[str, Scope], waivers: Sequence[Waiver]) -> str:
    text = _with_section(text, "features", {name: s.model_dump(exclude_defaults=True) for name, s in features.items()})
    return _with_section(text, "waivers", [waiver.model_dump(exclude_defaults=True) for waiver in waivers])


def with_scenarios(text: str, folder: str | None) -> str:
    return _with_section(text, "scenarios", folder or "")


def with_engine(text: str, engine: Engine) -> str:
    database = _entry(yaml.compose(text, yaml.SafeLoader), "database")
    entry = database and _entry(database[1], "engine")
    return text[: entry[1].start_mark.index] + engine + text[entry[1].end_mark.index :] if entry else text


def _with_section(text: str, key: str, value: Mapping[str, object] | Sequence[object]) -> str:
    document = yaml.compose(text, yaml.SafeLoader)
    section = _dump({key: value}) if value else ""
    if isinstance(document, yaml.MappingNode) and (document.flow_style or document.start_mark.column):
        return _with_section(_dump(yaml.safe_load(text)), key, value)
    if entry := _entry(document, key):
        # A list or a mapping ends after its last line break, and a scalar before it.
        section = section.rstrip("\n") if isinstance(entry[1], yaml.ScalarNode) and isinstance(value, str) else section
        return text[: entry[0].start_mark.index] + section + text[entry[1].end_mark.index :]
    return f"{text.rstrip()}\n{section}" if section else text


def _dump(data: object) -> str:
    return yaml.safe_dump(data, allow_unicode=True, sort_keys=False, width=120)


def _entry(mapping: yaml.Node | None, key: str) -> tuple[yaml.Node, yaml.Node] | None:
    entries = mapping.value if isinstance(mapping, yaml.MappingNode) else []
    return next(((name, value) for name, value in entries if name.value == key), None)
