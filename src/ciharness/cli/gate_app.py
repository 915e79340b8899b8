"""`ciharness gate` on an app file: its features, their scenarios, and the base that it is compared with."""

import tempfile
from pathlib import Path

from ciharness.app.config import load_app
from ciharness.cli.gate import refusal
from ciharness.cli.terminal import note, say
from ciharness.engine.local_repository import LocalRepository
from ciharness.errors import BadInput
from ciharness.gate import baseline
from ciharness.gate.run import gate_app
from ciharness.jobs.layout import kept_folders
from ciharness.jobs.work_tree import check_out
from ciharness.messages import Language, message
from ciharness.model.app_file import WHOLE_APP, AppFile
from ciharness.model.scenario import Scenario
from ciharness.model.verdict import Verdict
from ciharness.report.gate_report import clear_evidence, write_evidence
from ciharness.scenarios.files import load_scenarios
from ciharness.scenarios.verdicts import with_scenarios
from ciharness.system.sharing import turn_on
from ciharness.system.yaml_file import suggest


def gate_app_file(path: Path, wanted: list[str], base: str | None, out: Path, language: Language) -> list[Verdict]:
    app = load_app(path)
    scenarios = load_scenarios(app, path.parent)
    known = list(dict.fromkeys([*(app.features or [WHOLE_APP]), *(scenario.feature for scenario in scenarios)]))
    for name in wanted:
        if name not in (*known, WHOLE_APP):
            raise BadInput(message("gate_command.unknown", path=str(path), name=repr(name)), suggest(name, known))
    commit = _base_commit(path, base) if base else None
    features = list(dict.fromkeys(wanted or known))
    clear_evidence(out, features, others=not wanted)
    verdicts = _judge(app, path, features, scenarios, out)
    if commit and (doubtful := [verdict.feature for verdict in verdicts if baseline.needs_the_base(verdict)]):
        before = _judge_base(app, path, doubtful, commit)
        verdicts = [
            baseline.against(each, before[each.feature]) if each.feature in before else each for each in verdicts
        ]
    for verdict in verdicts:
        title = app.features[verdict.feature].title if verdict.feature in app.features else ""
        write_evidence(verdict, out / verdict.feature, language, title, {each.id: each.covers for each in scenarios})
    return verdicts


def _judge(app: AppFile, path: Path, features: list[str], scenarios: list[Scenario], out: Path) -> list[Verdict]:
    root, with_routes = path.parent.resolve(), [name for name in features if name in (*app.features, WHOLE_APP)]
    verdicts = gate_app(app, root, with_routes, out.resolve(), progress=note) if with_routes else []
    own = [scenario for scenario in scenarios if scenario.feature in features]
    return with_scenarios(app, root, verdicts, own, out.resolve(), note)


def _base_commit(path: Path, base: str) -> str:
    commit = LocalRepository(path.parent).fork_point(base)
    if not commit:
        raise refusal("no_base", base=repr(base))
    return commit


def _judge_base(app: AppFile, path: Path, features: list[str], commit: str) -> dict[str, Verdict]:
    """A base that cannot be judged excuses nothing."""
    local, root = LocalRepository(path.parent), path.parent.resolve()
    tree, folder = local.work_trees / "base", root.relative_to(local.root.resolve())
    note(message("gate_command.base", commit=commit[:12]))
    # Not on the tree itself: the install of an app at the root takes that turn, and would wait for ours.
    with turn_on(tree.with_suffix(".turn")), tempfile.TemporaryDirectory(prefix="ciharness-base-") as out:
        check_out(local.reader().repository, commit, tree, [(folder / kept).as_posix() for kept in kept_folders(app)])
        baseline.lend_harness_files(root, tree / folder, path.name)
        try:
            old = load_app(old_path := tree / folder / path.name)
            verdicts = _judge(old, old_path, features, load_scenarios(old, old_path.parent), Path(out))
        except BadInput as error:
            say(message("gate_command.base_failed", why=error.cause))
            return {}
    if error_on_base := next((verdict.env_error for verdict in verdicts if verdict.env_error), None):
        say(message("gate_command.base_failed", why=error_on_base.detail))
    return {verdict.feature: verdict for verdict in verdicts}
