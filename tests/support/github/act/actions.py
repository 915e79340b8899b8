"""Stand-ins for GitHub's own actions. A job runs this file as a script, with the standard library only."""

import base64
import glob
import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPRedirectHandler, Request, build_opener

# The inputs that are modelled, with their defaults. A workflow that gives any other is refused.
INPUTS = {
    "checkout": {
        "repository": "${{ github.repository }}",
        "token": "${{ github.token }}",
        "ref": "",
        "path": "",
        "persist-credentials": "true",
        "fetch-depth": "1",
        "fetch-tags": "false",
        "show-progress": "true",
    },
    "setup-python": {"python-version": "", "update-environment": "true", "check-latest": "false"},
    "setup-node": {"node-version": "", "package-manager-cache": "true", "check-latest": "false"},
    "setup-java": {"java-version": "", "distribution": "", "overwrite-settings": "true", "check-latest": "false"},
    "cache/restore": {"key": "", "path": ""},
    "cache/save": {"key": "", "path": ""},
    "upload-artifact": {
        "name": "artifact",
        "path": "",
        "if-no-files-found": "warn",
        "retention-days": "",
        "overwrite": "false",
        "include-hidden-files": "false",
        "compression-level": "6",
    },
    "download-artifact": {
        "name": "",
        "artifact-ids": "",
        "pattern": "",
        "path": "",
        "merge-multiple": "false",
        "github-token": "",
        "repository": "${{ github.repository }}",
        "run-id": "${{ github.run_id }}",
    },
}
OUTPUTS = {
    "checkout": ["ref", "commit"],
    "setup-python": ["python-path", "python-version"],
    "upload-artifact": ["artifact-id", "artifact-url", "artifact-digest"],
    "download-artifact": ["download-path"],
}
ENV = os.environ


def fail(message):
    print(f"::error::{message}")
    sys.exit(1)


class _DroppingToken(HTTPRedirectHandler):
    def redirect_request(self, request, fp, code, msg, headers, newurl):
        return Request(newurl)


def fetch(url, data=None, token=None):
    try:
        request = Request(url, data, {"Authorization": f"Bearer {token}"} if token else {})
        return build_opener(_DroppingToken).open(request).read()
    except HTTPError as error:
        fail(f"{error.code} {json.load(error)['message']}")


def checkout(given, rig):
    def git(*args):
        done = subprocess.run(["git", "-C", target, *args], stdout=subprocess.PIPE, encoding="utf-8")
        return fail(f"git failed with exit code {done.returncode}") if done.returncode else done.stdout.strip()

    workspace = Path(ENV["GITHUB_WORKSPACE"]).resolve()
    target = (workspace / given["path"]).resolve()
    if not target.is_relative_to(workspace):
        fail(f"Repository path '{target}' is not under '{workspace}'")
    target.mkdir(parents=True, exist_ok=True)
    for old in target.iterdir():
        shutil.rmtree(old) if old.is_dir() else old.unlink()
    if given["repository"] == rig["project"]:
        if rig["private"]:
            fail("Repository not found")  # A job's token reaches no private repository but its own.
        shutil.copytree(rig["export"], target, dirs_exist_ok=True)
        return {"ref": given["ref"], "commit": given["ref"]}

    password = base64.b64encode(f"x-access-token:{given['token']}".encode()).decode()
    header = f"http.{ENV['GITHUB_SERVER_URL']}/.extraheader"
    git("init", "--quiet")
    git("remote", "add", "origin", f"{ENV['GITHUB_SERVER_URL']}/{given['repository']}")
    git("config", header, f"AUTHORIZATION: basic {password}")
    ref = given["ref"] or ENV["GITHUB_REF"]
    everything = ["+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"]
    extent = everything if given["fetch-depth"] == "0" else [f"--depth={given['fetch-depth']}"]
    tags = "--tags" if given["fetch-tags"] == "true" else "--no-tags"
    git("fetch", "--quiet", tags, "origin", given["ref"] or ENV["GITHUB_SHA"], *extent)
    commit, branch = git("rev-parse", "FETCH_HEAD^{commit}"), ref.removeprefix("refs/heads/")
    if git("ls-remote", "origin", f"refs/heads/{branch}"):
        git("update-ref", f"refs/remotes/origin/{branch}", commit)
        git("checkout", "--quiet", "-B", branch, f"refs/remotes/origin/{branch}")
    else:
        git("checkout", "--quiet", "--detach", commit)
    if given["persist-credentials"] != "true":
        git("config", "--unset", header)
    return {"ref": ref, "commit": commit}


def cache_save(given, rig):
    """Hard links stand in for the archive."""
    if ENV.get("CACHE_MODE", "write") not in ("write", "write-only"):
        print("::warning::Cache write denied")
        return {}
    entry = Path(rig["caches"], given["key"])
    entry.mkdir(parents=True, exist_ok=True)
    for number, path in enumerate(given["path"].split()):
        if Path(path).exists():
            subprocess.run(["cp", "-al", f"{path}/.", entry / str(number)], check=True)
    (entry / "paths").write_text(given["path"].replace(ENV["RUNNER_TEMP"], ""), encoding="utf-8")
    return {}


