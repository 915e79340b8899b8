"""Kills a build with SIGKILL again and again, each time at a later point, and prints the points.

python -m tests.support.killer stages ARGUMENT...     the command line, at every boundary of every stage
python -m tests.support.killer publish REPOSITORY     the publish of build 1, before each of its git commands

Each life is a fork, which spares it the imports.
"""

import os
import signal
import sys
import tempfile
from itertools import count
from pathlib import Path

import git

from ciharness.cli.main import main
from ciharness.engine import loop
from ciharness.engine.local_repository import LocalRepository
from ciharness.engine.publish import publish as publish_wave
from ciharness.engine.store import Store
from tests.support.scripted_cli import script_the_checks


def was_killed(life):
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, -signal.SIGKILL), f"it ended with {status}"
        return status != 0
    try:
        life()
    except SystemExit as ending:
        sys.stdout.flush()
        os._exit(ending.code or 0)
    sys.stdout.flush()
    return os._exit(0)


def die(point):
    print(f"killed: {point}", flush=True)
    os.kill(os.getpid(), signal.SIGKILL)


def at_stage_boundaries(passed):
    run_job, save, last = loop.run_job, Store.save, passed / "last"

    def once(moment):
        point = f"{moment} {last.read_text(encoding='utf-8')}"
        if not (passed / point).exists():
            (passed / point).touch()
            die(point)

    def run_and_die(job, place):
        last.write_text(f"{job.subject} {job.stage} {job.round} {len(place.state.rounds)}", encoding="utf-8")
        once("claimed")
        result = run_job(job, place)
        once("finished")
        return result

    def save_and_die(store, stored, **options):
        # The wave that a kill has emptied is published too, and must not use up the points of the real one.
        real = not stored.state.claim and not any(item.feedback for item in stored.state.work_items)
        if real:
            once("folded")
        saved = save(store, stored, **options)
        if real:
            once("pushed")
        return saved

    last.write_text("the start", encoding="utf-8")
    loop.run_job, Store.save = run_and_die, save_and_die
    script_the_checks()
    while was_killed(main):
        pass


def at_each_git_command(root):
    def publish(fatal):
        local, execute, calls = LocalRepository(root), git.Git.execute, count(1)

        def execute_or_die(self, command, **options):
            verb = next(word for word in command[1:] if not word.startswith("-") and "=" not in word)
            if next(calls) == fatal:
                die(verb)
            output = execute(self, command, **options)
            if verb == "push":
                die("after the push")
            return output

        with local.writer() as store:
            git.Git.execute = execute_or_die
            publish_wave(store, "1", local.results("1"))

    for fatal in count(1):
        if not was_killed(lambda fatal=fatal: publish(fatal)):
            return


if __name__ == "__main__":
    if sys.argv.pop(1) == "publish":
        at_each_git_command(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as folder:
            at_stage_boundaries(Path(folder))
