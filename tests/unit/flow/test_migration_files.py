import pytest

from ciharness.flow.contracts import Edit, refusal
from ciharness.model.job import Job
from ciharness.model.state import Layout


def allowed(name, *, merged, handed_out=1):
    job = Job(wave=1, stage="develop", subject="REQ-01", commit="0", migration=handed_out)
    return refusal(job, Layout(migrations="db"), Edit(f"db/{name}", merged=merged)) is None


@pytest.mark.parametrize(
    "name", ["20240101120000_init/migration.sql", "versions/ae1027a6acf0_users.py", "V2__orders.sql", "init.sql"]
)
def test_a_merged_migration_is_protected_whatever_its_name(name):
    assert not allowed(name, merged=True)


@pytest.mark.parametrize("name", ["env.py", "meta/_journal.json", "README", "R__views.sql"])
def test_a_tools_own_files_may_change(name):
    assert allowed(name, merged=True)


@pytest.mark.parametrize(
    ("name", "handed_out", "expected"),
    [
        ("versions/1975ea83b712_orders.py", 1, True),
        ("versions/e2412789c190_orders.py", 1, True),
        ("versions/123456789012_orders.py", 1, True),
        ("20300101120000_orders/migration.sql", 20240101120001, True),
        ("20200101120000_orders/migration.sql", 20240101120001, False),
        ("0003_orders.py", 3, True),
        ("0004_orders.py", 3, False),
    ],
)
def test_a_new_migration_needs_a_number_only_where_they_are_numbered(name, handed_out, expected):
    assert allowed(name, merged=False, handed_out=handed_out) == expected
