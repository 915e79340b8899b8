"""Made-up values that an app is likely to accept, each of which can be found again in a request or a database."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from ciharness.browser.snapshot import Widget
from ciharness.browser.words import HEADINGS, hints, spaced, words
from ciharness.database.plausible import is_phone, phone_like, plausible_range, plausible_text
from ciharness.database.schema import Column

Trace = Literal["text", "number", "date", "choice", "flag", "none"]
"""How a value is looked for. A password or a file is not."""

SECRET = words("密码|验证码|口令", "password|passwd|pwd|captcha|otp|secret|token|pin")
OLD_SECRET = words("[原旧]密码|当前密码", "old|current")
COUNT = words(
    "数量|人数|件数|天数|时长|次数|评分|等级|星级|排序", "quantity|qty|count|days|hours|rating|priority|level|sort"
)
AMOUNT = words(
    "金额|价格|单价|售价|进价|库存|费用|工资|年龄|分数|成绩|重量|预算|容量|面积|积分|额度",
    "amount|price|total|stock|cost|fee|salary|age|score|weight|budget|capacity|points",
)
MONEY = words("金额|价格|单价|售价|进价|费用", "amount|price|cost|fee")
YEAR = words("年份|年度", "year")
DAY = words("日期|生日|yyyy-mm-dd", "date|birthday")
PAST = words("出生|生日", "birth|birthday|born|dob")
EXAMPLE = re.compile(r"(?:例如|如|e\.g\.|example)[:：,\s]*([\w@.+-]+)", re.IGNORECASE)
NUMBER = re.compile(r"-?\d+(\.\d+)?")
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
TEN_DIGIT_PHONE = "2125550100"
MADE_UP = re.compile(r"zq\d{3}[a-z]j", re.IGNORECASE)


@dataclass(frozen=True)
class Input:
    """What one field was given."""

    widget: Widget
    value: str
    trace: Trace
    label: str = ""
    """What the user sees of a choice."""


@dataclass(frozen=True)
class ValueRequest:
    """All that decides a field's value."""

    widget: Widget
    serial: int
    """Never the same twice in a run."""
    position: int = 0
    """Among the form's fields of its kind, so that an end comes after its start."""
    value_set: int = 0
    """How often the form was refused already. Each attempt tries another style."""
    column: Column | None = None
    known: Sequence[str] = ()
    """Values that the column is sure to take."""
    password: str = ""
    repeat: int = 0
    """How often the form was saved already. Each save gets other numbers, days and choices."""


def column_for(widget: Widget, columns: Mapping[str, Column]) -> Column | None:
    """The column that a field is named after. `columns` is keyed by spaced name."""
    for identifier in (widget.field, widget.id, widget.testid, widget.name):
        parts = [part for part in spaced(identifier).split() if part not in ("input", "select", "field")]
        for start in range(len(parts)):
            if column := columns.get(" ".join(parts[start:])):
                return column
    label = re.sub(r"^请(?:输入|选择)|[(（].*|[\s*:：]", "", widget.name or widget.placeholder)
    found = [columns[name] for name, labels in HEADINGS.items() if name in columns and label in labels.split()]
    return found[0] if len(found) == 1 else None


def token(serial: int) -> str:
    return f"Zq{serial % 900 + 100}{'kmnprstvwx'[serial // 900 % 10]}j"


def _limit(widget: Widget, name: str, default: float) -> float:
    value = widget.limits.get(name, "")
    return float(value) if NUMBER.fullmatch(value) else default


def _fraction(wish: ValueRequest, whole: int) -> float:
    """Cents, where the field and its column are meant to take them."""
    widget, column = wish.widget, wish.column
    step = widget.limits.get("step", "")
    is_fine = step == "any" or 0 < _limit(widget, "step", 1) < 1
    is_free = widget.type != "number" or "input-number" in widget.classes
    is_decimal = column.kind == "decimal" if column else bool(MONEY.search(hints(widget)))
    if not (is_fine or (is_free and is_decimal)) or (column and column.scale == 0):
        return 0
    if (size := _limit(widget, "step", 1)) < 1 and size > 0.01:
        return size
    if column and column.scale == 1:
        return 0.5
    # As a float, a hundred times such an amount lies just under the whole number, so cutting it off loses a cent.
    telling = (cents for cents in range(41, 100) if cents % 10 and int(float(f"{whole}.{cents}") * 100) % 100 != cents)
    return next(telling, 47) / 100


def _number(wish: ValueRequest) -> str:
    widget = wish.widget
    if YEAR.search(hints(widget)):
        return str(date.today().year - wish.value_set)
    small = COUNT.search(hints(widget))
    usual = 4 + 3 * wish.position - wish.repeat if small else 23 + 6 * wish.position + 14 * wish.repeat
    styles = (usual, 1 + wish.position + wish.repeat, 1 + wish.repeat)
    sensible = plausible_range(widget.field or widget.name)
    ceiling = max(sensible[1], _limit(widget, "min", 0)) if sensible else float("inf")
    low, high = _limit(widget, "min", float("-inf")), _limit(widget, "max", ceiling)
    if column := wish.column:
        low = low if column.minimum is None else max(low, math.ceil(column.minimum))
        high = high if column.maximum is None else min(high, math.floor(column.maximum))
    step = max(_limit(widget, "step", 1), 1 if high - low > 1 else 0.1)
    base = low if low > float("-inf") and step > 1 else 0
    number = min(max(base + styles[min(wish.value_set, 2)] * (step if step > 1 else 1), low), high)
    if NUMBER.fullmatch(widget.value) and float(widget.value) == number:
        number += step if number + step <= high else -step if number - step >= low else 0
    if wish.value_set == 0 and number % 1 == 0 and 0 <= number < min(high, 9999):
        number += _fraction(wish, int(number))
    return f"{number:g}" if abs(number) < 1e6 else str(int(number))


