"""Habits of ready-made admin templates, each of which could pass for a fault or hide one."""

import pytest

from ciharness.browser.limits import Limits
from tests.support.verdicts import accused, assert_all_alive, verdicts


def test_a_folded_toolbar_is_driven_only_once_it_is_open(shop):
    verdict = shop.gate("""
        <div id="bar" style="height: 0; overflow: hidden">
          <button onclick="say('Archived')">Archive</button>
          <button style="position: fixed; right: 9px; top: 9px" onclick="say('Help')">Help</button>
        </div>
        <label><input type="checkbox" onchange="$('#bar').style.height = this.checked ? '40px' : 0">Pick</label>
    """)
    assert_all_alive(verdict, "Archive", "Help", "Pick")


def test_a_developers_panel_is_no_part_of_the_app(shop):
    verdict = shop.gate("""
        <button onclick="say('Hello')">Greet</button>
        <div class="tsqd-parent-container" style="position: fixed; inset: 0"><button>Inspect</button> null</div>
    """)
    assert (verdict.status, verdicts(verdict)) == ("green", {"Greet": "alive"})


def test_a_skip_link_only_moves_the_focus(shop):
    verdict = shop.gate("""
        <button onclick="$('main').focus(); $('main').blur()">Skip</button>
        <button onclick="this.focus()">Stay</button>
        <main tabindex="-1">Stock</main>
    """)
    assert verdicts(verdict) == {"Skip": "alive", "Stay": "dead"}


def test_a_tree_is_one_control_though_its_leaves_do_nothing(shop):
    verdict = shop.gate("""
        <ul id="tree"></ul>
        <script>
          const node = (name) =>
            `<li><div role="button" class="title">${name}</div><button onclick="say(++n)">Count</button>`;
          let n = 0;
          $('#tree').innerHTML = ['Fruit', 'Bread', 'Drinks'].map(node).join('');
          $('.title').onclick = () => $('#tree').insertAdjacentHTML('afterend', `<ul>${node('Pears')}</ul>`);
        </script>
    """)
    assert_all_alive(verdict, "Fruit", "Count")
    assert len(verdict.controls) == 2


def test_a_palette_is_one_control(shop):
    verdict = shop.gate("""
        <div id="palette" style="display: flex"></div>
        <script>
          const cell = (_, n) => `<div style="cursor: pointer; padding: 9px" onclick="say(${n})"></div>`;
          $('#palette').innerHTML = Array.from({ length: 30 }, cell).join('');
        </script>
    """)
    assert [control.verdict for control in verdict.controls] == ["alive"]


def test_an_editors_buttons_are_given_selected_text(shop):
    verdict = shop.gate("""
        <div>
          <button onclick="if (String(getSelection()))
            $('#body').innerHTML = `<b>${$('#body').textContent}</b>`">Bold</button>
          <button>Quote</button>
          <div id="body" contenteditable oninput="localStorage.draft = this.textContent"></div>
        </div>
    """)
    assert (verdicts(verdict)["Bold"], accused(verdict)) == ("alive", {("dead-control", "Quote")})


def test_other_languages_and_the_full_screen_bring_no_second_set_of_controls(shop):
    verdict = shop.gate("""
        <button onclick="$('main').requestFullscreen()">Enlarge</button>
        <button onclick="translateAll()">Deutsch</button>
        <main></main>
        <script>
          const show = (names) =>
            ($('main').innerHTML = names.map((n) => `<button onclick="say('${n}')">${n}</button>`).join(''));
          const translateAll = () => ((localStorage.language = 'de'), show(['Rot', 'Gelb', 'Blau']));
          show(['Red', 'Yellow', 'Blue']);
        </script>
    """)
    assert verdicts(verdict) == dict.fromkeys(["Enlarge", "Deutsch", "Red", "Yellow", "Blue"], "alive")


