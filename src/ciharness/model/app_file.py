"""`ciharness.app.yml`: how to start an app, and what each feature must do. Paths are relative to the file's folder."""

from typing import Annotated, Literal

from pydantic import Field

from ciharness.model.record import Engine, FeatureId, Record, Route

APP_FILE = "ciharness.app.yml"
WHOLE_APP = "app"
"""The feature whose pages the gate finds by itself."""
SERVER_VARIABLES = {"postgres": "CIHARNESS_POSTGRES_URL", "mysql": "CIHARNESS_MYSQL_URL"}


class Database(Record):
    engine: Engine
    url: str | None = None
    """A database of your own, subject to the guard. Without it the gate creates one and drops it."""
    values: dict[str, list[str | int | float | bool]] = {}
    """What the app accepts in `table.column`, where the schema does not tell."""
    unseeded: list[str] = []
    """Tables that get no sentinel rows."""
    relations: dict[str, str] = {}
    """References that have no foreign key, as `orders.customer_id: customers.id`."""
    seed: list[str] = []
    """SQL files that run after the migrations and before the sentinels."""
    migrations: str | None = None
    """The folder of migrations. A file merged there never changes."""


class Process(Record):
    run: str
    """A shell command that listens on $PORT."""
    cwd: str = "."
    setup: str | None = None
    """A shell command that installs what `run` needs. It runs again when a manifest or lock file changes."""
    port: int | None = Field(default=None, ge=1, le=65535)
    """What $PORT is, for an app whose proxy or CORS setting names one. The default is any free port."""
    ready: str = "/"
    """A path that answers once the process is ready."""
    timeout: float = Field(default=180, gt=0, allow_inf_nan=False)
    """Seconds to wait for that."""
    env: dict[str, str] = {}
    keep: list[str] = ["node_modules", ".venv"]
    """Ignored folders under `cwd` that a local build reuses from job to job."""


class Suite(Record):
    run: str
    """A shell command that writes JUnit XML into $JUNIT_DIR."""
    cwd: str = "."
    reports: str | None = None
    """A glob under `cwd`, for a runner that writes its reports elsewhere."""
    timeout: float = Field(default=900, gt=0, allow_inf_nan=False)


class BrowserSuite(Suite):
    """Runs against the started app, at $BASE_URL."""

    specs: str = "e2e"
    """The folder under `cwd` that holds one spec a front-end feature, named after it."""


class Tests(Record):
    backend: Suite | None = None
    frontend: Suite | None = None
    e2e: BrowserSuite | None = None


class Check(Record):
    run: str
    """A shell command that ends with status 0 if all is well."""
    cwd: str = "."
    timeout: float = Field(default=900, gt=0)


class Account(Record):
    username: str
    password: str


class FormLogin(Record):
    route: Route = "/login"
    username: str | None = None
    """Selectors. Those left out are found on the page."""
    password: str | None = None
    submit: str | None = None


class ApiLogin(Record):
    path: str
    """Gets a JSON POST on the app's origin. Cookies in the answer are kept."""
    body: dict[str, str] = {"username": "{username}", "password": "{password}"}
    token: str | None = None
    """Where the answer holds a token, as `data.token`."""
    storage_key: str = "token"
    """The localStorage key under which the front end expects that token."""
    header: str = Field(default="Authorization: Bearer {token}", pattern=r"^[A-Za-z0-9-]+:[ -~]+$")
    """How a scenario's requests carry that token."""


class Login(Record):
    form: FormLogin | None = None
    api: ApiLogin | None = None


class Duty(Record):
    """What one control must do."""

    testid: str
    writes: str | None = None
    """The table that it saves to."""
    deletes: str | None = None
    """The table that it deletes from."""


class Scope(Record):
    title: str = ""
    """For reports."""
    routes: list[Route] = Field(min_length=1)
    """A `:parameter` is filled from a seeded row."""
    shows: dict[Route, list[str]] = {}
    """For a route, the `table.column`s whose seeded values must be on the page."""
    texts: list[str] = []
    """Words expected on the routes. A missing one never blocks."""
    controls: list[Duty] = []
    account: str | None = None
    """Who opens the routes. The default is the first account."""
    accounts: dict[Route, str] = {}
    """Who opens a route, where that is someone else."""
    denies: dict[Route, list[str]] = {}
    """For a route, the accounts that must be turned away."""
    sources: list[str] = []
    """Files, folders or globs that the feature owns. With none, it owns all that is on its routes."""


class Waiver(Record):
    id: str
    """The id of a finding or a gap."""
    reason: str
    by: str | None = None


class AppFile(Record):
    version: Literal[1] = 1
    database: Database | None = None
    backend: Process | None = None
    frontend: Process | None = None
    env: dict[str, str] = {}
    """Extra environment for every process and test."""
    allow_origins: list[
        Annotated[str, Field(pattern=r"^https?://[A-Za-z0-9][A-Za-z0-9.-]*(:\d{1,4}|:[1-5]\d{4})?/?$")]
    ] = []
    """Origins beside the app's own that the gate's browser may reach, as `https://cdn.example.com`."""
    tests: Tests = Tests()
    checks: dict[FeatureId, Check] = {}
    """What a build runs beside the unit tests, such as a linter, a type checker or the production build."""
    accounts: dict[str, Account] = {}
    login: Login | None = None
    start: Route = "/"
    """Where a crawl starts."""
    features: dict[FeatureId, Scope] = {}
    """With none, the gate crawls the app."""
    scenarios: str | None = None
    """The folder of scenario files."""
    waivers: list[Waiver] = []
