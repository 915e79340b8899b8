"""Sound controls that do nothing until the page is in the right state, beside broken ones that look the same."""

from tests.support.verdicts import accused, assert_all_alive, verdicts


def test_a_tab_with_an_address_of_its_own_is_explored(shop):
    verdict = shop.gate(
        """
        <a role="tab" href="#/item">Summary</a> <a role="tab" href="#/item/notes">Notes</a><main></main>
        <script>
          onhashchange = () => ($('main').innerHTML = /notes/.test(location) ? '<button>Pin</button>' : 'A chair');
          onhashchange();
        </script>
        """,
        routes=["#/item"],
    )
    assert accused(verdict) == {("dead-control", "Pin")}


def test_a_refused_form_gets_the_length_it_asks_for_and_its_other_tab_filled(shop):
    verdict = shop.gate("""
        <form onsubmit="event.preventDefault(); save(fields(this))">
          <span role="tab" onclick="show(0)">Main</span> <span role="tab" onclick="show(1)">More</span>
          <p class="field"><input name="title" aria-label="Title"><i class="error"></i></p>
          <p class="field" hidden><input name="note" aria-label="Note"></p>
          <button>Save</button>
        </form>
        <script>
          const show = (n) => document.querySelectorAll('.field').forEach((field, at) => (field.hidden = at !== n));
          function save(item) {
            $('i').textContent = item.title.length < 12 ? 'Must be at least 12 characters' : '';
            if ($('i').textContent || !item.note) return say('The form is invalid');
            api('items', 'POST', item).then(() => say('Saved'));
          }
        </script>
    """)
    assert_all_alive(verdict, "Save", "Title", "Note")


def test_a_spinner_is_enough_for_a_refresh_and_for_nothing_else(shop):
    verdict = shop.gate("""
        <div><button onclick="spin()">Refresh</button></div><div><button onclick="spin()">Export</button></div>
        <script>
          function spin() {
            const wheel = Object.assign(document.createElement('i'), { role: 'progressbar' });
            document.body.append(wheel);
            setTimeout(() => wheel.remove(), 200);
          }
        </script>
    """)
    assert verdicts(verdict) == {"Refresh": "alive", "Export": "dead"}


def test_closing_other_tabs_is_not_judged_where_none_may_be_open(shop):
    assert verdicts(shop.gate("<button onclick='void 0'>关闭其它</button>")) == {"关闭其它": "inconclusive"}


def test_a_search_that_starts_empty_is_given_words_of_the_page(shop):
    verdict = shop.gate("""
        <a href="#stock">Stock</a><h2 id="stock">Today</h2>
        <table><tr><td>Ann<tr><td>Bo</table>
        <dialog open><input placeholder="Search pages"
          oninput="say('Stock'.includes(this.value || '?') ? 'Stock page' : '')"></dialog>
        <dialog open style="top: 400px"><input placeholder="Search help"></dialog>
    """)
    assert accused(verdict) == {("dead-control", "Search help")}


def test_a_home_link_that_redirects_to_this_page_is_tried_from_another(shop):
    verdict = shop.gate(
        """
        <nav><a href="#/" onclick="location = '#/desk'; return false">Logo</a> <a href="#/stock">Stock</a></nav>
        <script>(onhashchange = () => say(location.hash))()</script>
        """,
        routes=["#/desk"],
    )
    assert_all_alive(verdict, "Logo")


def test_a_control_that_a_setting_adds_behind_its_dialog_is_brought_back_by_that_setting(shop):
    verdict = shop.gate("""
        <button onclick="$('dialog').showModal()">Settings</button><button id="extra" hidden>Dock</button>
        <dialog>
          <button onclick="$('#extra').hidden = false">Wide layout</button>
          <button onclick="$('dialog').close()">Close</button>
        </dialog>
    """)
    assert accused(verdict) == {("dead-control", "Dock")}


def test_a_language_that_renames_few_controls_is_undone_too(shop):
    verdict = shop.gate("""
        <button onclick="localStorage.language = 'zh'; $('button + *').textContent = '问候'">中文</button>
        <button onclick="say('Hello')">Greet</button>
    """)
    assert verdicts(verdict) == {"中文": "alive", "Greet": "alive"}


def test_the_line_of_an_attached_file_owes_no_effect(shop):
    verdict = shop.gate("""
        <button onclick="say('Hello')">Greet</button>
        <div class="el-upload-list__item" style="cursor: pointer" onclick="void 0">plan.txt</div>
        <div class="el-upload-list__item" role="button">list.txt</div>
    """)
    assert verdicts(verdict) == {"Greet": "alive"}


def test_a_dead_button_is_accused_though_the_gates_own_search_disables_it(shop):
    verdict = shop.gate("""
        <div>
          <input placeholder="Search" oninput="$('button').disabled = Boolean(this.value);
            for (const row of $('table').rows) row.hidden = !row.textContent.includes(this.value)">
          <button>Export</button>
        </div>
        <table><tr><td>Ann<tr><td>Bo</table>
    """)
    assert accused(verdict) == {("dead-control", "Export")}


def test_a_link_that_only_a_catch_all_route_answers_is_broken(shop):
    verdict = shop.gate("""
        <p><a href="#/">All</a> <a href="#/open">Open</a> <a href="#/payd">Paid</a></p><p>No orders</p>
        <script>
          const current = () => ({ '': 'All', '#/': 'All', '#/open': 'Open', '#/paid': 'Paid' })[location.hash];
          onhashchange = () => [...document.links].forEach((a) => a.classList.toggle('active', a.text === current()));
          onhashchange();
        </script>
    """)
    assert accused(verdict) == {("broken-link", "Paid")}


def test_a_period_without_data_excuses_its_select_and_a_list_with_rows_does_not(shop):
    select = '<h1>Report</h1><select aria-label="Month"><option>May<option>June<option>July</select>'
    assert accused(shop.gate(f"{select}<p>No data for this period</p>")) == set()
    rows = "<p>No refunds</p><table><tr><td>Ann<td>May<tr><td>Bo<td>June</table>"
    assert accused(shop.gate(select + rows)) == {("dead-control", "Month")}
