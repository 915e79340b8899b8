"""Runs one command for `process.Child`, writes its logs, and ends everything it started.

This is a program of its own so that it outlives a harness that was killed: it ends the command when its socket to the
harness closes, for whatever reason. On Linux it is a subreaper, so no descendant can leave it. Elsewhere it knows the
command's process group, and the descendants that it has seen in a look once a second.
"""

import ctypes
import json
import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

LOG_LIMIT = 16 * 2**20
KEPT_AT_EACH_END = 4 * 2**20
CUT_MARK = b"\n[... the middle of this log was cut ...]\n"

PIPE_CAPACITY = 2**20
PR_SET_CHILD_SUBREAPER = 36
SECONDS_TO_DIE = 5


class CappedLog:
    """A file that loses its middle when it passes the limit."""

    def __init__(self, path: str) -> None:
        self.path = Path(path)
        self.file = self.path.open("r+b", buffering=0)

    def write(self, data: bytes) -> None:
        # A full disk or a deleted folder must not stop the supervision.
        with suppress(OSError):
            self.file.write(data)
            if self.file.tell() > LOG_LIMIT:
                self.cut()

    def cut(self) -> None:
        head = os.pread(self.file.fileno(), KEPT_AT_EACH_END, 0)
        tail = os.pread(self.file.fileno(), KEPT_AT_EACH_END, self.file.tell() - KEPT_AT_EACH_END)
        draft = self.path.with_name(self.path.name + ".cut")
        self.file.close()
        self.file = draft.open("w+b", buffering=0)
        self.file.write(head + CUT_MARK + tail)
        draft.replace(self.path)


class Supervisor:
    def __init__(self, harness: socket.socket) -> None:
        self.harness = harness
        self.logs: dict[int, CappedLog] = {}
        self.asked_to_stop = False
        self.childless = False
        self.seen: list[Any] = []
        self.adopts = sys.platform == "linux" and ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
        self.wake_up, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self.ask_to_stop)

    def ask_to_stop(self, *_: object) -> None:
        self.asked_to_stop = True

    def supervise(self, order: dict[str, Any]) -> None:
        if not self.start(order):
            return
        try:
            while not self.asked_to_stop:
                self.turn(None if self.adopts else 1)
                if not self.adopts:
                    self.descendants()
        finally:
            self.end_all(order["grace"])

    def start(self, order: dict[str, Any]) -> bool:
        pipes = []
        for path in order["logs"]:
            reader, writer = os.pipe()
            self.logs[reader] = CappedLog(path)
            pipes.append(writer)
        try:
            self.command = subprocess.Popen(
                order["argv"],
                cwd=order["cwd"],
                env=order["env"],
                stdout=pipes[0],
                stderr=pipes[-1],
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            os.write(pipes[-1], f"Cannot start {order['argv'][0]}: {error}\n".encode(errors="replace"))
            self.copy_output()
            self.tell("status", 127)
            return False
        self.tell("pid", self.command.pid)
        for pipe in pipes:
            os.close(pipe)
        return True

    def tell(self, name: str, value: int) -> None:
        with suppress(OSError):
            self.harness.sendall(f"{name} {value}\n".encode())

    def turn(self, timeout: float | None) -> None:
        watched = [self.wake_up, *self.logs, *([] if self.asked_to_stop else [self.harness.fileno()])]
        ready = readable(watched, timeout)
        if self.harness.fileno() in ready:
            self.asked_to_stop = True
        if self.wake_up in ready:
            os.read(self.wake_up, PIPE_CAPACITY)
        self.copy_output()
        self.reap()

    def copy_output(self) -> None:
        for pipe in readable(list(self.logs), 0):
            if data := os.read(pipe, PIPE_CAPACITY):
                self.logs[pipe].write(data)
            else:
                del self.logs[pipe]

    def reap(self) -> None:
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.command.pid and self.command.returncode is None:
                    self.command.returncode = os.waitstatus_to_exitcode(ended[1])
                    self.copy_output()
                    self.tell("status", self.command.returncode)
        except ChildProcessError:
            self.childless = True

    def descendants(self) -> list[Any]:
        """Parents come first, so that a shell gets a signal before it sees its children die of one."""
        import psutil  # Slow to import, and most commands leave nothing behind.

        present = psutil.Process().children(recursive=True)
        self.seen = list(dict.fromkeys([*present, *(each for each in self.seen if each.is_running())]))
        return self.seen

    def anything_left(self) -> bool:
        if self.adopts:
            return not self.childless
        return bool(self.descendants()) or signal_group(self.command.pid, 0)

    def signal_all(self, *numbers: int) -> None:
        for each in self.descendants():
            for number in numbers:
                with suppress(OSError):
                    os.kill(each.pid, number)
        if not self.adopts:
            for number in numbers:
                signal_group(self.command.pid, number)

    def end_all(self, grace: float) -> None:
        self.asked_to_stop = True
        self.reap()
        if self.anything_left():
            self.signal_all(signal.SIGTERM, signal.SIGCONT)
        kill_at = time.monotonic() + grace
        while self.anything_left() and time.monotonic() < kill_at + SECONDS_TO_DIE:
            if time.monotonic() >= kill_at:
                self.signal_all(signal.SIGKILL)
            self.turn(0.05)
        self.copy_output()


def readable(descriptors: list[int], timeout: float | None) -> list[int]:
    poller = select.poll()
    for descriptor in descriptors:
        poller.register(descriptor, select.POLLIN)
    return [descriptor for descriptor, _ in poller.poll(None if timeout is None else timeout * 1000)]


def signal_group(group: int, number: int) -> bool:
    try:
        os.killpg(group, number)
    except OSError:
        return False
    return True


def main() -> None:
    harness = socket.socket(fileno=int(sys.argv[1]))
    with harness.makefile("rb") as lines:
        order = lines.readline()
    if order.endswith(b"\n"):
        Supervisor(harness).supervise(json.loads(order))


if __name__ == "__main__":
    main()
