"""Every way in which a job can go wrong, each under a name that tells the oracle what really happened."""

from ciharness.flow.criteria import feature_of
from ciharness.flow.handlers.sprints import under_way
from ciharness.flow.scenarios import next_to_write
from ciharness.model.agent_call import Failure, Usage
from ciharness.model.case_report import CaseReport, CaseResult, SuiteFault
from ciharness.model.verdict import EnvError, Gap
from tests.support.scripted import (
    changes_requested,
    dead_control,
    green_tests,
    ran,
    route_of,
    source_of,
    steps_of,
    verdict,
    written,
)

ANY_JOB = ("crash", "interrupted", "empty", "environment")
RARE = ("bad-key", "over-budget", "guard")
WORK = ("no-patch", "shared-file", "forbidden-path", "only-forbidden", "other-side", "wrong-scope", "wrong-scope-only")
TESTS = ("red", "no-test", "skipped", "vanished-test", "suite-fault")
RUNS = ("wrong-result", "unbound", "not-run", "hollow")
KINDS = {
    "planner": ("questions",),
    "architect": ("no-patch", "forbidden-path"),
    "skeleton": ("no-patch", "forbidden-path"),
    "start": ("red",),
    "routes": ("red", "skipped"),
    "spec": ("narrower",),
    "develop": WORK,
    "fix": (*WORK, "dispute", "dispute"),
    "verify": (*TESTS, *RUNS),
    "sprint-tests": (*TESTS, *RUNS),
    "scenarios": ("omits", "garbles", "all-judged", "journeys"),
    "crosscheck": ("corrects", "garbles", "skips"),
    "precheck": ("vacuous", "not-run"),
    "judge": ("corrects", "corrects", "misquotes"),
    "review": ("reject", "reject", "nitpick", "reject-scope", "refuse-removals"),
    "gate": ("dead", "dead", "no-file", "timeout", "gap", "lie", "vanished", "own-build", "sibling-build", "backend"),
    "acceptance": ("unmet", "partial", "invents"),
}
OLD_FAULTS = {
    "gate": ("old-dead", "old-and-dead"),
    **dict.fromkeys(("verify", "sprint-tests"), ("old-red", "old-and-red")),
}


def pick(job, random):
    if random.random() < 0.02:
        return random.choice(RARE)
    return random.choice(KINDS.get(job.stage, ANY_JOB) if random.random() < 0.8 else ANY_JOB)


def fields(kind, job, state, random):
    """What `Script.on` takes to make the job go that way."""
    failures = {"crash": "crashed", "interrupted": "interrupted", "bad-key": "auth-failed", "over-budget": kind}
    errors = {"environment": "port-conflict", "guard": "testdb-guard"}
    if kind in failures:
        return {"failure": Failure(kind=failures[kind], detail=kind), "usage": Usage()}
    if kind in errors:
        return {"env_error": EnvError(kind=errors[kind], detail=kind)}
    if kind == "empty":
        return {"answer": None, "tests": None, "verdicts": [], "scenarios": []}
    if kind in (*RUNS, "vacuous"):
        return _runs(kind, job, random)
    if job.subject == "scenarios":
        return {} if kind == "good" else {"answer": _scenario_answer(kind, job, state)}
    if job.stage == "gate":
        return {"verdicts": [_verdict(kind, job.subject, state, random)]}
    if job.stage == "review":
        return {"answer": _review(kind, job, state.item(job.subject))}
    if not job.role:
        return {"tests": _report(kind, job, state, random)}
    return _answer(kind, job, state)


def _runs(kind, job, random):
    names = list(job.scenarios)
    random.shuffle(names)
    one, rest = names[:1], names[1:]
    return {
        "wrong-result": {"scenarios": ran(one, "failed") + ran(rest)},
        "unbound": {"scenarios": ran(one, "unbound") + ran(rest)},
        "not-run": {"scenarios": ran(rest, "unbound" if job.stage == "precheck" else "passed")},
        "hollow": {"without_writes": ran(one) + ran(rest, "failed")},
        "vacuous": {"scenarios": ran(one) + ran(rest, "unbound")},
    }[kind]


def _scenario_answer(kind, job, state):
    if job.stage == "scenarios":
        due = list(next_to_write(state, under_way(state)))
        return {
            "omits": {"scenarios": [written(name) for name in due[1:]]},
            "garbles": {"scenarios": [written(name, steps="- click: it") for name in due]},
            "all-judged": {"scenarios": [], "judged": [{"criterion": name, "reason": "Looks."} for name in due]},
            "journeys": {"scenarios": [written(name, journey=True) for name in due]},
        }[kind]
    entries = []
    for name in job.scenarios if kind != "skips" else []:
        feature = feature_of(state.scenarios[name].criterion)
        entry = {"id": name, "steps": "- click: it" if kind == "garbles" else steps_of(feature, total=job.wave)}
        quote = "Anything goes." if kind == "misquotes" else state.requirement
        entries.append(entry | ({"reason": "So.", "quote": quote} if job.stage == "judge" else {"working": "So."}))
    return {"scenarios": entries}


