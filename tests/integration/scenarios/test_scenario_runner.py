import zipfile

import pytest

from ciharness.errors import StackFailed
from ciharness.messages import localise
from ciharness.scenarios.attempt import RunOptions
from ciharness.scenarios.run import open_runner, run_scenarios
from tests.support.desk import TEN_STEPS, copy_desk, scenario

ADA = "request: {method: POST, path: /api/orders, body: {customer: Ada, quantity: 1, price: 137.50}}\n"
BOB = "request: {method: POST, path: /api/orders, body: {customer: Bob, quantity: 3, price: 12.50}}\n"
FORM = "open: /orders\npress: New order\n"
PAGES = {
    "broken": "<h1>Orders</h1><table><tr><th>Customer</table><script>fetch('/api/broken')</script>",
    "crashed": "<h1>Orders</h1><script>null.rows</script>",
    "loading": "<h1>Orders</h1><p>Loading…</p>",
    "late": """<h1>Orders</h1><p id=out>Loading…</p><script>
        const worker = new Worker(URL.createObjectURL(new Blob(["setTimeout(() => postMessage(1), 700)"])));
        worker.onmessage = () => out.textContent = "Ada"</script>""",
    "cards": """<header><nav><ul><li><a href=/cards>Cleo</a> <i>admin</i></ul></nav></header><h1>Team</h1>
        <div class="grid gap-4">
          <div class="rounded p-4"><div class=flex><h3>Ada</h3><span>Open</span></div>
            <div class=line><span>Hours</span> <span>7.5</span></div></div>
          <div class="rounded p-4"><div class=flex><h3>Bob</h3><span>Closed</span></div>
            <div class=line><span>Hours</span> <span>17.5</span></div>
            <button onclick="confirm('Sure?') && this.parentElement.remove()">Remove</button></div>
        </div>
        <div><div>2</div><div>Members</div></div>
        <div><span>Size</span><div><label><input type=radio name=s>Small</label>
          <label><input type=radio name=s>Large</label></div></div>
        <label><input type=checkbox> Urgent</label><label>Note <input value=Dora></label>
        <div><label>Code <input></label><small style="color: red">Letters only</small></div>
        <label>Sheet <input type=file onchange="this.files[0].text().then(text => out.textContent = text)"></label>
        <button onclick="out.textContent = prompt('Quantity', '1')">Ask</button><button>Dead</button><p id=out></p>
        <p hidden>Secret</p>""",
    "calendar": """<h1>Visit</h1><label for=day>Day</label><div class=rdp id=day aria-label=Day></div>
        <button onclick="out.textContent = 'Booked ' + picked">Book</button><p id=out></p><script>
        let picked = "";
        const draw = month => day.innerHTML = `<button name=next-month onclick="draw(2)">›</button><table><tr>` +
          [1, 2].map(n => `<td data-day=2031-0${month}-0${n}><button name=day ${month < 2 ? "disabled" : ""}
            onclick="picked = this.parentElement.dataset.day">${n}</button>`).join("") + "</table>";
        draw(1)</script>""",
    "icons": """<h1>Team</h1><select onchange="out.textContent = this.value"><option>All<option>Open</select><p id=out>
        <table><tr><th>Name<th><tr><td>Ada<td><button onclick="this.closest('tr').remove()">
          <svg class="lucide lucide-trash-2" width=9 height=9></svg></button></table>""",
    "cart": """<aside><ul><li>Pens <i>new</i></ul></aside><main><h1>Shop</h1>
        <aside><ul><li>Ink <button onclick="this.parentElement.remove()">Remove</button></ul></aside></main>""",
    "rename": """<h1>Folders</h1><div><input onkeydown="event.key == 'Enter' && (out.textContent = this.value)"></div>
        <label>Note <input></label><p id=out>""",
    "notes": """<style>[onclick] { cursor: pointer }</style><aside><ul>
          <li><div onclick="out.textContent = 'Filtered'"><span>Urgent</span><span>2</span></div>
          <li>Work <button onclick="out.textContent = 'Renaming'">Rename</button></ul></aside>
        <main><h1>Notes</h1><div onclick="out.textContent = 'Opened'"><h3>Diary</h3><span>Urgent</span></div>
        <p id=out>""",
    "task": """<h1>Tasks</h1><p><b>Status</b> <span>Any</span></p>
        <div role=dialog><p><b>Status</b> <span>Done</span></p><button>Close</button></div>""",
    "timer": "<h1>Orders</h1><a href=/task>Tasks</a><script>setTimeout(() => null.style, 3000)</script>",
    "chores": """<h1>Chores</h1><ul><li><button onclick="out.textContent = 'Swept'"></button> Sweep
        <li><button></button><button></button> Dust</ul><p id=out></p>
        <div><input type=checkbox id=shop><label for=shop>Shop</label> <span>Low</span></div>""",
    "profile": """<h1>Profile</h1><p><b>Name</b> <span>Alice</span></p>
        <div role=dialog><label>Name <input value=Alice></label><button>Save</button></div>""",
    "declined": """<h1>Files</h1><p>Two files</p><button onclick="Promise.reject('cancel')">Clear</button>""",
    "flash": """<h1>Owner</h1><p id=note>Updated</p><script>setTimeout(() => note.hidden = true, 3000)</script>
        <p id=state>Open</p><p>Open</p>
        <button onclick="state.innerText = 'Paid'; setTimeout(() => state.innerText = 'Open', 900)">Pay</button>""",
}
CASES = {
    "what was typed into a dialog proves no save": (
        "unbound",
        "open: /profile\nfill: {Name: Bob}\npress: Save\nexpect_value: {Name: Bob}",
    ),
    "a declined question is no error": ("passed", "open: /declined\npress: Clear\nexpect_no_error: true"),
    "a line that fades": ("passed", "open: /flash\nexpect_text: Updated\nexpect_no_text: Updated"),
    "a value that goes back has not faded": ("failed", "open: /flash\npress: Pay\nexpect_text: Paid"),
    "a row's one button with no name, and a tick beside other words": (
        "passed",
        "open: /chores\npress: {name: Unnamed button, row: Sweep}\nexpect_text: Swept\nexpect_value: {Shop: off}",
    ),
    "two buttons with no name": (
        "unbound",
        "open: /chores\npress: {name: Unnamed button, row: Dust}\nexpect_text: Chores",
    ),
    "no error": ("passed", "open: /task\nexpect_no_error: true"),
    "a late error on an earlier page": ("failed", "open: /timer\npress: Tasks\nexpect_no_error: true"),
    "no error on a page that is not there": ("unbound", "open: /nowhere\nexpect_no_error: true"),
    "a dialog's value goes before the page's": ("passed", "open: /task\nexpect_value: {Status: Done}"),
    "a title goes before a tag on a card, and a sidebar's entry has buttons": (
        "passed",
        "open: /notes\npress: Urgent\nexpect_text: Filtered\npress: {name: Rename, row: Work}\nexpect_text: Renaming",
    ),
    "a sidebar's entry is no row that lacks a control": (
        "failed",
        "open: /notes\nexpect_no_control: {name: Delete, row: Work}",
    ),
    "a field with no label and no button": (
        "passed",
        "open: /rename\nfill: {Text field: Work}\nexpect_no_text: Work\npress: Enter\nexpect_text: Work",
    ),
    "the Enter key needs a field": ("unbound", "open: /rename\npress: Enter\nexpect_text: Folders"),
    "a side panel of the page has rows, and the sidebar has none": (
        "passed",
        "open: /cart\nexpect_no_row: {with: Pens}\npress: {name: Remove, row: Ink}\nexpect_no_text: Ink",
    ),
    "a day after a month with none": (
        "passed",
        "open: /calendar\nfill: {Day: 2031-02-02}\npress: Book\nexpect_text: Booked 2031-02-02",
    ),
    "a disabled day": (
        "passed",
        "open: /calendar\nfill: {Day: 2031-01-02}\npress: Book\nexpect_refused: true\nexpect_no_text: Booked",
    ),
    "a day that is taken is no refusal": (
        "failed",
        "open: /calendar\nfill: {Day: 2031-02-02}\npress: Book\nexpect_refused: true",
    ),
    "an icon alone": ("passed", "open: /icons\npress: {name: Delete, row: Ada}\nexpect_no_row: {with: Ada}"),
    "another icon": ("unbound", "open: /icons\npress: {name: Edit, row: Ada}\nexpect_no_row: {with: Ada}"),
    "a choice with no label": ("passed", "open: /icons\nfill: {All: Open}\nexpect_text: Open"),
    "the contract's steps": ("passed", TEN_STEPS),
    "a wrong sum": ("failed", ADA + "open: /orders\nexpect_row: {with: Ada, has: {Total: 37.50}}"),
    "a number inside another": ("failed", ADA + "open: /orders\nexpect_text: 37.5"),
    "another row's value": ("failed", ADA + BOB + "open: /orders\nexpect_row: {with: Ada, has: {Total: 37.50}}"),
    "an unknown column": ("unbound", ADA + "open: /orders\nexpect_row: {with: Ada, has: {Sum: 137.50}}"),
    "an unknown button": ("unbound", "open: /orders\npress: New\nexpect_text: Orders"),
    "a button of two rows": ("unbound", ADA + BOB + "open: /orders\npress: Cancel order\nexpect_text: Orders"),
    "choices, dates and fresh words": (
        "passed",
        FORM
        + """fill: {Customer: $(fresh), Quantity: 10, Unit price: 123.45, Due: $(today+40), Tier: Gold}
        press: Save
        expect_row: {with: $(fresh), has: {Total: 1234.5, Due: $(today+40), Tier: Gold}}
        remember: {total: {label: Total, row: $(fresh)}}
        expect_value: {Revenue: $(total)}""",
    ),
    "what was only typed": ("failed", FORM + "fill: {Customer: Ada}\nexpect_text: Ada"),
    "a refusal, twice": (
        "passed",
        FORM + "fill: {Customer: A, Quantity: 11}\n" + "press: Save\nexpect_refused: true\n" * 2,
    ),
    "a refusal by the browser": ("passed", FORM + "press: Save\nexpect_refused: true"),
    "no refusal": (
        "failed",
        FORM + "fill: {Customer: A, Quantity: 1, Unit price: 1}\npress: Save\nexpect_refused: true",
    ),
    "a dead button is no refusal": ("failed", "open: /cards\npress: Dead\nexpect_refused: true"),
    "a disabled button": (
        "passed",
        ADA
        + """as: clerk
        open: /orders
        expect_no_control: {name: Cancel order, row: Ada}
        press: {name: Cancel order, row: Ada}
        expect_refused: true""",
    ),
    "a usable button": ("failed", ADA + "open: /orders\nexpect_no_control: Cancel order"),
    "a question, declined and then answered by a step": (
        "passed",
        ADA
        + """open: /orders
        press: {name: Cancel order, row: Ada, confirm: false}
        expect_row: {with: Ada}
        press: {name: Cancel order, row: Ada}
        expect_text: Cancel this order?
        press: Yes
        expect_no_row: {with: Ada}""",
    ),
    "logging out": ("passed", "open: /orders\nas: nobody\nopen: /orders\nexpect_refused: true\nexpect_path: /login"),
    "a start page that leads to the login": ("passed", "as: nobody\nopen: /\nexpect_refused: true"),
    "the login itself": ("failed", "as: nobody\nopen: /login\nexpect_refused: true"),
    "a page that opens": ("failed", "open: /orders\nexpect_refused: true"),
    "order and count": ("passed", ADA + BOB + "open: /orders\nexpect_order: [Ada, Bob]\nexpect_count: {is: 2}"),
    "a wrong order": ("failed", ADA + BOB + "open: /orders\nexpect_order: [Bob, Ada]"),
    "a download": (
        "passed",
        ADA + "open: /orders\npress: Export\nexpect_download: {name: .csv, has: [Ada, 137.5], lacks: [Bob]}",
    ),
    "a download that lacks a row": ("failed", ADA + "open: /orders\npress: Export\nexpect_download: {has: [Bob]}"),
    "absence after a failed request": ("failed", "open: /broken\nexpect_no_row: {with: Ada}"),
    "absence after a crash": ("failed", "open: /crashed\nexpect_no_text: Ada"),
    "absence on no page": ("unbound", "open: /nowhere\nexpect_no_text: Ada"),
    "absence while loading": ("unbound", "open: /loading\nexpect_no_text: Ada"),
    "absence before late data": ("failed", "open: /late\nexpect_no_text: Ada"),
    "cards and loose fields": (
        "passed",
        """open: /cards
        expect_row: {with: [Ada, Open], has: {Hours: 7.5}}
        expect_value: {Members: 2, Note: Dora}
        expect_no_text: Secret
        fill: {Size: Large, Urgent: yes}
        expect_value: {Size: Large, Urgent: yes}
        upload: {field: Sheet, name: a.csv, text: twelve crates}
        expect_text: twelve crates
        press: {name: Ask, answer: 007}
        expect_text: 007
        expect_no_text: 7 007
        press: {name: Remove, row: Bob}
        press: OK
        expect_no_row: {with: Bob}""",
    ),
    "another card's value": ("failed", "open: /cards\nexpect_row: {with: Ada, has: {Hours: 17.5}}"),
    "another card's button": ("unbound", "open: /cards\npress: {name: Remove, row: Ada}\nexpect_text: Team"),
    "a name in the navigation": ("failed", "open: /cards\nexpect_row: {with: Cleo}"),
    "the API, as two accounts": (
        "passed",
        BOB
        + """expect_answer: {total: 37.50}
        remember: {order: id}
        request: {method: DELETE, path: /api/orders/$(order), as: clerk}
        expect_refused: true
        request: {path: /api/orders}
        expect_item: {in: items, with: {id: $(order)}, has: {customer: Bob}}
        expect_count: {items: items, is: 1}
        request: {path: /api/orders, as: nobody}
        expect_status: 401""",
    ),
    "absence in an error": ("failed", "request: {path: /api/broken}\nexpect_no_item: {with: {id: 1}}"),
}


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    root = tmp_path_factory.mktemp("desk")
    app = copy_desk(root)
    for name, html in PAGES.items():
        (root / f"{name}.html").write_text(f"<!doctype html>{html}", encoding="utf-8")
    with open_runner(app, root, root / "out") as opened:
        yield opened


