import json

import pytest

from ciharness.browser.snapshot import Exchange
from ciharness.gate import baseline, site_map
from ciharness.gate.crawl import NOT_REACHED
from ciharness.gate.site_map import SiteMap
from ciharness.model.verdict import EnvError, Gap, stable_id
from tests.support.scripted import dead_control, verdict

ORIGIN = "http://127.0.0.1:5000"


def crawled(paths, **options):
    found = SiteMap(ORIGIN, ["Green Tea"], **options)
    for path in paths:
        found.meet(path if "//" in path else ORIGIN + path, None)
    while address := found.next():
        found.reach(address)
    return found


@pytest.mark.parametrize(
    ("path", "route"),
    [
        ("/orders/12/edit?tab=2", "/orders/:id/edit"),
        ("/orders/7c9e6679-7425-40de-944b-e07fc1f90ae7/", "/orders/:id"),
        ("/goods/green-tea", "/goods/:id"),
        ("/vets.html;jsessionid=1E8FE5?page=2", "/vets.html"),
        ("/#/orders/3", "#/orders/:id"),
        ("/v2/settings/profile#top", "/v2/settings/profile"),
    ],
)
def test_addresses_are_grouped_into_routes(path, route):
    assert list(crawled([path]).reached) == [route]


def test_files_other_origins_and_logging_out_are_no_pages():
    assert crawled(["/a.pdf", "http://127.0.0.1:5001/a", "/accounts/logout/", "/sign-out"]).reached == {}


def test_only_live_data_keeps_the_crawl_from_a_link_that_deletes():
    assert list(crawled(["/a/1/delete"]).reached) == list(crawled(["/a/1/delete"], is_live=True).left)


def test_what_lies_beyond_a_limit_is_listed(monkeypatch):
    monkeypatch.setattr(site_map, "MOST_SIBLINGS", 2)
    monkeypatch.setattr(site_map, "MOST_ROUTES", 3)
    assert list(crawled(["/p/a", "/p/b", "/p/c", "/q", "/r"]).left) == ["/p/*", "/r"]


@pytest.mark.parametrize(
    ("path", "body", "writes"),
    [
        ("/graphql", {"query": "query Stock { stock }"}, False),
        ("/graphql", [{"query": "{ a }"}, {"query": "mutation { b }"}], True),
        ("/graphql", {"query": "query A { a } mutation B { b }", "operationName": "B"}, True),
        ("/graphql", {"extensions": {"persistedQuery": {"sha256Hash": "ab"}}}, True),
        ("/api/orders/search", {"text": "tea"}, False),
        ("/api/orders/list", {"pageSize": 10}, False),
        ("/api/list", {"title": "Shopping"}, True),
        ("/api/query", {"query": "DELETE FROM orders"}, True),
    ],
)
def test_a_post_writes_unless_it_plainly_reads(path, body, writes):
    assert Exchange("POST", ORIGIN + path, sent=json.dumps(body)).writes == writes


def test_only_a_base_that_was_judged_excuses_a_fault():
    red = verdict("FE-01", dead_control())
    broken = verdict("FE-01", dead_control(), env_error=EnvError(kind="timeout", detail="Slow."))
    assert [baseline.against(red, base).status for base in (red, verdict("FE-01"), broken)] == ["green", "red", "red"]


def test_a_page_that_opened_on_the_base_must_still_open():
    gap = Gap(id=stable_id("gap", NOT_REACHED, "/help", ""), reason="It asks for a login.", route="/help")
    now, base = verdict("FE-01", gaps=[gap]), verdict("FE-01").model_copy(update={"screenshots": {"/help": "a.png"}})
    assert baseline.needs_the_base(now)
    assert (baseline.against(now, base).status, baseline.against(now, now).status) == ("blocked", "green")
