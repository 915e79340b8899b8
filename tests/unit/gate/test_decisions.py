"""The gate's pure decisions, without a browser."""

import re
from datetime import date, datetime
from decimal import Decimal

import pytest

from ciharness.browser.addresses import fill_route, matches, page_of
from ciharness.browser.forms import is_search
from ciharness.browser.launch import find_browser
from ciharness.browser.selectors import identify
from ciharness.browser.snapshot import Exchange, Line, Observation, PageError, Screen, Widget
from ciharness.browser.source import Sources, marks_of
from ciharness.browser.values import Input, ValueRequest, entry_for
from ciharness.database.schema import Column
from ciharness.errors import BadInput, MissingTool
from ciharness.gate.checks.faults import crash, garbage_faults
from ciharness.gate.checks.formats import shows
from ciharness.gate.checks.persistence import sent_as, sent_pairs
from ciharness.gate.run import gate_app, gate_url
from ciharness.model.app_file import AppFile
from ciharness.model.paths import among


def observed(*texts, exchanges=(), errors=()):
    after = Screen(lines=[Line(text) for text in texts])
    return Observation(Widget(1, "button"), Screen(), after, after, list(exchanges), list(errors))


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("¥1,234.50", Decimal("1234.5"), True),
        ("1234 .50 元", Decimal("1234.5"), True),
        ("$413", Decimal("412.87"), True),
        ("1.2万", 12345, True),
        ("37%", Decimal("0.37"), True),
        ("4.13", Decimal("412.87"), False),
        ("14128", 412, False),
        ("2026年3月7日", date(2026, 3, 7), True),
        ("Mar 7, 2026", date(2026, 3, 7), True),
        ("03/07/2026", date(2026, 3, 7), True),
        ("2026年2月7日", date(2026, 3, 7), False),
        ("2026-03-06", date(2026, 3, 7), False),
        ("2026-03-08 01:25", datetime(2026, 3, 7, 12, 25), True),
        ("Bakol…", "Bakoluz", True),
        ("138****5678", "13812345678", True),
        ("BAKOLUZ", "Bakoluz", True),
        ("Bakoliz", "Bakoluz", False),
    ],
)
def test_values_as_pages_format_them(text, value, expected):
    assert shows(text, value) is expected


@pytest.mark.parametrize(
    ("text", "is_garbage"),
    [
        ("共undefined条", True),
        ("¥NaN", True),
        ("NaN-NaN-NaN", True),
        ("[object Object]", True),
        ("{{ order.total }}", True),
        ("Nancy", False),
        ("nullable", False),
        ("/dev/null", False),
        ("The result of the call is undefined when the list has no rows.", False),
    ],
)
def test_garbage(text, is_garbage):
    assert bool(garbage_faults(observed(text))) is is_garbage


@pytest.mark.parametrize(
    ("method", "url", "status", "said", "is_fault"),
    [
        ("POST", "/api/orders", 422, ["库存不足"], False),
        ("DELETE", "/api/orders/7", 409, ["已被引用"], False),
        ("POST", "/api/orders", 422, [], True),
        ("POST", "/api/order", 404, ["Not Found"], True),
        ("PUT", "/api/orders/undefined", 422, ["参数错误"], True),
        ("POST", "/api/orders", 500, ["服务器错误"], True),
        ("GET", "/api/me", 401, [], False),
    ],
)
def test_a_refusal_that_the_user_is_told_of_is_no_failed_request(method, url, status, said, is_fault):
    fault = crash(observed(*said, exchanges=[Exchange(method, url, status=status)]))
    assert (fault is not None) is is_fault


def test_a_bug_in_handling_a_refusal_is_still_an_error():
    refused = [Exchange("POST", "/api/orders", status=409)]
    assert crash(observed("已存在", exchanges=refused, errors=[PageError("AxiosError", "409", "at x")])) is None
    assert crash(observed("已存在", exchanges=refused, errors=[PageError("TypeError", "x", "at x")])).kind == "js-error"


