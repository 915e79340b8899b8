"""The words of everything that is posted on GitHub."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ciharness.errors import HarnessError
from ciharness.flow.commands import USAGE
from ciharness.flow.start import language_of
from ciharness.messages import Language, catalogue
from ciharness.model.app_file import AppFile
from ciharness.model.job import Job, Result
from ciharness.model.plain_post import PlainPost
from ciharness.model.ruling import RulingRecord
from ciharness.model.state import BuildState, Halt, Round
from ciharness.model.work_item import Feature, MustFix
from ciharness.report import halts
from ciharness.report.rendering import render, visible
from ciharness.report.waivers import waivers_in_force

MAX_TITLE = 100
MAX_QUOTED = 20_000
REVIEW_ROOM = 30_000
"""Characters of a review's body that its findings share, so that each is named however many there are."""


def title(requirement: str) -> str:
    """A title becomes the message of a squashed commit, where it must close no issue and skip no workflow."""
    line = " ".join(visible(requirement).strip().partition("\n")[0].lstrip("# ").split()) or "ciharness"
    short = line if len(line) <= MAX_TITLE else f"{line[: MAX_TITLE - 1]}…"
    return re.sub(r"[\[#@]", "\\g<0>\u2060", short)


def issue(requirement: str, people: Sequence[str]) -> str:
    return render(
        "github/issue.md.j2", language_of(requirement), requirement=_quoted(requirement), people=_mentions(people)
    )


def pull_request(state: BuildState) -> str:
    return _render("pull_request", state, requirement=_quoted(state.requirement), commands=USAGE)


def progress(state: BuildState, repository_url: str) -> str:
    documents = f"{repository_url}/tree/{state.head.commit}/{quote(state.documents)}"
    return _render("progress", state, features=_own(state), repository_url=repository_url, documents=documents)


def review(state: BuildState, round_: Round, inline: Sequence[MustFix], threaded: Collection[str], url: str) -> str:
    repeated = [finding for finding in round_.findings if finding.id in threaded]
    spelt_out = [finding for finding in round_.findings if finding not in inline and finding not in repeated]
    room = REVIEW_ROOM // (len(spelt_out) or 1)
    return _render("review", state, round=round_, repeated=repeated, spelt_out=spelt_out, room=room, repository_url=url)


def finding(state: BuildState, must_fix: MustFix) -> str:
    return _render("finding", state, finding=must_fix)


def halt(state: BuildState, open_halt: Halt, repository_url: str) -> str:
    said = halts.describe_halt(state, open_halt)
    return _render("halt", state, halt=open_halt, said=said, repository_url=repository_url)


def acknowledgement(state: BuildState, records: Sequence[RulingRecord]) -> str:
    return _render("acknowledgement", state, records=records)


def response(state: BuildState, post: PlainPost) -> str:
    return _render("response", state, post=post, mention=_mentions([post.author]))


def left_out(language: Language, lines: Sequence[str], files: Sequence[str]) -> str:
    return render("github/left_out.md.j2", language, lines=lines, files=files)


def dismissal(state: BuildState) -> str:
    return str(_words(state.language)["dismissal"])


def done(state: BuildState, app: AppFile | None, repository_url: str) -> str:
    report = f"{repository_url}/blob/{state.head.commit}/{quote(state.documents)}/final-report.md"
    return _render("done", state, features=_own(state), report=report, waivers=waivers_in_force(state, app))


def notice(name: str, language: Language, **values: str) -> str:
    return str(_words(language)["notice"][name].format(**values))


def trouble(error: HarnessError, language: Language, run_url: str, people: Sequence[str]) -> str:
    return render("github/trouble.md.j2", language, error=error, run_url=run_url, people=_mentions(people))


def job_summary(state: BuildState, job: Job, result: Result, folder: Path) -> str:
    reports = [path.read_text(encoding="utf-8") for path in sorted(folder.glob("*/report.md")) if job.stage == "gate"]
    return "\n".join([_render("job", state, job=job, result=result), *reports])


def build_status(state: BuildState, finished: bool) -> str:
    words, features = _words(state.language)["status"], _own(state)
    facts = {"done": finished, "closed": state.closed, "halted": state.open_halts, "stopped": state.stopped}
    name = next((name for name, holds in facts.items() if holds), "running")
    counts = {"done": sum(feature.done for feature in features), "total": len(features)}
    return str(words[name].format(halts=", ".join(halt.id for halt in state.open_halts), **counts))


def feature_done(state: BuildState) -> str:
    return str(_words(state.language)["status"]["feature"])


def _own(state: BuildState) -> list[Feature]:
    return [feature for feature in state.features.values() if not feature.inherited or feature.gate_runs]


def _mentions(logins: Sequence[str]) -> str:
    return " ".join(f"@{login}" for login in logins if re.fullmatch(r"[\w-]+", login, re.ASCII))


def _quoted(requirement: str) -> str:
    return requirement if len(requirement) <= MAX_QUOTED else f"{requirement[:MAX_QUOTED]}\n…"


def _words(language: Language) -> Any:
    return catalogue(language)["github"]


def _render(name: str, state: BuildState, **values: object) -> str:
    return render(f"github/{name}.md.j2", state.language, state=state, text=halts, w=_words(state.language), **values)
