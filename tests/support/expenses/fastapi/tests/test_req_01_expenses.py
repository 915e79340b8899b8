import pytest
from sqlalchemy import text

from app.login import LOGIN_REQUIRED

LUNCH = {"title": "午饭", "amount": 12.5, "spentOn": "2026-12-03"}


@pytest.mark.parametrize("turn", [1, 2])
def test_saves_once_into_restored_tables(client, db, log_in, turn):
    assert client.get("/api/expenses").status_code == (401 if LOGIN_REQUIRED else 200)
    if LOGIN_REQUIRED:
        log_in("admin")

    saved = client.post("/api/expenses", json=LUNCH).json()
    assert client.get("/api/expenses").json() == [LUNCH | saved]
    assert client.post("/api/expenses", json=LUNCH).status_code == 409
    assert db.execute(text("DELETE FROM categories WHERE name = '早餐'")).rowcount == 1
    db.commit()
