import asyncio
import shlex
import shutil
import sys
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

from ciharness.app.server import RunningStack, start_stack
from ciharness.browser.launch import Chromium, find_browser, launch
from ciharness.browser.limits import Limits
from ciharness.gate.feature import Order
from ciharness.gate.run import gate_site
from ciharness.gate.site import Site
from ciharness.model.app_file import AppFile, Scope

SHOP = Path(__file__).parent / "shop"
APP = {"database": {"engine": "sqlite"}, "backend": {"run": shlex.join([sys.executable, "server.py"])}}


@dataclass
class Shop:
    """One browser and one back end, for pages that each test writes."""

    runner: asyncio.Runner
    chromium: Chromium
    root: Path
    stack: RunningStack
    out: Path = Path()

    def write(self, name, html):
        head = (SHOP / "page.html").read_text(encoding="utf-8")
        (self.root / "pages" / name).write_text(head + html, encoding="utf-8")

    def gate(self, html, *, app={}, limits=Limits(), drive=True, read_only=False, database=True, crawl=False, **scope):  # noqa: B006, B008
        self.write("index.html", html)
        scope = Scope.model_validate({"routes": ["/"], **scope})
        app = AppFile.model_validate({**APP, "features": {"shop": scope}, **app})
        site = Site(self.stack.url, self.stack.origins, app, self.root, self.stack if database else None, read_only)
        order = Order("shop", scope, self.out, lambda _: None, drive, crawl)
        return self.runner.run(gate_site(self.chromium, site, [order], limits))[0]


@pytest.fixture(scope="package")
def open_shop(tmp_path_factory):
    root = tmp_path_factory.mktemp("gate") / "小 店"
    (root / "pages").mkdir(parents=True)
    shutil.copy(SHOP / "server.py", root)
    with start_stack(AppFile.model_validate(APP), root, root.parent) as stack, asyncio.Runner() as runner:
        cleanup = AsyncExitStack()
        chromium = runner.run(cleanup.enter_async_context(launch(find_browser())))
        yield Shop(runner, chromium, root, stack)
        runner.run(cleanup.aclose())


@pytest.fixture
def shop(open_shop, tmp_path):
    open_shop.out = tmp_path
    return open_shop
