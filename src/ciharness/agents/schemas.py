"""Rewrites a pydantic schema into the part of JSON Schema that a CLI accepts.

What cannot be kept as a rule is kept as words in the description. The answer is still checked against the original.
"""

import json

from ciharness.agents.answer import Json

COMMON = {
    *("type", "properties", "required", "additionalProperties", "items", "anyOf", "enum", "const", "$ref", "$defs"),
    *("description", "pattern", "minItems", "maxItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
NOT_IN_STRICT = {"default", "minLength", "maxLength", "uniqueItems"}
OF_NO_USE = {"$schema", "title", "discriminator"}


def for_claude(schema: Json) -> Json:
    return _rewrite(schema, strict=False)


def for_codex(schema: Json) -> Json:
    """OpenAI's strict form, in which the model writes every property, optional ones too."""
    return _rewrite(schema, strict=True)


def _rewrite(schema: Json, *, strict: bool) -> Json:
    node = {keyword: value for keyword, value in schema.items() if keyword not in OF_NO_USE}
    if "oneOf" in node:
        node["anyOf"] = node.pop("oneOf")
    if "prefixItems" in node:
        node["items"] = {"anyOf": node["prefixItems"]}
    node = _put_into_words(node, COMMON if strict else COMMON | NOT_IN_STRICT)
    for keyword in node.keys() & {"properties", "$defs"}:
        node[keyword] = {name: _rewrite(child, strict=strict) for name, child in node[keyword].items()}
    if "anyOf" in node:
        node["anyOf"] = [_rewrite(child, strict=strict) for child in node["anyOf"]]
    if "items" in node:
        node["items"] = _rewrite(node["items"], strict=strict)
    if strict and node.get("type") == "object":
        node |= {"required": list(node.setdefault("properties", {})), "additionalProperties": False}
    if strict and "$ref" in node and len(node) > 1:
        node["anyOf"] = [{"$ref": node.pop("$ref")}]
    return node


def _put_into_words(node: Json, accepted: set[str]) -> Json:
    kept = {keyword: value for keyword, value in node.items() if keyword in accepted}
    words = [f"({name}: {json.dumps(value, ensure_ascii=False)})" for name, value in node.items() if name not in kept]
    if words:
        kept["description"] = " ".join([kept.get("description", ""), *words]).strip()
    return kept
