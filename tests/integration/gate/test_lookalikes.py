# ruff: noqa: E501
"""Sound controls that look like broken ones of another kind, each beside one that is broken."""

import pytest

from tests.support.verdicts import accused, assert_all_alive, verdicts

ROWS = (
    "<table><thead><tr><th>Name<th>State</thead><tbody><tr><td>Ann<td>启用<tr><td>Bo<td>停用<tr><td>Cy<td>启用</table>"
)


@pytest.mark.parametrize("marked", [True, False])
def test_a_button_that_folds_a_group_is_no_filter(shop, marked):
    verdict = shop.gate(
        """
        <main></main>
        <script>
          api('items').then((rows) => ($('main').innerHTML = ['open', 'paid', 'sent'].map((state) => `
            <section><h2><button MARK onclick="this.closest('section').lastElementChild.hidden ^= 1">${state}</button></h2>
            <ul FOLDED>${rows.filter((row) => row.status === state).map((row) => `<li><b>${row.title}</b>`).join('')}</ul></section>`).join('')));
        </script>
        """.replace("MARK", "aria-expanded" * marked).replace("FOLDED", "${state === 'sent' ? '' : 'hidden'}" * marked)
    )
    assert_all_alive(verdict, "open", "paid", "sent")


CHIPS = """
    <div><p><button onclick="choose(this)">open</button><button onclick="choose(this)">paid</button><button onclick="choose(this)">sent</button></p>EXTRA</div>
    <style>.on { color: red }</style><table><tbody></tbody></table>
    <script>
      let state = '';
      const load = async () => draw((await api('items')).filter((row) => !state || row.status === state), (row) => [row.title, row.status]);
      function choose(chip) {
        for (const each of chip.parentNode.children) each.className = each === chip ? 'on' : '';
        CHOSEN;
      }
      load();
    </script>
"""


@pytest.mark.parametrize(
    ("extra", "chosen", "wrong"),
    [
        ("<button onclick='load()'>Search</button>", "state = chip.textContent", set()),
        ("<button onclick='load()'>Search</button>", "state = chip.textContent.replace('sent', 'open')", {"sent"}),
        (
            "<input aria-label='Title'><button onclick=\"api('items', 'POST', {title: $('input').value, status: window.kind}).then(load)\">Add</button>",
            "window.kind = chip.textContent",
            set(),
        ),
    ],
    ids=["waits for its search", "searches for another", "belongs to a form"],
)
def test_a_choice_that_leaves_the_list_alone(shop, extra, chosen, wrong):
    verdict = shop.gate(CHIPS.replace("EXTRA", extra).replace("CHOSEN", chosen))
    assert accused(verdict) == {("wrong-result", name) for name in wrong}


def test_the_no_of_a_question_is_no_filter(shop):
    page = """
        <table><tr><th>Name<th>Valuable<th></tr>
          <tr><td>Scarf<td>No<td><button onclick="$('dialog').showModal()">Hand back</button>
          <tr><td>Watch<td>Yes<td><button onclick="$('dialog').showModal()">Hand back</button></table>
        <dialog><button onclick="$('dialog').close()">No</button><button onclick="$('dialog').close(); say(Math.random())">Yes</button></dialog>
    """
    assert_all_alive(shop.gate(page), "No")


def test_a_limit_that_every_row_passes_is_given_one_that_none_does(shop):
    verdict = shop.gate("""
        <input type="number" id="least" aria-label="最低学费" oninput="show()">
        <input type="number" id="seats" aria-label="Seats" oninput="show()">
        <input id="typed" aria-label="Min price" oninput="show()">
        <input type="number" aria-label="Min rating">
        <ul></ul>
        <script>
          const show = () => ($('ul').innerHTML = [['Piano', 2400], ['Chess', 1280]]
            .filter(([, n]) => ['#least', '#seats', '#typed'].every((id) => n >= (parseFloat($(id).value) || 0)))
            .map(([name, n]) => `<li><b>${name}</b> ¥${n}`).join(''));
          show();
        </script>
    """)
    assert verdicts(verdict) == {"最低学费": "alive", "Seats": "alive", "Min price": "alive", "Min rating": "dead"}


CHECKOUT = """
    <ul></ul>
    <form onsubmit="event.preventDefault(); pay(fields(this))"><p id="cart"></p><input name="title" aria-label="Buyer"><button id="ok">确认收款</button></form>
    <script>
      let maker;
      const pick = (id) => ((maker = id), ($('#cart').textContent = id ? `Line ${id}` : ''), ($('#ok').disabled = DISABLED));
      const pay = (order) => maker ? api('items', 'POST', { ...order, maker_id: maker }).then(() => (pick(), say('Saved'))) : say('请先加入课程');
      api('makers').then((rows) => ($('ul').innerHTML = rows.map((row) => `<li>${row.name} <button onclick="pick(${row.id})">加入</button>`).join('')));
      pick();
    </script>
"""


