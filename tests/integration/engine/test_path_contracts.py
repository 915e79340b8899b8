"""What an agent leaves in a real work tree, captured and held to its contract by real git."""

import shutil

import pytest

from ciharness.engine.patches import admit
from ciharness.jobs.work_tree import capture, check_out
from ciharness.system.git import git

MIGRATION = "backend/migrations/0001_start.sql"


class Work:
    def __init__(self, build, tree):
        self.build, self.tree, self.repository = build, tree, build.store.repository
        self.job = next(job for job in build.state.claim.jobs if job.stage == "develop")
        check_out(self.repository, self.job.commit, tree, [])

    def write(self, name, data=b"text\n"):
        (self.tree / name).parent.mkdir(parents=True, exist_ok=True)
        (self.tree / name).write_bytes(data)

    def admitted(self):
        repository, commit = self.repository, self.job.commit
        patch = repository.diff(commit, capture(repository, commit, self.tree, ["node_modules"]))
        admitted = admit(repository, self.build.stored, self.job, patch)
        self.result = repository.apply(commit, admitted.patch)
        return admitted.change.files, sorted(line.split(": ")[0] for line in admitted.change.refused)


@pytest.fixture
def page_work(build_at, tmp_path):
    return Work(build_at(("develop", "FE-01")), tmp_path / "tree")


@pytest.fixture
def api_work(build_at, tmp_path):
    return Work(build_at(("develop", "REQ-01")), tmp_path / "tree")


def test_rule_11_both_ends_of_a_rename_are_checked(page_work):
    git(page_work.tree, "mv", "backend/REQ-01.txt", "frontend/taken.txt")
    git(page_work.tree, "mv", "frontend/routes.txt", "backend/routes.txt")
    assert page_work.admitted() == (
        ["frontend/routes.txt", "frontend/taken.txt"],
        ["backend/REQ-01.txt", "backend/routes.txt"],
    )


def test_rule_11_a_link_reaches_only_what_its_maker_may_change(page_work):
    links = {"api": "../backend", "etc": "/etc/hostname", "out": "../../x", "up": "..", "git": "../.git/config"}
    links |= {"scope": "../ciharness.app.yml", "winding": "fine/../../README.md", "fine": "routes.txt"}
    for name, target in links.items():
        (page_work.tree / "frontend" / name).symlink_to(target)
    page_work.write("frontend/api/through.txt")
    refused = ["backend/through.txt", *(f"frontend/{name}" for name in links if name != "fine")]
    assert page_work.admitted() == (["frontend/fine"], sorted(refused))


@pytest.mark.parametrize(("folder", "kept"), [("sql", "sql/seed.sql"), ("backend/migrations", MIGRATION)])
@pytest.mark.parametrize("as_link", [False, True])
def test_rule_11_nothing_takes_the_place_of_a_folder_that_holds_a_closed_file(api_work, folder, kept, as_link):
    shutil.rmtree(api_work.tree / folder)
    (api_work.tree / folder).symlink_to("elsewhere") if as_link else api_work.write(folder)
    assert api_work.admitted() == ([], [folder, kept])


def test_rule_11_no_folder_takes_the_place_of_a_merged_migration(api_work):
    (api_work.tree / MIGRATION).unlink()
    api_work.write(f"{MIGRATION}/notes.txt")
    assert api_work.admitted() == ([], [MIGRATION, f"{MIGRATION}/notes.txt"])


@pytest.mark.parametrize("has_commit", [False, True])
def test_rule_11_a_submodule_is_refused_and_the_rest_is_kept(page_work, has_commit):
    page_work.write("frontend/page.txt")
    page_work.write("frontend/vendor/code.txt")
    page_work.write(".gitmodules")
    git(page_work.tree / "frontend/vendor", "init", "--quiet")
    if has_commit:
        git(page_work.tree / "frontend/vendor", "commit", "--quiet", "--allow-empty", "--message", "Start")
    assert page_work.admitted() == (["frontend/page.txt"], [".gitmodules", "frontend/vendor"])


def test_rule_11_a_merged_migration_never_changes_and_a_new_one_has_the_number_handed_out(api_work):
    number = api_work.job.migration
    right, wrong = (f"backend/migrations/{n:04}_notes.sql" for n in (number, number + 1))
    for name in (MIGRATION, right, wrong):
        api_work.write(name)
    assert api_work.admitted() == ([right], [MIGRATION, wrong])


def test_an_agent_changes_no_scope_seed_feature_list_workflow_or_policy(api_work):
    closed = ["ciharness.app.yml", "sql/seed.sql", "docs/ciharness/1/feature_list.json"]
    closed += [".github/workflows/ci.yml", ".github/ciharness.yml"]
    for name in closed:
        api_work.write(name)
    assert api_work.admitted() == ([], sorted(closed))


def test_an_agents_own_commits_tags_and_hooks_play_no_part(api_work):
    api_work.write("backend/api.txt")
    git(api_work.tree, "add", ".")
    git(api_work.tree, "commit", "--quiet", "--message", "Mine")
    git(api_work.tree, "tag", "req-done/1/REQ-01")
    api_work.write(".git/info/exclude", b"*\n")
    api_work.write("backend/more.txt")
    assert api_work.admitted() == (["backend/api.txt", "backend/more.txt"], [])
    assert "req-done/1/REQ-01" not in api_work.build.tags()


def test_renames_binaries_crlf_modes_and_chinese_names_arrive_intact(page_work):
    files = {"frontend/logo.png": bytes(range(256)), "frontend/订单 列表.txt": b"a\r\nb \r\n", "frontend/[id].sh": b"x"}
    for name, data in files.items():
        page_work.write(name, data)
    page_work.write("node_modules/left-out.js")
    (page_work.tree / "frontend/[id].sh").chmod(0o755)
    (page_work.tree / "frontend/routes.txt").rename(page_work.tree / "frontend/moved.txt")
    assert page_work.admitted() == (sorted([*files, "frontend/moved.txt", "frontend/routes.txt"]), [])
    assert {name: page_work.repository.read(page_work.result, name) for name in files} == files
    assert page_work.repository.run("ls-tree", page_work.result, "frontend/[id].sh").text.startswith("100755")
