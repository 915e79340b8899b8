"""A JSON API over the lab's tables. With $STATIC_DIR it serves pages too; with $LOGIN_REQUIRED it asks who calls."""

import json
import os
import traceback
from decimal import Decimal
from http.cookies import SimpleCookie
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import auth
import records
import sqlalchemy as sa
from records import Refused
from schema import metadata, migrate

DRIVERS = {"postgres": "postgresql+psycopg", "postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql"}


def connect():
    url = sa.make_url(os.environ["DATABASE_URL"])
    engine = sa.create_engine(url.set(drivername=DRIVERS.get(url.drivername, url.drivername)))
    if engine.name == "sqlite":
        sa.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA foreign_keys = ON"))
    return engine


def to_json(value):
    return float(value) if isinstance(value, Decimal) else value.isoformat()


def call_table(db, method, table, rest, query, body):
    match method, rest:
        case "GET", []:
            return records.search(db, table, query)
        case "GET", [row_id]:
            return records.read(db, table, int(row_id))
        case "POST", []:
            return records.create(db, table, body)
        case "POST", ["bulk-delete"]:
            return records.delete(db, table, body["ids"])
        case "PUT", [row_id]:
            return records.update(db, table, int(row_id), body)
        case "DELETE", [row_id]:
            return records.delete(db, table, [int(row_id)])
    raise Refused(405, "Not allowed")


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, *args):
        self.cookie = None
        super().__init__(*args, directory=os.environ.get("STATIC_DIR"))

    def do_GET(self):
        if self.path.startswith("/api/") or "STATIC_DIR" not in os.environ:
            self.serve_api()
        else:
            super().do_GET()

    def serve_api(self):
        try:
            with self.server.engine.connect() as db:
                self.reply(200, self.route(db))
        except Refused as refusal:
            self.reply(refusal.status, {"error": str(refusal)})
        except sa.exc.IntegrityError:
            self.reply(409, {"error": "That conflicts with the saved data"})
        except Exception:
            traceback.print_exc()
            self.reply(500, {"error": "Internal error"})

    do_POST = do_PUT = do_DELETE = serve_api

    def route(self, db):
        url = urlsplit(self.path)
        name, *rest = url.path.removeprefix("/api/").split("/")
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        match name:
            case "health":
                return {"ok": True}
            case "login":
                return self.log_in(db, body)
            case "logout":
                self.cookie = "session=; Path=/; Max-Age=0"
                return {}
            case "me":
                return {"user": self.user()}
        self.authorise(name)
        if name == "summary":
            return records.summary(db)
        if name not in metadata.tables:
            raise Refused(404, "No such resource")
        return call_table(db, self.command, metadata.tables[name], rest, dict(parse_qsl(url.query)), body)

    def log_in(self, db, body):
        token = auth.log_in(db, body.get("username", ""), body.get("password", ""))
        if token is None:
            raise Refused(401, "Wrong username or password")
        if body.get("grant") != "token":
            self.cookie = f"session={token}; Path=/; HttpOnly"
        return {"data": {"token": token}}

    def user(self):
        session = SimpleCookie(self.headers.get("Cookie", "")).get("session")
        return auth.user_of(session.value if session else self.headers.get("Authorization", "").removeprefix("Bearer "))

    def authorise(self, resource):
        if "LOGIN_REQUIRED" not in os.environ:
            return
        user = self.user()
        if user is None:
            raise Refused(401, "Please sign in")
        if resource == "users" and user["role"] != "admin":
            raise Refused(403, "Administrators only")

    def reply(self, status, answer):
        content = json.dumps(answer, default=to_json).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        if self.cookie:
            self.send_header("Set-Cookie", self.cookie)
        self.end_headers()
        self.wfile.write(content)


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, engine):
        self.engine = engine
        super().__init__(("127.0.0.1", int(os.environ["PORT"])), Handler)


if __name__ == "__main__":
    database = connect()
    migrate(database, auth.ACCOUNTS)
    Server(database).serve_forever()
