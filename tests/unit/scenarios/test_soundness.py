"""When a refusal or an absence proves something."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from ciharness.browser.snapshot import Exchange
from ciharness.scenarios import answers, soundness
from ciharness.scenarios.stops import Unbound
from ciharness.scenarios.view import Node, View

APP = "http://127.0.0.1:1"


def node(*children, marks=""):
    inner = [node_of(child) for child in children]
    return {"ref": 0, "tag": "div", "classes": "", "marks": marks.split(), "heading": "", "children": inner}


def node_of(child):
    return node() | {"children": [child]} if isinstance(child, str) else child


def page(*children, said=()):
    return View(Node.of(node(*children), {}), said)


def answer(status, text="", method="GET", path="/api/orders"):
    return Exchange(method, APP + path, status=status, answer=text)


TABLE = node(node(node("Ada", marks="cell"), node("Denied", marks="cell"), marks="row"), marks="table")


@pytest.mark.parametrize(
    ("turned_away", "view", "calls"),
    [
        (False, page("Permission", "Owner"), []),
        (False, page("仅管理员可见", TABLE), []),
        (False, page("仅管理员可见", "工资合计 5000"), []),
        (False, page("Admins only", node(marks="field")), []),
        (False, page("Users", TABLE), [answer(403, path="/api/notices")]),
        (True, page("仅管理员可见", node("返回", marks="control")), []),
        (True, page("403", "Sorry"), []),
        (True, page("Users", "You don't have permission to see this page."), []),
        (True, page("用户", node(marks="table"), said=["没有操作权限"]), []),
        (True, page("Users", node(marks="table")), [answer(403)]),
    ],
)
def test_a_page_is_denied_only_if_it_is_withheld(turned_away, view, calls):
    seen = SimpleNamespace(after=SimpleNamespace(url=f"{APP}/users"), calls=calls)
    assert soundness.was_turned_away(f"{APP}/users", seen, view) is turned_away


@pytest.mark.parametrize(
    ("loaded", "calls", "rows"),
    [
        *((False, [answer(status)], []) for status in (400, 403, 422, 429)),
        (False, [answer(200, '{"code": 500, "msg": "no"}')], []),
        (False, [answer(429)], ["another list's"]),
        (True, [answer(429), answer(200)], []),
        (True, [answer(403, path="/api/notices")], ["Ada"]),
        (True, [answer(403, path="/api/me")], []),
        (True, [answer(422, method="POST")], []),
    ],
)
def test_an_absence_needs_a_list_that_was_not_refused(loaded, calls, rows):
    with nullcontext() if loaded else pytest.raises(Unbound):
        soundness.require_loaded(page("Orders"), SimpleNamespace(rows=rows, stubs=[]), calls, [])


STOCK = '{"detail": "Not Found", "at": "2031-02-04T10:00:0%d"}'


@pytest.mark.parametrize(
    ("exists", "status", "text", "options", "earlier"),
    [
        (True, 409, "", 404, []),
        (False, 405, "", 405, []),
        (False, 404, STOCK % 1, 404, []),
        (False, 404, STOCK % 1, 404, [answer(200, path="/api/orders/7")]),
        (False, 404, "<pre>Cannot DELETE /api/orders/7</pre>", 200, []),
        (True, 404, '{"detail": "No such order"}', 404, []),
        (True, 404, STOCK % 1, 405, []),
        (True, 404, STOCK % 1, 404, [answer(204, method="DELETE", path="/api/orders/6")]),
    ],
)
def test_a_refusal_needs_an_endpoint(exists, status, text, options, earlier):
    def ask(method, ending):
        return answer(404, STOCK % 2) if ending else answer(options, method=method)

    with nullcontext() if exists else pytest.raises(Unbound):
        answers.require_endpoint(answer(status, text, "DELETE", "/api/orders/7"), earlier, ask)
