import jsonschema
from pydantic import Field

from ciharness.agents.schemas import for_claude, for_codex
from ciharness.model.record import Record
from tests.support.agent_calls import APPROVAL, Review
from tests.support.model_server import strict_faults


def test_the_strict_form_keeps_the_rules_and_the_original_is_untouched():
    schema = Review.model_json_schema()
    strict = for_codex(schema)
    assert strict_faults(schema)
    assert strict_faults(strict) == []
    assert schema == Review.model_json_schema()
    accepts = jsonschema.Draft202012Validator(strict).is_valid
    assert accepts(APPROVAL)
    assert not accepts({**APPROVAL, "main": {"file": "a", "line": 0}})
    # Null in an optional field would not fit the original.
    assert not accepts({**APPROVAL, "others": None})


def test_a_rule_that_cannot_be_sent_is_told_in_words():
    class Named(Record):
        name: str = Field(default="订单", max_length=9, description="Its name.")

    schema = Named.model_json_schema()
    assert for_codex(schema)["properties"]["name"]["description"] == 'Its name. (default: "订单") (maxLength: 9)'
    assert for_claude(schema)["properties"]["name"]["maxLength"] == 9
    assert "required" not in for_claude(schema)
