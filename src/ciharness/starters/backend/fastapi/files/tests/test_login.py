from app.login import hash_password
from app.models.user import User


def test_a_session_lasts_from_login_to_logout(client, db):
    db.add(User(username="tester", password_hash=hash_password("right"), role="admin"))
    db.commit()

    assert client.post("/api/login", json={"username": "tester", "password": "wrong"}).status_code == 401
    assert client.post("/api/login", json={"username": "tester", "password": "right"}).status_code == 200
    assert client.get("/api/me").json()["user"]["username"] == "tester"
    client.post("/api/logout")
    assert client.get("/api/me").json() == {"user": None}
