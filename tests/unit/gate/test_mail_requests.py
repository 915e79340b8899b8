"""A form that only asks for a mail has nothing to store."""

import pytest

from ciharness.browser.snapshot import Exchange, Widget
from ciharness.browser.values import Input
from ciharness.gate.rules.save_outcome import asks_for_a_mail


@pytest.mark.parametrize(
    ("path", "values", "asks"),
    [
        ("/api/password-recovery/a%40example.com", ["a@example.com"], True),
        ("/auth/forgotPassword", ["a@example.com"], True),
        ("/api/subscribers", ["a@example.com"], False),
        ("/api/presets", ["a@example.com"], False),
        ("/api/recovery-plans", ["Plan", "a@example.com"], False),
    ],
)
def test_it_is_known_by_its_request_and_its_one_address(path, values, asks):
    typed = [Input(Widget(1, "text"), value, "text") for value in values]
    assert asks_for_a_mail([Exchange("POST", f"http://127.0.0.1{path}")], typed) == asks
