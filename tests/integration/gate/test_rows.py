# ruff: noqa: E501
"""Controls that repeat, or only seem to."""

from tests.support.verdicts import accused, assert_all_alive, verdicts


def test_a_button_that_is_dead_in_some_rows_is_found_and_one_at_its_limit_is_not(shop):
    verdict = shop.gate("""
        <table><tbody></tbody></table><p id="guide">Ash</p><dialog onclick="this.close()"><button>Close</button></dialog>
        <script>
          const trees = ['Ash', 'Birch', 'Cedar', 'Damson', 'Elm', 'Fir', 'Gum'];
          draw(trees, (tree) => [tree, tree === 'Elm' || tree === 'Damson' ? 'Felled' : 'Standing',
            `<button onclick="view('${tree}')">View</button>`, `<button onclick="$('#guide').textContent = '${tree}'">Guide</button>`,
            `<button onclick="'${tree}' === 'Gum' || say(Math.random())">Move down</button>`]);
          const view = (tree) => tree === 'Elm' || tree === 'Damson' || $('dialog').showModal();
        </script>
    """)
    assert accused(verdict) == {("dead-control", "View")}
    assert "Damson" in verdict.findings[0].actual
    assert any("Move down" in gap.reason and not gap.blocking for gap in verdict.coverage.gaps)


def test_settings_in_a_list_are_each_driven(shop):
    verdict = shop.gate("""
        <ul id="settings"></ul>
        <script>
          settings.innerHTML = ['Sound', 'Light', 'Heat', 'Air', 'Water', 'Power'].map((name) =>
            `<li><span>${name}</span><input type="checkbox" onchange="keep('${name}', this.checked)">`).join('');
          const keep = (name, value) => (name === 'Air' ? null : localStorage).setItem(name, value);
        </script>
    """)
    assert accused(verdict) == {("js-error", "Air")}


def test_one_dead_button_on_cards_beside_a_search_is_one_finding(shop):
    verdict = shop.gate("""
        <input type="search" placeholder="Search" oninput="show(this.value)"><div id="cards"></div>
        <script>
          const show = (text) => (cards.innerHTML = ['Oats', 'Rye', 'Spelt'].filter((name) => name.includes(text)).map((name) =>
            `<div class="bg-card md:flex-row"><h2>${name}</h2><ul><li>Organic</ul><button>Order</button></div>`).join(''));
          show('');
        </script>
    """)
    assert [(finding.kind, finding.name) for finding in verdict.findings] == [("dead-control", "Order")]


def test_namesakes_in_two_dialogs_each_get_a_verdict(shop):
    verdict = shop.gate("""
        <button onclick="one.showModal()">Length</button><button onclick="two.showModal()">Weight</button>
        <dialog id="one"><input name="metres" readonly><button onclick="say('3 ft')">Convert</button></dialog>
        <dialog id="two"><input name="kilos" readonly><button disabled>Convert</button></dialog>
    """)
    assert sorted(each.verdict for each in verdict.controls if each.name == "Convert") == ["alive", "not-driven"]


def test_a_header_that_every_route_has_gives_one_finding(shop):
    page = "<header><button>Alerts</button></header><p>Open daily</p>"
    verdict = shop.gate(page, routes=["/", "/index.html?again"])
    assert (len(verdict.findings), [each.verdict for each in verdict.controls]) == (1, ["dead", "dead"])


CHIPS = """
    <style>.lit { color: red }</style>
    <div id="chips"><button class="lit">All</button><button>Red</button><button>White</button></div>
    <table><tbody></tbody></table>
    <script>
      const wines = [['Barolo', 'Red'], ['Soave', 'White'], ['Rioja', 'Red']];
      chips.onclick = ({ target }) => {
        $('.lit').className = '';
        target.className = 'lit';
        draw(wines.filter(([, colour]) => %s), (wine) => wine);
      };
      draw(wines, (wine) => wine);
    </script>
"""


def test_chips_that_only_light_up_are_one_finding(shop):
    assert_all_alive(shop.gate(CHIPS % "['All', colour].includes(target.textContent)"), "All", "Red", "White")
    verdict = shop.gate(CHIPS % "true")
    assert ([finding.kind for finding in verdict.findings], set(verdicts(verdict).values())) == (
        ["dead-control"],
        {"dead"},
    )
