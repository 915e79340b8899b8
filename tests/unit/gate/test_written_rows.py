"""Which rows an action may change. Each harmless side effect stands beside the defect that it must not hide."""

import copy

import pytest

from ciharness.browser.snapshot import Widget
from ciharness.browser.values import Input
from ciharness.database.schema import Column
from ciharness.gate.checks.own_row import addressed_rows, own_rows
from ciharness.gate.checks.persistence import Write
from ciharness.gate.checks.removal import removals
from ciharness.gate.checks.written_rows import Intent, account_for, declined_changes

TYPED = "Zq101kj"
BLANK = {
    "done": False,
    "is_default": False,
    "deleted_at": None,
    "updated_at": 0,
    "parent_id": None,
    "likes": 3,
    "list_id": 1,
}
DATA = {
    "lists": [{"id": 1, "name": "Harbour", "tasks": 4}],
    "tasks": [
        {**BLANK, "id": n, "title": title, "owner": f"Owner{n}", "position": n, "is_default": n == 4}
        for n, title in enumerate(["Paint", "Varnish", "Splice", "Caulk"], 1)
    ],
    "notes": [{"id": n, "task_id": task, "body": f"Note{n}"} for n, task in enumerate([2, 2, 3], 1)],
    "audit_log": [],
}
LINKS = {"list_id": ("lists", "id"), "task_id": ("tasks", "id")}
SCHEMA = {
    table: {name: Column(name, "text", "text", primary_key=name == "id", foreign_key=LINKS.get(name)) for name in row}
    for table, row in {**{t: rows[0] for t, rows in DATA.items() if rows}, "audit_log": ["id", "action"]}.items()
}
ROW = "Varnish Owner2 Harbour Edit Delete"
ENTRY = Input(Widget(1, "text", value="Varnish"), TYPED, "text")


def drop(*keys, table="tasks"):
    return lambda data: data.update({table: [row for row in data[table] if row["id"] not in keys]})


def put(*keys, table="tasks", **cells):
    return lambda data: [row.update(cells) for row in data[table] if row["id"] in keys]


def add(**cells):
    def step(data):
        key = len(data["tasks"]) + 10
        data["tasks"].append({**BLANK, "id": key, "title": TYPED, "owner": "", "position": key, **cells})

    return step


def audit(data):
    data["audit_log"] += [{"id": n, "action": f"saved {TYPED}"} for n in (1, 2)]


def write_of(steps, before=DATA):
    after = copy.deepcopy(before)
    for step in steps:
        step(after)
    return Write(before, after, SCHEMA)


def judged(verb, steps, *, row=ROW, entries=(), several=False, before=DATA):
    account = account_for(write_of(steps, before), Intent(verb, own_rows(row, before, SCHEMA), row, several, entries))
    told = account.wrong or account.doubt
    return told and told.id.removeprefix("writes.rows.")


SIDE_EFFECTS = [[], [audit], [put(1, table="lists", tasks=3)], [put(3, 4, position=0, updated_at=1)]]


@pytest.mark.parametrize("beside", [*SIDE_EFFECTS, [drop(1, 2, table="notes")], [put(4, is_default=False)]])
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([drop(2)], None),
        ([put(2, deleted_at=1)], None),
        ([drop(1, 2, 3, 4)], "also_deleted"),
        ([drop(2, 3)], "also_deleted"),
        ([drop(1)], "other_deleted"),
        ([put(1, 2, deleted_at=1)], "also_deleted"),
        ([drop(2), drop(3, table="notes")], "also_deleted"),
        ([drop(2), put(1, 2, table="notes", task_id=None)], None),
        ([put(2, deleted_at=1), put(1, 2, 3, table="notes", task_id=None)], "unlinked"),
    ],
)
def test_a_delete(steps, expected, beside):
    assert judged("delete", steps + beside) == expected


