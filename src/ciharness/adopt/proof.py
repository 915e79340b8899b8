"""Starts the app as the gate would, to show that its app file works."""

import tempfile
from pathlib import Path

import requests

from ciharness.app.server import processes, start_stack
from ciharness.errors import BadInput, StackFailed
from ciharness.messages import message
from ciharness.model.app_file import APP_FILE, AppFile

FIRST_PAGE_SECONDS = 120


def prove(app: AppFile, root: Path) -> int:
    """The number of tables that the app made."""
    sides = list(processes(app))
    with tempfile.TemporaryDirectory(prefix="ciharness-logs-") as logs:
        try:
            with start_stack(app, root, Path(logs)) as stack, requests.Session() as client:
                if stack.data and not stack.data.tables:
                    raise BadInput(message("adopt.no_tables"), _look_at(f"{sides[0]}.run"))
                client.trust_env = False
                status = client.get(stack.url, timeout=FIRST_PAGE_SECONDS, allow_redirects=False).status_code
                if status >= 500:
                    cause = message("adopt.page_fails", status=status, log=stack.log_tail(sides[-1]))
                    raise BadInput(cause, _look_at(f"{sides[-1]}.run"))
                return len(stack.data.tables) if stack.data else 0
        except StackFailed as failure:
            # Each command has a log of its own, so the newest is that of the one that failed.
            newest = max(Path(logs).glob("*.log"), key=lambda log: log.stat().st_mtime_ns, default=None)
            side, _, step = (newest.stem if newest else "").partition("-")
            key = f"{side}.{step or 'run'}" if side and failure.kind != "seed-error" else "database"
            raise BadInput(failure.cause, _look_at(key)) from failure


def _look_at(key: str) -> str:
    return message("adopt.look_at", key=key, file=APP_FILE)
