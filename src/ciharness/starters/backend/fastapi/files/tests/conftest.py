import os
from tempfile import TemporaryDirectory

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import MetaData

scratch = TemporaryDirectory()
os.environ.setdefault("DATABASE_URL", f"sqlite:///{scratch.name}/test.db")

from app import login  # noqa: E402
from app.database import SessionLocal, engine  # noqa: E402
from app.main import app  # noqa: E402


@pytest.fixture(scope="session")
def started_app():
    with TestClient(app) as client:
        yield client


@pytest.fixture(scope="session")
def first_rows(started_app):
    """What each table held once the app had started, parents before children."""
    schema = MetaData()
    schema.reflect(engine)
    with engine.connect() as connection:
        return {table: connection.execute(table.select()).mappings().all() for table in schema.sorted_tables}


@pytest.fixture(autouse=True)
def restore_tables(first_rows):
    yield
    with engine.connect() as connection:
        if engine.name == "mysql":  # It checks row by row, so a table that refers to itself cannot be emptied.
            connection.exec_driver_sql("SET FOREIGN_KEY_CHECKS = 0")
        for table in reversed(first_rows):
            connection.execute(table.delete())
        for table, rows in first_rows.items():
            if rows:
                connection.execute(table.insert(), rows)
        if engine.name == "mysql":
            connection.exec_driver_sql("SET FOREIGN_KEY_CHECKS = 1")
        connection.commit()


@pytest.fixture
def client(started_app):
    started_app.cookies.clear()
    return started_app


@pytest.fixture
def db(restore_tables):
    with SessionLocal() as session:
        yield session


@pytest.fixture
def log_in(client):
    def as_account(username):
        password, _role = login.FIRST_ACCOUNTS[username]
        client.post("/api/login", json={"username": username, "password": password}).raise_for_status()

    return as_account
