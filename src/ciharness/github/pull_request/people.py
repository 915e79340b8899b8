"""Who answers for a build when the policy names no reviewers."""

from ciharness.github.names import START_LABEL, WORKFLOW_BOT
from ciharness.github.pull_request.conversation import Conversation, author_of, facts_of


def starters(conversation: Conversation) -> list[str]:
    """The writer who opened the issue or dispatched the build, or else those who labelled someone else's issue."""
    client, issue = conversation.client, conversation.issue
    author = client.read("show_the_issue", lambda: author_of(issue))
    # The issue of a dispatch is the workflow's, and its marker names the person.
    named = facts_of(issue) if author == WORKFLOW_BOT else [author]
    if found := [login for login in named if client.is_writer(login)]:
        return found
    events = client.read("list_events", lambda: list(issue.get_events()))
    labelled = [each for each in events if each.event == "labeled" and each.label.name.lower() == START_LABEL]
    logins = dict.fromkeys(each.actor.login for each in labelled if each.actor)
    return [login for login in logins if client.is_writer(login)]
