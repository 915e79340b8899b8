import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ciharness.errors import StackFailed
from ciharness.system import sharing


def test_a_port_is_not_handed_out_twice_even_before_anyone_listens(monkeypatch):
    with sharing.free_port() as port:
        monkeypatch.setattr(sharing, "_PORTS", range(port, port + 1))
        with pytest.raises(StackFailed, match="No port is free"), sharing.free_port():
            pass


def test_turns_never_overlap_and_leave_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    events = []

    def work(_):
        with sharing.turn_on(tmp_path):
            events.append("in")
            time.sleep(0.01)
            events.append("out")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    assert events == ["in", "out"] * 3
    assert list(tmp_path.iterdir()) == []


def test_a_long_wait_is_announced_once_and_on_one_line(monkeypatch, caplog):
    monkeypatch.setattr(sharing, "QUIET_SECONDS", -1)
    sharing.wait_for_turn(iter([False, False, True]).__next__, "back\nend")
    assert caplog.messages == ["Waiting for another run, which holds 'back\\nend'."]
