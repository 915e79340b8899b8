"""Reviews, and comments anchored in the diff."""

from dataclasses import replace
from functools import partial

from tests.support.github import events, views
from tests.support.github.refusal import Refusal, check_text, found, unprocessable
from tests.support.github.rest_issues import react, require_author_or_writer
from tests.support.github.rest_pulls import READ, WRITE, pull_of
from tests.support.github.routing import handles, ordered, page
from tests.support.github.state import Review, ReviewComment

STATES = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED", None: "PENDING"}


def _new_review(call, pull, state, body=""):
    hub, commit = call.hub, call.body.get("commit_id", pull.head_sha)
    if len(commit) != 40 or not hub.git.is_ancestor(commit, pull.head_sha):
        raise unprocessable("The commitOID is not part of the pull request")
    return Review(hub.next_id(), call.token.login, body, state, commit, hub.now())


def _anchored(call, pull, review, given):
    hub, base, side = call.hub, pull.merge_of[0], given.get("side", "RIGHT")
    body = check_text("PullRequestReviewComment", "Body", given["body"], required=True)
    old_path = hub.git.changed(base, review.commit).get(given["path"])
    if old_path is None:
        raise unprocessable("Path could not be resolved")
    place = {"review_id": review.id, "commit": review.commit, "path": given["path"], "side": side, "line": None}
    if given.get("subject_type") != "file":
        place |= _place_in(hub.git.diff_lines(base, review.commit, old_path, given["path"]), given, side)
    return ReviewComment(hub.next_id(), review.author, body, hub.now(), hub.now(), **place)


def _place_in(lines, given, side):
    def line_at(side, number):
        return next((each for each in lines if number and each.numbers.get(side) == number), None)

    by_position = next((each for each in lines if each.position == given.get("position")), None)
    end = by_position or line_at(side, given.get("line"))
    if end is None:
        raise unprocessable("Line could not be resolved")
    if "start_line" in given:
        start = line_at(given.get("start_side", side), given["start_line"])
        if start is None or start.hunk != end.hunk or start.position >= end.position:
            raise unprocessable("Start line must precede the end line and be part of the same hunk")
    line = end.numbers.get(side) or end.numbers["LEFT"]
    return {"line": line, "start_line": given.get("start_line"), "position": end.position, "hunk": end.hunk}


def _announce(call, pull, review, action):
    view = views.review(call.hub, pull, review)
    # Event payloads spell the state in lower case, and the API in upper case.
    payload = view | {"state": review.state.lower(), "body": review.body or None}
    events.emit_on_pull(call.hub, call.token, "pull_request_review", action, pull, review=payload)
    return view


def _post(call, pull, review, comments):
    pull.reviews.append(review)
    pull.review_comments += comments
    if review.state == "PENDING":
        return
    pull.updated_at = call.hub.now()
    pull.requested_reviewers = [login for login in pull.requested_reviewers if login != review.author]
    _announce(call, pull, review, "submitted")
    for comment in comments:
        view = views.review_comment(call.hub, pull, comment)
        events.emit_on_pull(call.hub, call.token, "pull_request_review_comment", "created", pull, comment=view)


def _visible(call, pull, records):
    """A pending review, and its comments, show only to its author."""
    hidden = {each.id for each in pull.reviews if each.state == "PENDING" and each.author != call.token.login}
    return [each for each in records if getattr(each, "review_id", each.id) not in hidden]


@handles("pulls/create-review", WRITE, role="read")
def create_review(call):
    pull, event, given = pull_of(call), call.body.get("event"), call.body.get("comments", [])
    body = check_text("PullRequestReview", "Body", call.body.get("body", ""))
    if event in ("APPROVE", "REQUEST_CHANGES") and call.token.login == pull.author:
        raise unprocessable(
            f"Can not {'approve' if event == 'APPROVE' else 'request changes on'} your own pull request"
        )
    if event == "APPROVE" and call.token.of_workflow and not call.hub.actions_may_open_pulls:
        raise unprocessable("GitHub Actions is not permitted to approve pull requests.")
    if event in ("COMMENT", "REQUEST_CHANGES") and not body.strip() and not given:
        raise unprocessable("You need to leave a comment indicating the requested changes.")
    if any((each.author, each.state) == (call.token.login, "PENDING") for each in pull.reviews):
        raise unprocessable("User can only have one pending review per pull request")
    if any("subject_type" in each for each in given):
        raise unprocessable("subjectType is not defined on DraftPullRequestReviewComment")
    review = _new_review(call, pull, STATES[event], body)
    _post(call, pull, review, [_anchored(call, pull, review, each) for each in given])
    return views.review(call.hub, pull, review)


