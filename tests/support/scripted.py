"""Plausible results for any job, with no agent and no app: for tests of the flow, of publishing and of GitHub.

script = Script(tasks=[task("REQ-01"), task("FE-01", "REQ-01")])
script.on("gate", "FE-01", verdicts=[verdict("FE-01", dead_control())])    # the next such job; later ones go well
script.deliver(store.repository, stored, results)                          # every job of the open claim
"""

from collections import defaultdict, deque

from ciharness.flow.criteria import feature_of
from ciharness.flow.handlers.sprints import criteria_to_judge, under_way
from ciharness.flow.quotes import whole_requirement
from ciharness.flow.scenarios import next_to_write
from ciharness.jobs.results import JobOutput, write_result
from ciharness.jobs.trees import combine
from ciharness.model.agent_call import Usage
from ciharness.model.case_report import CaseReport, CaseResult, SuiteFault
from ciharness.model.job import Result
from ciharness.model.scenario_result import ScenarioResult
from ciharness.model.verdict import Control, Coverage, Finding, Verdict, stable_id

APP_FILE = """\
database:
  engine: sqlite
  migrations: backend/migrations
  seed: [sql/seed.sql]
backend: {cwd: backend, run: serve}
frontend: {cwd: frontend, run: serve}
"""
APPROVAL = {"verdict": "approve", "summary": "Good."}
SMALL = {"files": ["backend/views.txt"]}
RED_TESTS = CaseReport(faults=[SuiteFault(suite="backend", detail="The runner crashed.")])


def task(name, *depends_on, sprint=1):
    routes = [route_of(name)] if name.startswith("FE") else []
    return {"id": name, "sprint": sprint, "depends_on": list(depends_on), "routes": routes}


def route_of(name):
    return f"/{name.lower()}"


def source_of(name):
    return f"{'frontend' if name.startswith('FE') else 'backend'}/{name}.txt"


def dead_control(feature="FE-01", testid="export", **changes):
    route, selector = route_of(feature), f"[data-testid={testid}]"
    fields = {"id": stable_id("dead-control", route, selector), "kind": "dead-control", "severity": "hard"}
    fields |= {"route": route, "selector": selector, "name": testid, "file": source_of(feature), "line": 1}
    return Finding(**fields | {"expected": "an effect", "actual": "nothing happened"} | changes)


def verdict(feature, *findings, testids=("export", "save"), gaps=(), env_error=None):
    dead = {finding.selector for finding in findings}
    selectors = {name: f"[data-testid={name}]" for name in testids}
    controls = [
        Control(route=route_of(feature), selector=selector, name=name, verdict="dead" if selector in dead else "alive")
        for name, selector in selectors.items()
    ]
    coverage = Coverage(routes_planned=1, routes_reached=0 if env_error else 1, gaps=list(gaps))
    made = Verdict(
        feature=feature, status="green", findings=findings, controls=controls, coverage=coverage, env_error=env_error
    )
    return made.model_copy(update={"status": made.earned_status})


def red_gate(feature="FE-01", **changes):
    return {"verdicts": [verdict(feature, dead_control(feature, **changes))]}


def changes_requested(file, summary="The total is wrong.", line=1, repeats=None):
    finding = {"file": file, "line": line, "summary": summary, "must_fix": True, "repeats": repeats}
    return {"verdict": "request-changes", "summary": "Not yet.", "findings": [finding]}


def green_tests(job, state):
    """One test for each feature whose code is in the tree under test."""
    present = [f for f in state.features.values() if f.commits or f.inherited or (f.id == job.subject and f.pending)]
    return passing(*(feature.id for feature in present), specs=job.stage == "sprint-tests")


def passing(*features, specs=False):
    cases = [("frontend" if name.startswith("FE") else "backend", f"{name}::works") for name in features]
    cases += [("e2e", f"{name}.spec::works") for name in features if name.startswith("FE") and specs]
    return CaseReport(cases=[CaseResult(suite=suite, name=name, outcome="passed") for suite, name in cases])


def steps_of(feature, total=3):
    if feature.startswith("FE"):
        return f"- open: {route_of(feature)}\n- expect_text: Total {total}"
    return f"- request: {{path: /api/{feature}}}\n- expect_answer: {{total: {total}}}"


def written(criterion, **changes):
    return {"criterion": criterion, "covers": "It adds up.", "steps": steps_of(feature_of(criterion))} | changes


