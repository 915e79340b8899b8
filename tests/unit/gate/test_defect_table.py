from typing import get_args

import pytest

from ciharness.app.config import load_app
from ciharness.model.app_file import APP_FILE
from ciharness.model.verdict import Finding, HardKind
from tests.support import lab


def finding(kind, name=None, selector=None):
    return Finding(id="x", kind=kind, severity="hard", route="/", name=name, selector=selector, expected="", actual="")


@pytest.mark.parametrize("app", lab.APPS)
def test_every_defect_applies_to_its_app(app, tmp_path):
    for name, defect in lab.defects(app).items():
        lab.copy_sources(app, tmp_path / name, [defect])
        assert defect.replace or defect.backend
        assert defect.feature in load_app(tmp_path / name / APP_FILE).features


def test_the_defects_cover_every_hard_kind():
    kinds = [defect.kind for app in lab.APPS for defect in lab.defects(app).values()]
    assert len(kinds) >= 60
    assert set(kinds) == set(get_args(HardKind)) - {"scenario-failed"}


def test_a_catch_needs_the_right_kind_and_control():
    export = lab.defects("react18")["empty-handler"]
    assert export.is_caught_by(finding("dead-control", selector="[data-testid=order-export]"))
    assert not export.is_caught_by(finding("js-error", selector="[data-testid=order-export]"))
    assert not export.is_caught_by(finding("dead-control", selector="[data-testid=order-export-all]"))
    delete = lab.defects("antd")["delete-calls-wrong-path"]
    assert delete.is_caught_by(finding("request-failed", name="删 除"))
    assert not delete.is_caught_by(finding("request-failed", name="批量删除"))
