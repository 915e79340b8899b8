import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from ciharness.browser.limits import Limits
from tests.support.verdicts import accused, assert_all_alive, verdicts

TABLE = "<table><tbody></tbody></table><script>api('items').then((rows) => draw(rows, (row) => [%s]))</script>"
SHOWS = {"/": ["items.title", "items.price", "items.due_on", "items.status"]}
ACCOUNTS = {name: {"username": name, "password": f"{name}-pass"} for name in ("ann", "bob")}
LOGIN_PAGE = """
    <form onsubmit="event.preventDefault(); api('login', 'POST', fields(this)).then(enter)">
      <input name="username"><input name="password" type="password"><button>登录</button>
    </form>
    <script>function enter({data}) { sessionStorage.user = data.token; location = '/' }</script>
"""


def test_formatted_values_are_recognised(shop):
    cells = "row.title.slice(0, 4) + '…', '¥' + row.price.toFixed(1), new Date(row.due_on).toDateString(), '待付款'"
    verdict = shop.gate(TABLE % cells, shows=SHOWS, texts=["Shop", "订单列表"])
    assert verdict.status == "green"
    assert [(finding.kind, finding.name) for finding in verdict.findings] == [("literal", "订单列表")]


def test_a_value_in_another_row_is_a_mismatch(shop):
    verdict = shop.gate(TABLE % "row.title, rows[0].price, row.due_on", shows=SHOWS)
    assert accused(verdict) == {("sentinel-mismatch", "items.price")}


@pytest.mark.parametrize(("source", "status"), [("api('status/200')", "green"), ("Promise.resolve()", "blocked")])
def test_rows_that_no_demand_covers_are_a_gap_which_blocks_if_they_are_made_up(shop, source, status):
    page = f"""<table><thead><tr><th>状态<th>数量<tbody></tbody></table>
        <script>{source}.then(() => draw([['未付', 3], ['已付', 4]], (row) => row))</script>"""
    verdict = shop.gate(page, app={"frontend": {"run": "vite"}}, texts=["状态"])
    assert (verdict.status, len(verdict.coverage.gaps)) == (status, 1)


def test_a_parameter_is_filled_from_a_seeded_row(shop):
    page = "<script>api('items?id=' + location.hash.split('/')[2]).then(([row]) => say(row.note))</script>"
    verdict = shop.gate(page, routes=["#/items/:id"], shows={"#/items/:id": ["items.note", "items.title"]})
    assert accused(verdict) == {("sentinel-mismatch", "items.title")}


def test_missing_and_empty_routes_are_never_green(shop):
    shop.write("empty.html", "<script>$('h1').remove()</script><nav>Menu</nav>")
    verdict = shop.gate("<p>common.title</p>", routes=["/", "/missing.html", "/empty.html"])
    assert (verdict.status, verdict.coverage.routes_reached) == ("blocked", 2)
    assert {gap.route for gap in verdict.blocking_gaps} == {"/missing.html", "/empty.html"}
    assert [(finding.kind, finding.severity) for finding in verdict.findings] == [("i18n", "soft")]


def test_only_the_feature_s_own_placeholder_is_a_finding_and_only_when_driving(shop):
    page = '<p data-fe-stub="%s">Soon</p><button onclick="say(1)">Go</button>'
    assert accused(shop.gate(page % "shop")) == {("stub-left", "shop")}
    assert shop.gate(page % "shop", drive=False).status == "green"
    assert shop.gate(page % "other").status == "green"


def test_links_to_nowhere(shop):
    shop.write("about.html", "<p>About us</p>")
    verdict = shop.gate("""
        <a href="/about.html" target="_blank">About</a> <a href="/abuot.html">Typo</a> <a href="#/gone">Gone</a>
        <script>onhashchange = () => say(location.hash === '#/gone' ? '页面不存在' : '')</script>
    """)
    assert accused(verdict) == {("broken-link", "Typo"), ("broken-link", "Gone")}


def test_ids_are_stable_and_waivers_apply(shop):
    page, listed = '<button data-testid="idle">Idle</button>', [{"testid": "absent"}]
    first = shop.gate(page, controls=listed)
    waivers = [{"id": each.id, "reason": "known"} for each in (*first.findings, *first.blocking_gaps)]
    second = shop.gate(f"\n\n<p>Moved</p>{page}", controls=listed, app={"waivers": waivers})
    assert (first.status, len(waivers), second.status) == ("red", 2, "green")
    assert second.findings[0].waived


