"""The gate's two entry points: an app that it starts itself, and one that is running already."""

import asyncio
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from ciharness.app.server import start_stack
from ciharness.browser.addresses import url_of
from ciharness.browser.launch import Chromium, find_browser, launch
from ciharness.browser.limits import FEATURE_SECONDS, Limits
from ciharness.browser.saved_login import Identity
from ciharness.browser.session import Session
from ciharness.browser.source import Sources
from ciharness.errors import BadInput, StackFailed
from ciharness.gate.collector import Collector
from ciharness.gate.feature import Order, gate_feature
from ciharness.gate.site import Site
from ciharness.messages import message
from ciharness.model.app_file import WHOLE_APP, Account, AppFile, FormLogin, Login, Scope
from ciharness.model.verdict import EnvError, Verdict


def _silent(_: str) -> None:
    pass


def gate_app(
    app: AppFile,
    root: Path,
    features: Sequence[str],
    out: Path,
    *,
    progress: Callable[[str], None] = _silent,
    deadline: float = FEATURE_SECONDS,
    drive: bool = True,
    starts: Sequence[str] = (),
) -> list[Verdict]:
    """Starts the app once for all features. Without `drive` it only opens the routes, and accepts placeholders.

    A crawl also starts from `starts`.
    """
    if unknown := [feature for feature in features if feature not in (*app.features, WHOLE_APP)]:
        raise BadInput(
            message("explore.no_feature", name=unknown[0]),
            message("explore.features" if app.features else "explore.no_features", names=list(app.features)),
        )
    browser = find_browser()
    scopes = {WHOLE_APP: Scope(routes=[app.start, *starts])} | app.features
    orders = [Order(name, scopes[name], out / name, progress, drive, name not in app.features) for name in features]
    with tempfile.TemporaryDirectory(prefix="ciharness-logs-") as logs:
        try:
            progress(message("explore.starting"))
            with _launching(browser) as (runner, chromium), start_stack(app, root, Path(logs)) as stack:
                site = Site(stack.url, stack.origins, app, root, stack)
                return runner.run(gate_site(chromium.result(), site, orders, Limits(feature=deadline)))
        except StackFailed as failure:
            return [_blocked(order, failure) for order in orders]
        finally:
            for order in orders:
                shutil.copytree(logs, order.folder, dirs_exist_ok=True, copy_function=shutil.copyfile)


@contextmanager
def _launching(browser: str | None) -> Iterator[tuple[asyncio.Runner, Future[Chromium]]]:
    """The browser starts while the app does. The runner is free once the future is done."""
    with asyncio.Runner() as runner:
        cleanup = AsyncExitStack()
        try:
            with ThreadPoolExecutor(1) as pool:
                yield runner, pool.submit(runner.run, cleanup.enter_async_context(launch(browser)))
        finally:
            runner.run(cleanup.aclose())


def gate_url(
    url: str,
    routes: Sequence[str],
    out: Path,
    *,
    allow_writes: bool,
    progress: Callable[[str], None] = _silent,
    deadline: float = FEATURE_SECONDS,
    origins: Sequence[str] = (),
    crawl: bool = False,
    login: tuple[str, Account] | Identity | None = None,
) -> Verdict:
    """With no routes, the URL itself is the one. `origins` are others that belong to the app, such as its API's.

    `login` is the route of a form with the account to type in, or a login that was saved.
    """
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise BadInput(message("explore.no_address", url=url), message("explore.give_address"))
    own_route = url.removeprefix(f"{parts.scheme}://{parts.netloc}") or "/"
    planned = [route if route.startswith(("/", "#")) else f"/{route}" for route in routes or [own_route]]
    site = Site(url, [url_of(url, "/"), *origins], read_only=not allow_writes)
    if isinstance(login, Identity):
        site.app, site.saved_login = AppFile(accounts={"user": Account(username="", password="")}), login
    elif login:
        site.app = AppFile(accounts={"user": login[1]}, login=Login(form=FormLogin(route=login[0])))
    order = Order(WHOLE_APP, Scope(routes=planned), out / WHOLE_APP, progress, crawl=crawl)
    return asyncio.run(_launch_and_gate(find_browser(), site, [order], Limits(feature=deadline)))[0]


async def _launch_and_gate(browser: str | None, site: Site, orders: Sequence[Order], limits: Limits) -> list[Verdict]:
    async with launch(browser) as chromium:
        return await gate_site(chromium, site, orders, limits)


async def gate_site(chromium: Chromium, site: Site, orders: Sequence[Order], limits: Limits) -> list[Verdict]:
    session, sources = Session(chromium, site, limits), Sources(site.root, site.front_folder)
    session.saved_login = site.saved_login
    # A trace holds the cookies and tokens of every request.
    session.may_trace = not (site.is_live and site.app.accounts)
    try:
        return [await gate_feature(session, sources, order) for order in orders]
    finally:
        await session.close()


def _blocked(order: Order, failure: StackFailed) -> Verdict:
    error = EnvError(kind=failure.kind, detail=failure.detail, root_cause_path=failure.root_cause_path)
    return Collector(order.feature, len(set(order.scope.routes)), env_error=error).verdict(0)
