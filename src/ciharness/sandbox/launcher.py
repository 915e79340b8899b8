"""The first program inside a sandbox: it hands the harness the sockets that it asks for, and becomes the command.

Sockets only ever travel outwards, since one from outside would be a way onto the machine's network. The command's
environment arrives here and not through bubblewrap, which would obey an LD_PRELOAD in it while still outside.
"""

import json
import os
import signal
import socket
import sys
from contextlib import suppress

CONTROL = "/run/ciharness/control"
CONNECTED, REFUSED = b"+", b"-"


def connect_on_request(harness: socket.socket, port: int) -> None:
    while harness.recv(1):
        # A server told to listen on `localhost` may take either.
        for host in ("127.0.0.1", "::1"):
            with suppress(OSError), socket.create_connection((host, port)) as connection:
                socket.send_fds(harness, [CONNECTED], [connection.fileno()])
                break
        else:
            harness.sendall(REFUSED)


def main() -> None:
    harness = socket.socket(socket.AF_UNIX)
    harness.connect(CONTROL)
    with harness.makefile("rb") as lines:
        order = json.loads(lines.readline())
    for port in order["ports"]:
        with socket.create_server(("127.0.0.1", port), backlog=512) as listening:
            socket.send_fds(harness, [CONNECTED], [listening.fileno()])
    if order["serves"]:
        # A grandchild, so that the command has no child that it did not start.
        if not os.fork():
            if not os.fork():
                with suppress(OSError):
                    connect_on_request(harness, order["serves"])
            os._exit(0)
        os.wait()
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the command would inherit that.
        signal.signal(number, signal.SIG_DFL)
    try:
        os.chdir(order["cwd"])
        os.execvpe(order["argv"][0], order["argv"], order["env"])
    except (OSError, ValueError) as error:
        print(f"Cannot start {order['argv'][0]}: {error}", file=sys.stderr)
        sys.exit(127)


if __name__ == "__main__":
    main()
