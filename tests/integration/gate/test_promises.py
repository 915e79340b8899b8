# ruff: noqa: E501
"""Controls whose words promise more than an effect: one page that keeps each promise, and one that breaks it."""

import pytest

from tests.support.verdicts import accused

NOTES = """
    <input id="q" placeholder="Search" oninput="show()">
    <select id="kind" aria-label="Kind" onchange="show()"><option value="">All<option>food<option>home</select>
    <button onclick="save()">Export current results</button>
    <div role="radiogroup" onclick="for (const one of children) one.ariaChecked = one === event.target; $('table').className = LAYOUT">
      <b role="radio" aria-checked="true">Table</b> <b role="radio" aria-checked="false">Cards</b>
    </div>
    <style>.Cards tr { display: inline-block }</style>
    <table></table>
    <script>
      const all = [['Monthly rent', 'home'], ['Morning coffee', 'food'], ['Electric bill', 'home'], ['Grocery shopping', 'food']];
      let rows;
      function show() {
        rows = all.filter(([title, kind]) => title.toLowerCase().FINDS($('#q').value.toLowerCase()) && kind.includes($('#kind').value));
        $('table').innerHTML = '<thead><tr><th>Title<th>Kind</thead>' + rows.map((row) => `<tbody><tr><td>${row.join('<td>')}</tbody>`).join('');
      }
      const save = () => Object.assign(document.createElement('a'), {href: URL.createObjectURL(new Blob([['title,kind', ...SAVED].join('\\n')])), download: 'notes.csv'}).click();
      show();
    </script>
"""
WIZARD = """
    <button onclick="$('#one').hidden = false; $('#two').hidden = true; $('dialog').showModal()">Start</button>
    <dialog>
      <div id="one"><div><input id="title" aria-label="Title"></div><p class="error"></p><button onclick="next()">Next</button></div>
      <div id="two"><div><input id="note" aria-label="Note" value="None"><input id="price" aria-label="Price" type="number" step="0.01" value="5"></div><button class="btn-primary" onclick="book()">Book</button></div>
    </dialog>
    <script>
      function next() { if (!$('#title').value) return $('.error').textContent = 'Title is required'; $('#one').hidden = true; $('#two').hidden = false }
      const book = () => api('items', 'POST', {title: $('#title').value, note: $('#note').value, price: READ($('#price').value)}).then(() => $('dialog').close());
    </script>
"""
TAGS = """
    <p id="tags"></p>
    <script>
      let all;
      const load = async () => $('#tags').innerHTML = (all = await api('items')).slice(0, 2).map((row, at) => `<span class="tag">${row.title} <button onclick="drop(${at})">×</button></span>`).join('');
      const drop = (at) => api(`items/${all[PLACE].id}`, 'DELETE').then(load);
      load();
    </script>
"""


def filled(page, **holes):
    for name, text in holes.items():
        page = page.replace(name, text)
    return page


def test_a_search_an_export_and_a_layout_that_keep_their_word(shop):
    page = filled(NOTES, FINDS="includes", SAVED="rows", LAYOUT="event.target.textContent")
    assert accused(shop.gate(page, database=False)) == set()


@pytest.mark.parametrize("hint", ["Search by title", "Search (starts with)"])
def test_a_field_for_one_column_may_go_by_the_start(shop, hint):
    page = filled(NOTES, FINDS="startsWith", SAVED="rows", LAYOUT="event.target.textContent", Search=hint)
    assert accused(shop.gate(page, database=False)) == set()


def test_a_search_by_the_start_an_export_of_all_and_a_layout_that_only_lights_up(shop):
    assert accused(shop.gate(filled(NOTES, FINDS="startsWith", SAVED="all", LAYOUT="''"), database=False)) == {
        ("wrong-result", "Search"),
        ("wrong-result", "Export current results"),
        ("dead-control", "Table"),
        ("dead-control", "Cards"),
    }


@pytest.mark.parametrize(("read", "faults"), [("parseFloat", set()), ("parseInt", {("wrong-write", "Book")})])
def test_a_dialog_s_main_button_is_a_save_whatever_it_is_called(shop, read, faults):
    assert accused(shop.gate(filled(WIZARD, READ=read))) == faults


@pytest.mark.parametrize(("place", "faults"), [("at", set()), ("at + 1", {("wrong-write", "×")})])
def test_a_tag_s_cross_deletes_its_own_row(shop, place, faults):
    assert accused(shop.gate(filled(TAGS, PLACE=place))) == faults


def test_boxes_that_pick_rows_by_name_are_no_filter_of_the_list_below(shop):
    page = """<div onchange="$('button').disabled = !$(':checked')"></div><p><button disabled onclick="say('Moved')">Move</button></p>
        <table><tbody></tbody></table>
        <script>api('items').then((rows) => { draw(rows, (row) => [row.title, row.price]);
          $('div').innerHTML = rows.slice(0, 2).map((row) => `<label><input type="checkbox">${row.title}</label>`).join('') })</script>"""
    assert accused(shop.gate(page)) == set()
