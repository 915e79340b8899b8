"""Arbitrary results, rulings, pushes and lost or doubled waves, judged by an oracle that keeps its own books."""

import os
import sys
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from ciharness.flow import baseline, budget, claims, limits, reduce, schedule
from ciharness.flow.handlers import gating, rulings, scenario_runs, scenario_writing, verifying
from ciharness.model.agent_call import Allowance, Usage
from ciharness.model.policy import Budgets
from ciharness.model.ruling import Command, Ruling
from ciharness.model.verdict import Verdict
from ciharness.model.work_item import Feature
from tests.support import mischief
from tests.support.oracle import WatchedBuild
from tests.support.scripted import SMALL, source_of, task

PLANS = [
    [task("FE-01")],
    [task("REQ-01"), task("FE-01", "REQ-01")],
    [task("REQ-01"), task("REQ-02"), task("FE-01"), task("FE-02")],
    [task("FE-01"), task("FE-02"), task("REQ-01", sprint=2), task("FE-03", "REQ-01", "FE-01", sprint=2)],
]
AMPLE = Budgets(cost_usd=10**6, tokens=10**12, runs=10**5, waves=10**5)
CAPS = [AMPLE, AMPLE, Budgets(runs=12), Budgets(cost_usd=1.25), Budgets(tokens=14_500), Budgets(waves=15)]
EXAMPLES = 25
"""For the property and for each of its mutants, which shows that this many are enough."""
LONGEST_RUN = 1500
"""Waves. The caps on the loops allow far fewer, and the ample budgets far more."""

OPENINGS = [
    {"precheck": "vacuous"},
    {"gate": "dead"},
    {"gate": "lie"},
    {"verify": "wrong-result", "fix": "dispute", "judge": "misquotes"},
    {"verify": "wrong-result", "fix": "dispute", "judge": "corrects"},
]
"""How the first examples begin. These faults lie behind so many other stages that chance seldom gets there."""

seeds = st.integers(0, 2**32)


