"""Each tolerance covers what it explains, and a defect beside that stays a fault."""

from decimal import Decimal

import pytest
from pydantic import ValidationError

from ciharness.browser.forms import has_login_form
from ciharness.browser.snapshot import Exchange, Line, Observation, PageError, Screen, Widget
from ciharness.browser.source import Sources
from ciharness.gate.checks.faults import Fault, crash
from ciharness.gate.checks.matching import may_hide_nothing
from ciharness.gate.checks.ordering import sort_key
from ciharness.gate.checks.page_load import is_denied
from ciharness.gate.checks.short_lists import fits_one_page, passes_every_row
from ciharness.gate.checks.tallies import Tally, wrong_tally
from ciharness.gate.collector import Collector, finding_id
from ciharness.gate.locate import Place
from ciharness.model.app_file import AppFile, Waiver
from tests.support.screens import NO_DATABASE, listing_of, table

SHEET = Exchange("GET", "https://fonts.test/a.css", "stylesheet", stopped=True)
WEATHER = Exchange("GET", "https://weather.test/now", stopped=True)
BEACON = Exchange("POST", "https://analytics.test/collect", stopped=True)
WITHHELD = Exchange("POST", "http://app/api/orders", stopped=True)
CHARTS, TRACKER = "https://cdn.test/chart.min.js", "https://analytics.test/a.js"
NO_ROWS = PageError("TypeError", "Cannot read properties of undefined (reading 'map')", "at x")


def undefined(name):
    return PageError("ReferenceError", f"{name} is not defined", "at x")


def observed(exchanges=(), errors=(), kept_out=(), standing=""):
    screen = Screen(lines=[Line(standing, alarm=True)] if standing else [])
    return Observation(Widget(1, "button"), screen, screen, screen, list(exchanges), list(errors), kept_out=kept_out)


@pytest.mark.parametrize(
    ("stopped", "scripts", "error", "is_fault"),
    [
        ([SHEET], [], NO_ROWS, True),
        ([SHEET], [], PageError("TypeError", "Failed to fetch"), True),
        ([WEATHER], [], PageError("TypeError", "Failed to fetch"), False),
        ([WEATHER], [], PageError("Error", "No forecast", "at x"), False),
        ([WEATHER], [], undefined("forecast"), True),
        ([WEATHER], [], NO_ROWS, True),
        ([BEACON], [], PageError("Error", "No forecast", "at x"), True),
        ([BEACON], [], NO_ROWS, True),
        ([WITHHELD], [], NO_ROWS, False),
        ([WITHHELD], [], undefined("order"), True),
        ([], [CHARTS], undefined("Chart"), False),
        ([], ["https://cdn.test/jquery.js"], undefined("$"), False),
        ([], [CHARTS], undefined("saveOrder"), True),
        ([], [CHARTS], NO_ROWS, True),
        ([], [TRACKER], undefined("Button"), True),
    ],
)
def test_what_a_stopped_request_excuses(stopped, scripts, error, is_fault):
    assert (crash(observed(stopped, [error], tuple(scripts))) is not None) is is_fault


@pytest.mark.parametrize(("standing", "is_fault"), [("A name is required", False), ("3 days overdue", True)])
def test_red_text_excuses_a_refusal_only_if_it_reads_as_one(standing, is_fault):
    seen = observed([Exchange("POST", "/api/orders", status=422)], standing=standing)
    assert (crash(seen) is not None) is is_fault


def test_red_text_excuses_no_exception_after_a_request_that_succeeded():
    seen = observed([Exchange("GET", "/api/orders", status=200)], [PageError("Error", "x", "at x")], standing="Late")
    assert crash(seen).kind == "js-error"


@pytest.mark.parametrize(("waived", "count"), [(False, 2), (True, 3)])
def test_one_exception_is_one_finding_unless_the_first_is_waived(waived, count):
    faults = [Fault("js-error", "", "TypeError: x", Widget(1, "button", selector=name)) for name in "abc"]
    collector = Collector("F", 1, [Waiver(id=finding_id("/", faults[0]), reason="known")] * waived)
    for fault, line in zip(faults, (7, 7, 9), strict=True):
        collector.add_finding("/", fault, Place("a.js", line))
    assert len(collector.findings) == count
    assert all(collector.has("/", fault) for fault in faults)


def test_a_library_s_wrapper_is_named_only_when_nothing_else_is_known():
    sources, wrapper = Sources(None, "."), "/app/src/components/ui/button.tsx"
    assert sources.files([wrapper, "/app/src/components/ui/FilterBar.tsx"]) == ["src/components/ui/FilterBar.tsx"]
    assert sources.files([wrapper]) == ["src/components/ui/button.tsx"]


@pytest.mark.parametrize("origin", ["*", "https://*.test", "cdn.test", "https://a.test,b.test", "https://a.test/x.js"])
def test_an_allowed_origin_is_one_origin(origin):
    with pytest.raises(ValidationError):
        AppFile(allow_origins=[origin])


def test_only_a_switch_for_a_flag_that_the_gate_seeded_alike_may_hide_nothing():
    assert may_hide_nothing("Only enabled", ["code", "enabled"])
    assert not may_hide_nothing("Only overdue", ["code", "enabled"])
    assert not may_hide_nothing("Only enabled", ["code", "status"])