@pytest.mark.parametrize("beside", SIDE_EFFECTS)
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([put(2, done=True)], None),
        ([put(2, is_default=True), put(4, is_default=False)], None),
        ([put(2, likes=1), put(3, likes=5)], "unexplained"),
        ([put(1, 2, 3, 4, done=True)], "also_changed"),
        ([put(2, 3, likes=4)], "also_changed"),
        ([put(1, done=True)], "other_changed"),
        ([put(2, done=True), drop(1)], "also_deleted"),
        ([add(), add()], "twice"),
    ],
)
def test_a_button_in_a_row(steps, expected, beside):
    assert judged("any", steps + beside) == expected


@pytest.mark.parametrize("beside", SIDE_EFFECTS)
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([put(2, title=TYPED)], None),
        ([put(1, title=TYPED)], "other_changed"),
        ([put(1, 2, 3, 4, title=TYPED)], "also_changed"),
        ([add()], "copied"),
        ([put(2, title=TYPED, owner=None)], "wiped"),
    ],
)
def test_an_edit(steps, expected, beside):
    assert judged("edit", steps + beside, entries=[ENTRY]) == expected


@pytest.mark.parametrize("beside", SIDE_EFFECTS)
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([add()], None),
        ([add(is_default=True), put(4, is_default=False)], None),
        ([add(owner="Ann"), add(owner="Bo")], None),
        ([add(), add(updated_at=1)], "twice"),
        ([put(4, title=TYPED)], "overwritten"),
        ([add(), drop(1)], "also_deleted"),
    ],
)
def test_an_add(steps, expected, beside):
    assert judged("add", steps + beside, row="", entries=[ENTRY]) == expected


def test_a_form_that_picks_its_row_may_replace_what_it_holds():
    pick = Input(Widget(2, "select"), "o4", "choice", "Owner4")
    assert judged("add", [put(4, title=TYPED)], row="", entries=[ENTRY, pick]) is None
    assert judged("add", [put(3, title=TYPED)], row="", entries=[ENTRY, pick]) == "overwritten"


def test_a_trees_children_follow_their_parent_and_strangers_do_not():
    tree = write_of([put(3, parent_id=2)]).after
    assert judged("delete", [drop(2, 3)], before=tree) is None
    assert judged("any", [put(2, 3, done=True)], before=tree) is None
    assert judged("delete", [drop(2, 3, 4)], before=tree) == "also_deleted"
    assert judged("any", [put(1, 2, 3, 4, done=True)], before=tree) == "also_changed"


def test_a_row_that_holds_a_mark_already_may_take_it_from_the_others():
    marked = write_of([put(1, 2, 3, done=True)]).after
    assert judged("any", [put(1, 3, done=False)], before=marked) is None
    assert judged("any", [put(1, done=False)], before=marked) == "other_changed"


def test_a_bulk_action_may_change_many_rows():
    assert judged("delete", [drop(1, 2, 3)], row="", several=True) is None
    assert judged("delete", [drop(2, 3)], row="Varnish\nSplice") is None
    assert judged("delete", [drop(1, 2, 3)], row="Varnish\nSplice") == "also_deleted"


def test_a_row_that_shows_no_text_of_its_own_still_takes_only_one_with_it():
    assert judged("delete", [drop(1, table="notes")], row="¥12 Delete") is None
    assert judged("delete", [drop(1, 2, 3, table="notes")], row="¥12 Delete") == "also_deleted"


@pytest.mark.parametrize(("cells", "is_deleted"), [({"deleted_at": 1}, True), ({"done": True}, False)])
def test_only_some_columns_make_a_soft_delete(cells, is_deleted):
    assert bool(removals(write_of([put(2, **cells)]), None)) is is_deleted


def test_a_page_is_about_the_record_in_its_address():
    assert addressed_rows("http://app/tasks/2", "Varnish Harbour Note2", DATA, SCHEMA).rows == [DATA["tasks"][1]]
    assert addressed_rows("http://app/tasks", "Varnish Paint", DATA, SCHEMA).table is None
    assert addressed_rows("http://app/lists/1/tasks?page=2", "Harbour Varnish Paint", DATA, SCHEMA).table == "lists"


def test_a_cancel_may_be_logged_but_stores_nothing():
    assert not declined_changes(write_of([audit]), [ENTRY])
    assert declined_changes(write_of([audit, add()]), [ENTRY])
    assert declined_changes(write_of([audit, drop(2)]), [])
