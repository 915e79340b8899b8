"""The real command line, with real agents' processes and git, and scripted checks in the place of app and browser.

python -m tests.support.scripted_cli ARGUMENT...
"""

from ciharness.cli import local_build
from ciharness.cli.main import main
from ciharness.jobs import run
from ciharness.jobs.results import JobOutput
from tests.support.scripted import Script, passing, red_gate


def check(job, place):
    script, page = Script(), place.tree / "frontend/notes.js"
    if job.stage == "gate" and "onclick = () => {};" in page.read_text(encoding="utf-8"):
        script.on(job.stage, job.subject, **red_gate(file="frontend/notes.js"))
    elif job.stage != "gate":
        features = sorted(test.stem for test in place.tree.glob("tests/unit/*-*.sh"))
        script.on(job.stage, job.subject, tests=passing(*features, specs=job.stage == "sprint-tests"))
    return JobOutput(script.play(job, place.state)[0])


def script_the_checks():
    run.run_check = check
    local_build.check_tools = lambda *_: None


if __name__ == "__main__":
    script_the_checks()
    main()