def cache_restore(given, rig):
    """As on GitHub, an entry is found only under the same key and the same list of paths."""
    entry, paths = Path(rig["caches"], given["key"]), given["path"].replace(ENV["RUNNER_TEMP"], "")
    if ENV.get("CACHE_MODE", "write") not in ("write", "read"):
        print("::warning::Cache read denied")
    elif (entry / "paths").exists() and (entry / "paths").read_text(encoding="utf-8") == paths:
        for number, path in enumerate(given["path"].split()):
            if (entry / str(number)).exists():
                Path(path).parent.mkdir(parents=True, exist_ok=True)
                subprocess.run(["cp", "-alT", entry / str(number), path], check=True)
        print(f"Cache restored from key: {given['key']}")
    return {}


def setup_python(given, rig):
    if Path(rig["broken"]).exists():
        fail("The version could not be downloaded.")
    print(f"Set up Python {given['python-version']}")
    return {"python-path": f"{rig['python']}/python", "python-version": sys.version.split()[0]}


def setup_node(given, rig):
    print(f"Set up Node {given['node-version']}")
    return {} if shutil.which("node") else fail("This machine has no Node to stand in.")


def setup_java(given, rig):
    if not given["distribution"] or not given["java-version"]:
        fail("Input required and not supplied: distribution, java-version")
    print(f"Set up Java {given['java-version']}")
    home = Path(shutil.which("java") or fail("This machine has no Java to stand in.")).resolve().parents[1]
    append("GITHUB_ENV", {"JAVA_HOME": home})
    return {}


def _search(pattern, hidden):
    """The folder where a pattern's search starts, and the files that it finds."""
    whole = Path(pattern).expanduser().absolute()
    root = next(each for each in (whole, *whole.parents) if not re.search(r"[*?\[]", str(each)))
    matches = [Path(each) for each in glob.glob(str(whole), recursive=True, include_hidden=True)]  # noqa: PTH207
    files = {file for match in matches for file in (match, *match.rglob("*")) if file.is_file()}
    shown = {file for file in files if not any(part.startswith(".") for part in file.relative_to(root.parent).parts)}
    return root, files if hidden else shown


def upload_artifact(given, rig):
    if not given["path"].strip():
        fail("Input required and not supplied: path")
    roots, files = [], set()
    for pattern in filter(None, map(str.strip, given["path"].splitlines())):
        root, found = _search(pattern.removeprefix("!"), given["include-hidden-files"] == "true")
        roots, files = (roots, files - found) if pattern.startswith("!") else ([*roots, root], files | found)
    if not files:
        message = f"No files were found with the provided path: {' '.join(given['path'].split())}."
        fail(message) if given["if-no-files-found"] == "error" else print(f"::warning::{message}")
        return {}
    root, archive = Path(os.path.commonpath(roots)), io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        for file in sorted(files):
            name = file.name if file == root else file.relative_to(root).as_posix()
            if re.search(r'[":<>|*?\r\n]', name):
                fail(f"The path for one of the files in artifact is not valid: {name!r}")
            packed.writestr(name, file.read_bytes())
    query = urlencode({"name": given["name"], "days": given["retention-days"], "overwrite": given["overwrite"]})
    server, run_id = ENV["GITHUB_SERVER_URL"], ENV["GITHUB_RUN_ID"]
    stored = json.loads(fetch(f"{server}/_storage/runs/{run_id}?{query}", archive.getvalue()))
    return {
        "artifact-id": stored["id"],
        "artifact-url": f"{server}/{ENV['GITHUB_REPOSITORY']}/actions/runs/{run_id}/artifacts/{stored['id']}",
        "artifact-digest": stored["digest"].removeprefix("sha256:"),
    }


def _available(given):
    """Without a token `run-id` is ignored, and only this run's artifacts are seen."""
    if not given["github-token"]:
        storage = f"{ENV['GITHUB_SERVER_URL']}/_storage"
        listed = json.loads(fetch(f"{storage}/runs/{ENV['GITHUB_RUN_ID']}"))
        return [each | {"archive_download_url": f"{storage}/{each['id']}"} for each in listed]
    url = f"{ENV['GITHUB_API_URL']}/repos/{given['repository']}/actions/runs/{given['run-id']}/artifacts?per_page=100"
    listed = []
    while True:
        page = json.loads(fetch(f"{url}&page={len(listed) // 100 + 1}", token=given["github-token"]))
        listed += page["artifacts"]
        if len(listed) >= page["total_count"]:
            return listed


def download_artifact(given, rig):
    ids = given["artifact-ids"].replace(",", " ").split()
    chosen = [
        each
        for each in _available(given)
        if (each["name"] == given["name"] if given["name"] else fnmatchcase(each["name"], given["pattern"] or "*"))
        and (not ids or str(each["id"]) in ids)
    ]
    if not chosen and (given["name"] or ids):
        fail(f"Artifact not found: {given['name'] or ids}")
    target = Path(given["path"] or ENV["GITHUB_WORKSPACE"]).expanduser().absolute()
    for artifact in chosen:
        flat = len(chosen) == 1 or given["merge-multiple"] == "true"
        archive = fetch(artifact["archive_download_url"], token=given["github-token"])
        zipfile.ZipFile(io.BytesIO(archive)).extractall(target if flat else target / artifact["name"])
    return {"download-path": target}


def append(variable, values):
    with Path(ENV[variable]).open("a", encoding="utf-8") as file:
        file.writelines(f"{name}={value}\n" for name, value in values.items())


if __name__ == "__main__":
    action, settings = sys.argv[1], json.loads(Path(sys.argv[2]).read_bytes())
    inputs = {name: ENV.get(f"INPUT_{name.upper()}", "").strip() for name in INPUTS[action]}
    append("GITHUB_OUTPUT", globals()[re.sub("[-/]", "_", action)](inputs, settings))
