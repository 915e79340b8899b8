"""The workflow that gates an app's pull requests."""

import json
from pathlib import Path

from ciharness.github import toolchains
from ciharness.github.setup import ActionSource, rendered
from ciharness.model.app_file import APP_FILE

SERVICES = {
    "postgres": """\
    env:
      CIHARNESS_POSTGRES_URL: postgresql://postgres:throw-away@127.0.0.1:5432/postgres
    services:
      postgres:
        image: postgres:17
        env:
          POSTGRES_PASSWORD: throw-away
        ports: ["5432:5432"]
        options: --health-cmd "pg_isready -h 127.0.0.1" --health-interval 2s --health-retries 90
""",
    "mysql": """\
    env:
      CIHARNESS_MYSQL_URL: mysql://root:throw-away@127.0.0.1:3306/
    services:
      mysql:
        image: mysql:8.4
        env:
          MYSQL_ROOT_PASSWORD: throw-away
        ports: ["3306:3306"]
        options: --health-cmd "mysqladmin ping -h 127.0.0.1" --health-interval 2s --health-retries 90
""",
}


def render(source: ActionSource, top: Path, app_file: str, engine: str | None) -> str:
    """`app_file` is a path from the repository's `top`."""
    used = " ".join(sorted(toolchains.used_by(toolchains.folder_files((top / app_file).parent))))
    text = rendered("gate.yml", source).replace("    steps:\n", f"{SERVICES.get(engine or '', '')}    steps:\n")
    text += f"          toolchains: {json.dumps(used)}\n"
    return text if app_file == APP_FILE else f"{text}          app: {json.dumps(app_file, ensure_ascii=False)}\n"
