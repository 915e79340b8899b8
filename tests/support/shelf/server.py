"""A book shelf whose pages are rendered on the server. Its Export button has never worked."""

import os
import sqlite3
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

FILE = os.environ["DATABASE_URL"].removeprefix("sqlite:///")
database = sqlite3.connect(FILE, isolation_level=None, check_same_thread=False)
database.execute("CREATE TABLE IF NOT EXISTS books (id INTEGER PRIMARY KEY, title TEXT NOT NULL)")
NAVIGATION = '<nav><a href="/">Books</a> <a href="/stock">Stock</a></nav>'


def books():
    rows = "".join(
        f'<tr><td>{escape(title)}</td><td><form method="post" action="/delete/{key}"><button>Delete</button></form>'
        for key, title in database.execute("SELECT id, title FROM books").fetchall()
    )
    form = '<form method="post" action="/add"><label>Title <input name="title" required></label><button>Add</button>'
    return f"<h1>Books</h1>{form}</form><table><thead><tr><th>Title<th>Actions<tbody>{rows}</table>"


def stock():
    count = database.execute("SELECT count(*) FROM books").fetchone()[0]
    return f'<h1>Stock</h1><p>On the shelf: {count + 1}</p><button type="button">Export</button>'


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = {"/": books, "/stock": stock}.get(self.path)
        self.send_response(200 if page else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"<!doctype html><title>Shelf</title>{NAVIGATION}{page() if page else 'Not found'}".encode())

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
        if self.path == "/add":
            database.execute("INSERT INTO books (title) VALUES (?)", form["title"])
        else:
            database.execute("DELETE FROM books WHERE id = ?", [self.path.removeprefix("/delete/")])
        self.send_response(303)
        self.send_header("Location", "/")
        self.end_headers()


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
