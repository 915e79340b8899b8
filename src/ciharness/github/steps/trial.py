"""The trial: the recorded build on a real repository, and a report on what only github.com can show."""

from ciharness.agents.recording import DEMO_RECORDING, load_recording
from ciharness.errors import BadInput
from ciharness.github import queue
from ciharness.github.policy import load_policy
from ciharness.github.pull_request.conversation import Conversation
from ciharness.github.pull_request.reviews import finding_threads
from ciharness.github.runner import summarise
from ciharness.github.starting import start_from_dispatch
from ciharness.github.workflow_run import WorkflowRun
from ciharness.messages import message
from ciharness.report.rendering import render


def trial(run: WorkflowRun) -> None:
    policy = load_policy(run)
    if policy.agent != "replay" or policy.agent_command:
        raise BadInput(message("github.fault.trial"), message("github.remedy.trial"))
    states, client = queue.states(run.store), run.client
    if not states:
        if not queue.waiting(run.store):
            start_from_dispatch(run, load_recording(DEMO_RECORDING).requirement)
        return
    state, repository = states[0], run.store.repository
    pull = Conversation(client, state.build).pull
    changed = ("log", "--format=%H", state.head.commit, "--", ".github/workflows")
    report = render(
        "github/trial.md.j2",
        "en",
        state=state,
        threads=list(finding_threads(client, pull).values()) if pull else [],
        tags=[tag for tag, commit in state.tags.items() if run.store.tags.get(tag) == commit],
        workflow_changes=len(repository.run(*changed).text.split()),
        merge_state=client.read("show_the_pull_request", lambda: pull.mergeable_state) if pull else "no pull request",
    )
    summarise(run, report)