def _moment(wish: ValueRequest) -> str:
    widget = wish.widget
    start = -9000 if PAST.search(hints(widget)) else (3, 0, -20)[min(wish.value_set, 2)]
    day = date.today() + timedelta(days=start + (3 * wish.position + 7 * wish.repeat) * (wish.value_set != 1))
    if day.day == day.month and wish.value_set != 1:  # Exchanging the two would not show.
        day += timedelta(days=1)
    clock = f"{min(10 + wish.position, 23)}:{'30' if wish.value_set == 0 else '00'}"
    forms = {"time": clock, "month": f"{day:%Y-%m}", "week": f"{day:%G-W%V}", "datetime-local": f"{day}T{clock}"}
    value = forms.get(widget.type, str(day))
    if value == widget.value and widget.type == "month":
        value = f"{day.replace(day=1) - timedelta(days=1):%Y-%m}"
    return min(max(value, widget.limits.get("min", value)), widget.limits.get("max", value))


def _like(model: str, serial: int) -> str:
    """Another value of the same shape."""
    digits = iter(str(serial * 7919 + 10**12)[::-1] * 10)
    return re.sub(r"\d(?=\d{0,3}\D*$)", lambda _: next(digits), model) if re.search(r"\d", model) else f"{model}x"


def _names(widget: Widget) -> list[str]:
    """What a field is called, with and without the words that may follow its subject, as in “Email (optional)”."""
    names = []
    for text in (widget.name, widget.field, widget.id, widget.testid, widget.placeholder):
        parts = re.findall(r"\w+", spaced(text))
        names += ["_".join(parts[:end]) for end in range(len(parts), 0, -1)]
    return names


def _formatted(widget: Widget, serial: int) -> str | None:
    names = [widget.type, *_names(widget)]
    return next(filter(None, (plausible_text(name, token(serial).lower(), 5_710_000 + serial) for name in names)), None)


def _text(wish: ValueRequest, original: str) -> str:
    widget, serial = wish.widget, wish.serial
    hinted = [text] if (text := _formatted(widget, serial)) else []
    if wish.value_set and hints(widget).isascii() and any(map(is_phone, [widget.type, *_names(widget)])):
        hinted = [phone_like(TEN_DIGIT_PHONE, 710_000 + serial)]
    plain = f"{token(serial)} checked" if widget.tag == "textarea" else token(serial)
    example = EXAMPLE.search(widget.placeholder)
    model = original or (example[1] if example else "") or next(iter(wish.known), "")
    alike = [_like(model, serial)] if model else []
    others = [token(serial).upper(), *(str(serial * 7919 + 10**18)[-size:] for size in (6, 4, 8, 11)), "Zqkj", "测试"]
    options = [*hinted, plain, *alike] if wish.value_set == 0 else [*alike[: 2 - wish.value_set], *hinted, plain]
    shortest = int(_limit(widget, "minlength", 0))
    longest = int(_limit(widget, "maxlength", (wish.column and wish.column.length) or 200))
    sized = [option.ljust(shortest, "x")[-longest:] for option in options + others]
    return next((option for option in sized if _fits(option, widget.limits.get("pattern"))), sized[0])


def _fits(value: str, pattern: str | None) -> bool:
    try:
        return pattern is None or bool(re.fullmatch(pattern, value))
    except re.error:  # JavaScript's syntax is wider than Python's.
        return True


def _secret(widget: Widget) -> str:
    shortest, longest = int(_limit(widget, "minlength", 0)), int(_limit(widget, "maxlength", 200))
    sized = [option.ljust(shortest, "4")[:longest] for option in ("Zq7!check9X", "Zq7check9X", "739154", "7391")]
    return next((option for option in sized if _fits(option, widget.limits.get("pattern"))), sized[0])


def entry_for(wish: ValueRequest, original: str = "") -> Input:
    """A value for a field that is typed into. `original` is what it held when its form opened."""
    widget, column = wish.widget, wish.column
    about = hints(widget)
    if widget.type == "password" or SECRET.search(about):
        return Input(widget, (OLD_SECRET.search(about) and wish.password) or _secret(widget), "none")
    if widget.type == "color":
        return Input(widget, f"#3a7b{wish.serial % 90 + 10}", "text")
    if column and (column.allowed or column.foreign_key) and wish.known:
        return Input(widget, wish.known[wish.value_set % len(wish.known)], "choice")
    if widget.type in ("date", "datetime-local", "month", "week", "time"):
        return Input(widget, _moment(wish), "date")
    formatted = widget.tag == "textarea" or _formatted(widget, wish.serial) is not None
    counted = column.kind in ("integer", "decimal") if column else bool(COUNT.search(about) or AMOUNT.search(about))
    if widget.type in ("number", "range") or (not formatted and (counted or NUMBER.fullmatch(original))):
        return Input(widget, _number(wish), "number")
    is_dated = column is not None and column.kind in ("date", "datetime")
    if not formatted and (is_dated or ISO_DAY.fullmatch(original) or DAY.search(about)):
        return Input(widget, _moment(wish), "date")
    return Input(widget, _text(wish, original), "text")
