# ruff: noqa: E501
"""Pages whose controls are all alive, and whose results are right or wrong."""

import pytest

from tests.support.verdicts import accused, assert_all_alive, verdicts

SHOWS = {"/": ["items.title", "items.price"]}
LEDGER = """
    <div>
      <input id="q" placeholder="Search" oninput="page = 0; show()">
      <select id="status" aria-label="Status" onchange="page = 0; show()"><option value="">All<option>open<option>paid<option>sent</select>
      <button onclick="save()">Export CSV</button>
    </div>
    <div><div>Revenue</div><div id="sum"></div></div>
    <table><thead><tr><th style="cursor: pointer" onclick="by('title')">Title<th style="cursor: pointer" onclick="by('price')">Price<th>Status</thead><tbody></tbody></table>
    <div><span id="count"></span> <button id="back" onclick="page--; show()">Previous</button><button id="on" onclick="page++; show()">Next</button></div>
    <script>
      let all = [], rows = [], key = '', order = 1, page = 0;
      function by(name) { order = key === name ? -order : 1; key = name; show() }
      function show() {
        rows = all.filter((row) => row.title.toLowerCase().includes($('#q').value.toLowerCase()));
        rows = rows.filter((row) => !$('#status').value || row.status === $('#status').value);
        if (key) rows.sort((a, b) => order * (a[key] > b[key] ? 1 : a[key] < b[key] ? -1 : 0));
        ['title', 'price'].forEach((name, at) => document.querySelectorAll('th')[at].textContent = ['Title', 'Price'][at] + (key === name ? order > 0 ? ' ▲' : ' ▼' : ''));
        draw(rows.slice(page * 10, page * 10 + 10), (row) => [row.title, '$' + row.price.toFixed(2), row.status]);
        $('#count').textContent = `${rows.length} items`;
        $('#sum').textContent = '$' + all.reduce((sum, row) => sum + row.price, 0).toFixed(2);
        $('#back').disabled = page === 0;
        $('#on').disabled = page * 10 + 10 >= rows.length;
      }
      function save() {
        const file = new Blob([['title,price', ...rows.map((row) => `${row.title},${row.price}`)].join('\\n')]);
        Object.assign(document.createElement('a'), {href: URL.createObjectURL(file), download: 'items.csv'}).click();
      }
      api('items').then((answer) => { all = answer; show() });
    </script>
"""
CHORES = """
    <p id="left"></p>
    <div id="chips"><button>All</button><button>Active</button><button>Completed</button></div>
    <ul></ul>
    <script>
      let chores = [['Sweep', false], ['Dust', true], ['Mop', false], ['Iron', false], ['Cook', true]], view = 'All';
      function show() {
        const kept = chores.filter(([, done]) => view === 'All' || done === (view === 'Completed'));
        $('ul').innerHTML = kept.map(([name, done]) => `<li><input type="checkbox" aria-label="Done" ${done ? 'checked' : ''} onchange="tick('${name}')"><span>${name}</span> <button onclick="drop('${name}')">Delete</button>`).join('');
        $('#left').textContent = `${chores.filter(([, done]) => !done).length} items left`;
        for (const chip of $('#chips').children) chip.className = chip.textContent === view ? 'active' : '';
      }
      const place = (name) => chores.findIndex((chore) => chore[0] === name);
      function tick(name) { chores[place(name)][1] = !chores[place(name)][1]; show() }
      function drop(name) { chores.splice(place(name), 1); show() }
      $('#chips').onclick = ({target}) => { view = target.textContent; show() };
      show();
    </script>
"""
PLAIN = "<h2>%s</h2><table><tbody></tbody></table><script>api('items').then((rows) => draw(%s, (row) => [row.title, row.price]))</script>"
ADDER = """
    <form onsubmit="event.preventDefault(); api('items', 'POST', fields(this)).then(() => { this.reset(); ADDED })"><input name="title" aria-label="Title"><button>Save</button></form>
    <table><tbody></tbody></table>
    <script>
      const drop = (id) => api(`items/${id}`, 'DELETE').then(() => { DELETED });
      const load = async () => draw(await api('items'), (row) => [row.title, `<button onclick="drop(${row.id})">Delete</button>`]);
      load();
    </script>
"""


def changed(page, *swaps):
    for old, new in swaps:
        assert page.count(old) == 1, old
        page = page.replace(old, new)
    return page


def wrong(*names):
    return {("wrong-result", name) for name in names}


