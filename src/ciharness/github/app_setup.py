"""What the policy gives the app on a runner: its set-up commands, further services and secrets."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import yaml

from ciharness.errors import BadInput, MissingTool
from ciharness.github.names import APP_SECRETS
from ciharness.messages import message
from ciharness.model.policy import Policy
from ciharness.model.runner_policy import Service
from ciharness.system import process
from ciharness.system.secrets import keep_secret

COMMAND_SECONDS = 900
READY_SECONDS = 180


@contextmanager
def set_up(policy: Policy, default_branch: Path, logs: Path) -> Iterator[Policy]:
    """Yields the policy with the sandbox opened to the services and the variables.

    The commands run outside the sandbox, so they get the default branch's files and none of the build's.
    """
    variables, hosts = _secrets(policy), []
    keep_secret(variables.values())
    for number, command in enumerate(policy.setup, 1):
        _run(command, command, default_branch, logs / f"setup-{number}.log")
    with ExitStack() as containers:
        for name, service in policy.services.items():
            port = containers.enter_context(_started(name, service, logs))
            variables |= {key: value.replace("$PORT", port) for key, value in service.variables.items()}
            hosts.append(f"127.0.0.1:{port}")
        os.environ.update(variables)
        opened = {"sandbox_env": [*policy.sandbox_env, *variables], "sandbox_hosts": [*policy.sandbox_hosts, *hosts]}
        yield policy.model_copy(update=opened)


def _secrets(policy: Policy) -> dict[str, str]:
    try:
        # This loader leaves every value as the text that it is.
        given = yaml.load(os.environ.pop(APP_SECRETS, ""), yaml.BaseLoader)
    except yaml.YAMLError:
        given = None  # The error would quote a secret.
    given = given if isinstance(given, dict) else {}
    if missing := [name for name in policy.app_secrets if not (given.get(name) and isinstance(given[name], str))]:
        remedy = message("github.remedy.app_secrets", name=missing[0])
        raise BadInput(message("github.fault.app_secrets", names=missing), remedy)
    return {name: given[name] for name in policy.app_secrets}


@contextmanager
def _started(name: str, service: Service, logs: Path) -> Iterator[str]:
    """Yields its port on loopback."""
    docker, container = process.require("docker", message("github.remedy.docker")), f"ciharness-{os.getpid()}-{name}"
    log, subject = logs / f"service-{name}.log", f"services.{name}"
    options = ["--detach", "--name", container, "--publish", f"127.0.0.1::{service.port}"]
    options += [f"--env={key}={value}" for key, value in service.env.items()]
    try:
        _run(subject, [docker, "run", *options, service.image], logs, log)
        deadline = time.monotonic() + READY_SECONDS
        while service.ready and process.probe([docker, "exec", container, "sh", "-c", service.ready]).status != 0:
            if time.monotonic() > deadline:
                said = process.probe([docker, "logs", container]).tail
                raise MissingTool(message("github.fault.not_ready", name=subject, seconds=READY_SECONDS, log=said))
            process.pause(0.5)
        yield _run(subject, [docker, "port", container, str(service.port)], logs, log).rpartition(":")[2]
    finally:
        process.probe([docker, "rm", "--force", container])


def _run(subject: str, command: str | list[str], cwd: Path, log: Path) -> str:
    cwd.mkdir(parents=True, exist_ok=True)
    done = process.run(command, cwd=cwd, env=process.base_env(), log=log, timeout=COMMAND_SECONDS)
    if done.status != 0:
        raise MissingTool(message("github.fault.setup", name=subject, log=done.tail.strip()))
    return done.tail.strip()
