import ast
from collections import defaultdict

from tests.support.paths import ROOT

SOURCE = ROOT / "src" / "ciharness"


def types_in(path):
    """Each public class and alias with what it means. Two aliases of the same type mean one thing."""
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.ClassDef):
            yield node.name, path
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            yield node.targets[0].id, ast.unparse(node.value)


def test_no_type_name_means_two_things():
    meanings = defaultdict(dict)
    for path in SOURCE.rglob("*.py"):
        if "files" not in path.relative_to(SOURCE).parts:  # A starter's files are another program.
            for name, meaning in types_in(path):
                if name[0].isupper() and not name.isupper():
                    meanings[name][meaning] = str(path.relative_to(SOURCE))
    assert len(meanings) > 100
    assert {name: list(places.values()) for name, places in meanings.items() if len(places) > 1} == {}