def test_a_sound_ledger_is_proved_with_a_second_page(shop):
    verdict = shop.gate(LEDGER, shows=SHOWS)
    assert_all_alive(verdict, "Search", "Status", "Export CSV", "Title", "Price", "Previous", "Next")
    assert not verdict.coverage.gaps


def test_wrong_results_are_blamed_on_their_controls(shop):
    page = changed(
        LEDGER,
        (
            "row.title.toLowerCase().includes($('#q').value.toLowerCase())",
            "!$('#q').value || !row.title.includes($('#q').value)",
        ),
        ("row.status === $('#status').value", "row.status === $('#status').value.replace('sent', 'paid')"),
        ("order * (a[key]", "order * (key === 'price' ? -1 : 1) * (a[key]"),
        ("...rows.map", "...rows.slice(1).map"),
        ("page * 10, page * 10 + 10)", "page * 11, page * 11 + 10)"),
        ("all.reduce", "all.slice(1).reduce"),
    )
    assert accused(shop.gate(page, shows=SHOWS)) == wrong(
        "Search", "Status", "Price", "Export CSV", "Next", "Revenue $"
    )


@pytest.mark.parametrize(("heading", "faults"), [("Items", wrong("items")), ("Latest items", set())])
def test_a_list_that_is_cut_off_must_say_so(shop, heading, faults):
    assert accused(shop.gate(PLAIN % (heading, "rows.slice(-5)"), shows=SHOWS)) == faults


def test_a_list_may_leave_out_a_whole_state(shop):
    assert_all_alive(shop.gate(PLAIN % ("Items", "rows.filter((row) => row.status !== 'paid')"), shows=SHOWS))


def test_a_page_with_its_own_state_is_held_to_its_own_rows(shop):
    assert_all_alive(shop.gate(CHORES), "Active", "Completed", "Delete", "Done")
    page = changed(
        CHORES,
        ("done === (view === 'Completed')", "done === (view !== 'Completed')"),
        ("splice(place(name), 1)", "splice(place(name) - 1, 1)"),
        ("!done).length}", "!done).length + 1}"),
    )
    assert accused(shop.gate(page)) == wrong("Active", "Completed", "Delete", "items left")


@pytest.mark.parametrize(("then", "faults"), [("load()", set()), ("", wrong("Save", "Delete"))])
def test_a_list_follows_a_write_without_a_reload(shop, then, faults):
    assert accused(shop.gate(ADDER.replace("ADDED", then).replace("DELETED", then))) == faults


def test_a_button_that_only_makes_an_excuse_is_dead(shop):
    verdict = shop.gate("""
        <button onclick="alert('功能开发中')">Share</button> <button onclick="say('Sent')">Send</button>
        <div class="tab" onclick="0" style="cursor: pointer">Home</div>
    """)
    assert verdicts(verdict) == {"Share": "dead", "Send": "alive", "Home": "inconclusive"}


def test_stand_ins_and_pages_with_nothing_to_check_are_not_green(shop):
    shop.write("slow.html", "<button onclick='say(1)'>Filter</button><p>Fetching the diary…</p>")
    verdict = shop.gate("<p>Something went wrong.</p>", routes=["/", "/slow.html"])
    assert [gap.reason.id for gap in verdict.blocking_gaps] == ["routes.stand_in.broken", "routes.stand_in.waiting"]
    assert [gap.reason.id for gap in shop.gate("<p>About us</p>").blocking_gaps] == ["routes.gap.unproved"]
    assert shop.gate("<p>About us</p>", texts=["About us"]).status == "green"


def test_rows_behind_a_tab_or_a_search_that_starts_empty(shop):
    shop.write(
        "find.html",
        """<input type="search" aria-label="Search" oninput="find(value)"><p id="none">No results</p><table><tbody></tbody></table>
        <script>async function find(text) { const rows = text ? await api('items?title=' + text) : [];
          draw(rows, (row) => [row.title, row.price]); $('#none').hidden = rows.length }</script>""",
    )
    page = """<div role="tablist"><button role="tab" aria-selected="true" onclick="pick(this, [])">About</button><button role="tab" onclick="api('items').then((rows) => pick(this, rows))">Items</button></div>
        <table><tbody></tbody></table>
        <script>function pick(tab, rows) { for (const other of tab.parentNode.children) other.ariaSelected = other === tab;
          say(tab.textContent + ' page'); draw(rows, (row) => [row.title, row.price]) }</script>"""
    shows = {"/": [*SHOWS["/"], "items.note"], "/find.html": SHOWS["/"]}
    assert accused(shop.gate(page, routes=["/", "/find.html"], shows=shows)) == {("sentinel-mismatch", "items.note")}


