# ruff: noqa: E501
"""What surrounds a control: other origins, workers, shadow roots, panels and the mouse. None of it may hide a defect."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.verdicts import accused, assert_all_alive, verdicts


@pytest.fixture
def cdn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cdn")
    (folder / "fold.js").write_text("onclick = ({ target }) => target.dataset.toggle && say('Unfolded')")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_stopped_script_is_a_gap_and_excuses_only_what_it_would_wire(shop, cdn):
    page = f"""<script src="{cdn}/fold.js"></script><link rel="stylesheet" href="{cdn}/fonts.css">
        <p><button data-toggle="more">More</button></p><div><p><button onclick="this.className = 'on'">Idle</button></div>"""
    verdict = shop.gate(page)
    assert verdicts(verdict) == {"More": "inconclusive", "Idle": "dead"}
    named = [gap.reason for gap in verdict.coverage.gaps if cdn in gap.reason and "allow_origins" in gap.reason]
    assert [any(word in reason for reason in named) for word in ("script", "style sheet")] == [True, True]
    allowed = shop.gate(
        page.partition("<link")[0] + '<button data-toggle="more">More</button>', app={"allow_origins": [cdn]}
    )
    assert_all_alive(allowed, "More")
    assert allowed.coverage.gaps == []


def test_a_page_that_throws_for_lack_of_a_stopped_script_is_blocked_and_not_accused(shop, cdn):
    verdict = shop.gate(f"""<script src="{cdn}/umbrella.js"></script><button>Open</button>
        <script>umbrella('button').on('click', () => say('Open'))</script>""")
    assert (verdict.status, verdict.findings) == ("blocked", [])
    assert any(cdn in gap.reason for gap in verdict.blocking_gaps)


def test_a_request_that_is_named_like_a_stream_may_not_fail(shop):
    verdict = shop.gate("""<button onclick="fetch('/api/subscribe', { method: 'POST' })">Join</button>""")
    assert accused(verdict) == {("request-failed", "Join")}


WORKER_PAGE = """
    <button onclick="api('makers', 'POST', { name: 'Sent by the worker' })">Stock up</button><div><p><button>Idle</button></div>
    <script>navigator.serviceWorker.register('worker.js').then((registration) => say(registration.scope))</script>
"""


def test_a_service_worker_runs_and_cannot_write_to_live_data(shop):
    worker = "onactivate = () => clients.claim(); onfetch = (event) => event.respondWith(fetch(event.request))"
    (shop.root / "pages" / "worker.js").write_text(worker)
    assert verdicts(shop.gate(WORKER_PAGE)) == {"Stock up": "alive", "Idle": "dead"}
    verdict = shop.gate(WORKER_PAGE.replace("<button>Idle</button>", ""), read_only=True)
    assert (verdict.findings, verdicts(verdict)) == ([], {"Stock up": "inconclusive"})
    assert "Sent by the worker" not in str(shop.stack.data.dump())


def test_controls_in_open_shadow_roots(shop):
    verdict = shop.gate("""
        <p><x-lamp>Light</x-lamp></p>
        <script>
          const root = $('x-lamp').attachShadow({ mode: 'open' });
          root.innerHTML = 'Lamp <style>.on { color: gold }</style><i>Bulb</i><button><slot></slot></button><button>Dim</button>';
          root.querySelector('button').onclick = () => root.querySelector('i').classList.toggle('on');
        </script>
    """)
    assert verdicts(verdict) == {"Light": "alive", "Dim": "dead"}


def test_the_mouse_a_neighbour_and_a_jump_to_the_top_are_not_a_control_s_effects(shop):
    verdict = shop.gate("""
        <div onmouseenter="hint.hidden = false" onmouseleave="hint.hidden = true"><button onclick="say(Math.random())">Roll</button><b id="hint" hidden>Dice</b></div>
        <section><p><button>Idle</button></p><label>Die <select onchange="api('status/500')"><option>Four<option>Six</select></label></section>
        <p style="height: 2000px"></p>
        <div><p><a href="#">Imprint</a></p></div><div><p><a href="#">Back to top</a></p></div><a href="#rules">Rules</a><a href="#hint">Hint</a>
    """)
    dead = {("dead-control", "Idle"), ("dead-control", "Imprint"), ("broken-link", "Rules")}
    assert accused(verdict) == {*dead, ("request-failed", "Die")}


def test_a_panel_beside_the_window_and_a_reload_of_the_same_content(shop):
    verdict = shop.gate("""
        <style>#panel { position: fixed; top: 0; left: -200px; width: 200px; background: white } #panel.in { left: 0 }</style>
        <div style="margin-left: 300px"><p><button onclick="panel.className = 'in'">Menu</button></p>
          <div><p><button onclick="again()">Refresh</button></p></div><div><p><button onclick="again()">Compute</button></p></div><p id="news">Calm</p></div>
        <div id="panel"><button onclick="panel.className = ''">Hide</button></div>
        <script>const again = () => (news.innerHTML = 'Calm')</script>
    """)
    assert verdicts(verdict) == {"Menu": "alive", "Hide": "alive", "Refresh": "alive", "Compute": "dead"}


def test_a_list_that_shuts_the_page_out_is_chosen_from_and_closed_even_when_empty(shop):
    verdict = shop.gate("""
        <p><button role="combobox" aria-label="Tray" data-options="">Tray</button></p>
        <p><button role="combobox" aria-label="Paper" data-options="Matt Gloss">Paper</button></p>
        <script>
          const shut = () => { $('[role=listbox]')?.remove(); document.body.style.pointerEvents = ''; for (const box of boxes) box.ariaExpanded = false };
          const boxes = document.querySelectorAll('[role=combobox]');
          for (const box of boxes) box.onclick = () => {
            const options = box.dataset.options.split(' ').filter(Boolean).map((name) => `<div role="option" class="aria-disabled:opacity-50">${name}</div>`);
            document.body.insertAdjacentHTML('beforeend', `<div role="listbox" style="pointer-events: auto">${options.join('')}</div>`);
            document.body.style.pointerEvents = 'none';
            box.ariaExpanded = true;
            $('[role=listbox]').onclick = ({ target }) => { say(box.textContent = target.textContent); shut() };
          };
          onkeydown = ({ key }) => key === 'Escape' && shut();
        </script>
    """)
    assert (verdict.findings, verdicts(verdict)) == ([], {"Tray": "inconclusive", "Paper": "alive"})
