"""What a machine needs before it is worth paying an agent."""

import posixpath

from ciharness.browser.launch import find_browser
from ciharness.database.scratch import check_server
from ciharness.jobs.layout import app_at, holds_an_app
from ciharness.messages import message
from ciharness.model.policy import Stack
from ciharness.starters.scaffold import check_stack
from ciharness.system.git import Repository
from ciharness.system.process import require

TOOLS_BY_MANIFEST = {
    "package.json": [("node", message("jobs.tools.node"))],
    "pom.xml": [("javac", message("jobs.tools.jdk"))],
}


def check_tools(repository: Repository, commit: str, stack: Stack) -> None:
    if holds_an_app(repository, commit):
        for manifest in TOOLS_BY_MANIFEST.keys() & set(map(posixpath.basename, repository.paths(commit))):
            for program, next_step in TOOLS_BY_MANIFEST[manifest]:
                require(program, next_step)
        app = app_at(repository, commit)
        if app and app.database and not app.database.url:
            check_server(app.database.engine)
    else:
        check_stack(stack)
        check_server(stack.database)
    find_browser()
