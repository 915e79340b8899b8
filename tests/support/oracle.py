"""A witness of a build. It notes what each job really found and on which code, and reads no flag of the flow but
those that it judges: `done`, `passes`, the tags, the status and the caps."""

from collections import Counter, defaultdict

from tests.support.mischief import RUNS
from tests.support.pure_build import PureBuild, fingerprint

APPROVALS = ("good", "refuse-removals")
GREEN_GATES = ("good", "vanished")
RED_GATES = ("dead", "backend", "no-file", "own-build", "old-and-dead")


class WatchedBuild(PureBuild):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.tested, self.gated, self.fully_tested = defaultdict(set), defaultdict(set), set()
        self.existing = options.get("existing", False)
        self.green, self.crawled = set(), set()
        """The code on which no test was newly red, and that on which a crawl found nothing new."""
        self.since = defaultdict(int)
        """For each feature, how many commits came before its newest one."""
        self.unreviewed, self.ever_approved, self.accepted = set(), set(), set()
        self.red_gates, self.rejections, self.all_rejections = Counter(), Counter(), Counter()
        self.scenario_passed = defaultdict(set)
        """For each scenario's digest, the code on which it passed."""
        self.agreed, self.cannot_fail = set(), set()
        """Digests that a code-blind agent has agreed to, and those that passed when they should not have."""
        self.agreeing = set()
        self.calls, self.cost, self.tokens = 0, 0.0, 0
        self.caps, self.tags = self.state.budgets.model_copy(), {}

    def landed(self, subject):
        self.since[subject] = len(self.commits) - 1
        self.unreviewed.add(subject)
        self.accepted.discard(subject)

    def claim(self):
        jobs = super().claim()
        calls = [job for job in jobs if job.role]
        self.calls += len(calls)
        assert self.calls <= self.caps.runs and self.state.wave <= self.caps.waves, "a budget is passed"
        if calls:
            assert self.cost + sum(job.allowance.cost_usd for job in calls) <= self.caps.cost_usd + 1e-6, "a budget"
            assert self.tokens + sum(job.allowance.tokens for job in calls) <= self.caps.tokens, "a budget is passed"
        for job in jobs:
            assert self.red_gates[job.subject] < 3, "work goes on after the third red gate"
            assert self.rejections[job.subject] < 10, "work goes on after the tenth review"
            if job.stage == "gate":
                assert self._has_gate(job.subject), "a back-end feature is gated"
                assert job.subject in self.ever_approved or self._is_earlier(job.subject), "gated before any approval"
        return jobs

    def _is_earlier(self, name):
        return name == "app" or name in self.state.earlier_ids

    def _is_crawled(self, name):
        return name == "app" or (self.state.short and not self._is_earlier(name))

    def _has_gate(self, name):
        return name.startswith("FE") or self._is_crawled(name)

    def witness(self, job, kind, result):
        name, code = job.subject, fingerprint(self.code_under_test(job))
        if job.role:
            self.cost += result.usage.cost_usd or 0
            self.tokens += result.usage.tokens or 0
        if result.failure or result.env_error:
            return
        self._scenarios_seen(job, kind, result, code)
        if self.existing and kind in ("old-dead", "old-red"):
            kind = "good"
        if job.stage in ("verify", "sprint-tests") and kind in ("good", "no-test", "skipped", "vanished-test", *RUNS):
            self._tests_passed(job, code, result.tests.cases)
        elif job.stage == "gate" and kind in GREEN_GATES:
            self.gated[name].add(code)
            self.crawled |= {code} if self._is_crawled(name) else set()
        elif job.stage == "gate" and kind in RED_GATES and job.id not in self.state.claim.overtaken:
            self.red_gates[name] += 1
        elif job.stage == "review":
            self._reviewed(name, kind)
        elif job.stage == "acceptance" and kind in ("good", "partial"):
            judged = {criterion["id"] for criterion in result.answer["criteria"]}
            self.accepted |= {name for name in self.state.features if f"{name}.1" in judged or self._scenarios(name)}
        if job.stage == "planner":
            self._start_afresh()

    def _scenarios_seen(self, job, kind, result, code):
        passed = {job.scenarios[run.id] for run in result.scenarios if run.status == "passed"}
        if job.stage == "precheck" and kind == "vacuous":
            self.cannot_fail |= passed
        elif job.stage in ("verify", "sprint-tests"):
            for digest in passed:
                self.scenario_passed[digest].add(code)
        if job.stage == "crosscheck" or (job.stage == "judge" and kind == "corrects"):
            self.agreeing = set(job.scenarios)

    def deliver(self, played):
        event = super().deliver(played)
        self.agreed |= {self.state.scenarios[name].digest for name in self.agreeing}
        self.agreeing = set()
        return event

    def _scenarios(self, name):
        return [each for each in self.state.scenarios.values() if each.live and each.scenario.feature == name]

    def _tests_passed(self, job, code, cases):
        self.green.add(code)
        for case in cases:
            if case.outcome == "passed" and case.suite != "e2e":
                self.tested[case.name.split("::")[0]].add(code)
        names = {case.name for case in cases if case.outcome == "passed"}
        if job.stage == "sprint-tests":
            self.fully_tested |= {(code, name) for name in (*names, "all")}

    def _reviewed(self, name, kind):
        late_remark = kind in ("nitpick", "reject") and self.all_rejections[name] >= 5
        if kind in APPROVALS or late_remark:
            self._approve(name)
        if kind not in ("good", "empty"):
            self.all_rejections[name] += 1
        if kind == "reject" and not late_remark and name != "repair":
            self.rejections[name] += 1

    def _approve(self, name):
        self.unreviewed.discard(name)
        self.ever_approved.add(name)

    def _start_afresh(self):
        self.red_gates.clear()
        self.rejections.clear()

    def rule(self, words):
        spent_rounds = {halt.id: halt.subject for halt in self.state.open_halts if halt.kind == "review-rounds"}
        ruling = self.ruling(words)
        effect = super().rule(ruling)
        action, caps = ruling.command.action, self.state.budgets
        if effect == "applied" and action in ("approve", "request-changes", "waive", "amend"):
            self._start_afresh()
            self.caps = caps.model_copy(update={"cost_usd": self.caps.cost_usd})
        if effect == "applied" and action == "budget":
            self.caps.cost_usd = ruling.command.amount
        for name in self.state.rulings[-1].halts if action == "approve" else []:
            if name in spent_rounds:
                self._approve(spent_rounds[name])
        return ruling

    def judge(self):
        state = self.state
        assert state.budgets == self.caps, "a budget moved without its ruling"
        assert not any(halt.kind == "stuck" for halt in state.halts), "the build is stuck"
        assert state.status != "halted" or state.open_halts, "halted with nothing to rule on"
        for name, feature in state.features.items():
            if feature.done:
                self.red_gates[name] = self.rejections[name] = 0
                self._judge_done(name)
            assert not feature.passes or (feature.done and self._is_accepted(name)), f"{name} passes unaccepted"
        for tag, commit in state.tags.items():
            if tag not in self.tags and tag.startswith("req-done"):
                assert fingerprint(self.commits[commit]) in self._proven(tag.split("/")[2]), f"{tag} is unchecked"
            self.tags.setdefault(tag, commit)
        assert state.tags == self.tags, "a tag moved"
        if state.status == "done":
            self._judge_build()

    def _proven(self, name):
        tested = self.green if self._is_earlier(name) or self._is_crawled(name) else self.tested[name]
        return tested & self.gated[name] if self._has_gate(name) else tested

    def _is_accepted(self, name):
        return name not in self.unreviewed if self.state.short else name in self.accepted

    def _judge_scenarios(self, name, codes, *, journeys):
        for each in self._scenarios(name):
            if journeys or not each.journey:
                assert not self.scenario_passed[each.digest].isdisjoint(codes), (
                    f"{name} is done, and {each.id} unproved"
                )
                assert each.digest in self.agreed, f"{each.id} has steps that no code-blind agent agreed to"
                assert each.digest not in self.cannot_fail, f"{each.id} counts, though it cannot fail"

    def _judge_done(self, name):
        assert name not in self.unreviewed, f"{name} is done without a review of its code"
        if name in self.since or not self._is_earlier(name):
            with_its_code = {fingerprint(code) for code in list(self.commits.values())[self.since.get(name, 0) :]}
            self._judge_scenarios(name, with_its_code, journeys=False)
            assert not self._proven(name).isdisjoint(with_its_code), (
                f"{name} is done without tests and gate on its code"
            )

    def _judge_build(self):
        code = fingerprint(self.code)
        assert "repair" not in self.unreviewed, "the build is done with an unreviewed repair"
        assert not self.existing or code in self.crawled, "the build is done with the app's pages unchecked"
        for name in self.state.features:
            assert not self._has_gate(name) or code in self.gated[name], f"the build is done on a stale gate of {name}"
            self._judge_scenarios(name, {code}, journeys=True)
            if not self._is_earlier(name):
                tests = [f"{name}::works", *([f"{name}.spec::works"] if name.startswith("FE") else [])]
                tests = ["all"] if self.state.short else tests
                assert all((code, test) in self.fully_tested for test in tests), "the build is done on stale tests"
                assert self._is_accepted(name), f"the build is done, and {name} is not accepted"
