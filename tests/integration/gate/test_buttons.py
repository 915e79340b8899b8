# ruff: noqa: E501
import zipfile

from ciharness.browser.limits import Limits
from tests.support.verdicts import accused, assert_all_alive, verdicts


def test_every_kind_of_effect_counts(shop):
    verdict = shop.gate("""
        <style>.dark { background: black }</style>
        <button onclick="navigator.clipboard.writeText('x')">Copy</button>
        <button onclick="print()">Print</button>
        <button onclick="alert('Hello')">Greet</button>
        <button onclick="$('[type=file]').click()">Import</button><input type="file" hidden>
        <a href="data:text/csv,a" download="a.csv">Export</a>
        <button onclick="document.body.classList.toggle('dark')">Theme</button>
        <button onclick="localStorage.seen = 1">Remember</button>
        <button onclick="setTimeout(() => say('Later'), 4000)">Remind</button>
        <button onclick="say('Soon'); setTimeout(() => say('Later'), 900)">Flash</button>
        <button onclick="$('canvas').getContext('2d').fillRect(0, 0, 9, 9)">Draw</button><canvas></canvas>
        <span style="cursor: pointer" onclick="say('Card')">Card</span>
        <a href="https://example.invalid/">Elsewhere</a>
    """)
    assert_all_alive(verdict, "Copy", "Print", "Greet", "Import", "Export", "Remind", "Flash", "Draw", "Card")


def test_a_dead_button_is_found_beside_a_clock_and_a_poll_with_its_evidence(shop):
    verdict = shop.gate("""
        <p id="clock"></p>
        <button data-testid="export" onclick="document.body.classList.toggle('unstyled')">Export</button>
        <button onclick="api('items')">Refresh</button>
        <button onclick="paused = !paused">Pause</button>
        <script>
          let paused = false, ticks = 0;
          setInterval(() => paused || ($('#clock').textContent = ++ticks), 50);
          (async function poll() { await api('items'); setTimeout(poll, 2000) })();
        </script>
    """)
    assert verdicts(verdict) == {"Export": "dead", "Refresh": "alive", "Pause": "alive"}
    (finding,) = verdict.findings
    assert (verdict.status, finding.kind, finding.selector) == ("red", "dead-control", "[data-testid=export]")
    source = (shop.root / finding.file).read_text(encoding="utf-8").splitlines()
    assert 'data-testid="export"' in source[finding.line - 1]
    assert finding.steps[:2] == ["Open /", "Click “Export” ([data-testid=export])"]
    assert (shop.out / finding.screenshot).read_bytes().startswith(b"\x89PNG")
    assert zipfile.is_zipfile(shop.out / "trace.zip")


def test_a_button_with_nothing_to_do_is_given_something(shop):
    verdict = shop.gate("""
        <div><button onclick="zoom(100)">Actual size</button><button onclick="zoom(size + 10)">Larger</button></div>
        <div><button class="active" onclick="pick(this)">Day</button><button onclick="pick(this)">Week</button></div>
        <p id="size">100</p>
        <script>
          let size = 100;
          const zoom = (to) => ($('#size').textContent = size = to);
          function pick(button) { $('.active').className = ''; button.className = 'active'; say(button.textContent) }
        </script>
    """)
    assert_all_alive(verdict, "Actual size", "Day")


def test_errors_are_blamed_on_their_control_and_refusals_on_none(shop):
    verdict = shop.gate("""
        <div><button onclick="setTimeout(() => missing(), 1500)">Throw</button></div>
        <div><button onclick="api('status/500', 'POST')">Crash</button></div>
        <div><button onclick="api('status/409', 'POST')">Reserve</button></div>
        <div><button onclick="fetch('/api/status/422', {method: 'POST'})">Hush</button></div>
        <div><button onclick="say('Total: ' + {}.total)">Total</button></div>
        <div><button onclick="say('Cancelled'); Promise.reject('cancel')">Abandon</button></div>
    """)
    assert accused(verdict) == {
        ("js-error", "Throw"),
        ("request-failed", "Crash"),
        ("request-failed", "Hush"),
        ("binding-garbage", "Total"),
    }
    crash = next(finding for finding in verdict.findings if finding.name == "Crash")
    assert crash.side == "backend"
    assert "asked to answer 500" in crash.actual
    assert {finding.selector for finding in verdict.findings} <= {control.selector for control in verdict.controls}


def test_a_suspect_that_a_fresh_page_clears_is_not_reported(shop):
    verdict = shop.gate("""
        <div><button onclick="say('Shown')">First</button></div>
        <section><div><button onclick="say('Shown')">Second</button></div></section>
    """)
    assert_all_alive(verdict, "Second")
    assert not (shop.out / "trace.zip").exists()


def test_controls_in_dialogs_and_under_an_invisible_cover(shop):
    verdict = shop.gate("""
        <button onclick="$('#veil').hidden = false">Open</button>
        <div style="position: relative"><button onclick="say('Hi')">Buried</button>
          <div style="position: absolute; inset: 0"></div></div>
        <div id="veil" hidden style="position: fixed; inset: 0; background: #0008">
          <div style="margin: 20vh auto; width: 300px; background: white">
            <button>Share</button><button onclick="$('#veil').hidden = true">Close</button>
          </div>
        </div>
    """)
    assert verdicts(verdict) == {"Open": "alive", "Close": "alive", "Share": "dead", "Buried": "dead"}


