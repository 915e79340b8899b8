"""Plain posts: each gets its response, and a model's reading changes only what it may."""

import pytest

from ciharness.agents.prompt import render_prompt
from ciharness.flow.plain_posts import is_thanks, yes_or_no
from ciharness.model.agent_call import Failure
from ciharness.model.ruling import Command
from ciharness.report import github_texts
from tests.support.pure_build import PureBuild
from tests.support.scripted import task


def finished(**policy):
    return PureBuild([task("REQ-01")], **policy).run()


def say(build, text, author="owner", **reading):
    build.script.readings[text] = reading
    build.rule(build.ruling(Command(action="say", text=text)).model_copy(update={"author": author}))
    return build


def response(build):
    return github_texts.response(build.state, build.state.posts[-1])


def test_a_request_is_fixed_before_the_build_is_done_again():
    build = say(finished(), "Rename it.", must_fix=[{"summary": "Rename total to sum.", "file": "backend/REQ-01.txt"}])
    assert build.state.status == "running"
    before = len(build.jobs)
    assert build.run().state.status == "done"
    assert [job.stage for job in build.jobs[before:]][:2] == ["reply", "fix"]
    assert "Rename total to sum." in response(build)


def test_a_question_gets_a_reply_as_text_and_talk_gets_none():
    build = say(finished(), "Why SQLite?", reply="It is the default. @everyone <b>").run()
    assert "It is the default." in response(build) and "@everyone" not in response(build)
    calls = build.state.spent.runs
    state = say(build, "Bob, lunch?").run().state
    assert (state.status, state.posts[-1].response.is_silent, state.spent.runs) == ("done", True, calls + 1)


@pytest.mark.parametrize(("answer", "amendments"), [("Yes, please!", ["Notes have tags."]), ("不用了", [])])
def test_an_inferred_amendment_waits_for_a_yes_and_holds_the_end(answer, amendments):
    build = say(finished(), "Tags would be good.", amendment="Notes have tags.").run()
    assert (build.halts, build.state.amendments) == ([("conversation", None)], [])
    say(build, "Ship on Friday?", author="bob").run()
    say(build, "yes", author="carol").run()
    assert (build.halts, build.state.amendments) == ([("conversation", None)], [])
    state = say(build, answer).run().state
    assert (state.status, state.amendments) == ("done", amendments)


def test_a_plain_answer_reaches_the_planner_with_its_question():
    build = PureBuild([task("REQ-01")])
    build.script.on("planner", "planner", answer={"questions": ["For whom?"]})
    say(build.run(), "The sales team.", answers_planner=True, amendment="Made up.").run(until=("planner", "planner"))
    (finding,) = build.state.build_items["planner"].findings
    assert "For whom?" in finding.summary and build.state.amendments == ["The sales team."]
    assert build.run().state.status == "done"


def test_no_reading_approves_a_plan():
    build = finished(approve_plan=True)
    say(build, "Go ahead", answers_planner=True).run()
    say(build, "Drop the footer.", must_fix=[{"summary": "Drop the footer."}]).run()
    assert [kind for kind, _ in build.halts] == ["plan-approval"] and not build.state.architected


@pytest.mark.parametrize(
    "result", [{"failure": Failure(kind="crashed", detail="No.")}, {"answer": {"posts": []}}, None]
)
def test_a_post_that_cannot_be_read_is_asked_back(result):
    build = finished()
    if result:
        build.script.on("reply", "planner", **result)
    else:
        build.state.budgets.runs = build.state.spent.runs
    caps = build.state.budgets.model_copy()
    say(build, "Rename it.").run()
    assert "/ciharness request-changes" in response(build) and build.halts == [("conversation", None)]
    build.rule("approve")
    assert (build.state.status, build.state.budgets) == ("done", caps)


def test_the_prompt_holds_the_conversation():
    build = say(finished(), "Tags?", question="On what?").run()
    earlier, new = say(build, "On notes.").state.posts
    values = {"state": build.state, "features": [], "docs": "docs", "raised": []}
    prompt = render_prompt("reply", earlier=[earlier], posts=[new], **values)
    assert all(part in prompt for part in ("waits for an answer", "On what?", "On notes.", new.id))


def test_code_takes_only_a_bare_yes_or_thanks():
    words = ["YES.", "好的，谢谢", "No thanks", "OK?", "yes, but in red", "not yes", ""]
    assert [yes_or_no(each) for each in words] == [True, True, False, None, None, None, None]
    assert [is_thanks(each) for each in ("LGTM, thanks! 🎉", "辛苦了", "Thanks, now rename it")] == [True, True, False]
