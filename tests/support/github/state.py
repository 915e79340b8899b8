"""Everything that the stand-in remembers. Tests may read all of it, and change the settings."""

import itertools
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from tests.support.github.access import Token
from tests.support.github.gitstore import GitStore


@dataclass
class Comment:
    id: int
    author: str
    body: str
    created_at: str
    updated_at: str
    reactions: list[dict] = field(default_factory=list)


@dataclass(kw_only=True)
class ReviewComment(Comment):
    review_id: int
    commit: str
    path: str
    line: int | None
    side: str
    start_line: int | None = None
    position: int = 1
    hunk: str = ""
    reply_to: int | None = None
    resolved: bool = False
    """Of the thread; kept on its first comment."""


@dataclass
class Review:
    id: int
    author: str
    body: str
    state: str
    commit: str
    submitted_at: str


@dataclass
class Issue:
    id: int
    number: int
    author: str
    title: str
    body: str | None
    created_at: str
    updated_at: str
    state: str = "open"
    state_reason: str | None = None
    closed_at: str | None = None
    labels: list[str] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    reactions: list[dict] = field(default_factory=list)
    history: list[dict] = field(default_factory=list)


@dataclass(kw_only=True)
class Pull(Issue):
    head: str
    base: str
    head_sha: str
    draft: bool
    merged: bool = False
    merge_sha: str | None = None
    """The test merge while open (None on a conflict), then the real one."""
    merge_of: tuple[str, str] | None = None
    mergeability_known: bool = False
    requested_reviewers: list[str] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)
    review_comments: list[ReviewComment] = field(default_factory=list)

    @property
    def threads(self):
        return [comment for comment in self.review_comments if comment.reply_to is None]


@dataclass
class Status:
    id: int
    sha: str
    context: str
    state: str
    description: str | None
    target_url: str | None
    author: str
    created_at: str


@dataclass
class Event:
    name: str
    actor: str
    ref: str
    sha: str | None
    """Where the workflow files are read; None for a pull request that conflicts, which starts no run."""
    payload: dict = field(repr=False)


@dataclass
class Run:
    id: int
    workflow: str
    title: str
    event: Event
    created_at: str
    attempt: int = 1
    status: str = "queued"
    conclusion: str | None = None


@dataclass
class Artifact:
    id: int
    run_id: int
    name: str
    archive: bytes = field(repr=False)
    created_at: str
    expires_at: str


class State:
    def __init__(self, folder, full_name, default_branch):
        self.full_name = full_name
        self.owner, self.name = full_name.split("/")
        self.default_branch = default_branch
        self.git = GitStore(folder / "remote.git", default_branch)
        self.url = ""

        self.private = False
        self.free_plan = False
        self.actions_may_open_pulls = True
        self.organization_allows_pulls = True
        self.drafts_allowed = True
        self.default_workflow_permissions = "read"
        self.secrets: dict[str, str] = {}
        self.organization_secrets: dict[str, str] = {}
        self.variables: dict[str, str] = {}
        self.others: dict[str, str] = {"makers/ciharness": "public"}
        """Other repositories: each is "public", or private with this level of access for workflows."""
        self.attachments: dict[str, tuple[str, bytes]] = {}
        self.rulesets: list[dict] = []
        self.roles = {self.owner: "admin"}

        self.tokens: dict[str, Token] = {}
        self.labels: dict[str, dict] = {}
        self.issues: dict[int, Issue] = {}
        """Pull requests too, as on GitHub."""
        self.statuses: list[Status] = []
        self.events: list[Event] = []
        self.runs: list[Run] = []
        self.artifacts: list[Artifact] = []
        self.caches: dict[str, object] = {}
        self.problems: list[str] = []

        # Real ids no longer fit in 32 bits.
        self._ids = itertools.count(5_000_000_001)
        self._ahead = timedelta()

    @property
    def api_url(self):
        return f"{self.url}/api/v3"

    @property
    def graphql_url(self):
        return f"{self.url}/api/graphql"

    @property
    def html_url(self):
        return f"{self.url}/{self.full_name}"

    @property
    def clone_url(self):
        return f"{self.html_url}.git"

    @property
    def repo_url(self):
        return f"{self.api_url}/repos/{self.full_name}"

    @property
    def pulls(self):
        return {number: each for number, each in self.issues.items() if isinstance(each, Pull)}

    def role(self, login):
        role = self.roles.get(login, "none")
        return "read" if role == "none" and not self.private else role

    def next_id(self):
        return next(self._ids)

    def now(self, **later):
        return (datetime.now(UTC) + self._ahead + timedelta(**later)).strftime("%Y-%m-%dT%H:%M:%SZ")

    def advance(self, **span):
        """Moves the stand-in's clock: `advance(days=91)` expires every artifact."""
        self._ahead += timedelta(**span)

    def latest_statuses(self, sha):
        """Context, in lower case, to its newest status on a commit."""
        return {status.context.lower(): status for status in self.statuses if status.sha == sha}