def test_a_todo_list_with_enter_hover_double_click_and_hash_routes(shop):
    page = """
        <style>.destroy { display: none } li:hover .destroy { display: inline }</style>
        <input placeholder="What needs doing?" id="new">
        <ul id="todos"></ul>
        <p><a href="#/">All</a> <a href="#/done">Done</a></p>
        <script>
          async function load() {
            const items = (await api('items')).filter((item) => location.hash !== '#/done' || item.status === 'paid');
            $('#todos').innerHTML = items.map(({id, title, status}) => `<li>
              <input type="checkbox" aria-label="Toggle" ${status === 'paid' ? 'checked' : ''}
                onchange="api('items/${id}', 'PUT', {status: this.checked ? 'paid' : 'open'}).then(load)">
              <label data-testid="title" ondblclick="say('Editing ${id}')">${title}</label>
              <button class="destroy" aria-label="Delete" onclick="api('items/${id}', 'DELETE').then(load)">×</button>`).join('');
          }
          $('#new').onkeyup = (event) => event.key === 'Enter' && api('items', 'POST', {title: $('#new').value}).then(load);
          onhashchange = load; load();
        </script>
    """
    verdict = shop.gate(page)
    assert_all_alive(verdict, "What needs doing?", "Toggle", "Delete", "All", "Done")
    assert "[data-testid=title]" in {control.selector for control in verdict.controls}


def test_a_bug_that_is_caught_and_shown_as_a_failure_is_a_finding(shop):
    verdict = shop.gate("""
        <button onclick="attempt(() => window.order.title, 'Export failed')">Export</button>
        <button onclick="attempt(() => JSON.parse(''), 'The text is invalid')">Check</button>
        <button onclick="attempt(() => window.tracker.count(), 'Hello')">Greet</button>
        <script>function attempt(work, text) { try { work() } catch (error) { console.error(error); say(text) } }</script>
    """)
    assert accused(verdict) == {("js-error", "Export")}


def test_a_message_that_comes_late_and_goes_again_is_seen(shop):
    verdict = shop.gate("""
        <button onclick="setTimeout(tell, 800, 'Sent')">Remind</button>
        <script>
          function tell(textContent) {
            const toast = Object.assign(document.createElement('p'), { className: 'toast', textContent });
            document.body.append(toast);
            setTimeout(() => toast.remove(), 3000);
          }
        </script>
    """)
    assert verdicts(verdict) == {"Remind": "alive"}


def test_a_message_that_is_gone_before_the_page_rests_is_seen(shop):
    """Ant Design's messages count down frame by frame, and on a slow machine end before the frames do."""
    verdict = shop.gate("""
        <button onclick="tell('Version 2.4')">About</button> <button onclick="void 0">Idle</button>
        <script>
          function tell(textContent) {
            const toast = Object.assign(document.createElement('p'), { className: 'toast', textContent });
            const countDown = (left) => (left ? requestAnimationFrame(() => countDown(left - 1)) : toast.remove());
            document.body.append(toast);
            countDown(20);
          }
        </script>
    """)
    assert verdicts(verdict) == {"About": "alive", "Idle": "dead"}


def test_an_answer_that_the_app_never_reads_is_not_waited_for(shop):
    page = """<button onclick="fetch('/index.html').then(() => say('Asked'))">Ask</button>"""
    verdict = shop.gate(page, limits=Limits(answer=600, feature=60))
    assert (verdict.status, verdicts(verdict)) == ("green", {"Ask": "alive"})


def test_a_checkbox_can_be_switched_off_again(shop):
    verdict = shop.gate("""
        <p><label><input type="checkbox" onchange="$('#a').hidden = !this.checked">Details</label></p>
        <p><label><input type="checkbox" onchange="this.checked = true; $('#b').hidden = false">Hints</label></p>
        <p id="a" hidden>More</p><p id="b" hidden>Try this</p>
    """)
    assert accused(verdict) == {("dead-control", "Hints")}


def test_the_buttons_on_a_card_that_is_a_button_are_driven(shop):
    verdict = shop.gate("""
        <button onclick="say('Opened')"><h3>Poetry</h3><p>Verses</p>
          <span role="button" aria-label="Share" onclick="event.stopPropagation(); say('Shared')">↗</span>
          <span role="button" aria-label="Print" onclick="event.stopPropagation()">⎙</span></button>
    """)
    assert accused(verdict) == {("dead-control", "Print")}
    assert verdicts(verdict)["Share"] == "alive"


def test_a_card_at_the_window_s_edge_is_not_clicked_on_its_corner(shop):
    verdict = shop.gate("""
        <style>button { position: absolute; top: 843px; height: 200px } button:hover { translate: 0 20px }</style>
        <button onclick="say('Opened')">Trattoria</button>
    """)
    assert_all_alive(verdict, "Trattoria")