def test_a_filter_may_narrow_the_side_bar_that_it_is_in(shop):
    verdict = shop.gate("""
        <aside>
          <input placeholder="Search teams" oninput="$('#team').hidden = this.value"><p id="team">Sales</p>
          <input placeholder="Search sites"><p>Leeds</p>
        </aside>
        <table><tr><td>Ann<tr><td>Bo<tr><td>Cy</table>
    """)
    assert verdicts(verdict) == {"Search teams": "alive", "Search sites": "dead"}


def test_leaving_a_field_is_no_effect_of_the_next_click(shop):
    verdict = shop.gate("""
        <button onclick="$('#hint').textContent = ''; $('dialog').showModal()">Open</button>
        <dialog>
          <input aria-label="Title" onblur="$('#hint').textContent = 'A title helps.'" oninput="say(this.value)">
          <p id="hint"></p><button>Cancel</button>
        </dialog>
    """)
    assert accused(verdict) == {("dead-control", "Cancel")}


@pytest.mark.parametrize(("kept", "expected"), [("rename(this.value)", "alive"), ("", "dead")])
def test_an_edit_in_a_row_must_show_once_it_ends(shop, kept, expected):
    verdict = shop.gate(f"""
        <ul><li>
          <b ondblclick="$('input').hidden = false">Milk</b>
          <input hidden aria-label="Rename"
            onkeydown="if (event.key === 'Enter') {{ {kept}; this.hidden = true }}">
        </ul>
        <script>
          const rename = async (title) =>
            api(`items/${{(await api('items'))[0].id}}`, 'PUT', {{ title: ($('b').textContent = title) }});
        </script>
    """)
    assert verdicts(verdict)["Rename"] == expected, verdict.controls


def test_a_lazy_module_gets_as_long_to_compile_as_a_page(shop):
    (shop.root / "pages" / "slow.js").write_text("export const title = 'Report';", encoding="utf-8")
    page = """<button onclick="import('/slow.js').then((module) => say(module.title))">Show</button>"""
    assert_all_alive(shop.gate(page, limits=Limits(answer=1)), "Show")


def test_a_reset_of_something_else_need_not_empty_the_fields_beside_it(shop):
    verdict = shop.gate("""
        <input aria-label="Nickname" oninput="localStorage.nickname = this.value">
        <button onclick="localStorage.visits = Math.random()">Reset visits</button>
    """)
    assert_all_alive(verdict, "Reset visits")


def test_the_items_of_a_tree_are_records_whatever_they_are_called(shop):
    verdict = shop.gate("""
        <div role="tree"></div>
        <script>
          const item = (name) => `<div role="treeitem"><p style="cursor: pointer" onclick="say(++n)">${name}</p></div>`;
          let n = 0;
          $('[role=tree]').innerHTML = ['Read', 'Write', 'Share'].map(item).join('');
        </script>
    """)
    assert verdicts(verdict) == {"Read": "alive"}


def test_the_question_of_a_bulk_action_is_brought_back_for_its_cancel(shop):
    verdict = shop.gate("""
        <button id="all" disabled onclick="$('dialog').showModal()">Archive selected</button>
        <table><tr><td><input type="checkbox" onchange="$('#all').disabled = !this.checked"><td>Ann</table>
        <dialog>
          <button onclick="$('dialog').close()">Cancel</button>
          <button onclick="$('dialog').close(); $('input').click(); say(Math.random())">Yes</button>
        </dialog>
    """)
    assert_all_alive(verdict, "Archive selected", "Cancel")


def test_a_rows_dead_button_hides_neither_behind_the_rows_mark_nor_behind_its_namesake(shop):
    verdict = shop.gate("""
        <style>.current-row { background: silver }</style>
        <button onclick="say(Math.random())">Print</button>
        <table><tr onclick="this.className = 'current-row'"><td>Ann<td><button>Print</button></table>
    """)
    assert [control.verdict for control in verdict.controls if control.name == "Print"] == ["alive", "dead"]
