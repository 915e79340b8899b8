# ruff: noqa: E501
import pytest

from tests.support.verdicts import accused, assert_all_alive

LIST = """
    <div>
      <input id="q" placeholder="关键词"><select id="status" aria-label="状态"><option value="">全部<option>open<option>paid</select>
      <button onclick="load()">查询</button>
      <button onclick="$('#q').value = $('#status').value = ''; load()">重置</button>
    </div>
    <table><thead><tr><th>标题<th style="cursor: pointer" onclick="order = -order || 1; load()">价格</thead><tbody></tbody></table>
    <div><button id="back" onclick="page--; load()">上一页</button><button id="on" onclick="page++; load()">下一页</button></div>
    <script>
      let order = 0, page = 0;
      async function load() {
        const rows = await api(`items?title=${$('#q').value}&status=${$('#status').value}`);
        rows.sort((a, b) => order * (a.price - b.price));
        draw(rows.slice(page * 3, page * 3 + 3), (row) => [row.title, row.price]);
        $('#back').disabled = page === 0;
        $('#on').disabled = page * 3 + 3 >= rows.length;
      }
      load();
    </script>
"""


def test_a_sound_list(shop):
    assert_all_alive(shop.gate(LIST), "关键词", "状态", "查询", "重置", "价格", "上一页", "下一页")


def test_controls_that_act_but_do_not_keep_their_promise(shop):
    broken = (
        LIST.replace("rows.sort(", "rows.toSorted(")
        .replace("&status=${$('#status').value}", "")
        .replace("$('#q').value = $('#status').value = ''; ", "")
    )
    assert accused(shop.gate(broken)) == {("dead-control", name) for name in ("价格", "状态", "重置")}


def test_a_field_that_only_the_address_calls_a_filter_must_filter(shop):
    verdict = shop.gate("""
        <select name="city" aria-label="City" onchange="go('filter', JSON.stringify({city: value}))"><option>Rome<option>Oslo<option>Bern</select>
        <select aria-label="Town" onchange="go('filter[town]', value); $('tr').hidden = value == 'Oslo'"><option>Rome<option>Oslo<option>Bern</select>
        <select aria-label="Format" onchange="go('format', value)"><option>csv<option>pdf<option>xls</select>
        <table><tr><td>Ann<tr><td>Bo<tr><td>Cy</table>
        <script>const go = (name, value) => history.replaceState(0, '', '?' + new URLSearchParams({[name]: value}))</script>
    """)
    assert accused(verdict) == {("dead-control", "City")}


def test_a_pager_that_counts_but_shows_the_same_rows(shop):
    broken = LIST.replace("slice(page * 3, page * 3 + 3)", "slice(0, 3)")
    assert ("dead-control", "下一页") in accused(shop.gate(broken))


@pytest.mark.parametrize(("asked", "side"), [("page", "backend"), ("1", "frontend")])
def test_a_pager_blames_the_server_only_if_it_asked_for_the_other_page(shop, asked, side):
    verdict = shop.gate(
        """
        <table><tr><td>Ann<tr><td>Bo</table>
        <p class="pager"><button class="active">1</button><button>2</button></p>
        <script>
          $('.pager').onclick = ({ target }) => {
            const page = target.textContent;
            $('.active').className = '';
            target.className = 'active';
            fetch('/index.html?pageNum=' + ASKED);
          };
        </script>
    """.replace("ASKED", asked)
    )
    assert [(finding.kind, finding.side) for finding in verdict.findings] == [("dead-control", side)]


def test_a_bulk_action_gets_a_ticked_row(shop):
    verdict = shop.gate("""
        <button id="all" disabled onclick="api(`items/${$(':checked').value}`, 'DELETE').then(load)">批量删除</button>
        <table onchange="$('#all').disabled = !$(':checked')"><tbody></tbody></table>
        <script>
          const load = async () => draw(await api('items'), (row) => [`<input type="checkbox" value="${row.id}">`, row.title]);
          load();
        </script>
    """)
    assert_all_alive(verdict, "批量删除")


def test_ten_thousand_rows_are_driven_once_and_leave_a_gap(shop):
    verdict = shop.gate("""
        <table><tbody></tbody></table>
        <script>draw([...Array(10000).keys()], (n) => [n, `<button onclick="say('Row ${n}')">View</button>`])</script>
    """)
    assert_all_alive(verdict, "View")
    assert len(verdict.controls) == 1
    assert any("9940 rows" in gap.reason for gap in verdict.coverage.gaps)
