"""A small server-rendered site with two accounts, for the crawl. It keeps nothing but the requests that it got.

python shop_site.py    # listens on $PORT, and serves with the faults that a file `faults` in its folder names
"""

import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

PASSWORD = "dummy-shop-password"
LOGIN = """<form method="post"><label>Name <input name="user" required></label>
<label>Password <input name="password" type="password" required></label><button>Log in</button></form>"""
STOCK = """<p id="stock"></p><script>fetch("/graphql", {method: "POST", body: JSON.stringify({query: "{ stock }"})})
.then(answer => answer.text()).then(text => stock.textContent = text)</script>"""


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(f"GET {self.path}")
        path, user = urlsplit(self.path).path, (self.headers["Cookie"] or "").removeprefix("user=")
        if path == "/login":
            return self.page(LOGIN)
        if path == "/logout":
            return self.send(302, "", {"Location": "/login", "Set-Cookie": "user=; Max-Age=0"})
        if not user or (path == "/help" and "locked" in self.server.faults):
            return self.send(302, "", {"Location": "/login"})
        body = self.pages(user).get(path)
        return self.page(body) if body else self.page("Not found", 404)

    def do_POST(self):
        self.server.requests.append(f"POST {self.path}")
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if self.path == "/graphql":
            return self.send(200, "Seven in stock")
        if form.get("password") != [PASSWORD]:
            return self.page(f'<p role="alert">Wrong name or password</p>{LOGIN}')
        if "forgets" in self.server.faults:
            return self.send(302, "", {"Location": "/login?next=/"})
        return self.send(302, "", {"Location": "/", "Set-Cookie": f"user={form['user'][0]}"})

    def pages(self, user):
        def button(name):
            action = "" if name in self.server.faults else "this.after(' Done. ')"
            return f'<button onclick="{action}">{name}</button>'

        staff = '<a href="/staff">Staff</a>' if user == "boss" else ""
        goods = {f"/goods/{number}": f"<h1>Good {number}</h1>{button('Measure')}" for number in (1, 2)}
        return goods | {
            "/": f"""<h1>Shop</h1><p>Welcome</p><a href="/goods/1">Tea</a> <a href="/goods/2">Rice</a> {staff}
                <button onclick="location = '/stock'">Stock</button><div hidden><a href="/help">Help</a>
                <a href="/goods/1/delete">Drop</a><a href="/prices.csv">Prices</a><a href="/logout">Leave</a></div>""",
            "/stock": f"<h1>Stock</h1>{STOCK}" + "<script>null.style</script>" * ("throws" in self.server.faults),
            "/help": f"<h1>Help</h1>{button('Explain')}",
            "/staff": "<h1>Staff</h1><p>Two people</p>",
            "/goods/1/delete": "<h1>Gone</h1><p>It was the last one</p>",
        }

    def page(self, body, status=200):
        head = '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">'
        self.send(status, head + body, {"Content-Type": "text/html"})

    def send(self, status, text, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(text.encode()), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def serve(port=0, faults=()):
    server = ThreadingHTTPServer(("127.0.0.1", port), Shop)
    server.requests, server.faults = [], faults
    return server


if __name__ == "__main__":
    serve(int(os.environ["PORT"]), Path("faults").read_text(encoding="utf-8").split()).serve_forever()
