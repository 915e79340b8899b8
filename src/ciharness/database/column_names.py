"""What a column's name says of its contents."""

import re

from ciharness.database.schema import Column, Kind


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|_)(?:{pattern})$")


HIDING_FLAG = re.compile(
    r"(is_)?(soft_)?(del|delete|deleted|removed|archived|trashed|discarded|hidden|disabled|locked|banned|revoked)(_flag)?"
)
SHOWING_FLAG = re.compile(r"(is_)?(active|enabled?|visible|valid|published)(_flag)?")
HIDING_STAMP = re.compile(
    r"(deleted?|removed|archived|trashed|discarded|disabled|locked|banned|revoked)_(at|on|time|date|until|by|by_id)"
)
MILESTONE = re.compile(
    r"(returned|completed|finished|closed|resolved|paid|shipped|cancell?ed|approved|read|done)_(at|on|time|date)"
)
ACCESS_TABLE = re.compile(r"role|permission|authorit|privilege")
USERS_TABLE = re.compile(r"user|account|member|employee|staff")
TENANT = re.compile(r"(tenant|org|organi[sz]ation|company|workspace|team)(_id)?")
LOGIN = _words("username|user_name|login|login_name|account|email|name|phone|mobile")
PASSWORD = re.compile(r"pass(word|wd|_?hash)|pwd")
MONEY = _words("price|amount|total|subtotal|cost|fee|balance|salary|budget|revenue|income|tax")
LIST = re.compile(r"^(?!.*(settings|pref|details|attr|prop|param|extras|headers|specs|address)).*(s|_list)(_json)?$")
BIRTH = re.compile(r"birth|(^|_)dob$|^born")
EXPIRY = re.compile(r"expir|valid_(until|to)")
ENDING = re.compile(r"expir|(^|_)(end|ends|until|to|deadline)(_|$)")
MINOR_UNIT = _words("cents|fen|minor")
POSITION = re.compile(
    r"(^|_)(position|pos|sort\w*|order|ordinal|ordering|rank|seq|sequence|index|idx|lft|rgt)$|^(sort|order_num)"
)
EXCLUSIVE = re.compile(r"default|primary|current|main|pinned|featured|selected|cover|latest|(^|_)top$")
"""A mark that one row holds at a time."""
STAMP = re.compile(
    r"(last_)?(created?|updated?|modif(y|ied)|inserted|edited|changed)(_?(at|on|time|date|by|by_id))?"
    r"|gmt_\w+|timestamp|(lock_|row_)?version|last_(login|seen|active|used)\w*|updater|creator"
)
"""What any write may set."""
LOG_TABLE = re.compile(
    r"audit|(^|_)(logs?|history|histories|activity_feed|outbox|notifications?|sessions?|revisions?)$"
)

_STATUS = _words("status|state|stage|phase")
_CODE = _words("role|type|kind|priority|level|severity|gender|sex|method|mode|visibility")
_STARS = _words("rating|stars")
_NOT_SHOWN = re.compile(r"url|link|image|avatar|photo|picture|cover|icon|logo|colou?r|password|hash|token|secret")
_FLAG = re.compile(r"(is|has|can)_\w+|done|completed|finished|paid|verified|pinned|starred|featured|favou?rite")
_MOMENT = re.compile(r"\w+_at|timestamp|(created?|updated?|modif(y|ied))(_?time)?|gmt_\w+|last_(login|seen)")
_TEXT_KINDS: list[tuple[re.Pattern[str], Kind, int]] = [
    (re.compile(rf"^(?:{_MOMENT.pattern})$"), "datetime", 19),
    (_words("time|datetime"), "datetime", 19),
    (_words(r"date|date_of_\w+|\w+ed_on|due_on|due|deadline|birthday|dob"), "date", 10),
    (_words("uuid|guid"), "uuid", 36),
    (_words("json"), "json", 2),
    (MONEY, "decimal", 8),
]


def snake(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[ -]", "_", name).lower()


def is_status(name: str) -> bool:
    """Whether a column holds the step that its row has reached."""
    return bool(_STATUS.search(snake(name)))


def is_coded(column: Column) -> bool:
    """Whether a column holds one of a few codes, such as a status or a type."""
    return bool(column.allowed) or is_status(column.name) or bool(_CODE.search(snake(column.name)))


def is_translated(column: Column) -> bool:
    """Whether a page may show something else altogether for the value: a label, a picture, a tick."""
    numbered = column.kind == "integer" and (is_coded(column) or bool(_STARS.search(snake(column.name))))
    opaque = column.kind in ("boolean", "json", "binary", "other") or bool(_NOT_SHOWN.search(column.name.lower()))
    return bool(column.allowed) or numbered or opaque


def meaning(column: Column) -> Kind:
    """SQLite has no type for dates, money or flags, and apps that began on it keep its habits elsewhere."""
    name = snake(column.name)
    if column.stored == "integer" and not column.primary_key:
        flag = any(pattern.fullmatch(name) for pattern in (_FLAG, HIDING_FLAG, SHOWING_FLAG))
        if flag and set(column.allowed) <= {0, 1}:
            return "boolean"
        return "datetime" if _MOMENT.fullmatch(name) and not column.allowed else "integer"
    if column.stored == "text" and not column.allowed:
        if (column.default or "").strip("(").startswith(("'[]'", "'{}'")):
            return "json"
        if _words("time").search(name) and (column.length or 19) in range(5, 19):
            return "time"
        fitting = (
            kind for pattern, kind, room in _TEXT_KINDS if pattern.search(name) and (column.length or 99) >= room
        )
        return next(fitting, "text")
    return column.stored
