# ruff: noqa: E501
import pytest

from tests.support.verdicts import accused, assert_all_alive, verdicts

FORM = """
    <form onsubmit="event.preventDefault(); save(fields(this))">
      <label>名称 <input name="title" required></label>
      <label>备注 <textarea name="note"></textarea></label>
      <label>价格 <input name="price" type="number" min="1"></label>
      <label>到期 <input name="due_on" type="date"></label>
      <label>状态 <select name="status"><option>open<option>paid<option>sent</select></label>
      <button data-testid="save">保存</button>
    </form>
    <script>async function save(item) { %s; say('保存成功') }</script>
"""
ROWS = """
    <table><tbody></tbody></table>
    <script>
      const load = async () => draw((await api('%(table)s')).filter((row) => !row.deleted_at), (row) => [
        row.title ?? row.name, `<button data-testid="remove-${row.id}" onclick="confirm('确定？') && drop(${row.id}, this)">删除</button>`]);
      async function drop(id, button) { %(body)s }
      load();
    </script>
"""
SAVES = [{"testid": "save", "writes": "items"}]


def test_a_sound_form_stores_every_field(shop):
    verdict = shop.gate(FORM % "await api('items', 'POST', item)", controls=SAVES)
    assert_all_alive(verdict, "名称", "备注", "价格", "到期", "状态", "保存")


@pytest.mark.parametrize(
    ("body", "side", "told"),
    [
        ("localStorage.item = JSON.stringify(item)", "frontend", "Nothing was sent"),
        ("delete item.due_on; await api('items', 'POST', item)", "frontend", "到期"),
        ("await api('status/200', 'POST', item)", "backend", "answered 200"),
    ],
)
def test_a_save_that_loses_a_value_is_blamed(shop, body, side, told):
    (finding,) = shop.gate(FORM % body).findings
    assert (finding.kind, finding.selector, finding.side) == ("not-persisted", "[data-testid=save]", side)
    assert told in finding.actual


@pytest.mark.parametrize(
    "field",
    [
        """<select aria-label="Kind" onchange="this.value = ''"><option value="">Choose<option>A<option>B</select>""",
        """<input aria-label="Kind" type="checkbox" onclick="return false">""",
    ],
)
def test_a_field_that_takes_no_choice_is_blamed_and_not_the_gates_values(shop, field):
    verdict = shop.gate(
        f"""<form onsubmit="say('Kind is required'); return false">{field}<button>Save</button></form>"""
    )
    assert accused(verdict) == {("dead-control", "Kind")}


def test_a_choice_may_show_elsewhere_and_a_switch_is_not_undone_by_its_label(shop):
    verdict = shop.gate("""
        <form onsubmit="api('items', 'POST', {title: `${$('#on').checked} ${$('i').textContent}`}); return false">
          <select aria-label="Tags" onchange="$('i').append(this.value); this.value = ''"><option value="">Choose<option>A</select><i></i>
          <label for="on">Open</label>
          <div class="el-switch" onclick="$('#on').checked ^= 1"><input id="on" type="checkbox" hidden>on</div>
          <button>Save</button>
        </form>
    """)
    assert_all_alive(verdict, "Tags", "Open", "Save")
    assert len(verdict.controls) == 3


def test_a_save_that_the_server_fails_on_is_the_back_ends_fault(shop):
    (finding,) = shop.gate(FORM % "await api('status/500', 'POST', item)", controls=SAVES).findings
    assert (finding.kind, finding.selector, finding.side) == ("request-failed", "[data-testid=save]", "backend")


def test_a_refused_save_is_no_fault_but_leaves_its_duty_open(shop):
    verdict = shop.gate(FORM % "await api('status/422', 'POST', item)", controls=SAVES)
    assert (verdict.status, verdict.findings, verdicts(verdict)["保存"]) == ("blocked", [], "inconclusive")
    assert [gap.selector for gap in verdict.blocking_gaps] == ["[data-testid=save]"]


