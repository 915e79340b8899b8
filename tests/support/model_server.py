"""A scripted model on loopback, speaking Anthropic's Messages API and OpenAI's Responses API.

Each request takes the next step of the script, and the last step repeats. Like the real services, the server refuses a
wrong key, and a strict output schema that breaks OpenAI's rules.
"""

import base64
import json
import re
import struct
import threading
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

KEY = "dummy-model-key-0123456789"
INPUT_TOKENS, OUTPUT_TOKENS = 1000, 50
STEP_TOKENS = INPUT_TOKENS + OUTPUT_TOKENS

STRICT_KEYWORDS = {
    *("type", "properties", "required", "additionalProperties", "items", "anyOf", "enum", "const", "$ref", "$defs"),
    *("title", "description", "pattern", "minItems", "maxItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
# Bedrock's, Vertex's and Foundry's, under the test's base address.
CLOUD_PATH = re.compile(
    r"/v1/(model/(?P<bedrock>[^/]+)/invoke-with-response-stream|v1/messages"
    r"|projects/[^/]+/locations/[^/]+/publishers/anthropic/models/(?P<vertex>[^/]+):streamRawPredict)"
)
ERROR_TYPES = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}


@dataclass
class Run:
    command: str


@dataclass
class Write:
    path: str
    text: str


@dataclass
class Read:
    path: str


@dataclass
class Answer:
    value: dict


@dataclass
class Say:
    text: str
    stop_reason: str = "end_turn"


@dataclass
class Error:
    status: int
    message: str = "scripted error"
    headers: dict = field(default_factory=dict)
    code: str | None = None
    extra: dict = field(default_factory=dict)


@dataclass
class Silence:
    """Never answers."""


@dataclass
class Request:
    headers: dict
    body: dict


class ModelServer(ThreadingHTTPServer):
    def __init__(self, *steps, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.steps = steps
        self.requests = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not self.closing.is_set():
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        events = {"/v1/messages": anthropic_events, "/v1/responses": openai_events}.get(self.path.split("?")[0])
        if cloud := CLOUD_PATH.fullmatch(self.path.split("?")[0]):
            events, body = anthropic_events, {"model": unquote(cloud["bedrock"] or cloud["vertex"] or ""), **body}
        if events is None:
            return self.refuse(Error(404, "no such endpoint"))
        self.server.requests.append(Request({name.lower(): value for name, value in self.headers.items()}, body))
        number = len(self.server.requests)
        step = self.objection(body) or self.server.steps[min(number, len(self.server.steps)) - 1]
        if isinstance(step, Error):
            return self.refuse(step)
        if isinstance(step, Silence):
            return self.server.closing.wait()
        if cloud and cloud["bedrock"]:
            frames = b"".join(map(bedrock_frame, events(step, body, number)))
            return self.send(200, {"Content-Type": "application/vnd.amazon.eventstream"}, frames)
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events(step, body, number))
        return self.send(200, {"Content-Type": "text/event-stream"}, stream)

    def objection(self, body):
        if self.headers["x-api-key"] != KEY and self.headers["Authorization"] != f"Bearer {KEY}":
            return Error(401, "invalid key", code="invalid_api_key")
        output = body.get("text", {}).get("format", {})
        if output.get("strict") and (faults := strict_faults(output["schema"])):
            return Error(400, f"Invalid schema for response_format: {faults[0]}", code="invalid_json_schema")
        return None

    def refuse(self, error):
        kind = "overloaded_error" if error.status == 529 else ERROR_TYPES.get(error.status, "api_error")
        body = {"type": "error", "error": {"type": error.code or kind, "code": error.code, "message": error.message}}
        body["error"] |= error.extra
        self.send(error.status, {"Content-Type": "application/json", **error.headers}, json.dumps(body))

    def send(self, status, headers, text):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode() if isinstance(text, str) else text)

    def log_message(self, *_):
        pass


def bedrock_frame(event):
    """One event in AWS's event-stream encoding."""
    fields = {b":event-type": b"chunk", b":content-type": b"application/json", b":message-type": b"event"}
    headers = b"".join(bytes([len(name)]) + name + struct.pack(">BH", 7, len(v)) + v for name, v in fields.items())
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    frame = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame += struct.pack(">I", zlib.crc32(frame)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))


def strict_faults(schema):
    root = [] if schema.get("type") == "object" else ["the root must be an object"]
    return root + list(_node_faults(schema))


def _node_faults(node):
    yield from (f"'{keyword}' is not permitted" for keyword in node.keys() - STRICT_KEYWORDS)
    if "$ref" in node and len(node) > 1:
        yield "$ref cannot have other keywords"
    if not node.keys() & {"type", "anyOf", "$ref"}:
        yield "a schema must have a type"
    if node.get("type") == "array" and "items" not in node:
        yield "an array must have items"
    if node.get("type") == "object":
        if node.get("additionalProperties") is not False:
            yield "additionalProperties must be false"
        if set(node.get("required", [])) != set(node.get("properties", {})):
            yield "every property must be required"
    items = [node["items"]] if "items" in node else []
    for child in (
        *node.get("properties", {}).values(),
        *node.get("$defs", {}).values(),
        *node.get("anyOf", []),
        *items,
    ):
        yield from _node_faults(child)


def anthropic_events(step, body, number):
    if isinstance(step, Say):
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}, step.stop_reason
    else:
        name, arguments = anthropic_tool(step)
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use"
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": OUTPUT_TOKENS}},
        {"type": "message_stop"},
    ]


def anthropic_tool(step):
    match step:
        case Run(command):
            return "Bash", {"command": command}
        case Write(path, text):
            return "Write", {"file_path": str(path), "content": text}
        case Read(path):
            return "Read", {"file_path": str(path)}
        case Answer(value):
            return "StructuredOutput", value


def openai_events(step, _body, number):
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": STEP_TOKENS}
    return [
        {"type": "response.output_item.done", "item": openai_item(step, f"call_{number}")},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]


def openai_item(step, name):
    match step:
        case Run(command):
            arguments = json.dumps({"cmd": command, "yield_time_ms": 30_000})
            return {"type": "function_call", "call_id": name, "name": "exec_command", "arguments": arguments}
        case Write(path, text):
            added = "".join(f"+{line}\n" for line in text.splitlines())
            patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n"
            return {"type": "custom_tool_call", "call_id": name, "name": "apply_patch", "input": patch}
        case Read(path):
            return openai_item(Run(f"cat '{path}'"), name)
        case Answer(value):
            return openai_item(Say(json.dumps(value)), name)
        case Say(text):
            content = [{"type": "output_text", "text": text}]
            return {"type": "message", "role": "assistant", "id": name, "content": content}
