"""The evidence of one feature's gate run: its verdict, and a page and a summary for people."""

import base64
import json
import mimetypes
import shutil
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from ciharness.errors import BadInput
from ciharness.messages import Language, message
from ciharness.model.scenario_result import EVIDENCE_FOLDER
from ciharness.model.verdict import Verdict
from ciharness.report.rendering import render

_MARK = ".ciharness-evidence"
MAX_EMBEDDED_BYTES = 20 * 1024 * 1024
"""Pictures go into the page, so that it can be sent on alone. Beyond this they are linked."""


def clear_evidence(out: Path, features: list[str], *, others: bool) -> None:
    """Empties these features' folders, so that an old verdict cannot pass for a new one. `others` removes the rest.

    Only a marked folder is removed: `--out .` must not cost anyone their `app` folder.
    """
    folders = [out / feature for feature in features]
    try:
        for folder in folders:
            if folder.exists() and not (folder / _MARK).is_file() and any(folder.iterdir()):
                raise BadInput(
                    message("commands.foreign_evidence", folder=str(folder)), message("commands.another_out")
                )
        for folder in [mark.parent for mark in out.glob(f"*/{_MARK}")]:
            if others or folder in folders:
                shutil.rmtree(folder)
        for folder in folders:
            _mark(folder)
            hide_from_git(folder)
    except OSError as error:
        raise BadInput(
            message("commands.evidence_unwritable", folder=str(out), reason=str(error.strerror or error)),
            message("commands.another_out"),
        ) from error


def hide_from_git(folder: Path) -> None:
    """Evidence lies in the user's work tree, and its pictures, traces and prompts must not go with a `git add .`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n", encoding="utf-8")


def _mark(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()


def write_evidence(
    verdict: Verdict, folder: Path, language: Language, title: str = "", covers: Mapping[str, str] = {}
) -> None:
    """`covers` says what each scenario is about."""
    _mark(folder)
    values = {
        "title": title,
        "covers": covers,
        "verdict": verdict,
        "findings": sorted(
            verdict.findings, key=lambda finding: (finding.waived or finding.old, finding.severity != "hard")
        ),
        "counts": Counter(control.verdict for control in verdict.controls),
        "pictures": _pictures(verdict, folder),
        "attachments": _attachments(folder),
    }
    _write(folder / "report.html", render("gate.html.j2", language, **values))
    _write(folder / "report.md", render("gate.md.j2", language, **values))
    # Half a surrogate pair, which a page can hand us, would stop pydantic's own JSON writer.
    _write(folder / "verdict.json", json.dumps(verdict.model_dump(), ensure_ascii=False, indent=2) + "\n")


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", errors="replace")


def _pictures(verdict: Verdict, folder: Path) -> dict[str, str]:
    """The address of each screenshot that is really in the folder."""
    names = [*(finding.screenshot for finding in verdict.findings), *verdict.screenshots.values()]
    names += [f"{EVIDENCE_FOLDER}/{result.screenshot}" for result in verdict.scenarios if result.screenshot]
    addresses, room = {}, MAX_EMBEDDED_BYTES
    for name in dict.fromkeys(filter(None, names)):
        file, kind = (folder / name).resolve(), mimetypes.guess_type(name)[0]
        if file.is_relative_to(folder.resolve()) and file.is_file() and kind in ("image/png", "image/jpeg"):
            room -= file.stat().st_size
            embedded = f"data:{kind};base64,{base64.b64encode(file.read_bytes()).decode()}" if room >= 0 else None
            addresses[name] = embedded or f"./{quote(name)}"
    return addresses


def _attachments(folder: Path) -> list[str]:
    files = (file for pattern in ("*.zip", "*.log") for file in sorted(folder.rglob(pattern)))
    return [file.relative_to(folder).as_posix() for file in files]