@pytest.mark.parametrize(
    ("widget", "pattern"),
    [
        ({"name": "手机号"}, r"1[3-9]\d{9}"),
        ({"name": "Email (optional)"}, r"\w+@example\.com"),
        ({"field": "zipCode"}, r"\d{5}"),
        ({"name": "ISBN"}, r"978\d{10}"),
        ({"name": "邮箱"}, r"\w+@example\.com"),
        ({"name": "单价"}, r"\d+\.\d\d"),
        ({"name": "单价", "type": "number"}, r"\d+"),
        ({"type": "number", "limits": {"min": "1", "max": "5"}}, "[1-5]"),
        ({"name": "邮编", "limits": {"pattern": r"\d{6}"}}, r"\d{6}"),
        ({"name": "简称", "limits": {"maxlength": "4"}}, ".{4}"),
        ({"type": "month"}, r"\d{4}-\d\d"),
    ],
)
def test_made_up_values_fit_their_field(widget, pattern):
    assert re.fullmatch(pattern, entry_for(ValueRequest(Widget(1, "text", **widget), serial=7)).value)


def test_a_control_has_one_key_in_all_rows_and_twins_outside_rows_differ():
    rows = [Widget(n, "button", name="删除", testid=f"delete-{n}", row=n) for n in (41, 42)]
    links = [
        Widget(n, "link", "a", name, href=f"http://app/orders/{n}", row=n) for n, name in ((41, "Ann"), (42, "Bo"))
    ]
    twins = [Widget(n, "button", name="Save") for n in (1, 2)]
    identify(rows + links + twins)
    assert [len({widget.key for widget in group}) for group in (rows, links, twins)] == [1, 1, 2]


def test_routes():
    assert page_of("http://app/orders/?page=2#top") == "/orders"
    assert page_of("http://app/#/orders?x=1") == page_of("/#/orders")
    assert matches("/orders/:id", "http://app/orders/7")
    assert not matches("/orders/:id", "http://app/orders/7/edit")
    schema = {"t_categories": {"id": Column("id", "integer", "integer", primary_key=True)}}
    assert fill_route("/category/:id/edit", [], {"t_categories": [{"id": 7}]}, schema)[0] == "/category/7/edit"
    assert fill_route("/people/:id", [], {"t_categories": [{"id": 7}]}, schema) is None


@pytest.mark.parametrize("pattern", ["src/orders", "./src/orders/", "src/orders/**/*.vue", "src/orders/List.vue"])
def test_sources_are_files_folders_or_globs(pattern):
    assert among("src/orders/List.vue", [pattern])
    assert not among("src/orders2/List.vue", [pattern])


def test_bad_input_is_named(tmp_path, monkeypatch):
    with pytest.raises(BadInput, match="no feature FE-09"):
        gate_app(AppFile(), tmp_path, ["FE-09"], tmp_path)
    with pytest.raises(BadInput, match="not the address"):
        gate_url("localhost:3000", [], tmp_path, allow_writes=False)
    monkeypatch.setenv("CIHARNESS_BROWSER", str(tmp_path / "absent"))
    with pytest.raises(MissingTool, match="CIHARNESS_BROWSER"):
        find_browser()


def test_a_401_is_a_fault_only_for_someone_who_is_logged_in():
    seen = observed(exchanges=[Exchange("GET", "/api/export", status=401)])
    assert crash(seen) is None
    seen.logged_in = True
    assert crash(seen).kind == "request-failed"


def test_both_ends_of_a_range_are_seen_in_a_repeated_query_parameter():
    call = Exchange("GET", "http://app/orders?placed=2031-04-01&placed=2031-04-03")
    entry = Input(Widget(1, "picker"), "2031-04-01 ~ 2031-04-03", "date")
    assert sent_as(entry, sent_pairs([call])) == ["placed"]


@pytest.mark.parametrize(("name", "searches"), [("Filter", True), ("Add filter", False), ("Remove filter", False)])
def test_a_button_that_adds_or_removes_a_filter_does_not_search(name, searches):
    assert is_search(Widget(1, "button", name=name)) is searches


def test_a_bundled_control_is_located_by_text_that_only_one_file_holds(tmp_path):
    (tmp_path / "list.jsx").write_text("<b>Save</b>\n<b>Tidy up</b>", encoding="utf-8")
    (tmp_path / "form.jsx").write_text("<b>Save</b>", encoding="utf-8")
    sources = Sources(tmp_path, ".")
    found = [sources.search_sole(marks_of(Widget(1, "button", name=name))) for name in ("Tidy up", "Save")]
    assert found == [("list.jsx", 2), None]


def test_a_link_stays_the_same_control_when_the_filters_in_its_query_change():
    def key(name, query):
        identify(links := [Widget(1, "link", "a", name, href=f"http://app/export{query}")])
        return links[0].key

    assert key("Export", "") == key("Export", "?status=open") != key("Open orders", "?status=open")
