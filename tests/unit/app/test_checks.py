import pytest

from ciharness.app.checks import new_complaints

OLD = "shop/views.py:12:1: F401 `os` imported but unused\n"


@pytest.mark.parametrize(
    ("output", "new"),
    [
        (OLD.replace("12", "40") + "Found 1 error in 0.3s.\n", []),
        (OLD + OLD.replace("12", "13"), [OLD.replace("12", "13").strip()]),
        (OLD + "src/Other.tsx(3,7): error TS2322\n", ["src/Other.tsx(3,7): error TS2322"]),
        (OLD + "  3:7  error  no-undef\n", ["  3:7  error  no-undef"]),
        (OLD + "Would reformat: shop/views.py\n", ["Would reformat: shop/views.py"]),
    ],
)
def test_a_check_that_was_red_before_blocks_only_for_new_complaints(tmp_path, output, new):
    (tmp_path / "base").mkdir()
    (tmp_path / "base/check-lint.log").write_text(OLD + "Found 2 errors in 1.1s.\n", encoding="utf-8")
    (tmp_path / "check-lint.log").write_text(output, encoding="utf-8")
    assert new_complaints("lint", tmp_path, tmp_path / "base", ["shop/views.py"]) == new