@handles("pulls/list-reviews", READ)
def list_reviews(call):
    pull = pull_of(call)
    return page(call, _visible(call, pull, pull.reviews), partial(views.review, call.hub, pull))


@handles("pulls/get-review", READ)
def get_review(call):
    pull = pull_of(call)
    return views.review(call.hub, pull, call.pick(pull.reviews, "review_id"))


@handles("pulls/update-review", WRITE, role="read")
def update_review(call):
    pull = pull_of(call)
    review = call.pick(pull.reviews, "review_id")
    require_author_or_writer(call, review)
    review.body = check_text("PullRequestReview", "Body", call.body["body"], required=True)
    return _announce(call, pull, review, "edited")


@handles("pulls/dismiss-review", WRITE)
def dismiss_review(call):
    pull = pull_of(call)
    review = call.pick(pull.reviews, "review_id")
    if review.state not in ("APPROVED", "CHANGES_REQUESTED"):
        raise unprocessable(f"Can not dismiss a {review.state.lower()} pull request review")
    review.state = "DISMISSED"
    return _announce(call, pull, review, "dismissed")


@handles("pulls/list-review-comments", READ, query=("since", "sort", "direction"))
def list_comments(call):
    pull = pull_of(call)
    comments = ordered(call, _visible(call, pull, pull.review_comments), "asc")
    return page(call, comments, partial(views.review_comment, call.hub, pull))


@handles("pulls/list-comments-for-review", READ)
def list_comments_of_review(call):
    def view(comment):
        # This route is reported to give a position in the diff and no line, although the description allows one.
        whole = views.review_comment(call.hub, pull, comment)
        return {key: value for key, value in whole.items() if not key.endswith(("line", "side"))}

    pull = pull_of(call)
    review = call.pick(pull.reviews, "review_id")
    return page(call, [each for each in pull.review_comments if each.review_id == review.id], view)


@handles("pulls/create-review-comment", WRITE, role="read")
def create_comment(call):
    if "in_reply_to" in call.body:
        return reply(replace(call, path=call.path | {"comment_id": call.body["in_reply_to"]}))
    pull = pull_of(call)
    review = _new_review(call, pull, "COMMENTED")
    _post(call, pull, review, [_anchored(call, pull, review, call.body)])
    return views.review_comment(call.hub, pull, pull.review_comments[-1])


@handles("pulls/create-reply-for-review-comment", WRITE, role="read")
def reply(call):
    hub, pull = call.hub, pull_of(call)
    first = call.pick(pull.review_comments, "comment_id")
    if first.reply_to:
        raise Refusal(422, "Replies to replies are not supported")
    body = check_text("PullRequestReviewComment", "Body", call.body["body"], required=True)
    review = _new_review(call, pull, "COMMENTED")
    fresh = {"id": hub.next_id(), "created_at": hub.now(), "updated_at": hub.now(), "reactions": []}
    comment = replace(first, author=review.author, body=body, review_id=review.id, reply_to=first.id, **fresh)
    _post(call, pull, review, [comment])
    return views.review_comment(hub, pull, comment)


def _comment(call):
    pairs = {str(each.id): (pull, each) for pull in call.hub.pulls.values() for each in pull.review_comments}
    return found(pairs.get(str(call.path["comment_id"])))


@handles("pulls/get-review-comment", READ)
def get_comment(call):
    return views.review_comment(call.hub, *_comment(call))


@handles("pulls/update-review-comment", WRITE, role="read")
def update_comment(call):
    pull, comment = _comment(call)
    require_author_or_writer(call, comment)
    comment.body = check_text("PullRequestReviewComment", "Body", call.body["body"], required=True)
    comment.updated_at = call.hub.now()
    return views.review_comment(call.hub, pull, comment)


@handles("reactions/create-for-pull-request-review-comment", WRITE, role="read")
def react_to_comment(call):
    return react(call, _comment(call)[1])
