"""What a machine needs before it is worth paying an agent."""

from pathlib import Path

from ciharness.app.manifests import toolchains_of
from ciharness.app.server import check_origins
from ciharness.browser.launch import find_browser
from ciharness.database.scratch import check_account, check_address, check_server
from ciharness.errors import BadInput, StackFailed
from ciharness.jobs.layout import app_at, holds_an_app
from ciharness.messages import message
from ciharness.model.app_file import AppFile
from ciharness.model.policy import Policy, Stack
from ciharness.sandbox.choice import check_sandbox, sandbox_for
from ciharness.starters.scaffold import check_stack, programs_of
from ciharness.system.git import Repository
from ciharness.system.process import require

TOOLS = {"node": ("node", message("jobs.tools.node")), "java": ("javac", message("jobs.tools.jdk"))}
"""For a toolchain, the program that must be there, and how to get it."""


def check_tools(repository: Repository, commit: str, stack: Stack) -> None:
    if holds_an_app(repository, commit):
        for toolchain in TOOLS.keys() & toolchains_of(repository.paths(commit)):
            require(*TOOLS[toolchain])
        app = app_at(repository, commit)
        if app and app.database and not app.database.url:
            check_server(app.database.engine)
    else:
        check_stack(stack)
        check_server(stack.database)
    find_browser()


def check_confinement(repository: Repository, commit: str, stack: Stack, policy: Policy, root: Path) -> None:
    """That the sandbox starts, that the app's tools run in it, and that the app gets its database and origins."""
    if policy.sandbox == "none":
        return
    programs, engine = programs_of(stack), stack.database
    app = app_at(repository, commit) or AppFile()
    if holds_an_app(repository, commit):
        programs = [TOOLS[toolchain][0] for toolchain in TOOLS.keys() & toolchains_of(repository.paths(commit))]
        engine = app.database.engine if app.database else "sqlite"
    check_sandbox(policy, root, programs)
    with sandbox_for(policy, root):
        try:
            check_origins(app)
            if app.database:
                check_address(app.database)
        except StackFailed as failure:
            raise BadInput(failure.detail) from failure
        check_account(engine)
