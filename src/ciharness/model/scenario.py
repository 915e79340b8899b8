"""A scenario file: criteria of the requirement, as steps that code can run.

A value may hold `$(name)` for one that was remembered, `$(fresh)` or `$(fresh2)` for a word that the app has never
seen, and `$(today)` or `$(today+3)` for a date.
"""

import hashlib
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal

from pydantic import ConfigDict, Field, RootModel, StringConstraints

from ciharness.model.record import FeatureId, Record

NOBODY = "nobody"
"""The account of a visitor who has not logged in."""
WHOLE_ANSWER = "."

StepText = Annotated[str, StringConstraints(pattern=r"\S", max_length=2000)]
Texts = StepText | Annotated[list[StepText], Field(min_length=1)]
HttpStatus = Annotated[str, StringConstraints(pattern=r"^[1-5](\d\d|xx)$")]
AppPath = Annotated[str, StringConstraints(pattern=r"^(/([^/\\]|$)|#)", max_length=2000)]


class _Part(Record):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True, coerce_numbers_to_str=True)


class Press(_Part):
    name: StepText
    row: Texts | None = None
    """What the row or card that holds the control shows."""
    confirm: bool = True
    """The answer if the app asks whether the user is sure."""
    answer: str | None = None
    """What to type if the browser's own prompt opens."""


class Upload(_Part):
    field: StepText
    """The label of the file field, or the name of the button that opens the chooser."""
    name: StepText
    text: str | None = None
    """The file's content. Without it the file is a small PNG picture."""


class RowPattern(_Part):
    with_: Texts = Field(alias="with")


class ExpectedRow(RowPattern):
    has: dict[StepText, str] = {}
    """A column's heading, or a card's label, and its exact value."""


class ApiRequest(_Part):
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    path: AppPath
    body: Any = None
    """Sent as JSON."""
    as_: StepText | None = Field(default=None, alias="as")
    """Who sends this one request."""


class ItemPattern(_Part):
    in_: StepText = Field(default=WHOLE_ANSWER, alias="in")
    """Where the answer holds the list, as `data.items`."""
    with_: dict[str, Any] = Field(alias="with", min_length=1)


class ExpectedItem(ItemPattern):
    has: dict[str, Any] = {}


class ExpectedCount(_Part):
    rows: Texts | None = None
    """Counts the rows or cards that show this. With neither `rows` nor `items`, the rows of the page's one table."""
    items: StepText | None = None
    """Counts the list at this place in the answer. `.` is the answer itself."""
    is_: int = Field(alias="is", ge=0)


class ExpectedDownload(_Part):
    name: StepText | None = None
    """How the file's name ends."""
    has: list[StepText] = []
    lacks: list[StepText] = []


class PageValue(_Part):
    label: StepText
    """A column's heading, or the label beside the value."""
    row: Texts | None = None


class Step(_Part):
    """Exactly one key is given."""

    SYNONYMS: ClassVar[dict[str, str]] = {
        **dict.fromkeys(("click", "tap", "submit"), "press"),
        **dict.fromkeys(("type", "enter", "select", "choose", "check", "set"), "fill"),
        **dict.fromkeys(("goto", "go", "visit", "navigate"), "open"),
        **dict.fromkeys(("login", "log_in", "login_as", "user"), "as"),
        **dict.fromkeys(("get", "post", "put", "patch", "delete", "api"), "request"),
        **dict.fromkeys(("see", "assert", "expect"), "expect_text"),
        "refresh": "reload",
        "expect_url": "expect_path",
        "expect_error": "expect_refused",
    }
    """Other tools' words for the steps, so that an error can name the right one."""

    as_: StepText | None = Field(default=None, alias="as")
    """An account of the app file, or `nobody`. Until then, the first account."""
    open: AppPath | None = None
    reload: Literal[True] | None = None
    press: StepText | Press | None = None
    fill: Annotated[dict[StepText, str | list[str]], Field(min_length=1)] | None = None
    upload: Upload | None = None
    request: ApiRequest | None = None
    together: Annotated[list[ApiRequest], Field(min_length=2, max_length=10)] | None = None
    """Requests that are sent at the same moment."""
    remember: Annotated[dict[str, StepText | PageValue], Field(min_length=1)] | None = None
    """Names a value at a place in the last answer, or on the page."""
    expect_text: StepText | None = None
    expect_no_text: StepText | None = None
    expect_row: ExpectedRow | None = None
    expect_no_row: RowPattern | None = None
    expect_order: Annotated[list[StepText], Field(min_length=2)] | None = None
    expect_value: Annotated[dict[StepText, str], Field(min_length=1)] | None = None
    """What a field holds, or what stands beside a label."""
    expect_count: ExpectedCount | None = None
    expect_path: AppPath | None = None
    expect_no_control: StepText | Press | None = None
    """It is absent or disabled."""
    expect_download: ExpectedDownload | None = None
    expect_no_error: Literal[True] | None = None
    """No page has thrown an exception or got a 5xx so far."""
    expect_refused: Literal[True] | None = None
    expect_status: HttpStatus | Annotated[list[HttpStatus], Field(min_length=1)] | None = None
    """As `201` or `4xx`. After one request a list is a choice. After `together` it has one for each, in any order."""
    expect_answer: Annotated[dict[str, Any], Field(min_length=1)] | None = None
    """Places in the last answer, as `lines.0.total`, and their values."""
    expect_item: ExpectedItem | None = None
    expect_no_item: ItemPattern | None = None

    @property
    def kinds(self) -> list[str]:
        """The keys that are given, as a file spells them."""
        return [name.removesuffix("_") for name, value in self if value is not None]

    @property
    def kind(self) -> str:
        return self.kinds[0]

    @property
    def is_expectation(self) -> bool:
        return self.kind.startswith("expect_")

    @property
    def requests(self) -> list[ApiRequest]:
        return [self.request] if self.request else self.together or []

    @property
    def reads_answer(self) -> bool:
        if self.remember:
            return any(isinstance(source, str) for source in self.remember.values())
        if self.expect_count:
            return self.expect_count.items is not None
        return self.kind in ("expect_status", "expect_answer", "expect_item", "expect_no_item")

    @property
    def needs_page(self) -> bool:
        if self.remember:
            return any(isinstance(source, PageValue) for source in self.remember.values())
        return not (self.reads_answer or self.kind in ("as", "request", "together", "expect_refused"))


class Scenario(_Part):
    id: FeatureId
    feature: FeatureId
    covers: StepText
    """The criterion that it proves."""
    steps: list[Step] = Field(min_length=1, max_length=200)

    @property
    def api_only(self) -> bool:
        return not any(step.needs_page for step in self.steps)

    @property
    def expects_refusal(self) -> bool:
        statuses = [step.expect_status for step in self.steps if step.expect_status]
        codes = [code for status in statuses for code in ([status] if isinstance(status, str) else status)]
        return any(step.expect_refused for step in self.steps) or any(code >= "4" for code in codes)


class ScenarioFile(RootModel[list[Scenario]]):
    pass


def digest(scenarios: Iterable[Scenario]) -> str:
    """The same for the same scenarios, however their files are laid out."""
    texts = sorted(scenario.model_dump_json(exclude_defaults=True) for scenario in scenarios)
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()