def _verdict(kind, name, state, random):
    sibling = random.choice(list(state.features))
    gap = Gap(id=f"gap-{name}", reason="Not reached.", route=route_of(name), blocking=True)

    def failed_build(owner):
        return verdict(name, env_error=EnvError(kind="build-failed", detail="No.", root_cause_path=source_of(owner)))

    return {
        "good": verdict(name),
        "dead": verdict(name, dead_control(name)),
        "old-dead": verdict(name, dead_control(name, "save", old=True)),
        "old-and-dead": verdict(name, dead_control(name, "save", old=True), dead_control(name)),
        "backend": verdict(name, dead_control(name, file="backend/shared.txt", side="backend")),
        "no-file": verdict(name, dead_control(name, "save", file=None)),
        "timeout": verdict(name, env_error=EnvError(kind="timeout", detail="Slow.")),
        "gap": verdict(name, gaps=[gap]),
        "lie": verdict(name, dead_control(name)).model_copy(update={"status": "green"}),
        "vanished": verdict(name, testids=()),
        "own-build": failed_build(name),
        "sibling-build": failed_build(sibling),
    }[kind]


def _review(kind, job, item):
    approval = {"verdict": "approve", "summary": "Good."}
    if kind == "reject" and item.last_change:
        return changes_requested(next(iter(item.last_change)), job.id)
    if kind in ("reject", "nitpick"):
        return changes_requested("untouched.txt", job.id)
    if kind == "reject-scope":
        return approval | {"verdict": "request-changes", "scope_wrong": job.id}
    return approval | ({"accepted_removals": item.removals} if kind == "good" else {})


def _report(kind, job, state, random):
    cases = green_tests(job, state).cases
    if kind in ("old-red", "old-and-red"):
        cases.append(CaseResult(suite="backend", name="legacy::adds", outcome="failed", old=True))
    if kind in ("red", "old-and-red"):
        owner = random.choice(["shared", *state.features])
        cases.append(CaseResult(suite="backend", name=f"{owner}::adds", outcome="failed"))
    elif kind == "skipped":
        cases.append(CaseResult(suite="frontend", name=f"{job.id}::later", outcome="skipped"))
    elif kind == "vanished-test" and cases:
        cases.remove(random.choice(cases))
    faults = [SuiteFault(suite="backend", detail="It did not compile.")] if kind == "suite-fault" else []
    return CaseReport(cases=[] if kind == "no-test" else cases, faults=faults)


def _answer(kind, job, state):
    side = "frontend" if job.side == "frontend" else "backend"
    own = {f"{side}/{job.subject}.txt": job.id}
    findings = state.item(job.subject).open_findings
    disputes = [{"finding": finding.id, "reason": "It works."} for finding in findings[:1]]
    scope = {"routes": [{"path": route_of(job.subject)}], "sources": [f"frontend/{job.id}.txt"]}
    return {
        "good": {},
        "questions": {"answer": {"questions": ["Which colour?"]}},
        "narrower": {"answer": {"spec": "# Less", "scope": scope}},
        "sprawl": {"files": own | {f"{side}/{job.id}-{number}.txt": "" for number in range(40)}},
        "no-patch": {"files": {}},
        "shared-file": {"files": own | {f"{side}/shared.txt": job.id}},
        "forbidden-path": {"files": own | {".github/workflows/ci.yml": ""}},
        "only-forbidden": {"files": {"ciharness.app.yml": ""}},
        "other-side": {"answer": {"summary": "Half.", "other_side": ["Add the route."]}},
        "wrong-scope": {"answer": {"summary": "Done.", "scope_wrong": "No such column."}},
        "wrong-scope-only": {"answer": {"summary": "No.", "scope_wrong": "No such column."}, "files": {}},
        "dispute": {"answer": {"summary": "No.", "disputes": disputes}, "files": {}},
        "unmet": {"answer": {"criteria": _criteria(state, met=False)}},
        "invents": {"answer": {"criteria": _criteria(state, met=True, evidence="See test_that_never_ran.")}},
        "partial": {"answer": {"criteria": []}},
    }[kind]


def _criteria(state, *, met, evidence="Seen."):
    return [{"id": f"{name}.1", "met": met, "evidence": evidence} for name in state.features]
