import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = None


def upgrade():
    categories = op.create_table(
        "categories",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String(40), nullable=False),
        sa.Column("parent_id", sa.Integer, sa.ForeignKey("categories.id")),
    )
    op.bulk_insert(categories, [{"name": "餐饮", "parent_id": None}, {"name": "早餐", "parent_id": 1}])
