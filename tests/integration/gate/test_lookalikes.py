# ruff: noqa: E501
"""Sound controls that look like broken ones of another kind, each beside one that is broken."""

import pytest

from tests.support.verdicts import accused, assert_all_alive, verdicts


@pytest.mark.parametrize("marked", [True, False])
def test_a_button_that_folds_a_group_is_no_filter(shop, marked):
    verdict = shop.gate(
        """
        <main></main>
        <script>
          api('items').then((rows) => ($('main').innerHTML = ['open', 'paid', 'sent'].map((state) => `
            <section><h2><button MARK onclick="this.closest('section').lastElementChild.hidden ^= 1">${state}</button></h2>
            <ul FOLDED>${rows.filter((row) => row.status === state).map((row) => `<li>${row.title}`).join('')}</ul></section>`).join('')));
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
        ("<button onclick='load()'>Search</button>", "state = 'open'", {"paid", "sent"}),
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
            .map(([name, n]) => `<li>${name} ¥${n}`).join(''));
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


def test_a_checkout_whose_cart_is_filled_on_another_page_is_not_accused(shop):
    form = "<form><input aria-label='Buyer'><button disabled>Place order</button></form><button onclick='say(1)'>Help</button>"
    verdict = shop.gate(f"<p>Your cart is empty</p>{form}")
    assert (verdicts(verdict)["Place order"], verdict.status) == ("inconclusive", "green")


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
