"""The tables of every lab app, and the rows that its migration inserts."""

import sqlalchemy as sa

metadata = sa.MetaData()


def table(name, *columns):
    return sa.Table(name, metadata, sa.Column("id", sa.Integer, primary_key=True), *columns)


users = table(
    "users",
    sa.Column("username", sa.String(40), nullable=False, unique=True),
    sa.Column("password_hash", sa.String(64), nullable=False),
    sa.Column("role", sa.Enum("admin", "clerk", name="user_role", create_constraint=True), nullable=False),
)
customers = table(
    "customers",
    sa.Column("name", sa.String(80), nullable=False),
    sa.Column("email", sa.String(120), nullable=False, unique=True),
    sa.Column("city", sa.String(80)),
    sa.Column("vip", sa.Boolean, nullable=False, default=False),
)
orders = table(
    "orders",
    sa.Column("customer_id", sa.ForeignKey("customers.id", ondelete="CASCADE"), nullable=False),
    sa.Column("title", sa.String(80), nullable=False),
    sa.Column(
        "status", sa.Enum("open", "paid", "shipped", name="order_status", create_constraint=True), nullable=False
    ),
    sa.Column("total", sa.Numeric(10, 2), nullable=False),
    sa.Column("due_on", sa.Date),
    sa.Column("note", sa.Text),
    sa.CheckConstraint("total >= 0", name="total_not_negative"),
)
products = table(
    "products",
    sa.Column("name", sa.String(80), nullable=False),
    sa.Column("category", sa.Enum("book", "food", "toy", name="category", create_constraint=True), nullable=False),
    sa.Column("price", sa.Numeric(10, 2), nullable=False),
    sa.Column("stock", sa.Integer, nullable=False, default=0),
    sa.Column("released_on", sa.Date),
    sa.Column("description", sa.String(200)),
    sa.CheckConstraint("stock >= 0", name="stock_not_negative"),
)
tasks = table(
    "tasks",
    sa.Column("title", sa.String(120), nullable=False),
    sa.Column("owner", sa.String(60)),
    sa.Column("done", sa.Boolean, nullable=False, default=False),
)
ports = table(
    "ports",
    sa.Column("name", sa.String(60), nullable=False),
    sa.Column("berths", sa.Integer, nullable=False),
)
audit_log = table("audit_log", sa.Column("action", sa.String(80), nullable=False))

BERTHS = {
    "Rotterdam": 61,
    "Busan": 44,
    "Shanghai": 125,
    "Antwerp": 38,
    "Singapore": 84,
    "Hamburg": 29,
    "Ningbo": 97,
    "Durban": 17,
    "Valencia": 23,
    "Callao": 11,
    "Qingdao": 72,
    "Mombasa": 19,
}


def migrate(engine, accounts):
    metadata.create_all(engine)
    with engine.begin() as db:
        if db.scalar(sa.select(sa.func.count()).select_from(users)) == 0:
            db.execute(users.insert(), accounts)
            db.execute(ports.insert(), [{"name": name, "berths": berths} for name, berths in BERTHS.items()])
