"""GitHub's own descriptions of its REST and GraphQL APIs, fetched once from npm and cut down."""

import json
import re
import subprocess
import tarfile
import tempfile
from functools import cache
from pathlib import Path

from filelock import FileLock
from jsonschema import Draft4Validator
from jsonschema.exceptions import best_match

from tests.support.paths import cache_dir

OPENAPI = "@octokit/openapi@24.0.0"
GRAPHQL = "@octokit/graphql-schema@16.0.0"
FAMILIES = ("actions/", "git/", "issues/", "pulls/", "reactions/", "repos/", "users/get-")
KEYWORDS = ("$ref", "type", "format", "enum", "required", "maxItems", "minItems", "maxLength", "maxProperties")
BLANKS = {"array": [], "boolean": False, "integer": 0, "number": 0, "object": {}, "string": ""}


def prepare():
    """Fills the cache, and returns the files of the REST subset and the GraphQL schema."""
    return (
        _derived(OPENAPI, "package/generated/api.github.com.json", _subset),
        _derived(GRAPHQL, "package/schema.graphql", bytes),
    )


def _derived(package, member, derive):
    target = cache_dir("github-description") / package.rpartition("/")[2]
    with FileLock(f"{target}.lock"):
        if not target.exists():
            with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
                subprocess.run(["npm", "pack", "--silent", package], cwd=scratch, check=True, stdout=subprocess.PIPE)
                with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
                    Path(scratch, "derived").write_bytes(derive(archive.extractfile(member).read()))
                Path(scratch, "derived").replace(target)
    return target


def _subset(data):
    whole = json.loads(data)

    def follow(node):
        if "$ref" not in node:
            return node
        _, _, kind, name = node["$ref"].split("/")
        return whole["components"][kind][name]

    def schema_of(holder):
        schema = follow(holder).get("content", {}).get("application/json", {}).get("schema")
        return schema and _plain(schema)

    operations = {
        each["operationId"]: {
            "method": method.upper(),
            "path": path,
            "query": [follow(p)["name"] for p in each.get("parameters", []) if follow(p)["in"] == "query"],
            "body": schema_of(each.get("requestBody", {})),
            "answers": {code: schema_of(answer) for code, answer in each["responses"].items() if code < "400"},
        }
        for path, methods in whole["paths"].items()
        for method, each in methods.items()
        if each["operationId"].startswith(FAMILIES)
    }
    schemas = {name: _plain(schema) for name, schema in whole["components"]["schemas"].items()}
    return json.dumps({"operations": operations, "schemas": schemas}).encode()


def _plain(schema):
    """OpenAPI 3.0's dialect as JSON Schema, without the prose."""
    plain = {key: schema[key] for key in KEYWORDS if key in schema}
    if "properties" in schema:
        plain["properties"] = {name: _plain(each) for name, each in schema["properties"].items()}
    if "items" in schema:
        plain["items"] = _plain(schema["items"])
    if "allOf" in schema:
        plain["allOf"] = [_plain(each) for each in schema["allOf"]]
    # The description's `oneOf` choices often overlap, so that GitHub's own answers match several.
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        plain["anyOf"] = [_plain(each) for each in choices]
    return {"anyOf": [{"type": "null"}, plain]} if schema.get("nullable") else plain


@cache
def _rest():
    return json.loads(prepare()[0].read_bytes())


def operation(name):
    return _rest()["operations"][name]


@cache
def path_pattern(name):
    def group(match):
        return f"(?P<{match[1]}>{'.+' if match[1] in ('ref', 'path', 'branch') else '[^/]+'})"

    return re.compile(re.sub(r"\{(\w+)\}", group, operation(name)["path"]))


def fault_in(value, schema):
    """Says how the value departs from the schema, or returns None."""
    validator = Draft4Validator({**schema, "components": {"schemas": _rest()["schemas"]}})
    error = best_match(validator.iter_errors(value))
    return error and f"{error.json_path}: {error.message[:300]}"


def unknown_fields(value, schema):
    """Fields of a request that GitHub would silently ignore."""
    schema = _shape(schema, value)
    if isinstance(value, list):
        return [name for each in value for name in unknown_fields(each, schema.get("items", {}))]
    if not isinstance(value, dict) or "properties" not in schema:
        return []
    known = schema["properties"]
    nested = [name for key in value if key in known for name in unknown_fields(value[key], known[key])]
    return [key for key in value if key not in known] + nested


def fit(value, schema):
    """Drops the fields that the schema does not have, and adds blanks for the required ones that are missing."""
    schema = _shape(schema, value)
    if isinstance(value, list):
        return [fit(each, schema.get("items", {})) for each in value]
    if not isinstance(value, dict) or not schema.get("properties"):
        return value
    known = schema["properties"]
    blanks = {key: _blank(known.get(key, {})) for key in schema.get("required", []) if key not in value}
    return {key: fit(each, known[key]) for key, each in value.items() if key in known} | blanks


def _resolved(schema):
    while "$ref" in schema:
        schema = _rest()["schemas"][schema["$ref"].rpartition("/")[2]]
    return schema


def _shape(schema, value):
    """The one plain schema that speaks of this value."""
    schema = _resolved(schema)
    if "allOf" in schema:
        parts = [_shape(part, value) for part in schema["allOf"]]
        return {
            "type": "object",
            "properties": {key: each for part in parts for key, each in part.get("properties", {}).items()},
            "required": [key for part in parts for key in part.get("required", [])],
        }
    if "anyOf" in schema and "properties" not in schema:
        return max((_shape(choice, value) for choice in schema["anyOf"]), key=lambda each: _likeness(each, value))
    return schema


def _likeness(schema, value):
    if not isinstance(value, dict):
        return (isinstance(value, list) == (schema.get("type") == "array"), schema.get("type") != "null")
    known = schema.get("properties", {})
    agreeing = [key for key in value if key in known and value[key] in known[key].get("enum", [value[key]])]
    return (schema.get("type", "object") == "object", len(agreeing))


def _blank(schema):
    schema = _resolved(schema)
    if "anyOf" in schema:
        return _blank(schema["anyOf"][0])
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("format") == "date-time":
        return "2020-01-01T00:00:00Z"
    return fit(BLANKS.get(schema.get("type", "object")), schema)
