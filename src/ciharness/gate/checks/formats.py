"""Recognises a stored value as pages format it: money, shares, dates, shortened or masked text."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal

FIGURE = re.compile(r"(?<![\d.])(\d{1,3}(?:[, \u202f]\d{3})+|\d+)(?: ?[.,](\d+))?(?: ?([%万kK]))?")
DIGITS = re.compile(r"(?<![\d.])(\d+)(?:\.(\d+))?()")
SHORTENED = re.compile(r"(\S{3,}?) ?(?:…|\.\.\.)")
MASKED = re.compile(r"(\w*)\*{2,}([\w@.]*)")
RELATIVE = re.compile(
    r"(\d+|\ban?|few|几) ?个?(sec|min|h|d|w|mo|y|秒|分|小时|天|周|月|年)[a-z钟]* ?(?:ago|left|overdue|[前后内])"
    r"|\bin (?:about )?(\d+|an?) ?(sec|min|h|d|w|mo|y)|(today|just now|刚刚|今天)|(yesterday|tomorrow|[昨明前后]天)"
    r"|(?:last|next) (week|month|year)",
    re.IGNORECASE,
)
DAYS_IN = {
    "d": 1,
    "天": 1,
    "w": 7,
    "周": 7,
    "week": 7,
    "mo": 30,
    "月": 30,
    "month": 30,
    "y": 365,
    "年": 365,
    "year": 365,
}
LONE_FIGURE = re.compile(r"([-−])?[^\d-]{0,4}([-−])?(\d+(?:,\d{3})*(?:\.\d+)?)\D{0,8}")
UNITS = {"万": Decimal(10_000), "k": Decimal(1000), "K": Decimal(1000), "%": Decimal("0.01")}
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def shows_number(text: str, value: Decimal, *, cents: bool = False) -> bool:
    wanted = [abs(value), *([abs(value) / 100] if cents else [])]
    for whole, fraction, unit in FIGURE.findall(text) + DIGITS.findall(text):
        figure = Decimal(f"{re.sub(r'[^0-9]', '', whole)}.{fraction or 0}")
        for scale in {Decimal(1), UNITS.get(unit, Decimal(1))}:
            last_place = Decimal(1).scaleb(-len(fraction)) * scale
            # “1” is not 1.13: what is rounded keeps two digits, and its unit if it has one.
            is_telling = len(figure.as_tuple().digits) - (not fraction) > 1 or scale > 1
            misses = (abs(figure * scale - number) for number in wanted)
            if any(miss == 0 or (is_telling and miss < last_place) for miss in misses):
                return True
    return False


def figure_of(text: str) -> Decimal | None:
    """The number that a cell consists of, apart from its unit."""
    match = LONE_FIGURE.fullmatch(text.strip())
    return Decimal(match[3].replace(",", "")) * (-1 if match[1] or match[2] else 1) if match else None


def days_in(text: str) -> list[date]:
    """The first whole date in a text, read with the month first and with the day first."""
    names = "|".join(MONTHS)
    if match := re.search(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)", text):
        readings = [(match[1], match[2], match[3])]
    elif match := re.search(r"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.](\d{4})", text):
        readings = [(match[3], match[1], match[2]), (match[3], match[2], match[1])]
    elif match := re.search(rf"(?:(\d\d?) )?({names})[a-z]*\.? (?:(\d\d?)\w*,? )?(\d{{4}})", text.lower()):
        readings = [(match[4], str(MONTHS.index(match[2]) + 1), match[3] or match[1] or "1")]
    else:
        return []
    days = []
    for reading in readings:
        with suppress(ValueError):
            days.append(date(*map(int, reading)))
    return days


def _shows_distance(text: str, value: date) -> bool:
    """“3 days ago” stands for a date of about then, and for no other. The page's zone may differ by a day."""
    away = abs((date(value.year, value.month, value.day) - date.today()).days)
    for count, unit, count_ahead, unit_ahead, today, beside, period in RELATIVE.findall(text):
        size = DAYS_IN.get((unit or unit_ahead or period).lower(), 0)
        times = int(number) if (number := count or count_ahead).isdecimal() else 1
        said = 0 if today else 1 if beside else size * times
        if abs(away - said) <= max(size, 1) + (bool(unit or unit_ahead) and not size):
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
    if isinstance(value, bool):
        return False  # A tick, or any word at all.
    if isinstance(value, date):
        return _shows_moment(text, value) or _shows_distance(text, value)
    if isinstance(value, time):
        return any(f"{hour}:{value.minute:02}" in text for hour in (value.hour, value.hour % 12 or 12))
    if isinstance(value, int | float | Decimal):
        return shows_number(text, Decimal(str(value)), cents=cents)
    if re.fullmatch(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?)?", str(value)):
        parse = date.fromisoformat if len(str(value)) == 10 else datetime.fromisoformat
        with suppress(ValueError):  # It may only look like a date.
            return _shows_text(text, str(value)) or shows(text, parse(str(value)))
    return _shows_text(text, str(value))
