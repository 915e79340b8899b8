"""Writes `schemas/` from the records. With --check, it fails instead where a file there is stale."""

import json
import sys
from pathlib import Path

from ciharness.agents.recording import Recording
from ciharness.model.answers import ANSWERS, AppScenariosAnswer
from ciharness.model.app_file import AppFile
from ciharness.model.policy import Policy
from ciharness.model.scenario import ScenarioFile
from ciharness.model.state import BuildState
from ciharness.model.verdict import Verdict

FOLDER = Path(__file__).resolve().parents[1] / "schemas"
RECORDS = {
    "app": AppFile,
    "policy": Policy,
    "scenarios": ScenarioFile,
    "verdict": Verdict,
    "build-state": BuildState,
    "recording": Recording,
    "answers/scenarios-for-an-app": AppScenariosAnswer,
    **{f"answers/{role}": answer for role, answer in ANSWERS.items()},
}


def main() -> None:
    fresh = {
        FOLDER / f"{name}.schema.json": json.dumps(record.model_json_schema(), indent=2, ensure_ascii=False) + "\n"
        for name, record in RECORDS.items()
    }
    present = {path: path.read_text(encoding="utf-8") for path in FOLDER.rglob("*.json")}
    if "--check" in sys.argv:
        sys.exit("The schemas are stale. Run `python scripts/schemas.py`." if present != fresh else 0)
    for path in present.keys() - fresh.keys():
        path.unlink()
    for path, text in fresh.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
