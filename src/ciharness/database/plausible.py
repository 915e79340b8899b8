"""Plausible values by name, for the columns that are seeded and for the fields that are filled in."""

import re
from collections.abc import Callable

from ciharness.database.column_names import snake

Writer = Callable[[str, int], str]
"""Makes a value from a word in lower case and a number, either of which tells it from all others."""


def _isbn(_: str, number: int) -> str:
    digits = f"978{number % 10**9:09}"
    return digits + str(-sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits)) % 10)


def _citizen_id(_: str, number: int) -> str:
    body = f"11010119900307{number % 1000:03}"
    return body + "10X98765432"[sum(int(digit) * 2 ** (17 - at) for at, digit in enumerate(body)) % 11]


def _one_of(*choices: str) -> Writer:
    return lambda _, number: choices[number % len(choices)]


def _name(english: str, chinese: str = "(?!)") -> re.Pattern[str]:
    """An English name ends in its subject. A Chinese one has no spaces to tell its words by."""
    return re.compile(rf"(?:^|_)(?:{english})$|{chinese}")


_PHONE = _name(r"(tele)?phone(_?(number|no))?|mobile|tel|fax", "手机|电话|联系方式")
_TEXTS: list[tuple[re.Pattern[str], Writer]] = [
    (_name(r"currency(_code)?", "币种$"), _one_of("USD", "EUR", "CNY", "GBP", "JPY", "CHF")),
    (_name(r"locale|lang|language_code", "语言代码$"), _one_of("en", "zh", "de", "fr", "es", "ja")),
    (_name(r"country_code", "国家代码$"), _one_of("US", "CN", "DE", "FR", "ES", "JP")),
    (_name(r"time_?zone|tz", "时区$"), _one_of("UTC", "Asia/Shanghai", "Europe/Paris", "America/Chicago")),
    (_name(r"e_?mail(_address)?", "邮箱|邮件"), lambda word, _: f"{word}@example.com"),
    (_PHONE, lambda _, n: f"139{n % 10**8:08}"),
    (_name(r"url|uri|link|website|homepage", "网址|链接|主页"), lambda word, _: f"https://example.com/{word}"),
    (_name(r"colou?r", "颜色$"), lambda _, n: f"#{n % 16**6:06x}"),
    (_name(r"ip(_addr(ess)?)?", "ip_?地址"), lambda _, n: f"192.0.2.{n % 150 + 100}"),
    (_name(r"zip(_?code)?|post(al)?_?code"), lambda _, n: str(n % 90_000 + 10_000)),
    (re.compile("邮编|邮政编码"), lambda _, n: str(n % 900_000 + 100_000)),
    (_name(r"id_card(_(no|number))?", "身份证"), _citizen_id),
    (_name(r"isbn", "书号"), _isbn),
    (_name(r"slug|user_?name|account|login|handle", "用户名|账号|帐号"), lambda word, _: word),
    (_name(r"code|sku|no|number|serial|ref|reference", "编[号码]|代码|单号|[工学货]号"), lambda word, _: word.upper()),
]
_RANGES = [
    (_name(r"rating|stars|priority|level", "评分|星级|等级|优先级"), (1, 5)),
    (_name(r"age", "年龄"), (21, 69)),
    (_name(r"lat|latitude", "纬度"), (21, 59)),
    (_name(r"lng|lon|longitude", "经度"), (61, 129)),
    (_name(r"month", "月份"), (1, 12)),
    (_name(r"day|hour"), (1, 23)),
    (_name(r"weekday|day_of_week", "星期"), (1, 6)),
]


def plausible_text(name: str, word: str, number: int) -> str | None:
    """None where the name asks for no particular form."""
    name = snake(name)
    return next((write(word, number) for pattern, write in _TEXTS if pattern.search(name)), None)


def is_phone(name: str) -> bool:
    return bool(_PHONE.search(snake(name)))


def phone_like(model: str, number: int) -> str:
    """The model with other last digits. Each country has its own form, and an app checks for that of its users."""
    digits = iter(f"{number % 10**6:06}")
    return re.sub(r"\d(?=(?:\D*\d){0,5}\D*$)", lambda _: next(digits), model)


def plausible_range(name: str) -> tuple[int, int] | None:
    """The numbers that make sense under this name, where few do."""
    return next((span for pattern, span in _RANGES if pattern.search(snake(name))), None)
