"""Run a command, a function or a test where the only network is loopback and the environment is only what is given.

    subprocess.run(isolated(["act", "--version"], {"HOME": str(home)}))

    @in_isolation
    def test_something(tmp_path): ...   # a module-level function; its arguments and result must pickle

A server that the isolated code talks to has to be started inside too.
"""

import fcntl
import functools
import inspect
import os
import pickle
import runpy
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def isolated(command, env=None):
    """The command line that runs `command` in a new network namespace, with PATH and `env` as its whole environment."""
    variables = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", **(env or {})}
    if "LD_LIBRARY_PATH" in os.environ:
        variables.setdefault("LD_LIBRARY_PATH", os.environ["LD_LIBRARY_PATH"])
    unshare = ["unshare", "--net"]
    if os.geteuid() != 0:
        # Root for as long as it takes to bring loopback up, and then the same user again.
        unshare.append("--map-root-user")
        command = ["unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}", *command]
    clean = ["env", "-i", *(f"{name}={value}" for name, value in variables.items())]
    return [*clean, *unshare, sys.executable, "-P", __file__, "exec", *map(str, command)]


def assert_isolated():
    interfaces = [name for _, name in socket.if_nameindex()]
    assert interfaces == ["lo"], f"This must run with loopback only, but found {interfaces}."


def call_isolated(function, *args, env=None, timeout=600, **kwargs):
    """Call a module-level function in a new, isolated Python with an empty HOME, and return its result."""
    with tempfile.TemporaryDirectory(prefix="isolated-") as folder:
        exchange, home = Path(folder, "call.pickle"), Path(folder, "home")
        home.mkdir()
        exchange.write_bytes(pickle.dumps((inspect.getfile(function), function.__name__, args, kwargs)))
        command = [sys.executable, "-P", __file__, "call", exchange]
        done = subprocess.run(
            isolated(command, {"HOME": home, **(env or {})}),
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
        assert done.returncode == 0, done.stderr
        return pickle.loads(exchange.read_bytes())


def in_isolation(test):
    @functools.wraps(test)
    def outside(*args, **kwargs):
        return call_isolated(test, *args, **kwargs)

    return outside


def _exec(*command):
    assert_isolated()
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    os.execvp(command[0], command)


def _call(exchange):
    sys.path.insert(0, str(ROOT))
    file, name, args, kwargs = pickle.loads(Path(exchange).read_bytes())
    function = inspect.unwrap(runpy.run_path(file)[name])
    Path(exchange).write_bytes(pickle.dumps(function(*args, **kwargs)))


if __name__ == "__main__":
    {"exec": _exec, "call": _call}[sys.argv[1]](*sys.argv[2:])
