"""A starter with one small feature added the way its notes say: a list of expenses with a form."""

import shutil
from pathlib import Path

import yaml

from ciharness.app.config import load_app
from ciharness.model.app_file import APP_FILE
from ciharness.starters.scaffold import lay_starter

FEATURE = Path(__file__).with_name("expenses")
ROUTES = {
    "react": "{ path: '/expenses', title: 'Expenses', Page: lazy(() => import('./pages/Expenses.jsx')) },",
    "vue": "{ path: '/expenses', meta: { title: 'Expenses' }, component: () => import('./pages/Expenses.vue') },",
}
LOGIN_SWITCHES = {
    "fastapi": ("app/login.py", "LOGIN_REQUIRED = False", "LOGIN_REQUIRED = True"),
    "spring": ("src/main/resources/application.properties", "login.required=false", "login.required=true"),
}
SCOPE = {
    "routes": ["/expenses"],
    "shows": {"/expenses": ["expenses.title", "expenses.amount", "expenses.spent_on"]},
    "controls": [{"testid": "save", "writes": "expenses"}],
}


def replace(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


def lay_expenses_app(stack, root, *, login=False):
    lay_starter(stack, root)
    shutil.copytree(FEATURE / stack.backend, root / "backend", dirs_exist_ok=True)
    shutil.copytree(FEATURE / stack.frontend, root / "frontend", dirs_exist_ok=True)
    shutil.copy(FEATURE / "FE-01.spec.js", root / "frontend/e2e")
    replace(root / "frontend/src/routes.js", "routes = [", f"routes = [\n  {ROUTES[stack.frontend]}")
    additions = {"features": {"FE-01": SCOPE}}
    if login:
        file, off, on = LOGIN_SWITCHES[stack.backend]
        replace(root / "backend" / file, off, on)
        replace(root / "frontend/src/login/session.js", "LOGIN_REQUIRED = false", "LOGIN_REQUIRED = true")
        additions["accounts"] = {"admin": {"username": "admin", "password": "admin123"}}
        additions["login"] = {"form": {"route": "/login"}}
    with (root / APP_FILE).open("a", encoding="utf-8") as app_file:
        yaml.safe_dump(additions, app_file)
    return load_app(root / APP_FILE)
