from types import SimpleNamespace

import pytest

from ciharness.jobs.review_inputs import _in_file, unmarked_controls


def test_only_a_control_that_lacks_a_test_id_is_pointed_out():
    page = """<el-button :disabled="lines.length >= 50" data-testid="add">
        <button disabled={count > 9} onClick={() => { save() }} data-testid="save">
        <button onClick={() => count > 9}>
        <input data-testid={`row-${id}`} />
        <select>"""
    assert unmarked_controls(page) == [3, 5]


@pytest.mark.parametrize(
    ("path", "searched"),
    [
        *((path, True) for path in ("src/Clock.jsx", "Block.vue", "api/unlock.py", "lock.js", "data/clock.json")),
        *((path, False) for path in ("web/package-lock.json", "pnpm-lock.yaml", "yarn.lock", "gradle.lockfile")),
    ],
)
def test_only_a_package_managers_lock_file_is_passed_over(path, searched):
    repository = SimpleNamespace(read=lambda commit, _: {"HEAD": b"https://cdn.elsewhere.test/a.js"}.get(commit))
    assert bool(list(_in_file(repository, "base", "HEAD", path, None))) == searched


def test_an_address_that_the_file_had_on_the_base_is_not_pointed_out():
    texts = {"base": b"https://licence.test", "HEAD": b"https://licence.test https://cdn.test"}
    repository = SimpleNamespace(read=lambda commit, _: texts[commit])
    found = list(_in_file(repository, "base", "HEAD", "a.js", None))
    assert found == ["a.js names the outside address https://cdn.test."]
