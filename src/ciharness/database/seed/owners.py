"""Finds the app file's accounts among the rows that migrations made, and decides who owns a table's sentinels."""

from dataclasses import dataclass

from ciharness.database import column_names
from ciharness.database.schema import Reference, Row, Table
from ciharness.model.app_file import AppFile


@dataclass(frozen=True)
class Owners:
    app: AppFile
    users: Table | None
    rows: dict[str, Row]
    """Each account's row in that table."""

    def of(self, table: Table) -> list[str]:
        """The accounts that must each find rows of their own: those that are shown the table, else all that browse."""
        if not any(self.parent(table, link, account) for link in table.references for account in self.rows):
            return []
        shown, browsing = [], []
        for scope in self.app.features.values():
            for route in scope.routes:
                account = scope.accounts.get(route) or scope.account or next(iter(self.app.accounts))
                browsing.append(account)
                if any(name.partition(".")[0] == table.name for name in scope.shows.get(route, [])):
                    shown.append(account)
        return [account for account in self.rows if account in (shown or browsing)] or list(self.rows)[:1]

    def parent(self, table: Table, link: Reference, account: str) -> tuple[object, ...] | None:
        """What the reference must hold in a row of this account's: its own key, or that of its tenant."""
        if self.users is None or column_names.ACCESS_TABLE.search(table.name.lower()):
            return None  # a sentinel must never grant an account a right
        row = self.rows[account]
        if link.table == self.users.name:
            return None if table.name == link.table else tuple(row[target] for target in link.targets)
        for own in self.users.references:
            tenant = column_names.TENANT.fullmatch(column_names.snake(own.columns[0]))
            if tenant and (own.table, own.targets) == (link.table, link.targets) and row[own.columns[0]] is not None:
                return tuple(row[name] for name in own.columns) if table.name != link.table else None
        return None


def find_owners(app: AppFile, tables: dict[str, Table], existing: dict[str, list[Row]]) -> Owners:
    def has_password(table: Table) -> bool:
        return any(column_names.PASSWORD.search(column_names.snake(name)) for name in table.columns)

    for table in sorted(tables.values(), key=lambda table: (not has_password(table), "user" not in table.name.lower())):
        logins = [name for name in table.columns if column_names.LOGIN.search(column_names.snake(name))]
        rows = {
            name: row
            for name, account in app.accounts.items()
            for row in existing[table.name]
            if any(row[login] == account.username for login in logins)
        }
        if rows and (has_password(table) or column_names.USERS_TABLE.search(table.name.lower())):
            return Owners(app, table, rows)
    return Owners(app, None, {})
