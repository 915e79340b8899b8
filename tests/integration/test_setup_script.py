"""The steps of scripts/setup.sh that a machine with all its tools never takes."""

import hashlib
import platform
import shutil
import subprocess

import pytest

from tests.support.paths import ROOT

PROGRAM = b"#!/bin/sh\necho 2.3.3\n"


@pytest.fixture
def bash(tmp_path):
    """Runs shell text after setup.sh, in a project of its own, with no micromamba on the PATH."""
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "bin").mkdir()
    for tool in ("curl", "sha256sum", "cut", "uname", "chmod", "mv", "dirname", "grep"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    env = {"PATH": str(tmp_path / "bin"), "MICROMAMBA_RELEASES": (tmp_path / "releases").as_uri()}

    def run(text):
        command = [shutil.which("bash"), "-euc", f". scripts/setup.sh; sleep() {{ :; }}; {text}"]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


def release(tmp_path, checksummed):
    file = tmp_path / "releases/2.3.3-0" / f"micromamba-linux-{platform.machine().replace('x86_64', '64')}"
    file.parent.mkdir(parents=True)
    file.write_bytes(PROGRAM)
    file.with_suffix(".sha256").write_text(hashlib.sha256(checksummed).hexdigest())


def test_micromamba_is_installed_where_it_is_missing(bash, tmp_path):
    release(tmp_path, PROGRAM)
    assert bash("install_micromamba; micromamba --version").stdout.endswith("2.3.3\n")


def test_a_damaged_download_is_not_installed(bash, tmp_path):
    release(tmp_path, b"something else")
    assert "does not match its checksum" in bash("install_micromamba").stderr
    assert not (tmp_path / ".tools/bin/micromamba").exists()


def test_a_busy_package_manager_is_waited_for(bash):
    busy_once = "[ -e tried ] || { : >tried; echo 'E: Could not get lock /var/lib/dpkg/lock-frontend'; return 100; }"
    done = bash(f"apt() {{ {busy_once}; }}; patiently apt")
    assert (done.returncode, done.stdout.count("Waiting")) == (0, 1)


def test_any_other_failure_is_shown_at_once(bash):
    done = bash("apt() { echo 'E: Unable to locate package'; return 100; }; patiently apt")
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "E: Unable to locate package\n")
