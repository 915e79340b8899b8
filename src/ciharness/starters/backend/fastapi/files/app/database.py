"""The connection to SQLite, PostgreSQL or MySQL, as $DATABASE_URL says."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from fastapi import Depends
from sqlalchemy import create_engine, event, make_url
from sqlalchemy.orm import DeclarativeBase, Session, sessionmaker

DRIVERS = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql"}

url = make_url(os.environ["DATABASE_URL"])
engine = create_engine(url.set(drivername=DRIVERS.get(url.drivername, url.drivername)), pool_pre_ping=True)
SessionLocal = sessionmaker(engine)


@event.listens_for(engine, "connect")
def configure_sqlite(connection, _record):
    if engine.name == "sqlite":
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA busy_timeout = 30000")


class Base(DeclarativeBase):
    pass


def get_db() -> Iterator[Session]:
    with SessionLocal() as session:
        yield session


Db = Annotated[Session, Depends(get_db)]


def migrate() -> None:
    """Applies what is missing, lowest number first. Revisions form no chain, so they can be merged in any order."""
    config = Config(toml_file=Path(__file__).parents[1] / "pyproject.toml")
    revisions = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    for revision in sorted(revisions, key=lambda name: (len(name), name)):
        command.upgrade(config, revision)
