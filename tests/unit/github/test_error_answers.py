import pytest
from github import GithubException

from ciharness.github.client import Refused, _wait_after


def test_a_passing_graphql_error_is_tried_again():
    error = GithubException(400, {"errors": [{"message": "Something went wrong while executing your query."}]})
    assert _wait_after(error, "a request", 2) == 2


def test_a_refusal_whose_errors_are_one_sentence_is_quoted_whole():
    with pytest.raises(Refused, match="The organization does not allow it"):
        _wait_after(GithubException(409, {"errors": "The organization does not allow it"}), "a request", 2)
