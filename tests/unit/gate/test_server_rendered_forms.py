from ciharness.browser.effects import standing_complaint
from ciharness.browser.snapshot import Exchange, Line, Observation, Screen, Widget
from ciharness.browser.values import ISO_DAY, ValueRequest, entry_for
from ciharness.database.schema import Column
from ciharness.gate.checks.faults import request_fault


def test_a_text_field_that_is_stored_as_a_date_gets_one():
    request = ValueRequest(Widget(1, "text", "input", "Due back"), serial=1, column=Column("due_back", "date", "date"))
    assert ISO_DAY.fullmatch(entry_for(request).value)


def test_red_words_are_a_complaint_in_a_forms_row_and_a_status_in_any_other():
    lines = [Line("Overdue", row=1, alarm=True), Line("Enter a valid date.", row=2, alarm=True)]
    assert standing_complaint(Screen(lines=lines, widgets=[Widget(5, "text", form=9, row=2)])) == "Enter a valid date."
    assert standing_complaint(Screen(lines=lines)) == ""


def test_an_error_page_is_quoted_by_its_words():
    page = "<!doctype html><style>p { color: red }</style><nav>Home</nav><h1>Oops</h1><p>No &lt;owner&gt;</p>"
    failed = Exchange("GET", "http://shop/oops", "document", status=500, answer=page)
    fault = request_fault(Observation(None, Screen(), Screen(), Screen(), [failed]))
    assert fault.actual == "GET /oops answered 500 Oops No <owner>"
