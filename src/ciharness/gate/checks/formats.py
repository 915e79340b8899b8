"""Recognises a stored value as pages format it: money, shares, dates, shortened or masked text."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal

FIGURE = re.compile(r"(?<![\d.])(\d{1,3}(?:[, \u202f]\d{3})+|\d+)(?: ?[.,](\d+))?(?: ?([%万kK]))?")
DIGITS = re.compile(r"(?<![\d.])(\d+)(?:\.(\d+))?()")
SHORTENED = re.compile(r"(\S{3,}?) ?(?:…|\.\.\.)")
MASKED = re.compile(r"(\w*)\*{2,}([\w@.]*)")
RELATIVE = re.compile(r"\bago\b|\bin \d+ |today|yesterday|just now|[天月年时钟周][前后]|刚刚|[今昨明]天", re.IGNORECASE)
UNITS = {"万": Decimal(10_000), "k": Decimal(1000), "K": Decimal(1000), "%": Decimal("0.01")}
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def shows_number(text: str, value: Decimal, *, cents: bool = False) -> bool:
    wanted = [abs(value), *([abs(value) / 100] if cents else [])]
    for whole, fraction, unit in FIGURE.findall(text) + DIGITS.findall(text):
        figure = Decimal(f"{re.sub(r'[^0-9]', '', whole)}.{fraction or 0}")
        for scale in {Decimal(1), UNITS.get(unit, Decimal(1))}:
            last_place = Decimal(1).scaleb(-len(fraction)) * scale
            if any(abs(figure * scale - number) < last_place for number in wanted):
                return True
    return False


def _shows_day(text: str, day: date) -> bool:
    year, month, number = day.year, day.month, day.day
    name = rf"{MONTHS[month - 1]}[a-z]*\.?"
    forms = (
        rf"(?:{year}|{year % 100:02}) ?[-/.年] ?0?{month} ?[-/.月] ?0?{number}",
        rf"{year}{month:02}{number:02}",
        rf"(?<![-/.年])0?{month} ?[-/月] ?0?{number}(?![-/]\d)",
        rf"(?:0?{month}[-/.]0?{number}|0?{number}[-/.]0?{month})[-/.](?:{year}|{year % 100:02})",
        rf"{name} 0?{number}|0?{number}(?:st|nd|rd|th)?[ -]{name}",
    )
    return any(re.search(rf"(?<!\d)(?:{form})(?!\d)", text, re.IGNORECASE) for form in forms)


def _shows_moment(text: str, value: date) -> bool:
    if not isinstance(value, datetime):
        return _shows_day(text, value)
    # The page's time zone is not the database's, but the minutes are the same in nearly all.
    near = (value.date() + timedelta(days=shift) for shift in (-1, 1))
    minutes = re.search(rf"\d:{value.minute:02}\b", text)
    return _shows_day(text, value.date()) or (bool(minutes) and any(_shows_day(text, day) for day in near))


def _shows_text(text: str, value: str) -> bool:
    wanted, seen = " ".join(value.lower().split()), text.lower()
    if wanted in seen:
        return True
    digits = re.sub(r"\D", "", wanted)
    return (
        (len(digits) >= 7 and digits in re.sub(r"[ ()+-]", "", seen))
        or any(wanted.startswith(start[at:]) for start in SHORTENED.findall(seen) for at in range(len(start) - 2))
        or any(
            len(start + end) >= 3 and wanted.startswith(start) and wanted.endswith(end)
            for start, end in MASKED.findall(seen)
        )
    )


def shows(text: str, value: object, *, cents: bool = False) -> bool:
    if isinstance(value, date):
        return _shows_moment(text, value) or bool(RELATIVE.search(text))
    if isinstance(value, time):
        return any(f"{hour}:{value.minute:02}" in text for hour in (value.hour, value.hour % 12 or 12))
    if isinstance(value, int | float | Decimal):
        return shows_number(text, Decimal(str(value)), cents=cents)
    if re.fullmatch(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?)?", str(value)):
        parse = date.fromisoformat if len(str(value)) == 10 else datetime.fromisoformat
        return _shows_text(text, str(value)) or shows(text, parse(str(value)))
    return _shows_text(text, str(value))
