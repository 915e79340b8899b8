"""From a queued run to one `act` process."""

import json
import os
import re
import secrets
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from ciharness.system import process
from tests.support.github import workflow_file
from tests.support.github.act import actions, adapting, startup, toolchain
from tests.support.github.act.outcome import Outcome, read_log
from tests.support.isolation import assert_isolated

ACT_FLAGS = (
    *("--json", "--action-offline-mode", "--no-skip-checkout", "--no-cache-server", "--container-daemon-socket=-"),
    *("--cache-server-addr=127.0.0.1", "--artifact-server-addr=127.0.0.1"),
    *(f"--{kind}-file={os.devnull}" for kind in ("secret", "env", "var", "input")),
)
# act copies an action's whole repository for each job.
NOT_RUN = ("tests/", "docs/", "benchmarks/")
LABELS = ("ubuntu-24.04", "ubuntu-latest", "self-hosted")


class Runner:
    SOURCE = "makers/ciharness@" + "c1" * 20

    def __init__(
        self, github, folder, caches, *, source=SOURCE, services=None, env=None, real_installs=False, private=False
    ):
        """`source` is the name under which workflows find the project, at any ref. `services` maps the id of a
        service to the port of the process in its place. `env` is added to every job's environment. `private` is
        said of the project's repository."""
        assert_isolated()
        assert " " not in str(folder), "act cannot run a script from a folder with a space in its path."
        self.github, self.source, self.services = github, source, services or {}
        self.project = source.partition("@")[0]
        self.folder = folder / "runner"
        self.export = self.folder / "project"
        self.outcomes: list[Outcome] = []
        _export(caches.project, self.export)
        python = toolchain.make(self.folder / "python", caches, self.export, real_installs=real_installs)
        self._project_workflows = {
            path.relative_to(self.export).as_posix(): workflow_file.parse(path.read_bytes())
            for path in self.export.glob(f"{workflow_file.FOLDER}/*.y*ml")
        }
        self._action_steps = []
        for path in self.export.rglob("action.yml"):
            action = adapting.adapt_action(workflow_file.parse(path.read_bytes()), source)
            self._action_steps += action["runs"].get("steps", [])
            _write_yaml(path, action)
        self.broken = self.folder / "broken"
        """While this file exists, setup-python fails."""
        paths = {"export": self.export, "python": python, "caches": self.folder / "caches", "broken": self.broken}
        self._write_stand_ins({"project": self.project, "private": private} | {k: str(v) for k, v in paths.items()})
        (self.folder / "home").mkdir()
        self.env = {
            "PATH": f"{python}:{_system_path()}",
            "HOME": str(self.folder / "home"),
            "LANG": "C.UTF-8",
            "ACT_DISABLE_VERSION_CHECK": "1",
            "DOCKER_HOST": f"unix://{self.folder}/no-docker.sock",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_PAGER": "cat",
            "GIT_TERMINAL_PROMPT": "0",
            **caches.env,
            **(env or {}),
        }

    @property
    def queued(self):
        return [run for run in self.github.runs if run.status == "queued"]

    def settle(self, *, limit=100, allow_failure=False):
        """Does queued runs, oldest first, until there is none. Returns their outcomes."""
        outcomes = []
        while self.queued:
            assert len(outcomes) < limit, f"Still not quiet after {limit} runs:\n{outcomes[-1].log}"
            outcomes.append(self.run())
            assert allow_failure or outcomes[-1].conclusion in ("success", "skipped"), outcomes[-1].log
        return outcomes

    def run(self, run=None, *, skip=(), timeout=900):
        """Does one run, by default the oldest queued. With jobs to `skip`, it ends as cancelled."""
        run = run or self.queued[0]
        token = f"ghs_{secrets.token_hex(18)}"
        run.status = "in_progress"
        try:
            outcome = self._act(run, token, skip, timeout)
        except startup.StartupFailure as failure:
            outcome = Outcome(run, "startup_failure", [], str(failure))
        for value in [each for each in self.github.tokens if each.startswith(token)]:
            del self.github.tokens[value]
        run.status, run.conclusion = "completed", outcome.conclusion
        self.github.caches |= dict.fromkeys(path.name for path in self.folder.glob("caches/*"))
        self.outcomes.append(outcome)
        return outcome

    def _act(self, run, token, skip, timeout):
        folder = self.folder / f"run-{len(self.outcomes) + 1:03}"
        own = self._adapt(workflow_file.workflows_at(self.github.git, run.event.sha), folder, skip)
        shipped = self._adapt(self._project_workflows, self.export, skip)

        def find_called(uses):
            path = uses.partition("@")[0]
            called = own.get(path[2:]) if path.startswith("./") else shipped.get(path.removeprefix(f"{self.project}/"))
            if called is None:
                raise startup.StartupFailure(f"The workflow {uses} was not found.")
            return called

        defaults = startup.default_permissions(self.github.default_workflow_permissions)
        jobs = list(startup.jobs_of(own[run.workflow], find_called, defaults))
        self._issue_tokens(token, jobs)
        users = [each for _, job, _ in jobs for each in (job, *job.get("steps", []))] + self._action_steps
        (folder / "event.json").write_text(json.dumps(run.event.payload), encoding="utf-8")
        command = [shutil.which("act") or "act", run.event.name, "-W", run.workflow, "-e", "event.json", *ACT_FLAGS]
        command += [*self._context(run, token), *sorted({self._mapping(each) for each in users if _is_remote(each)})]
        finished = process.run(command, cwd=folder, env=self.env, log=folder / "act.log", timeout=timeout)
        ran, log = read_log((folder / "act.log").read_text(encoding="utf-8", errors="replace"))
        assert finished.status in (0, 1) and "Skipping unsupported platform" not in log, f"{finished.status}\n{log}"
        conclusion = "failure" if finished.status else "success" if ran else "skipped"
        return Outcome(run, "cancelled" if skip else conclusion, ran, log)

    def _adapt(self, workflows, folder, skip):
        options = {"of_project": folder == self.export, "ports": self.services, "skip": skip}
        adapted = {path: adapting.adapt_workflow(each, self.source, **options) for path, each in workflows.items()}
        for path, workflow in adapted.items():
            _write_yaml(folder / path, workflow)
        return adapted

    def _issue_tokens(self, token, jobs):
        # A job that only calls a workflow comes first, and so gives way to an inner job of the same name.
        working = [name for name, job, _ in jobs if "steps" in job]
        assert len(set(working)) == len(working), f"Tokens go by job id, so these must differ: {working}"
        for name, _, permissions in sorted(jobs, key=lambda each: "steps" in each[1]):
            self.github.workflow_token(f"{token}_{name}", **permissions)

    def _context(self, run, token):
        github = self.github
        env = {
            "GITHUB_REPOSITORY": github.full_name,
            "GITHUB_REPOSITORY_OWNER": github.owner,
            "GITHUB_SERVER_URL": github.url,
            "GITHUB_API_URL": github.api_url,
            "GITHUB_GRAPHQL_URL": github.graphql_url,
            "GITHUB_REF": run.event.ref,
            "SHA_REF": run.event.sha,
            "GITHUB_RUN_ID": run.id,
            "GITHUB_RUN_NUMBER": github.runs.index(run) + 1,
            "GITHUB_RUN_ATTEMPT": run.attempt,
        }
        hidden = github.organization_secrets | github.secrets | {"GITHUB_TOKEN": token}
        pairs = {
            "env": env,
            "secret": hidden,
            "var": github.variables,
            "platform": dict.fromkeys(LABELS, "-self-hosted"),
        }
        flags = [f"--{flag}={name}={value}" for flag, values in pairs.items() for name, value in values.items()]
        return [*flags, f"--actor={run.event.actor}", f"--action-cache-path={self.folder / 'jobs'}"]

    def _mapping(self, user):
        repository, ref = re.fullmatch(r"([^/]+/[^/@]+)[^@]*@(.+)", user["uses"]).groups()
        if repository == self.project:
            return f"--local-repository={repository}@{ref}={self.export}"
        name = user["uses"].partition("@")[0].removeprefix("actions/")
        assert name in actions.INPUTS, f"Nothing stands in for {repository}; the project is {self.project}."
        unknown = set(user.get("with", {})) - set(actions.INPUTS[name])
        assert not unknown, f"These inputs of {repository} are misspelt or not modelled: {unknown}"
        return f"--local-repository={repository}@{ref}={self.folder / repository}"

    def _write_stand_ins(self, settings):
        (self.folder / "settings.json").write_text(json.dumps(settings), encoding="utf-8")
        for name, inputs in actions.INPUTS.items():
            script = shlex.join(
                [sys.executable, "-I", "-S", actions.__file__, name, str(self.folder / "settings.json")]
            )
            action = {
                "name": name,
                "inputs": {key: {"default": value} for key, value in inputs.items()},
                "outputs": {
                    key: {"value": f"${{{{ steps.it.outputs.{key} }}}}"} for key in actions.OUTPUTS.get(name, [])
                },
                "runs": {"using": "composite", "steps": [{"id": "it", "shell": "bash", "run": script}]},
            }
            _write_yaml(self.folder / "actions" / name / "action.yml", adapting.adapt_action(action, self.source))


def _is_remote(user):
    return "@" in user.get("uses", "")


def _system_path():
    """PATH without the tests' own environment, which would lend a job the project that it failed to install."""
    return ":".join(each for each in os.environ["PATH"].split(":") if Path(each) != Path(sys.prefix, "bin"))


def _export(project, target):
    """The working tree's files, as a commit of all that git does not ignore would have them."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=project, encoding="utf-8").split("\0"):
        if (project / name).is_file() and not name.startswith(NOT_RUN):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(project / name, target / name)


def _write_yaml(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    # Through JSON, so that shared values are not written as anchors.
    text = yaml.safe_dump(json.loads(json.dumps(document)), sort_keys=False, allow_unicode=True, width=10_000)
    path.write_text(text, encoding="utf-8")
