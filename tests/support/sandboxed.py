"""Commands in a real sandbox, and servers of our own for them to reach or miss."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ciharness.model.policy import Policy
from ciharness.sandbox.choice import Workplace, sandbox_for
from ciharness.sandbox.seam import Access, current
from ciharness.system.process import base_env, read_tail


@contextmanager
def sandboxed(folder, kind="agent", private=(), **policy):
    """A job's sandbox, whose work tree is `folder`/trees/`kind`-1."""
    tree = folder / "trees" / f"{kind}-1"
    tree.mkdir(parents=True, exist_ok=True)
    with (
        sandbox_for(Policy(sandbox="bubblewrap", **policy), folder, Workplace(tree, kind), private) as sandbox,
        sandbox.granting(Access(write=[tree])),
    ):
        yield tree


def shell(tree, script, **env):
    """What the script printed."""
    log = tree.with_name("shell.log")
    assert current().run(script, cwd=tree, env=base_env(env), log=log, timeout=120).status is not None
    return read_tail(log, 100_000)


class Recorder(ThreadingHTTPServer):
    """Answers every request with `reply(request)`: a status and a text. It keeps each request."""

    def __init__(self, reply=lambda _: (200, "reached")):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.requests = reply, []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        status, text = self.server.reply(self)
        self.send_response(status)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    do_POST = do_CONNECT = do_GET

    def log_message(self, *_):
        pass
