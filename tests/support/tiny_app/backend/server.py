"""Serves the pages and a list of notes, on any of the three databases."""

import json
import os
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import sqlalchemy as sa

url = os.environ["DATABASE_URL"].replace("postgresql:", "postgresql+psycopg:").replace("mysql:", "mysql+pymysql:")
engine = sa.create_engine(url, poolclass=sa.NullPool)
notes = sa.Table(
    "notes",
    sa.MetaData(),
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("title", sa.String(100), nullable=False),
)


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, *arguments):
        super().__init__(*arguments, directory=Path(__file__).parents[1] / "frontend")

    def do_GET(self):
        if self.path != "/api/notes":
            return super().do_GET()
        with engine.begin() as connection:
            return self.answer([dict(row) for row in connection.execute(notes.select()).mappings()])

    def do_POST(self):
        with engine.begin() as connection:
            connection.execute(notes.insert(), json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.answer({})

    def answer(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


notes.metadata.create_all(engine)
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
