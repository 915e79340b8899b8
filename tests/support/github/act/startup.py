"""What GitHub settles before a run starts, and act does not: each job's permissions, and that calls are well formed."""

from tests.support.github import workflow_file
from tests.support.github.access import LEVELS, SCOPES


class StartupFailure(Exception):
    pass


def default_permissions(setting):
    return _scopes("write-all") if setting == "write" else {"contents": "read", "packages": "read"}


def _scopes(declared):
    return dict.fromkeys(SCOPES, declared.removesuffix("-all")) if isinstance(declared, str) else declared


def jobs_of(workflow, find_called, inherited, *, called=False):
    """Yields the id, YAML and permissions of each job, those of called workflows too."""
    for name, job in workflow["jobs"].items():
        permissions = _scopes(job.get("permissions", workflow.get("permissions", inherited)))
        for scope, level in permissions.items():
            allowed = inherited.get(scope, "none")
            if called and LEVELS.index(level) > LEVELS.index(allowed):
                raise StartupFailure(
                    f"The job '{name}' is requesting '{scope}: {level}', but is only allowed '{allowed}'."
                )
        yield name, job, permissions
        if "uses" in job:
            inner = find_called(job["uses"])
            _check_call(job, workflow_file.trigger(inner, "workflow_call"))
            yield from jobs_of(inner, find_called, permissions, called=True)


def _check_call(job, trigger):
    if trigger is None:
        raise StartupFailure(f"{job['uses']} is not reusable, as it has no `on.workflow_call`.")
    for kind, given in (("inputs", job.get("with", {})), ("secrets", job.get("secrets", {}))):
        if given == "inherit":
            continue
        declared = trigger.get(kind) or {}
        missing = [name for name, rules in declared.items() if (rules or {}).get("required") and name not in given]
        if wrong := missing + [name for name in given if name not in declared]:
            raise StartupFailure(f"The call of {job['uses']} has missing or undeclared {kind}: {wrong}")