@pytest.mark.parametrize(
    ("answer", "shown", "is_fault"),
    [
        ('{"detail": "That room is taken"}', "That room is taken", False),
        ('{"msg": "\\u623f\\u95f4\\u5df2\\u7ecf\\u6ee1\\u4e86"}', "提示：房间已经满了", False),
        ('{"room": ["That room is taken"]}', "That room is taken", False),
        ("That room is taken", "That room is taken", False),
        ('{"detail": "Quarterly stock plan is locked"}', "Quarterly stock plan", True),
        ('{"error": "locked", "title": "Quarterly stock plan"}', "Quarterly stock plan", True),
        ('{"detail": [{"msg": "Field required", "input": {"name": "Stock plan of May"}}]}', "Stock plan of May", True),
        ("<h1>Quarterly stock plan</h1><p>Locked</p>", "Quarterly stock plan", True),
    ],
)
def test_a_refusal_is_shown_by_its_sentence_and_not_by_a_title_that_it_repeats(answer, shown, is_fault):
    screen = Screen(lines=[Line(shown)])
    refused = Exchange("POST", "/api/plans", status=409, answer=answer)
    assert (crash(Observation(Widget(1, "button"), screen, screen, screen, [refused])) is not None) is is_fault


@pytest.mark.parametrize(
    ("own", "further", "is_login"),
    [
        (["Log in"], [], True),
        (["Register", "Sign in"], [], True),
        (["Create account or log in"], [], True),
        (["登录"], ["注册"], True),
        (["Create login"], [], False),
        (["Save", "登录日志"], [], False),
        (["Create account"], ["Sign in"], False),
    ],
)
def test_a_page_asks_for_a_login_only_if_its_password_s_own_button_logs_in(own, further, is_login):
    buttons = [Widget(5, "button", name=name, ancestors=[2, 1]) for name in own]
    buttons += [Widget(6, "button", name=name, ancestors=[1]) for name in further]
    assert has_login_form(Screen(widgets=[Widget(4, "text", type="password", ancestors=[2, 1]), *buttons])) is is_login


@pytest.mark.parametrize(("few", "many", "is_fault"), [(9, 27, False), (9, 25, True)])
def test_a_figure_that_grows_as_its_rows_do_is_about_a_group_that_the_gate_does_not_know(few, many, is_fault):
    def look(figure, copies):
        known = {
            ("stays", group, "nights"): [Decimal(nights) for nights in parts] * copies
            for group, parts in (("all", [2, 1, 3, 2, 9]), ("room=1", [2, 1, 3, 2]))
        }
        return Tally("Nights", Decimal(figure), Line(str(figure))), known

    assert (wrong_tally(*look(few, 1), *look(many, 3)) is not None) is is_fault


@pytest.mark.parametrize(
    ("kind", "name", "values", "count", "is_excused"),
    [
        ("select", "", {"10", "20"}, 7, True),
        ("select", "", {"10", "20"}, 14, False),
        ("select", "Year", {"2030", "2031"}, 7, False),
        ("text", "Go to page", {"1", "2"}, 7, True),
        ("text", "Discount", {"5", "10"}, 3, False),
    ],
)
def test_a_page_s_size_has_nothing_to_do_while_all_rows_fit(kind, name, values, count, is_excused):
    screen = table(["Name"], [[f"Row {number}"] for number in range(count)])
    assert fits_one_page(Widget(1, kind, name=name), values, screen) is is_excused


@pytest.mark.parametrize(
    ("label", "least", "is_excused"), [("In stock only", 4, True), ("In stock only", 0, False), ("On sale", 4, False)]
)
def test_a_box_for_what_is_in_stock_has_nothing_to_hide_while_all_is(label, least, is_excused):
    assert passes_every_row(label, table(["Name", "Stock"], [["Jug", least], ["Pot", 7]]), NO_DATABASE) is is_excused


@pytest.mark.parametrize(("last", "is_sorted"), [("Total", True), ("合计", True), ("August", False)])
def test_a_row_of_totals_stays_last_in_any_order(last, is_sorted):
    report = listing_of(table(["Month", "Revenue"], [["May", 30], ["July", 20], ["June", 10], [last, 60]]))
    assert sort_key(report, "Revenue", NO_DATABASE).runs("descending") is is_sorted


@pytest.mark.parametrize(
    ("widgets", "status", "denied"),
    [
        ([Widget(1, "text", name="Site name")], 200, False),
        ([Widget(1, "text", name="Search")], 403, True),
        ([Widget(1, "button", name="Request access")], 200, True),
    ],
)
def test_a_hint_beside_a_working_form_is_no_denial(widgets, status, denied):
    screen = Screen(lines=[Line("仅管理员可修改")], widgets=widgets)
    call = Exchange("GET", "http://shop/api/settings", "fetch", status=status)
    assert is_denied(Observation(None, Screen(), screen, screen, [call])) == denied


@pytest.mark.parametrize(
    ("kind", "sent", "is_fault"),
    [
        ("literal_error", "", True),
        ("enum", '{"status": "complete"}', True),
        ("enum", '{"status": ""}', False),
        ("enum", '{"done": true, "colour": "Bigogus"}', False),
        ("value_error", "", False),
    ],
)
def test_a_request_that_the_server_cannot_read_is_no_business_rule(kind, sent, is_fault):
    answer = f'{{"detail": [{{"type": "{kind}", "msg": "This step is not allowed"}}]}}'
    call = Exchange("POST", "http://app/api/repairs/1/complete", sent=sent, status=422, answer=answer)
    screen = Screen(lines=[Line("This step is not allowed")])
    seen = Observation(Widget(1, "button", name="Finish"), screen, screen, screen, [call])
    assert bool(crash(seen)) == is_fault