def ran(names, status="passed"):
    wrong = {} if status == "passed" else {"step": 2, "expected": "Total 3", "actual": "Total 4"}
    return [ScenarioResult(id=name, status=status, wrote=True, **wrong) for name in names]


def post_words(state, name):
    return next(post.words for post in state.posts if post.id == name)


class Script:
    def __init__(self, tasks=None, usage=None):
        self.tasks = tasks or [task("REQ-01"), task("FE-01", "REQ-01")]
        self.usage = usage or Usage(cost_usd=0.1, tokens=1000)
        self.descriptions = {}
        """Changing a feature's description makes the next plan reopen it."""
        self.small = None
        """What the planner claims of a small change."""
        self.readings = {}
        """For the words of a post, what the model makes of them. Any other post asks nothing."""
        self._overrides = defaultdict(deque)

    def on(self, stage, subject, times=1, **fields):
        """Replace fields of the result, or `files` (path to text), for the next jobs of this stage and subject."""
        self._overrides[stage, subject].extend([fields] * times)

    def play(self, job, state):
        """The job's result, and the files that its agent writes."""
        queue = self._overrides[job.stage, job.subject]
        fields = self._fields(job, state) | (queue.popleft() if queue else {})
        files = fields.pop("files", self._files(job))
        return Result(job=job.id, commit=job.commit, **fields), files

    def deliver(self, repository, stored, results, jobs=None):
        for job in jobs or stored.state.claim.jobs:
            result, files = self.play(job, stored.state)
            patch = b""
            if files:
                pending = stored.state.item(job.subject).pending
                start = combine(repository, job.commit, pending, stored.patches.get(job.subject, b"")).tree
                patch = repository.diff(start, repository.with_files(start, {p: t.encode() for p, t in files.items()}))
            write_result(results / job.id, JobOutput(result, patch))

    def _fields(self, job, state):
        if job.role:
            return {"answer": self._answer(job, state), "usage": self.usage}
        if job.stage == "gate":
            waived = {waiver.id for waiver in state.waivers}
            findings = [dead_control(job.subject, waived=True)] if dead_control(job.subject).id in waived else []
            return {"verdicts": [verdict(job.subject, *findings)]}
        if job.stage == "precheck":
            return {"scenarios": ran(job.scenarios, "unbound")}
        runs = {"scenarios": ran(job.scenarios), "without_writes": ran(job.scenarios, "failed")}
        return {"tests": green_tests(job, state), **runs}

    def _answer(self, job, state):
        match job.stage:
            case "planner":
                features = [self._planned(t["id"]) for t in self.tasks]
                quote = {"text": whole_requirement(state), "criteria": [f"{t['id']}.1" for t in self.tasks]}
                return {"product_spec": "# Product", "features": features, "quotes": [quote], "small": self.small}
            case "scenarios":
                return {"scenarios": [written(name) for name in next_to_write(state, under_way(state))]}
            case "crosscheck":
                return {"scenarios": [{"id": name, "working": "1 + 2 = 3"} for name in job.scenarios]}
            case "judge":
                return {"scenarios": [{"id": name, "reason": "1 + 2 = 3"} for name in job.scenarios]}
            case "reply":
                return {"posts": [{"id": name} | self.readings.get(post_words(state, name), {}) for name in job.posts]}
            case "architect":
                return {"architecture": "# Architecture"}
            case "splitter":
                return {"api_contract": "# API", "tasks": self.tasks}
            case "spec":
                scope = {"routes": [{"path": route_of(job.subject)}], "sources": [source_of(job.subject)]}
                return {"spec": f"# {job.subject}", "scope": scope if job.subject.startswith("FE") else None}
            case "review":
                return APPROVAL
            case "acceptance":
                criteria = criteria_to_judge(state)
                return {"criteria": [{"id": name, "met": True, "evidence": "A test."} for name in criteria]}
        return {"summary": f"Did the {job.stage}."}

    def _planned(self, name):
        description = self.descriptions.get(name, "It works.")
        return {"id": name, "title": f"Feature {name}", "description": description, "criteria": ["It works."]}

    def _files(self, job):
        match job.stage:
            case "architect":
                return {"ciharness.app.yml": APP_FILE, "sql/seed.sql": "", "backend/migrations/0001_start.sql": ""}
            case "skeleton":
                return {"frontend/routes.txt": f"wave {job.wave}\n"}
            case "develop" | "fix":
                side = "frontend" if job.side == "frontend" else "backend"
                return {f"{side}/{job.subject}.txt": f"{job.stage} {job.round}\n"}
        return {}
