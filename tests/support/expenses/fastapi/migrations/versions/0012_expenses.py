import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = None
depends_on = ["0004"]


def upgrade():
    op.create_table(
        "expenses",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("title", sa.String(80), nullable=False, unique=True),
        sa.Column("amount", sa.Numeric(12, 2), nullable=False),
        sa.Column("spent_on", sa.Date, nullable=False),
        sa.Column("saved_at", sa.DateTime, nullable=False),
        sa.Column("category_id", sa.Integer, sa.ForeignKey("categories.id")),
    )
