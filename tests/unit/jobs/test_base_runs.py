from types import SimpleNamespace

from ciharness.jobs.base_runs import on_base
from ciharness.jobs.work_tree import check_out
from ciharness.system.git import Repository, git


def two_commits(folder):
    folder.mkdir()
    git(folder, "init", "--quiet")
    repository = Repository(folder / ".git")
    tree = repository.run("write-tree").text
    commits = []
    for version in (b"1", b"2"):
        files = {"ciharness.app.yml": b"backend: {run: serve}\n", "requirements.txt": b"lib==" + version}
        commits.append(repository.commit(repository.with_files(tree, files), "A version", *commits))
    return repository, *commits


def test_the_base_and_the_change_each_keep_their_own_installs(tmp_path):
    repository, base, change = two_commits(tmp_path / "repository")
    tree = tmp_path / "tree"
    place = SimpleNamespace(repository=repository, state=SimpleNamespace(base_commit=base), start=change, tree=tree)
    check_out(repository, change, tree, ())
    (tree / ".venv/lib-2").mkdir(parents=True)
    for installed in ([], ["lib-1"]):
        with on_base(place):
            assert [path.name for path in tree.glob(".venv/*")] == installed
            (tree / ".venv/lib-1").mkdir(parents=True, exist_ok=True)
        assert [path.name for path in tree.glob(".venv/*")] == ["lib-2"]
        assert (tree / "requirements.txt").read_text() == "lib==2"
