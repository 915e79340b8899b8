"""Reads a YAML file into a record, and refuses a wrong one by file, line and key.

The record's field decides what a value means, not YAML's guess: where text is expected, `no`, `1.10` and `007` stay
as they were typed.
"""

import difflib
import io
import re
from collections.abc import Iterable
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Generic, Literal, TypeVar, Union, get_args, get_origin

import yaml
from pydantic import BaseModel, RootModel, ValidationError

from ciharness.errors import BadInput
from ciharness.messages import Message, Value, message

MAX_BYTES = 256 * 1024
MAX_DEPTH = 20
MAX_VALUES = 50_000
"""Counted with every alias expanded."""

T = TypeVar("T", bound=BaseModel)
KeyPath = tuple[str | int, ...]
Problem = tuple[KeyPath, str, str]
"""The key, the cause and the next step."""

_NULLS = {"", "~", "null", "Null", "NULL"}
_NUMBER = re.compile(r"-?\d{1,30}(\.\d{1,30})?", re.ASCII)
_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,14})\.\d{1,15}", re.ASCII)
_TIGHT_COMMENT = re.compile(r" +#[^\s#]")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_WRONG_SHAPES = {"model_type": "mapping", "dict_type": "mapping", "list_type": "list", "string_type": "text"}
_PLAIN_WORDS = {"missing": "missing", "int_parsing": "integer", "finite_number": "finite", **_WRONG_SHAPES}


def read_record(model: type[T], path: Path) -> T:
    return read_document(model, path).record


def parse_record(model: type[T], data: bytes, name: str) -> T:
    return YamlDocument(model, data, name).record


def read_document(model: type[T], path: Path) -> "YamlDocument[T]":
    return YamlDocument(model, read_bytes(path, MAX_BYTES), str(path))


def read_text(path: Path, *, limit: int) -> str:
    """The file's text, with no byte-order mark and with plain newlines. `limit` is in bytes."""
    return _decode(read_bytes(path, limit), str(path), limit)


def suggest(word: str, choices: Iterable[str]) -> Message:
    """A sentence that names the nearest choice, or else lists them."""
    known = {choice.lower(): choice for choice in choices}
    if nearest := difflib.get_close_matches(word.lower()[:200], known, n=1):
        return _say("did_you_mean", name=known[nearest[0]])
    return _say("choices", names=list(known.values())[:30]) if known else _say("no_choices")


def _say(key: str, /, **values: Value) -> Message:
    return message(f"yaml_file.{key}", **values)


def _fault(key: str, **values: Value) -> tuple[Message, Message]:
    """The cause and the next step."""
    return _say(f"{key}.cause", **values), _say(f"{key}.next")


