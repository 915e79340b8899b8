"""A whole build on the pure flow, with a dictionary in the place of git: thousands of waves a minute.

build = PureBuild([task("REQ-01")])
build.script.on("review", "REQ-01", answer=changes_requested("backend/REQ-01.txt"))
build.run()                      # until it is done or halted
build.rule("approve")
"""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from ciharness.flow import claims
from ciharness.flow.commands import parse_command
from ciharness.flow.contracts import Edit, refusal
from ciharness.flow.handlers.landing import ready_to_land
from ciharness.flow.handlers.outcomes import was_taken
from ciharness.flow.reduce import reduce, settle
from ciharness.flow.start import Ground, first_state
from ciharness.jobs.scenario_files import steps_in
from ciharness.model import events
from ciharness.model.job import WRITING_ROLES
from ciharness.model.policy import Policy
from ciharness.model.ruling import Command, Ruling
from ciharness.model.state import Layout
from ciharness.model.work_item import Snapshot
from tests.support.scripted import Script

LAYOUT = Layout(
    backend="backend",
    frontend="frontend",
    backend_extras=["backend", "sql", "scripts"],
    has_app_file=True,
    migrations="backend/migrations",
    seeds=["sql/seed.sql"],
    scenarios="scenarios",
)
APP_FILE = "ciharness.app.yml"


def fingerprint(code):
    return hashlib.sha256(repr(sorted(code.items())).encode()).hexdigest()[:32]


class PureBuild:
    def __init__(self, tasks=None, *, inherited=None, usage=None, existing=False, small=None, **policy):
        self.script = Script(tasks, usage)
        self.script.small = small
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        self.commits = {}
        """The code at each commit, oldest first."""
        self.patches = {}
        """For each work item, the commit that its patch was made on, and the files that it writes."""
        self.jobs = []
        ground = Ground("main", "base", self._commit({}), gated_sources=inherited or {})
        if existing:
            ground = replace(ground, has_app=True, layout=LAYOUT)
        self.state = first_state("1", "A small app.", Policy(**policy), ground, self.now)

    @property
    def code(self):
        return self.commits[self.state.head.commit]

    @property
    def halts(self):
        return [(halt.kind, halt.subject) for halt in self.state.open_halts]

    def stages(self, subject):
        return [job.stage for job in self.jobs if job.subject == subject]

    def notes(self, kind):
        return [note.text for note in self.state.notes.values() if note.kind == kind]

    def run(self, until=None):
        """Play waves until the build rests, or until it has claimed the job `until`, a stage and a subject."""
        while self.state.status == "running":
            if not self.state.claim and until in [(job.stage, job.subject) for job in self.claim()]:
                return self
            self.finish_wave()
        assert until is None, f"the build is {self.state.status} at {self.halts} before {until}"
        return self

    def claim(self):
        self.state = claims.claim(self.state, "run")
        self.jobs += self.state.claim.jobs
        return self.state.claim.jobs

    def finish_wave(self):
        self.deliver([(job, *self.script.play(job, self.state)) for job in self.state.claim.jobs])

    def deliver(self, played):
        """Publish a wave. Each entry is a job, its result and the files that its agent wrote."""
        outcomes, patches = [], {}
        for job, result, files in played:
            change, patches[job.subject] = self._admit(job, files) if job.stage in WRITING_ROLES else (None, None)
            outcomes.append(
                events.Outcome(job, result, None if result.failure else change, steps_in(result.answer, []))
            )
        self._reduce(events.WaveEnded(outcomes))
        taken = [outcome for outcome in outcomes if was_taken(self.state, outcome)]
        self.patches |= {o.job.subject: (o.job.commit, patches[o.job.subject]) for o in taken if o.change}
        self._publish(scopes=any(o.job.stage == "spec" and o.job.subject.startswith("FE") for o in taken))
        return events.WaveEnded(outcomes)

    def ruling(self, words):
        self.now += timedelta(seconds=1)
        command = words if isinstance(words, Command) else parse_command(words)
        return Ruling(id=f"ruling-{self.now}", author="owner", at=self.now, command=command)

    def rule(self, words):
        """Returns what came of it."""
        self.tell(words if isinstance(words, Ruling) else self.ruling(words))
        return self.state.rulings[-1].effect

    def push(self, files):
        self.tell(events.Pushed(self._commit(self.code | files), LAYOUT, self.state.base_commit))

    def tell(self, *happened):
        waivers = len(self.state.waivers)
        self._reduce(*happened)
        self._publish(scopes=len(self.state.waivers) > waivers)

    def code_under_test(self, job):
        return self.commits[job.commit] | (self.patches.get(job.subject, ("", {}))[1] if job.stage == "verify" else {})

    def landed(self, subject):
        """Called once a work item's patch is on the head."""

    def _admit(self, job, files):
        if not files:
            return None, None
        reasons = {path: refusal(job, self.state.layout, Edit(path)) for path in files}
        patch = self.patches.get(job.subject, ("", {}))[1] | {p: text for p, text in files.items() if not reasons[p]}
        return events.Change(sorted(patch), [f"{path}: {why}" for path, why in reasons.items() if why]), patch

    def _publish(self, *, scopes):
        if not self.state.claim:
            self._land_patches()
            if scopes:
                self._reduce(events.Documented(self._commit(self.code | {APP_FILE: str(self.now)})))
        self.state = settle(self.state)

    def _land_patches(self):
        while True:
            for item in [item for item in self.state.work_items if item.pending]:
                base, patch = self.patches.get(item.id, (self.state.head.commit, {}))
                if files := [path for path in patch if self.commits[base].get(path) != self.code.get(path)]:
                    self._reduce(events.Conflicted(item.id, files))
            if not (ready := ready_to_land(self.state)):
                return
            _, patch = self.patches.pop(ready[0], ("", {}))
            lines = {path: [(1, 1)] for path in patch}
            self._reduce(events.Landed(ready[0], self._commit(self.code | patch), LAYOUT, lines))
            self.landed(ready[0])

    def _commit(self, code):
        name = f"{len(self.commits):040x}"
        self.commits[name] = code
        return Snapshot(commit=name, fingerprint=fingerprint(code))

    def _reduce(self, *happened):
        self.now += timedelta(seconds=1)
        self.state = reduce(self.state, happened, self.now)
