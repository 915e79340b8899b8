# ruff: noqa: E501
"""Wrong writes in a real browser. Which rows and values are wrong is decided in the unit tests."""

import pytest

from tests.support.verdicts import accused, assert_all_alive, verdicts

DESK = """
    <button onclick="show({})">New</button><table><tbody></tbody></table>
    <dialog><form onsubmit="event.preventDefault(); save(fields(this))">
      <label>Title <input name="title" required></label>
      <label>Price <input name="price" type="number" step="0.01"></label>
      <label>Due <input name="due_on" type="date"></label>
      <button>Save</button><button type="button" onclick="shut()">Cancel</button>
    </form></dialog>
    <script>
      let items, editing, saves = 0;
      const load = async () => draw(items = await api('items'), (row, at = items.indexOf(row)) => [row.title,
        `<button onclick="show(items[${at}])">Edit</button> <button onclick="drop(${row.id})">Delete</button>`]);
      function show(row) { editing = row.id; for (const input of document.querySelectorAll('input')) input.value = row[input.name] ?? ''; $('dialog').showModal() }
      function shut() { $('dialog').close() }
      async function save(item) { await (editing ? api(`items/${editing}`, 'PUT', item) : api('items', 'POST', item)); shut(); load() }
      async function drop(id) { if (!confirm('Sure?')) return; await api(`items/${id}`, 'DELETE'); load() }
      load();
    </script>
"""
FORM = """
    <form onsubmit="event.preventDefault(); send(this)"><label>Title <input name="title"></label><button>%s</button></form>
    <script>async function send(form) { %s }</script>
"""


def test_a_sound_desk_is_green_with_nothing_in_doubt(shop):
    verdict = shop.gate(DESK, shows={"/": ["items.title"]})
    assert_all_alive(verdict, "New", "Edit", "Delete", "Save", "Cancel", "Price", "Due")
    assert verdict.coverage.gaps == []


@pytest.mark.parametrize(
    ("sound", "broken", "kind", "name", "told"),
    [
        ("await api(`items/${id}`, 'DELETE')", "for (const row of items) if (row.id >= id) await api(`items/${row.id}`, 'DELETE')", "wrong-write", "Delete", "also deleted"),
        ("`items/${id}`, 'DELETE'", "`items/${id}`, 'PUT', {note: 'x'}", "wrong-write", "Delete", "only changed note"),
        ("if (!confirm('Sure?')) return", "confirm('Sure?')", "wrong-write", "Delete", "all the same"),
        ("`items/${editing}`", "`items/${items[0].id}`", "wrong-write", "Save", "changed instead"),
        ("'POST', item)", "'POST', {...item, due_on: new Date(`${item.due_on}T00:00`).toISOString().slice(0, 10)})", "wrong-write", "Save", "items.due_on"),
        ("'POST', item)", "'POST', {...item, price: 9})", "wrong-write", "Save", "items.price holds 9"),
        ("row[input.name] ?? ''", "input.name == 'price' ? '' : row[input.name] ?? ''", "wrong-write", "Save", "left alone"),
        ("save(item) {", "save(item) { if (!editing && saves++) return;", "dead-control", "Save", "second time"),
        ('type="button" onclick="shut()"', 'onclick="shut()"', "wrong-write", "Cancel", "all the same"),
        ('onclick="shut()"', """onclick="shut(); document.body.style.pointerEvents = 'none'" """, "dead-control", "Cancel", "clicked any more"),
        ('name="title"', 'name="title" oninput="this.replaceWith(this.cloneNode())"', "dead-control", "Title", "loses the focus"),
    ],
)  # fmt: skip
def test_one_defect_in_the_desk(shop, sound, broken, kind, name, told):
    verdict = shop.gate(DESK.replace(sound, broken))
    assert accused(verdict) == {(kind, name)}
    assert told in verdict.hard_findings[0].actual


@pytest.mark.parametrize("label", ["Tambah", "Apply"])
def test_a_request_that_stores_nothing_is_blamed_whatever_its_button_is_called(shop, label):
    verdict = shop.gate(FORM % (label, "await api('status/200', 'POST', fields(form)); form.reset()"))
    assert accused(verdict) == {("not-persisted", label)}


def test_a_form_that_only_empties_itself_is_blamed(shop):
    assert accused(shop.gate(FORM % ("Publish", "form.reset()"))) == {("not-persisted", "Publish")}


def test_a_post_that_only_asks_is_no_save(shop):
    asks = "await api('status/200', 'POST', fields(form)); say(`3 hits for ${form.elements.title.value}`)"
    assert_all_alive(shop.gate(FORM % ("Cari", asks)), "Cari")


def test_an_application_is_a_save(shop):
    page = (FORM % ("Apply for leave", "await api('items', 'POST', fields(form))")).replace(
        "<button", '<button data-testid="go"'
    )
    assert_all_alive(shop.gate(page, controls=[{"testid": "go", "writes": "items"}]), "Apply for leave")


def test_a_save_that_is_always_refused_blocks_unless_it_needs_a_value_that_is_handed_out(shop):
    page = FORM % ("Save", "await api('status/422', 'POST', fields(form))")
    verdict = shop.gate(page)
    assert (verdict.status, [gap.reason.id for gap in verdict.blocking_gaps]) == ("blocked", ["writes.gap.never_saved"])
    coupon = shop.gate(page.replace("Title", "Coupon"))
    assert [gap.blocking for gap in coupon.coverage.gaps if gap.reason.id == "writes.gap.never_saved"] == [False]


def test_a_choice_that_is_made_of_buttons_is_made_when_the_form_asks_for_it(shop):
    stars = (
        "<p>"
        + "".join(
            f'<button type="button" onclick="say(`Stars: ${{self.stars = {n}}}`)">{n} ★</button>' for n in (1, 2, 3)
        )
        + "</p>"
    )
    page = FORM % ("Save", "self.stars ? await api('items', 'POST', fields(form)) : say('Please give a rating')")
    verdict = shop.gate(page.replace("</label>", f"</label>{stars}"))
    assert (verdict.status, verdicts(verdict)["Save"]) == ("green", "alive")


def test_a_button_that_tests_a_form_need_not_store_it(shop):
    test = """<button type="button" onclick="form.elements.title.value ? api('status/200', 'POST', fields(form)).then(() => say('Connected successfully')) : say('Title is required')">Ping</button>"""
    page = FORM % ("Save", "await api('items', 'POST', fields(form)); form.reset()")
    assert not shop.gate(page.replace("</form>", f"{test}</form>")).findings


def test_a_page_that_says_saved_and_only_reads_is_blamed_without_a_database(shop):
    verdict = shop.gate(FORM % ("Save", "await api('items'); say('Saved')"), database=False)
    assert accused(verdict) == {("not-persisted", "Save")}
