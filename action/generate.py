"""Writes the YAML that would otherwise be kept alike by hand. A test fails when it is out of date.

Workflows have no loops, so the pipeline's waves are spelt out. And a workflow can name an action of its own repository
only in a sub-folder, so the root's action is copied there.
"""

import json
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from ciharness.messages import catalogue
from ciharness.system.secrets import MODEL_KEY_VARIABLES

HERE = Path(__file__).resolve().parent
WAVES_A_RUN = 10
COPIED = "# Written by action/generate.py from the root's action.yml. Edit that, and run it.\n"


def generated() -> dict[Path, str]:
    # GitHub's own expressions have Jinja's braces.
    jinja = Environment("<%", "%>", "<<", ">>", trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined)
    pipeline = jinja.from_string(
        _read(HERE / "pipeline.yml.j2"),
        {
            "waves": WAVES_A_RUN,
            "agent_secrets": list(MODEL_KEY_VARIABLES),
            "alarm": _read(HERE / "alarm.sh").strip(),
            "alarm_texts": {
                f"{name}_{language}".upper(): json.dumps(text, ensure_ascii=False)
                for language in ("en", "zh")
                for name, text in catalogue(language)["github"]["alarm"].items()
            },
        },
    )
    action = _read(HERE.parent / "action.yml").replace("$GITHUB_ACTION_PATH/action/", "$GITHUB_ACTION_PATH/")
    return {
        HERE.parent / ".github/workflows/pipeline.yml": pipeline.render(oidc=False),
        HERE.parent / ".github/workflows/pipeline-oidc.yml": pipeline.render(oidc=True),
        HERE / "action.yml": COPIED + action,
    }


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
