from alembic import context
from sqlalchemy import NullPool, create_engine

import app.models  # noqa: F401
from app.database import Base, engine

# Not the app's engine: SQLite alters a table by copying and dropping it, and with foreign keys on that drop cascades.
with create_engine(engine.url, poolclass=NullPool).connect() as connection:
    context.configure(connection=connection, target_metadata=Base.metadata, render_as_batch=True)
    with context.begin_transaction():
        context.run_migrations()
