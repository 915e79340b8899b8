"""Reads a YAML file into a record, and refuses a wrong one by file, line and key.

The record's field decides what a value means, not YAML's guess: where text is expected, `no`, `1.10` and `007` stay
as they were typed.
"""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Generic, Literal, TypeVar, Union, get_args, get_origin

import yaml
from pydantic import BaseModel, RootModel, ValidationError

from ciharness.errors import BadInput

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
_QUOTE_IT = "Put text in quotes if it starts with a sign such as # ! * & [ { or holds ': '."
_PLAIN_WORDS = {
    "missing": "this key is required",
    "model_type": "expected `key: value` lines here",
    "dict_type": "expected `key: value` lines here",
    "list_type": "expected a list, such as [one, two]",
    "string_type": "expected a single text value",
}


def read_record(model: type[T], path: Path) -> T:
    return read_document(model, path).record


def parse_record(model: type[T], data: bytes, name: str) -> T:
    return Document(model, data, name).record


def read_document(model: type[T], path: Path) -> "Document[T]":
    return Document(model, _read_bytes(path, MAX_BYTES), str(path))


def read_text(path: Path, *, limit: int) -> str:
    """The file's text, with no byte-order mark and with plain newlines. `limit` is in bytes."""
    return _decode(_read_bytes(path, limit), str(path), limit)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or else lists them."""
    known = {choice.lower(): choice for choice in choices}
    if nearest := difflib.get_close_matches(word.lower()[:200], known, n=1):
        return f"Did you mean `{known[nearest[0]]}`?"
    return f"The choices are: {', '.join(list(known.values())[:30])}." if known else "There are none to choose from."


def _read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}.", "Check the path and its permissions.") from error


def _decode(data: bytes, name: str, limit: int) -> str:
    if len(data) > limit:
        raise BadInput(f"{name}: the file is over the limit of {limit:,} bytes.", "Shorten it.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{name}, line {line}: the file is not UTF-8 text.", "Save it as UTF-8.") from error
    if "\0" in text:
        raise BadInput(f"{name}: the file holds NUL bytes, so it is not UTF-8 text.", "Save it as UTF-8.")
    if not text.strip():
        raise BadInput(f"{name}: the file is empty.", "Check that it was saved.")
    return re.sub(r"\r\n?", "\n", text)


class _Composer(yaml.SafeLoader):
    """Stops at deep nesting before the stack runs out, and at tags, which would swallow a value like `!secret`."""

    depth = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if tag := getattr(event, "tag", None):
            raise yaml.MarkedYAMLError(problem=f"the tag `{tag}` is not allowed", problem_mark=event.start_mark)
        if self.depth >= MAX_DEPTH:
            raise yaml.MarkedYAMLError(problem=f"nested over {MAX_DEPTH} levels deep", problem_mark=event.start_mark)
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
        context = f" ({error.context}{f', line {start}' if start else ''})" if error.context else ""
        hint = "Remove the ``` lines." if text.startswith("```") else f"Indent with spaces, not tabs. {_QUOTE_IT}"
        raise BadInput(f"{name}, line {line}: not valid YAML: {error.problem}{context}.", hint) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise BadInput(f"{name}, line {line}: holds a control character.", "Remove it.") from error
    except (ValueError, OverflowError) as error:  # PyYAML hands escapes and version numbers to chr() and int()
        raise BadInput(f"{name}: not valid YAML: {error}.", "Use single quotes round a backslash.") from error
    return node


class Document(Generic[T]):
    """A record that remembers the line of each of its keys, so that later checks can name it too."""

    def __init__(self, model: type[T], data: bytes, name: str) -> None:
        self.name = name
        self.cut_by_comment: list[KeyPath] = []
        """Unquoted values that a # follows with no space after it, as in `Order #12`."""
        self._lines: dict[KeyPath, int] = {}
        self._values = 0
        node = _compose(_decode(data, name, MAX_BYTES), name)
        root = model.model_fields.get("root") if issubclass(model, RootModel) else None
        shape = root.annotation if root else model
        content = self._nothing([shape], ()) if node is None else self._convert(node, shape, (), 0)
        try:
            self.record: T = model.model_validate(content)
        except ValidationError as error:
            raise self._explain(error) from error

    def refusal(self, path: KeyPath, cause: str, next_step: str) -> BadInput:
        while path and path not in self._lines:
            cause, path = f"`{path[-1]}`: {cause}", path[:-1]
        key = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:80]}" for part in path).removeprefix(".")
        place = f"{self.name}, line {self._lines.get(path, 1)}" + (f", key `{key}`" if key else "")
        return BadInput(f"{place}: {cause}.", next_step)

    def _explain(self, error: ValidationError) -> BadInput:
        first = error.errors()[0]
        path, kind, given = first["loc"], first["type"], first["input"]
        choices = re.findall(r"'(\w+)'", first["msg"]) if kind == "literal_error" else []
        if kind != "missing":  # pydantic appends labels of its own for keys and unions
            while path and path not in self._lines:
                path = path[:-1]
        cause = _PLAIN_WORDS.get(kind) or first["msg"][:1].lower() + first["msg"][1:]
        if isinstance(given, str | int | float):
            cause += f", but found {str(given)[:80]!r}"
        if choices:
            return self.refusal(path, cause, suggest(str(given), choices))
        return self.refusal(path, cause, "Add it." if kind == "missing" else "Correct it and run again.")

    def _convert(self, node: yaml.Node, expected: Any, path: KeyPath, depth: int) -> Any:
        self._lines.setdefault(path, node.start_mark.line + 1)
        self._count(path, depth)
        options = _options(expected)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, options, path, depth)
        if isinstance(node, yaml.SequenceNode):
            item = next((get_args(option)[0] for option in options if get_origin(option) is list), Any)
            return [self._convert(child, item, (*path, index), depth + 1) for index, child in enumerate(node.value)]
        assert isinstance(node, yaml.ScalarNode)
        return self._scalar(node, options, path)

    def _count(self, path: KeyPath, depth: int) -> None:
        self._values += 1
        if self._values > MAX_VALUES or depth > MAX_DEPTH:
            cause = f"with its aliases expanded the file is over {MAX_VALUES:,} values or {MAX_DEPTH} levels"
            raise self.refusal(path, cause, "Use fewer aliases, and none inside its own anchor.")

    def _mapping(self, node: yaml.MappingNode, options: list[Any], path: KeyPath, depth: int) -> dict[str, Any]:
        record = next((option for option in options if _is_record(option)), None)
        fields = {each.alias or name: each.annotation for name, each in record.model_fields.items()} if record else {}
        value_type = next((get_args(option)[1] for option in options if get_origin(option) is dict), Any)
        content = {}
        for name, (key, value) in self._entries(node, path, depth).items():
            self._lines[(*path, name)] = key.start_mark.line + 1
            if record and name not in fields:
                raise self.refusal((*path, name), "there is no such key", suggest(name, fields))
            content[name] = self._convert(value, fields.get(name, value_type), (*path, name), depth + 1)
        return content

    def _entries(self, node: yaml.Node, path: KeyPath, depth: int) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        """A mapping's keys and values, over those that `<<` merges in."""
        if not isinstance(node, yaml.MappingNode):
            raise self.refusal(path, "`<<` can only merge a mapping", "Give it the alias of one.")
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            self._count(path, depth)
            if not isinstance(key, yaml.ScalarNode) or _NOT_TEXT.search(key.value):
                raise self.refusal(path, "a key must be plain text", _QUOTE_IT)
            if key.value in own:
                self._lines[(*path, key.value)] = key.start_mark.line + 1
                cause = f"the key is given twice, first on line {own[key.value][0].start_mark.line + 1}"
                raise self.refusal((*path, key.value), cause, "Keep one of them.")
            own[key.value] = (key, value)
        if "<<" in own:
            merged = own.pop("<<")[1]
            for source in merged.value if isinstance(merged, yaml.SequenceNode) else [merged]:
                self._count(path, depth + 1)
                own = self._entries(source, path, depth + 1) | own
        return own

    def _scalar(self, node: yaml.ScalarNode, options: list[Any], path: KeyPath) -> Any:
        text: str = node.value
        if _NOT_TEXT.search(text):
            raise self.refusal(path, "holds an escape that is not a character", "Remove it, or use single quotes.")
        if float in options and str not in options and text.lower().lstrip("+-") in {"inf", "infinity", "nan"}:
            raise self.refusal(path, f"expected a finite number, but found {text!r}", "Give a number.")
        if node.style:
            return text
        if _TIGHT_COMMENT.match(node.end_mark.buffer or "", node.end_mark.pointer):
            self.cut_by_comment.append(path)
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
        raise self.refusal(path, "a value is needed here", f'Give one, or "" for empty text. {_QUOTE_IT}')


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