@pytest.mark.parametrize("case", CASES)
def test_status(runner, case, tmp_path):
    status, steps = CASES[case]
    played = scenario(steps)
    result = runner.run(played, RunOptions(tmp_path, once=True))
    assert result.status == status, (result.step, result.actual)
    assert result.step is None or played.steps[result.step - 1].kind in ("press", played.steps[-1].kind)


def test_a_failure_shows_its_step_values_picture_requests_and_rows(runner, tmp_path):
    result = runner.run(scenario(CASES["a wrong sum"][1]), RunOptions(tmp_path))
    assert (result.status, result.step, result.route) == ("failed", 3, "/orders")
    assert (result.expected, result.actual) == ("the row of “Ada” has Total = “37.50”", "Total is “$137.50”.")
    assert localise(result.actual, "zh") == "Total实际为 “$137.50”。"
    assert result.requests[0].startswith('POST /api/orders {"customer": "Ada"') and "→ 201" in result.requests[0]
    assert result.changes == ["orders: added id=1, customer=Ada, total=137.5, due=None, tier=None"]
    assert (tmp_path / result.screenshot).read_bytes().startswith(b"\x89PNG")
    assert zipfile.is_zipfile(tmp_path / result.trace)


def test_a_replay_has_a_picture_for_each_action(runner, tmp_path):
    result = runner.run(scenario(TEN_STEPS), RunOptions(tmp_path, replay=True))
    assert [number for number, frame in enumerate(result.replay, 1) if frame] == [1, 2, 3, 4, 6, 8]
    assert b"WEBP" in (tmp_path / result.replay[0]).read_bytes()[:16]