class BuildMachine(RuleBasedStateMachine):
    build = None
    openings = OPENINGS

    def __init__(self, opening):
        super().__init__()
        self.opening = opening

    @initialize(seed=seeds)
    def start(self, seed):
        self.random = random = Random(seed)
        self.build = WatchedBuild(
            **self.ground(),
            inherited=random.choice([None, None, {"FE-90": [source_of("FE-90")]}]),
            budgets=AMPLE if self.opening else random.choice(CAPS),
            parallel=random.choice([1, 2, 4]),
            approve_plan=not self.opening and random.random() < 0.2,
        )
        self.old_waves, self.old_rulings = [], []
        if self.opening:
            self.play(40, lambda job: self.opening.get(job.stage, "good"))

    def ground(self):
        return {"tasks": list(self.random.choice(PLANS))}

    def play_wave(self, kind_of, keep=lambda played: played):
        build, played = self.build, []
        for job in keep(build.state.claim.jobs if build.state.claim else build.claim()):
            kind = kind_of(job)
            fields = mischief.fields(kind, job, build.state, self.random)
            if job.role and "usage" not in fields:
                allowed = job.allowance
                fields["usage"] = Usage(cost_usd=min(0.1, allowed.cost_usd), tokens=min(1000, allowed.tokens))
            build.script.on(job.stage, job.subject, **fields)
            result, files = build.script.play(job, build.state)
            build.witness(job, kind, result)
            played.append((job, result, files))
        self.old_waves.append(build.deliver(played))
        build.judge()

    def play(self, waves, kind_of):
        for _ in range(waves):
            if self.build.state.status != "running":
                return
            self.play_wave(kind_of)

    def at_random(self, rate):
        return lambda job: mischief.pick(job, self.random) if self.random.random() < rate else "good"

    def stubborn(self):
        """Some stages go wrong in the same way every time, which is what finds an endless loop."""
        stages = self.random.sample(sorted(mischief.KINDS.keys() - {"planner"}), self.random.randint(1, 4))
        habits = {stage: self.random.choice(mischief.KINDS[stage]) for stage in stages}
        head = self.random.choice(["good", "good", "red", "no-test", "crash"])
        spared = self.random.choice([[], [], list(self.build.state.features)[1:]])
        only_sweeps = self.random.random() < 0.3

        def kind_of(job):
            if job.stage == "gate" and only_sweeps:
                return "dead" if self.build.state.features[job.subject].done else "good"
            return head if job.subject == "head" else "good" if job.subject in spared else habits.get(job.stage, "good")

        return kind_of

    def give(self, words):
        self.old_rulings.append(self.build.rule(words))
        self.build.judge()

    @rule(waves=st.integers(3, 15), rate=st.sampled_from([0.1, 0.3, 0.6]))
    def waves(self, waves, rate):
        self.play(waves, self.at_random(rate))

    @rule(waves=st.integers(5, 20))
    def good_waves(self, waves):
        self.play(waves, lambda job: "good")

    @rule()
    def without_a_person_it_comes_to_rest(self):
        self.play(LONGEST_RUN, self.stubborn())
        assert self.build.state.status != "running", "the build never ends"

    @rule()
    def some_results_are_lost(self):
        if self.build.state.status == "running":
            self.play_wave(self.at_random(0.2), keep=lambda jobs: self.random.sample(jobs, (len(jobs) + 1) // 2))

    @rule()
    def a_run_dies_after_its_claim(self):
        build = self.build
        if build.state.status == "running" and not build.state.claim:
            build.claim()
        if build.state.claim:
            assert claims.claim(build.state, "another run") is build.state, "a wave is claimed twice"
            build.state = claims.adopt(build.state, build.now)

    @rule()
    def an_old_wave_is_published_again(self):
        if self.old_waves:
            self.changes_nothing(self.random.choice(self.old_waves), "a wave counts twice")

    @rule()
    def the_rulings_are_read_again(self):
        for ruling in self.old_rulings:
            self.changes_nothing(ruling, "a ruling counts twice")

    def changes_nothing(self, event, complaint):
        state = self.build.state
        assert reduce.reduce(state, [event], state.at) == state, complaint

    @rule(during_wave=st.booleans())
    def a_person_rules(self, during_wave):
        state, choose = self.build.state, self.random.choice
        if during_wave and state.status == "running" and not state.claim:
            self.build.claim()
        halt = choose(["", "all", *(halt.id for halt in state.open_halts)])
        targets = [f.id for item in state.work_items for f in [*item.findings, *getattr(item, "gaps", [])]]
        words = [f"approve {halt}", f"request-changes {halt} Mend {choose([*state.features, 'it'])}."]
        words += [f"waive {choose([*targets, 'nothing'])} It is fine."]
        self.give(choose([*words * 3, "stop", "resume", "budget 5", Command(action="close"), Command(action="reopen")]))

    @rule()
    def a_person_settles_the_halts(self):
        self.settle_halts()

    @rule(during_wave=st.booleans())
    def a_person_amends(self, during_wave):
        build, script = self.build, self.build.script
        if during_wave and build.state.status == "running" and not build.state.claim:
            build.claim()
        self.give("amend Do more.")
        script.descriptions[self.random.choice(script.tasks)["id"]] = f"Changed at {build.now}."
        if len(script.tasks) < 5:
            script.tasks.append(task(f"FE-{10 + len(script.tasks)}", sprint=self.random.randint(1, 3)))

    @rule(path=st.sampled_from(["README.md", "backend/shared.txt", "frontend/shared.txt", source_of("FE-01")]))
    def a_person_pushes(self, path):
        if not self.build.state.claim:
            self.build.push({path: str(self.build.now)})

    @invariant()
    def the_oracle_agrees(self):
        self.build.judge()

    def settle_halts(self):
        build = self.build
        kinds = {kind for kind, _ in build.halts}
        if build.state.closed:
            self.give(Command(action="reopen"))
        if build.state.stopped:
            self.give("resume")
        if "money" in kinds:
            self.give(f"budget {build.state.spent.cost_usd + 50:.2f}")
        if kinds - {"money", "guard"}:
            self.give("approve all")
        if "guard" in kinds and not build.state.claim:
            build.push({"ciharness.app.yml": str(build.now)})

    def teardown(self):
        # Hypothesis also calls this while a failure is on its way out.
        if self.build and not sys.exception():
            self.without_a_person_it_comes_to_rest()
            self.with_good_agents_and_a_willing_person_it_gets_done()

    @rule()
    def with_good_agents_and_a_willing_person_it_gets_done(self):
        for _ in range(12):
            self.settle_halts()
            self.play(LONGEST_RUN, lambda job: "good")
        assert self.build.state.status == "done", f"the build cannot be finished: {self.build.halts}"


class ChangeMachine(BuildMachine):
    """Mostly a change to an app that exists, often a small one, among faults that the base is said to have too."""

    openings = (
        {"gate": "old-and-dead", "ground": {"small": SMALL, "existing": True}},
        {"gate": "old-dead", "ground": {"small": None, "existing": True}},
        {"verify": "old-red", "sprint-tests": "old-red", "ground": {"existing": False}},
    )

    def ground(self):
        if self.opening:
            return {"tasks": [task("REQ-01")], **self.opening["ground"]}
        tasks = self.random.choice([[task("FE-01")], [task("REQ-01")], PLANS[1]])
        small = self.random.choice([SMALL, SMALL, None])
        return {"tasks": list(tasks), "small": small, "existing": self.random.random() < 0.8}

    def play_wave(self, kind_of, keep=lambda played: played):
        def with_old_faults(job):
            kind = kind_of(job)
            if kind.startswith("old-"):
                return kind
            if job.stage in mischief.OLD_FAULTS and kind != "good":
                return self.random.choice([kind, kind, *mischief.OLD_FAULTS[job.stage]])
            if job.stage in mischief.OLD_FAULTS and self.build.existing:
                return self.random.choice([kind, mischief.OLD_FAULTS[job.stage][0]])
            return self.random.choice([kind, "sprawl"]) if kind == "shared-file" else kind

        super().play_wave(with_old_faults, keep)


def explore(examples, start=1, machine=BuildMachine):
    for opening in machine.openings:
        run_machine(machine, opening, 1, start)
    run_machine(machine, None, examples - len(machine.openings), start)


def run_machine(machine, opening, examples, start):
    options = settings(
        max_examples=examples,
        stateful_step_count=25,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(start)(lambda: machine(opening)), settings=options)


@pytest.mark.parametrize("machine", [BuildMachine, ChangeMachine])
def test_no_false_done_no_budget_passed_and_every_build_ends(machine):
    """CIHARNESS_EXAMPLES and CIHARNESS_SEED search further."""
    explore(
        int(os.environ.get("CIHARNESS_EXAMPLES", EXAMPLES)),
        start=int(os.environ.get("CIHARNESS_SEED", 1)),
        machine=machine,
    )


def done_without_review(patch):
    earned = reduce._has_earned_done
    patch.setattr(reduce, "_has_earned_done", lambda f: earned(f.model_copy(update={"approved": True})))


def gate_status_believed(patch):
    patch.setattr(gating, "_believable", lambda outcome: next(iter(outcome.result.verdicts), GREEN))


def no_sweep(patch):
    for module in (reduce, schedule):
        patch.setattr(module, "due_for_sweep", lambda state, number: [])


def caps_ignored(patch):
    share = {"allowance": Allowance(cost_usd=0.1, tokens=1000)}
    patch.setattr(budget, "afford", lambda state, jobs: [job.model_copy(update=share) for job in jobs])


def rulings_count_again(patch):
    def take(state, ruling):
        rulings.take_ruling(state, ruling.model_copy(update={"id": f"{ruling.id}-{len(state.rulings)}"}))

    patch.setitem(reduce.HANDLERS, Ruling, take)


def fourth_gate_round(patch):
    patch.setattr(limits, "GATE_ROUNDS", 4)


def failed_scenario_ignored(patch):
    patch.setattr(verifying, "scenario_findings", lambda due, runs: [])
    patch.setattr(verifying, "all_passed", lambda due, runs: True)


def vacuous_scenario_kept(patch):
    patch.setattr(scenario_runs, "_redraft", lambda *_: None)


def judge_needs_no_quote(patch):
    patch.setattr(scenario_writing, "is_quote", lambda text, requirement: True)


GREEN = Verdict(feature="FE-01", status="green")


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (done_without_review, "done without a review"),
        (gate_status_believed, "without tests and gate|stale gate"),
        (no_sweep, "stale gate"),
        (caps_ignored, "a budget"),
        (rulings_count_again, "a ruling counts twice"),
        (fourth_gate_round, "after the third red gate"),
        (failed_scenario_ignored, "unproved"),
        (vacuous_scenario_kept, "cannot fail"),
        (judge_needs_no_quote, "no code-blind agent agreed"),
    ],
)
def test_a_rule_that_is_broken_on_purpose_is_caught(damage, complaint, monkeypatch):
    damage(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        explore(EXAMPLES)


def no_crawl(patch):
    patch.setattr(baseline, "add_whole_app", lambda state: None)


def old_without_a_base(patch):
    patch.setattr(baseline, "_list", lambda state, old: None)


def small_change_not_gated(patch):
    patch.setattr(Feature, "has_gate", property(lambda feature: feature.frontend or feature.inherited))


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (no_crawl, "pages unchecked"),
        (old_without_a_base, "without tests and gate|stale"),
        (small_change_not_gated, "without tests and gate"),
    ],
)
def test_a_rule_for_changes_that_is_broken_on_purpose_is_caught(damage, complaint, monkeypatch):
    damage(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        explore(EXAMPLES, machine=ChangeMachine)
