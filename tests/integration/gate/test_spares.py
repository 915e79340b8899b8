# ruff: noqa: E501
"""A maker may be deleted only while it has no items, and each seeded one has some."""

import pytest

from tests.support.verdicts import accused, verdicts

MAKERS = """
    <main></main>
    <script>
      async function show() {
        const [, , id, step] = location.hash.split('/'), makers = await api('makers');
        const maker = makers.find((each) => each.id == id), items = id ? await api(`items?maker_id=${id}`) : [];
        $('main').innerHTML = !id ? `<h1>Makers</h1><ul>${makers.map((each) => `<li><a href="#/makers/${each.id}">${each.name}</a>`).join('')}</ul>`
          : !maker ? '<h1>Page not found</h1>'
          : step ? `<h1>${maker.name}</h1><p>Are you sure?</p><button onclick="drop(${id})">Yes, delete</button>`
          : `<h1>${maker.name}</h1><p>A maker</p>` + (items.length ? '' : OFFER);
      }
      const drop = (id) => REQUEST.then(() => location.hash = '/');
      (onhashchange = show)();
    </script>
"""
LINK = '`<a href="#/makers/${id}/delete">Delete maker</a>`'
BUTTON = '`<button onclick="drop(${id})">Delete maker</button>`'
DELETES, KEEPS = "api(`makers/${id}`, 'DELETE')", "api(`makers/0`, 'DELETE')"


def page(offer, request):
    return MAKERS.replace("OFFER", offer).replace("REQUEST", request)


def test_the_crawl_reaches_a_page_that_only_a_childless_record_links_to(shop):
    verdict = shop.gate(page(LINK, DELETES), crawl=True)
    assert (verdict.status, verdicts(verdict)["Yes, delete"]) == ("green", "alive")
    verdict = shop.gate(page(LINK, KEEPS), crawl=True)
    assert accused(verdict) == {("not-persisted", "Yes, delete")}
    assert verdict.findings[0].steps[0].id == "results.step.spare"


@pytest.mark.parametrize(("call", "verdict"), [(DELETES, "alive"), (KEEPS, "dead")])
def test_a_listed_route_is_opened_for_a_childless_record(shop, call, verdict):
    assert verdicts(shop.gate(page(BUTTON, call), routes=["#/makers/:id"]))["Delete maker"] == verdict