@pytest.mark.parametrize(("disabled", "expected"), [("!maker", "alive"), ("false", "alive"), ("true", "dead")])
def test_a_checkout_gets_a_line_in_its_cart(shop, disabled, expected):
    verdict = shop.gate(CHECKOUT.replace("DISABLED", disabled))
    assert (verdicts(verdict)["确认收款"], verdict.status == "green") == (expected, expected == "alive")


@pytest.mark.parametrize(
    "asks",
    [
        "<p>Your cart is empty</p><input>",
        "<label>Type DELETE to confirm <input></label>",
        "<input aria-label='短信验证码'>",
    ],
)
def test_a_button_may_wait_for_what_the_gate_cannot_give(shop, asks):
    verdict = shop.gate(f"<form>{asks}<button disabled>Confirm</button></form><button onclick='say(1)'>Help</button>")
    assert (verdicts(verdict)["Confirm"], verdict.status) == ("inconclusive", "green")


def test_only_a_last_row_that_differs_from_the_others_is_a_tables_foot(shop):
    page = """
        <table><thead><tr><th>Month<th>Stays</thead><tbody></tbody></table>
        <script>
          const row = (name, count) => `<tr><td colspan="1">${name}<td>${count}`;
          api('items').then((rows) => ($('tbody').innerHTML = row('May', 1) + LAST));
        </script>
    """
    assert not accused(shop.gate(page.replace("LAST", "row('June', rows.length - 1)")))
    assert accused(shop.gate(page.replace("LAST", "row('<b>Total</b>', rows.length - 1)")))


@pytest.mark.parametrize(
    ("controls", "wrong"),
    [
        ("""<button onclick="say('请选择要启用的行')">启用</button><button onclick="say('请选择要停用的行')">停用</button>""", set()),
        ("""<button onclick="say('Rising')">启用</button><button onclick="say('Falling')">停用</button>""", set()),
        ("""<button onclick="say('All')">全部</button><button onclick="say('On')">启用</button><button disabled>停用</button>""", {"启用"}),
        ("""<a href="#on">启用</a><a href="#off">停用</a>""", set()),
        ("""<select aria-label="Status" onchange="for (const li of $('ul').children) li.hidden = !li.textContent.includes(value)"><option value="">全部<option>启用<option>停用</select>""", set()),
    ],
    ids=["asks for ticks", "switches a chart", "filters nothing", "scrolls", "filters the second list"],
)  # fmt: skip
def test_what_names_a_state_may_have_another_job(shop, controls, wrong):
    verdict = shop.gate(f"<p>{controls}</p>{ROWS}<ul><li id='on'><b>Press</b> 启用<li id='off'><b>Lathe</b> 停用</ul>")
    assert accused(verdict) == {("wrong-result", name) for name in wrong}


@pytest.mark.parametrize(
    "markup",
    [
        '<span role="tab" onclick="show(this)">NAME</span> ',
        '<label><input type="radio" name="r" onchange="show(this.parentNode)">NAME</label>',
    ],
    ids=["tab", "radio"],
)
def test_a_view_may_hold_every_row(shop, markup):
    views = "".join(markup.replace("NAME", name) for name in ("All", "Upcoming", "Past", "Drafts"))
    verdict = shop.gate(f"""
        <p>{views}</p><ul><li>Ann<li>Bo</ul>
        <script>const show = ({{ textContent: name }}) => name === 'Drafts' || ($('ul').hidden = name === 'Past');</script>
    """)
    assert accused(verdict) == {("dead-control", "Drafts")}


def test_controls_beside_a_list_that_are_not_about_its_rows(shop):
    verdict = shop.gate(f"""
        <p><span role="tab" onclick="$('input').value = 'Kettle'">Home</span> <span role="tab" onclick="$('input').value = 'Jug'">Abroad</span></p>
        <input readonly aria-label="Title">
        <p>Step 1 of 3</p><p><button onclick="say(['Your team', 'Your plan', 'Ready'][step++ % 3])">Next</button></p>{ROWS}
        <div><p>Rows per page</p><select><option>10<option>20<option>50</select></div>
        <script>let step = 0</script>
    """)
    assert not accused(verdict)


@pytest.mark.parametrize(("home", "expected"), [("go(0)", "alive"), ("", "dead")])
def test_today_is_pressed_from_another_day(shop, home, expected):
    verdict = shop.gate(f"""
        <div><h2>Day 0</h2><div><button onclick="{home}">Today</button><i></i></div></div>
        <div><button onclick="go(day - 1)">Earlier</button><button onclick="go(day + 2)">Later</button></div>
        <script>let day = 0; const go = (to) => ($('h2').textContent = `Day ${{(day = to)}}`)</script>
    """)
    assert verdicts(verdict)["Today"] == expected