@pytest.mark.parametrize(("among", "faults"), [("shown", set()), ("all", {("wrong-write", "Delete")})])
def test_a_delete_finds_its_own_row_after_a_sort(shop, among, faults):
    verdict = shop.gate(
        """
        <table><thead><tr><th style="cursor: pointer" onclick="order = -order || 1; show()">Title<th></thead><tbody></tbody></table>
        <script>
          let all = [], shown = [], order = 0;
          const load = () => api('items').then((answer) => { all = answer; show() });
          const drop = (at) => fetch(`/api/items/${AMONG[at].id}`, {method: 'DELETE'}).then(load);
          function show() {
            shown = all.toSorted((a, b) => order * a.title.localeCompare(b.title));
            $('tbody').innerHTML = shown.map((row, at) => `<tr><td>${row.title}<td><button onclick="drop(${at})">Delete</button>`).join('');
          }
          load();
        </script>
    """.replace("AMONG", among)
    )
    assert accused(verdict) == faults


def test_a_choice_that_springs_back_and_a_tab_with_no_panel(shop):
    verdict = shop.gate("""
        <select aria-label="Plan" onchange="selectedIndex = 0; $('output').textContent = 'Plan updated'"><option>Free<option>Team</select>
        <output role="status" class="toast"></output>
        <div role="tablist" onclick="for (const tab of children) tab.ariaSelected = tab === event.target;
            for (const panel of document.querySelectorAll('section')) panel.hidden = panel.id !== event.target.getAttribute('aria-controls')">
          <button role="tab" aria-controls="one" aria-selected="true">Sales</button><button role="tab" aria-controls="two">Costs</button><button role="tab" aria-controls="three">Funnel</button>
        </div>
        <section id="one">Sales rose.</section><section id="two" hidden>Costs fell.</section>
    """)
    assert accused(verdict) == {("dead-control", "Plan"), ("dead-control", "Funnel")}


@pytest.mark.parametrize(("some", "faults"), [("", set()), (".slice(0, 1)", {("wrong-write", "Delete selected")})])
def test_a_bulk_delete_takes_each_ticked_row(shop, some, faults):
    verdict = shop.gate(
        """
        <button onclick="Promise.all([...document.querySelectorAll(':checked')]SOME.map((box) => api(`items/${box.value}`, 'DELETE'))).then(load)">Delete selected</button>
        <table><tbody></tbody></table>
        <script>
          const load = async () => draw(await api('items'), (row) => [`<input type="checkbox" aria-label="Select" value="${row.id}">`, row.title]);
          load();
        </script>
    """.replace("SOME", some)
    )
    assert accused(verdict) == faults


@pytest.mark.parametrize(
    ("back", "note", "faults"),
    [("button", "note", set()), ("submit", "remark", {("dead-control", "Back"), ("not-persisted", "Send")})],
)
def test_a_wizard_is_followed_to_its_last_step(shop, back, note, faults):
    page = """
        <form onsubmit="event.preventDefault(); Object.assign(values, fields(this)); step < 2 ? go(1) : send()">
          <div id="step"></div><button id="back" type="BACK" onclick="type === 'button' && go(-1)">Back</button><button id="on"></button>
        </form>
        <script>
          let step = 0, values = {};
          const STEPS = ['<label>Title <input required name="title"></label>', '<label>Price <input required name="price" type="number"></label>', '<label>Note <input required name="NOTE"></label>'];
          const send = () => api('items', 'POST', {title: values.title, price: values.price, note: values.note}).then(() => { $('form').remove(); say('Saved') });
          function go(by) { step += by; $('#step').innerHTML = STEPS[step]; $('#back').hidden = !step; $('#on').textContent = step < 2 ? 'Continue' : 'Send' }
          go(0);
        </script>
    """
    assert accused(shop.gate(page.replace("BACK", back).replace("NOTE", note))) == faults


def test_a_search_may_narrow_a_list_of_buttons(shop):
    page = """<input type="search" aria-label="Search" oninput="for (const one of $('div').children) one.hidden = !one.textContent.includes(value)">
        <div><button onclick="say('Oslo is cold')">Oslo</button><button onclick="say('Rome is warm')">Rome</button></div>"""
    assert_all_alive(shop.gate(page), "Search")