@pytest.mark.parametrize(
    ("expectation", "status"), [("expect_text: Orders", "passed"), ("expect_row: {with: Ada}", "failed")]
)
def test_skipped_writes_show_a_scenario_that_does_not_need_them(runner, tmp_path, expectation, status):
    played = scenario(f"{FORM}fill: {{Customer: Ada, Quantity: 1, Unit price: 2}}\npress: Save\n{expectation}")
    assert runner.run(played, RunOptions(tmp_path)).wrote
    skipped = runner.run(played, RunOptions(tmp_path, skip_writes=True, once=True))
    assert (skipped.status, skipped.wrote) == (status, False)


@pytest.mark.parametrize(("path", "status"), [("/api/seat", "passed"), ("/api/seat-racy", "failed")])
def test_two_requests_at_once(runner, tmp_path, path, status):
    request = f"{{method: POST, path: {path}}}"
    played = scenario(f"together: [{request}, {request}]\nexpect_status: [4xx, 201]")
    assert runner.run(played, RunOptions(tmp_path)).status == status


def test_api_scenarios_need_no_browser_no_front_end_and_no_database(tmp_path, monkeypatch):
    monkeypatch.setenv("CIHARNESS_BROWSER", "no-such-browser")
    app = copy_desk(tmp_path, database=None, frontend={"run": "exit 1"})
    steps = f"{ADA}request: {{path: /api/orders}}\nexpect_count: {{items: items, is: 1}}"
    results = run_scenarios(app, tmp_path, [scenario(steps, "S-1"), scenario(steps, "S-2")], tmp_path / "out")
    assert [result.status for result in results] == ["passed", "passed"]


def test_a_login_by_form_serves_the_api_too(tmp_path):
    app = copy_desk(tmp_path, login={"form": {}})
    steps = f"""{ADA}open: /orders
        expect_row: {{with: Ada}}
        request: {{method: DELETE, path: /api/orders/1, as: clerk}}
        expect_status: 403
        request: {{method: DELETE, path: /api/orders/1}}
        expect_status: 200"""
    [result] = run_scenarios(app, tmp_path, [scenario(steps)], tmp_path / "out")
    assert result.status == "passed", result.actual


def test_a_wrong_password_is_no_result(tmp_path):
    app = copy_desk(tmp_path, accounts={"admin": {"username": "admin", "password": "wrong"}})
    with pytest.raises(StackFailed, match=r"could not log in.*401"):
        run_scenarios(app, tmp_path, [scenario("request: {path: /api/orders}\nexpect_refused: true")], tmp_path)