def test_a_field_that_repeats_another_gets_its_value_and_a_password_keeps_to_its_limits(shop):
    verdict = shop.gate("""
        <form onsubmit="event.preventDefault(); save(fields(this))">
          <input name="name" type="email" aria-label="Email"><input name="again" type="email" aria-label="Confirm email">
          <input name="secret" type="password" minlength="14" aria-label="Password"><input name="twice" type="password" aria-label="确认密码">
          <input type="password" pattern="[0-9]{6}" aria-label="支付密码">
          <button>Create login</button>
        </form>
        <script>
          const save = ({ name, again, secret, twice }) =>
            name === again && secret === twice ? api('makers', 'POST', { name }).then(() => say('Saved')) : say('They must match');
        </script>
    """)
    assert_all_alive(verdict, "Create login")


def test_a_cart_is_kept_by_the_page_and_a_list_is_not(shop):
    verdict = shop.gate("""
        <table><tbody></tbody></table><ul></ul>
        <div><div><input type="number" aria-label="Quantity"><button onclick="say(`Added ${$('input').value} to the cart`)">Add to cart</button></div></div>
        <script>
          const pick = (name) => $('ul').insertAdjacentHTML('beforeend', `<li><b>${name}</b> <button onclick="parentNode.remove()">移除</button>`);
          api('makers').then((rows) => draw(rows.slice(0, 2), ({ name }) =>
            [name, `<button onclick="pick('${name}')">加入</button> <button onclick="this.closest('tr').remove()">删除</button>`]));
        </script>
    """)
    assert accused(verdict) == {("not-persisted", "删除")}
    assert {"移除", "Add to cart"} <= set(verdicts(verdict))


def test_a_view_of_deleted_rows_deletes_nothing_and_a_dialog_that_filters_saves_nothing(shop):
    verdict = shop.gate("""
        <p><button onclick="load((row) => row.deleted_at)">已删除</button></p><p><button onclick="$('dialog').showModal()">More</button></p>
        <table><tbody></tbody></table>
        <dialog><input aria-label="Title"><button onclick="load((row) => row.title.includes($('input').value)); $('dialog').close()">OK</button></dialog>
        <script>
          let rows;
          const load = (keeps) => draw(rows.filter(keeps), (row) => [row.title]);
          api('items').then((all) => ((rows = all), load(() => true)));
        </script>
    """)
    assert not accused(verdict)
    assert {"已删除", "OK"} <= set(verdicts(verdict))


def test_a_switch_in_a_row_picks_nothing_for_a_bulk_action(shop):
    verdict = shop.gate("""
        <button onclick="say(document.querySelectorAll('.pick:checked').length + ' sent')">Send selected</button>
        <table><tbody></tbody></table>
        <script>
          const boxes = ['<input type="checkbox" class="pick" aria-label="Pick">', '<input type="checkbox" role="switch" aria-label="Pinned">'];
          api('items').then((rows) => draw(rows, (row) => [boxes[0], row.title, boxes[1]]));
        </script>
    """)
    assert accused(verdict) == {("dead-control", "Pinned")}
    assert "does not change" not in verdict.hard_findings[0].actual


def test_a_dialog_that_only_closes_has_neither_filtered_nor_filled_a_cart(shop):
    verdict = shop.gate("""
        <p><button onclick="$('#order').showModal()">Order</button></p><p><button onclick="$('#cart').showModal()">Buy</button></p>
        <table><tbody></tbody></table>
        <dialog id="order"><input aria-label="Title"><table><tr><td>Pen<td>2<tr><td>Ink<td>1</table><button onclick="parentNode.close()">OK</button></dialog>
        <dialog id="cart"><p>How many?</p><input type="number" aria-label="Quantity"><button onclick="parentNode.close()">Add to cart</button></dialog>
        <script>api('items').then((rows) => draw(rows, (row) => [row.title]))</script>
    """)
    assert accused(verdict) == {("not-persisted", "OK"), ("not-persisted", "Add to cart")}


def test_a_slider_is_moved_to_its_ends(shop):
    verdict = shop.gate("""
        <input type="range" max="9000" value="9000" aria-label="Max price" oninput="show(this.value)">
        <input type="range" max="9000" value="9000" aria-label="Max weight">
        <ul></ul>
        <script>
          const show = (most) => ($('ul').innerHTML = [['Piano', 1], ['Chess', 0.5]]
            .filter(([, n]) => n <= most).map(([name, n]) => `<li><b>${name}</b> $${n}`).join(''));
          show(9000);
        </script>
    """)
    assert verdicts(verdict) == {"Max price": "alive", "Max weight": "dead"}


def test_a_confirmation_code_repeats_no_other_field(shop):
    verdict = shop.gate("""
        <form onsubmit="event.preventDefault(); api('items', 'POST', { title: fields(this).title }).then(() => say('Saved'))">
          <input name="title" aria-label="Room code"><input name="note" aria-label="Confirmation code"><button>Save</button>
        </form>
    """)
    assert accused(verdict) == {("not-persisted", "Save")}


@pytest.mark.parametrize("asks", ["<p>Enter your details to continue</p><input>", "<input aria-label='License plate'>"])
def test_ordinary_words_excuse_no_button_that_stays_disabled(shop, asks):
    verdict = shop.gate(f"<form>{asks}<button disabled>Confirm</button></form>")
    assert accused(verdict) == {("dead-control", "Confirm")}
