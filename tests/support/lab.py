"""The lab: sound apps in tests/lab, and defects that are switched on in a copy of one."""

import hashlib
import itertools
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import get_args

import yaml
from filelock import FileLock, Timeout

from ciharness.app.config import load_app
from ciharness.gate.run import gate_app
from ciharness.model.app_file import APP_FILE
from ciharness.model.record import Engine
from ciharness.report.gate_report import write_evidence
from tests.support.paths import ROOT, cache_dir

LAB = ROOT / "tests" / "lab"
APPS = ("react18", "antd", "element", "shadcn", "plain")
ENGINES = get_args(Engine)


@dataclass(frozen=True)
class Defect:
    """One entry of tests/lab/defects/<app>.yml."""

    app: str
    name: str
    feature: str
    file: str
    """The front-end file that holds the control or the binding."""
    expect: dict
    """The right kind, with the test ids, ids or names of the controls it may blame. No control means the page.
    A second kind is given only where the contract allows both readings."""
    replace: dict = field(default_factory=dict)
    """Exact texts in `file`, and what each becomes."""
    backend: dict = field(default_factory=dict)
    """The same for the back end's sources."""
    also: list = field(default_factory=list)
    """Other files that are right to name."""

    @property
    def id(self):
        return f"{self.app}/{self.name}"

    @property
    def kind(self):
        return next(iter(self.expect))

    def is_caught_by(self, finding):
        controls = self.expect.get(finding.kind)
        return controls is not None and (not controls or any(names(finding, label) for label in controls))

    def is_located_by(self, finding):
        in_backend = bool(self.backend) and (finding.file or "").startswith("backend/")
        return in_backend or finding.file in (self.file, *self.also)

    def switch_on(self, root):
        for old, new in self.replace.items():
            replace_once([root / self.file], old, new)
        for old, new in self.backend.items():
            replace_once((root / "backend").glob("*.py"), old, new)


def names(finding, label):
    """Whether the finding's control has this test id or id, or a name that starts so."""
    # Ant Design spaces out two-character names, and forms star their required labels.
    name = re.sub(r"[\s*]", "", finding.name or "").casefold()
    in_selector = re.search(rf"""(#|id=["']?){re.escape(label)}(?![\w-])""", finding.selector or "")
    return name.startswith(label.casefold()) or in_selector is not None


def replace_once(paths, old, new):
    texts = {path: path.read_text(encoding="utf-8") for path in paths}
    places = [path for path, text in texts.items() for _ in range(text.count(old))]
    if len(places) != 1:
        raise ValueError(f"{old!r} stands {len(places)} times in {[path.name for path in texts]}, not once")
    places[0].write_text(texts[places[0]].replace(old, new), encoding="utf-8")


def read_yaml(path):
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def write_yaml(path, data):
    path.write_text(yaml.safe_dump(data, allow_unicode=True, sort_keys=False), encoding="utf-8")


def defects(app):
    """The app's defects by name."""
    return {
        name: Defect(app, name, group["feature"], group["file"], **entry)
        for group in read_yaml(LAB / "defects" / f"{app}.yml")
        for name, entry in group["defects"].items()
    }


def features(app):
    return list(read_yaml(LAB / "apps" / app / APP_FILE)["features"])


def copy_sources(app, root, switched_on=(), engine="sqlite"):
    shutil.copytree(LAB / "apps" / app, root, dirs_exist_ok=True)
    shutil.copytree(LAB / "backend", root / "backend", ignore=shutil.ignore_patterns("__pycache__"))
    app_file = read_yaml(root / APP_FILE)
    app_file["database"]["engine"] = engine
    app_file["backend"]["run"] = shlex.join([sys.executable, "server.py"])
    write_yaml(root / APP_FILE, app_file)
    for defect in switched_on:
        defect.switch_on(root)


@contextmanager
def lab_app(app, switched_on=(), engine="sqlite"):
    """The root of a copy that is ready to gate, and is the caller's alone until the context ends."""
    with free_slot(app) as slot:
        root, parked = slot / "app", slot / "node_modules"
        modules = root / "frontend" / "node_modules"
        if modules.exists():
            modules.rename(parked)
        if root.exists():
            shutil.rmtree(root)
        copy_sources(app, root, switched_on, engine)
        if (root / "frontend" / "package.json").exists():
            if not parked.exists():
                link_modules(app, parked)
            parked.rename(modules)
        yield root


def app_cache(app):
    """A folder for this app at these package versions."""
    pins = b"".join(path.read_bytes() for path in (LAB / "apps" / app).glob("frontend/package-lock.json"))
    return cache_dir(f"lab/{app}-{hashlib.sha256(pins).hexdigest()[:8]}")


@contextmanager
def free_slot(app):
    """Copies come back to the same few paths, since Vite reuses its bundled dependencies only at the same root."""
    cache = app_cache(app)
    for number in itertools.count():
        lock = FileLock(cache / f"slot-{number}.lock")
        with suppress(Timeout):
            lock.acquire(blocking=False)
            break
    try:
        yield cache / f"slot-{number}"
    finally:
        lock.release()


def link_modules(app, destination):
    """Installs the app's packages once, and hard-links them into `destination`."""
    cache = app_cache(app)
    install, partial = cache / "install", destination.with_name("partial")
    with FileLock(cache / "install.lock"):
        if not (install / "done").exists():
            shutil.copytree(LAB / "apps" / app / "frontend", install, dirs_exist_ok=True)
            subprocess.run(["npm", "ci", "--no-audit", "--no-fund", "--silent"], cwd=install, check=True)
            (install / "done").touch()
    shutil.rmtree(partial, ignore_errors=True)
    shutil.copytree(install / "node_modules", partial, symlinks=True, copy_function=os.link)
    partial.rename(destination)


def gate(root, feature_ids, out):
    """The verdicts of these features, by feature. Their reports go into `out`."""
    verdicts = gate_app(load_app(root / APP_FILE), root, feature_ids, out)
    for verdict in verdicts:
        write_evidence(verdict, out / verdict.feature, "en")
    return {verdict.feature: verdict for verdict in verdicts}


def outcome(verdict):
    """What must not depend on the database."""
    return verdict.status, sorted((found.kind, found.route, found.selector or "") for found in verdict.hard_findings)
