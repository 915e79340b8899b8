"""A small back end for the gate's tests. It serves the pages that a test writes, and any table as /api/<table>."""

import json
import os
import sqlite3
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

DATABASE = os.environ["DATABASE_URL"].removeprefix("sqlite:///")
SCHEMA = """
create table makers (id integer primary key, name text not null);
create table items (
    id integer primary key, title text not null, note text, price decimal(8, 2), due_on date,
    status text not null default 'open' check (status in ('open', 'paid', 'sent')),
    maker_id integer references makers(id), deleted_at datetime
);
"""
PASSWORDS = {"ann": "ann-pass", "bob": "bob-pass"}


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, *args):
        super().__init__(*args, directory="pages")

    def end_headers(self):
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def answer(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        if self.path.endswith("slow.js"):
            time.sleep(2)
        return self.api() if self.path.startswith("/api/") else super().do_GET()

    def api(self):
        url = urlsplit(self.path)
        name, _, key = url.path.removeprefix("/api/").partition("/")
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if name == "status":
            print(f"asked to answer {key}", flush=True)
            return self.answer(int(key), {"message": "库存不足"})
        if name == "login":
            known = PASSWORDS.get(body["username"]) == body["password"]
            return self.answer(200 if known else 401, {"data": {"token": body["username"]}})
        database = sqlite3.connect(DATABASE)
        database.row_factory = sqlite3.Row
        database.execute("pragma foreign_keys = on")
        try:
            with database:
                rows = [dict(row) for row in database.execute(*statement(self.command, name, key, body, url.query))]
            return self.answer(200, rows)
        except sqlite3.IntegrityError as error:
            return self.answer(409, {"message": f"Cannot do that: {error}"})
        finally:
            database.close()

    do_POST = do_PUT = do_DELETE = api


def statement(method, table, key, body, query):
    values = list(body.values())
    if method == "POST":
        return f"insert into {table} ({', '.join(body)}) values ({', '.join('?' * len(body))})", values
    if method == "PUT":
        return f"update {table} set {', '.join(f'{name} = ?' for name in body)} where id = ?", [*values, key]
    if method == "DELETE":
        return f"delete from {table} where id = ?", [key]
    filters = dict(parse_qsl(query))
    conditions = "".join(f" and {name} like '%' || ? || '%'" for name in filters)
    return f"select * from {table} where 1{conditions}", list(filters.values())


with sqlite3.connect(DATABASE) as connection:
    connection.executescript(SCHEMA)
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