def read_bytes(path: Path, limit: int) -> bytes:
    """At most one byte more than `limit`."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise BadInput(*_fault("unreadable", name=str(path), why=str(error.strerror))) from error


def _decode(data: bytes, name: str, limit: int) -> str:
    if len(data) > limit:
        raise BadInput(*_fault("too_large", name=name, limit=limit))
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise BadInput(*_fault("not_utf8", name=name, line=error.object.count(b"\n", 0, error.start) + 1)) from error
    if "\0" in text:
        raise BadInput(*_fault("nul", name=name))
    if not text.strip():
        raise BadInput(*_fault("empty", name=name))
    return text


class _Composer(yaml.SafeLoader):
    """Stops at deep nesting before the stack runs out, and at tags, which would swallow a value like `!secret`."""

    depth = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if tag := getattr(event, "tag", None):
            raise yaml.MarkedYAMLError(problem=_say("tag", tag=tag), problem_mark=event.start_mark)
        if self.depth >= MAX_DEPTH:
            raise yaml.MarkedYAMLError(problem=_say("deep", levels=MAX_DEPTH), problem_mark=event.start_mark)
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


def _compose(text: str, name: str) -> yaml.Node | None:
    text = text.replace("\xa0", " ")  # as copied from a web page
    text = "".join(line.rstrip(" \t") + "\n" for line in text.removesuffix("\n").split("\n"))
    try:
        node: yaml.Node | None = yaml.compose(text, _Composer)
    except yaml.MarkedYAMLError as error:
        start = error.context_mark.line + 1 if error.context_mark else None
        line = error.problem_mark.line + 1 if error.problem_mark else start
        context = _say("context", context=error.context, line=start or line or 1) if error.context else ""
        cause = _say("invalid", name=name, line=line or 1, problem=error.problem or "", context=context)
        raise BadInput(cause, _say("no_fence" if text.startswith("```") else "indent_and_quote")) from error
    except yaml.reader.ReaderError as error:
        raise BadInput(*_fault("control", name=name, line=text.count("\n", 0, error.position) + 1)) from error
    except (ValueError, OverflowError) as error:  # PyYAML hands escapes and version numbers to chr() and int()
        raise BadInput(*_fault("escape", name=name, problem=str(error))) from error
    return node


class YamlDocument(Generic[T]):
    """A record that remembers the line of each of its keys, so that later checks can name it too."""

    def __init__(self, model: type[T], data: bytes, name: str) -> None:
        self.name = name
        self.cut_by_comment: list[KeyPath] = []
        """Unquoted values that a # follows with no space after it, as in `Order #12`."""
        self._lines: dict[KeyPath, int] = {}
        self._values = 0
        self._merger = yaml.constructor.SafeConstructor()
        node = _compose(_decode(data, name, MAX_BYTES), name)
        root = model.model_fields.get("root") if issubclass(model, RootModel) else None
        shape = root.annotation if root else model
        if node:
            self._inspect(node, (), 0)
        content = self._convert(node, shape, ()) if node else self._nothing([shape], ())
        try:
            self.record: T = model.model_validate(content)
        except ValidationError as error:
            raise self._explain(error) from error

    def refusal(self, path: KeyPath, cause: str, next_step: str) -> BadInput:
        while path and path not in self._lines:
            cause, path = _say("of_key", key=str(path[-1]), cause=cause), path[:-1]
        key = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:80]}" for part in path).removeprefix(".")
        place = {"name": self.name, "line": str(self._lines.get(path, 1)), "key": key}
        return BadInput(_say("at_key" if key else "at_line", cause=cause, **place), next_step)

    def _explain(self, error: ValidationError) -> BadInput:
        # Of a union's complaints, the one from the member whose shape the value has.
        faults = [(self._located(each["loc"]), each) for each in error.errors()]
        rivals = [(path, each) for path, each in faults if path[: len(faults[0][0])] == faults[0][0]]
        path, first = min(rivals, key=lambda rival: rival[1]["type"] in _WRONG_SHAPES and rival[0] == faults[0][0])
        kind, given = first["type"], first["input"]
        cause = _say(_PLAIN_WORDS[kind]) if kind in _PLAIN_WORDS else first["msg"][:1].lower() + first["msg"][1:]
        if isinstance(given, str | int | float):
            cause = _say("but_found", cause=cause, value=repr(str(given)[:80]))
        if kind == "missing":
            return self.refusal((*path, first["loc"][-1]), cause, _say("add_it"))
        choices = re.findall(r"'(\w+)'", first["msg"]) if kind == "literal_error" else []
        return self.refusal(path, cause, suggest(str(given), choices) if choices else _say("correct_it"))

    def _located(self, location: KeyPath) -> KeyPath:
        """Without the labels that pydantic adds for keys and for a union's members."""
        path: KeyPath = ()
        for part in location:
            path = (*path, part) if (*path, part) in self._lines else path
        return path

    def _inspect(self, node: yaml.Node, path: KeyPath, depth: int) -> None:
        """Refuses what PyYAML would let through: a doubled key, and aliases that expand without bound."""
        self._lines.setdefault(path, node.start_mark.line + 1)
        self._values += 1
        if self._values > MAX_VALUES or depth > MAX_DEPTH:
            raise self.refusal(path, *_fault("aliases", values=MAX_VALUES, levels=MAX_DEPTH))
        for index, child in enumerate(node.value if isinstance(node, yaml.SequenceNode) else ()):
            self._inspect(child, (*path, index), depth + 1)
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            if not isinstance(key, yaml.ScalarNode) or _NOT_TEXT.search(key.value):
                raise self.refusal(path, _say("key_not_text"), _say("quote_it"))
            first, self._lines[(*path, key.value)] = self._lines.get((*path, key.value)), key.start_mark.line + 1
            if first:
                raise self.refusal((*path, key.value), *_fault("twice", line=first))
            self._inspect(value, (*path, key.value), depth + 1)

    def _convert(self, node: yaml.Node, expected: Any, path: KeyPath) -> Any:
        self._lines.setdefault(path, node.start_mark.line + 1)
        options = _options(expected)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, options, path)
        if isinstance(node, yaml.SequenceNode):
            item = next((get_args(option)[0] for option in options if get_origin(option) is list), Any)
            return [self._convert(child, item, (*path, index)) for index, child in enumerate(node.value)]
        assert isinstance(node, yaml.ScalarNode)
        return self._scalar(node, options, path)

    def _mapping(self, node: yaml.MappingNode, options: list[Any], path: KeyPath) -> dict[str, Any]:
        record = next((option for option in options if _is_record(option)), None)
        fields = {each.alias or name: each.annotation for name, each in record.model_fields.items()} if record else {}
        value_type = next((get_args(option)[1] for option in options if get_origin(option) is dict), Any)
        try:
            self._merger.flatten_mapping(node)
        except yaml.MarkedYAMLError as error:
            raise self.refusal(path, *_fault("merge")) from error
        content = {}
        for name, value in {key.value: value for key, value in node.value}.items():
            self._lines.setdefault((*path, name), value.start_mark.line + 1)
            if record and name not in fields:
                meant = getattr(record, "SYNONYMS", {}).get(name.lower(), name)
                raise self.refusal((*path, name), _say("no_such_key"), suggest(meant, fields))
            content[name] = self._convert(value, fields.get(name, value_type), (*path, name))
        return content

    def _scalar(self, node: yaml.ScalarNode, options: list[Any], path: KeyPath) -> Any:
        text: str = node.value
        if _NOT_TEXT.search(text):
            raise self.refusal(path, *_fault("no_character"))
        if node.style:
            return text
        if _TIGHT_COMMENT.match(node.end_mark.buffer or "", node.end_mark.pointer):
            self.cut_by_comment.append(path)
        if all(map(_is_record, options)) and text not in _NULLS:
            raise self.refusal(path, *_fault("bare_key", text=text[:80]))
        if text in _NULLS:
            return self._nothing(options, path)
        if Any in options and _DECIMAL.fullmatch(text):
            return float(text)
        literal = _literal(text)
        return literal if type(literal) in options or Any in options else text

    def _nothing(self, options: list[Any], path: KeyPath) -> Any:
        if NoneType in options or Any in options:
            return None
        if _is_record(options[0]):
            return {}
        if (container := get_origin(options[0])) in (list, dict):
            return container()
        raise self.refusal(path, *_fault("no_value"))


def _is_record(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)


def _options(annotation: Any) -> list[Any]:
    """The types that an annotation admits."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _options(arguments[0])
    if origin in (Union, UnionType):
        return [option for argument in arguments for option in _options(argument)]
    return [type(argument) for argument in arguments] if origin is Literal else [annotation]


def _literal(text: str) -> str | int | float | bool:
    """A number or truth value only where writing it out again gives the very same text."""
    if text in ("true", "false"):
        return text == "true"
    if match := _NUMBER.fullmatch(text):
        number = float(text) if match[1] else int(text)
        return number if str(number) == text else text
    return text