def test_form_login_logout_and_a_route_that_fails_to_deny(shop):
    shop.write("login.html", LOGIN_PAGE)
    shop.write("admin.html", "<script>say(sessionStorage.user === 'ann' ? 'Salaries' : '无权访问')</script>")
    page = """<button onclick="sessionStorage.clear(); location = '/login.html'">退出</button>
        <script>sessionStorage.user || (location = '/login.html')</script>"""
    app = {"accounts": ACCOUNTS, "login": {"form": {"route": "/login.html"}}}
    verdict = shop.gate(page, app=app, routes=["/", "/admin.html"], denies={"/": ["bob"], "/admin.html": ["bob"]})
    assert [(finding.kind, finding.route) for finding in verdict.findings] == [("access-not-denied", "/")]
    assert verdicts(verdict) == {"退出": "alive"}


def test_a_control_that_only_another_account_sees_is_driven_as_that_account(shop):
    shop.write("login.html", LOGIN_PAGE)
    page = """<button onclick="say('Sent')">Send</button>
        <script>sessionStorage.user === 'bob' && document.write('<button>Approve</button>')</script>"""
    app = {"accounts": ACCOUNTS, "login": {"form": {"route": "/login.html"}}}
    verdict = shop.gate(page, app=app, account="ann")
    assert verdicts(verdict) == {"Send": "alive", "Approve": "dead"}
    assert verdict.findings[0].steps[0] == "Log in as bob"


def test_the_fields_of_a_broken_form_are_not_accused_as_another_account(shop):
    shop.write("login.html", LOGIN_PAGE)
    page = """<form onsubmit="event.preventDefault(); say('Saved')">
        <input aria-label="Title" required><input aria-label="Note" required><button>Save</button></form>"""
    verdict = shop.gate(page, app={"accounts": ACCOUNTS, "login": {"form": {"route": "/login.html"}}})
    assert verdicts(verdict) == {"Save": "dead", "Title": "inconclusive", "Note": "inconclusive"}


def test_api_login_stores_its_token_and_a_wrong_password_blocks(shop):
    page = "<script>say(localStorage.jwt === 'ann' ? 'Welcome' : undefined + '')</script>"
    login = {"api": {"path": "/api/login", "token": "data.token", "storage_key": "jwt"}}
    assert_all_alive(shop.gate(page, app={"accounts": ACCOUNTS, "login": login}))
    verdict = shop.gate(page, app={"accounts": {"ann": {"username": "ann", "password": "no"}}, "login": login})
    assert (verdict.status, verdict.env_error.kind) == ("blocked", "auth-failed")


def test_the_browser_reaches_no_other_origin(shop):
    asked = []

    class Outsider(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Outsider) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        other = f"127.0.0.1:{server.server_port}"
        verdict = shop.gate(f"""<img src="http://{other}/a.png">
            <button onclick="new WebSocket('ws://{other}'); fetch('http://{other}/b')">Weather</button>""")
        server.shutdown()
    assert (asked, verdict.findings, verdicts(verdict)) == ([], [], {"Weather": "inconclusive"})
    assert any(other in gap.reason for gap in verdict.coverage.gaps)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ("<script>setTimeout(() => location.reload(), 10)</script>", "reloads"),
        ('<button onclick="for (;;) alert(1)">Nag</button>', "dialog after dialog"),
        ('<button onclick="for (;;);">Spin</button>', "hung"),
    ],
)
def test_a_page_that_misbehaves_is_blocked_with_a_gap(shop, page, cause):
    verdict = shop.gate(page, limits=Limits(hang=4 if cause == "hung" else 30))
    assert verdict.status == "blocked"
    assert cause in verdict.blocking_gaps[0].reason


def test_a_page_that_never_rests_is_still_judged(shop):
    verdict = shop.gate("""
        <p id="frames"></p><button>Idle</button><div><p><button onclick="say('Hi')">Greet</button></p></div>
        <script>(function spin(time) { $('#frames').textContent = time ?? 0; requestAnimationFrame(spin) })()</script>
    """)
    assert verdicts(verdict) == {"Idle": "dead", "Greet": "alive"}


def test_the_deadline_leaves_a_blocking_gap(shop):
    verdict = shop.gate('<button onclick="for (;;);">Spin</button>', limits=Limits(feature=1.5))
    assert verdict.status == "blocked"
    assert "deadline" in verdict.blocking_gaps[0].reason
