"""A small order desk with real rules: sums, a limit, roles, and a last seat. `/api/seat-racy` has no lock."""

import json
import os
import sqlite3
import threading
import time
from contextlib import closing, nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

DATABASE = os.environ.get("DATABASE_URL", "").removeprefix("sqlite:///") or "file:desk?mode=memory&cache=shared"
SEAT = threading.Lock()


def sql(query, *values):
    with closing(sqlite3.connect(DATABASE, uri=True, timeout=20)) as connection, connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(query, values)]


def add_order(body):
    if not body.get("customer") or not 1 <= int(body.get("quantity") or 0) <= 10:
        sql("INSERT INTO audit_log (note) VALUES ('refused')")
        return 422, {"error": "Ten is the most"}
    values = body["customer"], int(body["quantity"]) * float(body["price"]), body.get("due"), body.get("tier")
    return 201, sql("INSERT INTO orders (customer, total, due, tier) VALUES (?, ?, ?, ?) RETURNING *", *values)[0]


def take_seat(route):
    with nullcontext() if route.endswith("racy") else SEAT:
        if sql("SELECT * FROM seats"):
            return 409, {"error": "Taken"}
        time.sleep(0.02)
        return 201, sql("INSERT INTO seats DEFAULT VALUES RETURNING *")[0]


def api(method, route, body, user):
    if route == "/api/login":
        sound = body["password"] == f"{body['username']}-pass"
        return (200, {"token": body["username"]}) if sound else (401, {"error": "Wrong password"})
    if route == "/api/broken":
        return 500, {"error": "Broken"}
    if user not in ("admin", "clerk"):
        return 401, {"error": "Log in"}
    if route == "/api/orders":
        return add_order(body) if method == "POST" else (200, {"items": sql("SELECT * FROM orders")})
    if route.startswith("/api/orders/") and method == "DELETE":
        if user != "admin":
            return 403, {"error": "Admins only"}
        return 200, sql("DELETE FROM orders WHERE id = ?", route.rpartition("/")[2])
    if route.startswith("/api/seat"):
        return take_seat(route)
    return 404, {"error": "No"}


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        route = self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if route.startswith("/api/"):
            status, data = api(self.command, route, body, self.headers.get("Authorization", "").removeprefix("Bearer "))
            content, kind = json.dumps(data).encode(), "application/json"
        else:
            page = Path(f"{route.strip('/') or 'orders'}.html")
            status, content = (200, page.read_bytes()) if page.exists() else (404, b"<h1>Page not found</h1>")
            kind = "text/html; charset=utf-8"
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass


keeps_memory_alive = sqlite3.connect(DATABASE, uri=True)
sql("CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, total REAL, due TEXT, tier TEXT)")
sql("CREATE TABLE seats (id INTEGER PRIMARY KEY)")
sql("CREATE TABLE audit_log (id INTEGER PRIMARY KEY, note TEXT)")
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