def test_one_dialogs_ok_does_not_vouch_for_anothers(shop):
    verdict = shop.gate("""
        <button onclick="$('#a').showModal()">Rename</button><button onclick="$('#b').showModal()">Archive</button>
        <dialog id="a"><input name="title"><button onclick="say('The title is invalid')">OK</button></dialog>
        <dialog id="b">Sure? <button onclick="$('#b').close()">OK</button><button onclick="$('#b').close()">Cancel</button></dialog>
    """)
    assert sorted(control.verdict for control in verdict.controls if control.name == "OK") == ["alive", "inconclusive"]


def test_other_values_are_tried_when_the_first_are_refused(shop):
    check = "if (new Date(item.due_on) > new Date()) return say('日期不能晚于今天'); await api('items', 'POST', item)"
    assert_all_alive(shop.gate(FORM % check, controls=SAVES), "保存")


def test_one_form_is_driven_both_to_create_and_to_edit(shop):
    verdict = shop.gate("""
        <div><input id="title" placeholder="标题"><button onclick="save()">保存</button></div>
        <table><tbody></tbody></table>
        <script>
          let editing = null;
          const edit = (id, title) => ((editing = id), ($('#title').value = title));
          const load = async () => draw(await api('items'), (row) => [row.title, `<button onclick="edit(${row.id}, '${row.title}')">编辑</button>`]);
          async function save() { editing || await api('items', 'POST', {title: $('#title').value}); say('已保存'); load() }
          load();
        </script>
    """)
    assert accused(verdict) == {("not-persisted", "保存")}
    assert any("编辑" in step for step in verdict.findings[0].steps)


def test_a_soft_delete_is_a_delete(shop):
    body = "await api(`items/${id}`, 'PUT', {deleted_at: '2020-01-01 00:00:00'}); load()"
    verdict = shop.gate(ROWS % {"table": "items", "body": body}, controls=[{"testid": "remove", "deletes": "items"}])
    assert_all_alive(verdict, "删除")
    assert [control.selector for control in verdict.controls] == ["[data-testid^=remove-]"]


def test_a_row_that_stays_is_blamed_on_its_delete(shop):
    body = "button.closest('tr').remove()"
    assert accused(shop.gate(ROWS % {"table": "items", "body": body})) == {("not-persisted", "删除")}


def test_a_referenced_row_may_refuse_to_go(shop):
    verdict = shop.gate(ROWS % {"table": "makers", "body": "await api(`makers/${id}`, 'DELETE'); load()"})
    assert (verdict.status, verdicts(verdict)) == ("green", {"删除": "inconclusive"})


def test_a_delete_does_its_duty_on_the_row_that_the_gate_added(shop):
    form = """<form onsubmit="event.preventDefault(); api('makers', 'POST', fields(this)).then(load)">
        <input name="name"><button>添加</button></form><nav></nav>"""
    rows = ROWS % {"table": "makers", "body": "await api(`makers/${id}`, 'DELETE'); load()"}
    assert_all_alive(shop.gate(form + rows, controls=[{"testid": "remove", "deletes": "makers"}]), "删除")


def test_buttons_that_differ_by_row_are_each_driven(shop):
    verdict = shop.gate("""
        <table><tbody></tbody></table>
        <script>
          const NEXT = {open: ['付款', 'paid'], paid: ['发货', 'paid'], sent: ['作废', 'open']};
          const load = async () => draw(await api('items'), ({id, title, status}) => [title, status,
            `<button onclick="api('items/${id}', 'PUT', {status: '${NEXT[status][1]}'}).then(load)">${NEXT[status][0]}</button>`]);
          load();
        </script>
    """)
    assert verdicts(verdict) == {"付款": "alive", "发货": "dead", "作废": "alive"}
    assert accused(verdict) == {("not-persisted", "发货")}


def test_live_data_is_never_written(shop):
    verdict = shop.gate(FORM % "await api('items', 'POST', item)", read_only=True)
    assert (verdict.status, verdict.findings) == ("green", [])
    assert any("withheld" in gap.reason for gap in verdict.coverage.gaps)
    assert {(each.verdict, each.detail.id) for each in verdict.controls} == {("inconclusive", "writes.withheld")}
    assert shop.stack.data.dump()["items"] == shop.stack.data.sentinels["items"]
