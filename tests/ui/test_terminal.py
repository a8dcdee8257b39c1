"""The app in a pseudo-terminal: however it stops, the terminal is left as it was found."""

import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

import bellman_tui as bt

pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
LEFT_THE_SCREEN = b"\x1b[?1049l"


class Terminal:
    def __init__(self, process, ours, theirs):
        self.process, self.ours, self.theirs = process, ours, theirs

    def wait_for(self, text):
        seen = b""
        while text not in seen:
            assert select.select([self.ours], [], [], 60)[0], seen[-2000:]
            seen += os.read(self.ours, 65536)

    def type(self, keys, until):
        os.write(self.ours, keys)
        self.wait_for(until)

    @property
    def modes(self):
        return termios.tcgetattr(self.theirs)


@contextmanager
def started(folder):
    """The terminal, and its modes from before the app."""
    ours, theirs = pty.openpty()
    before = termios.tcgetattr(theirs)
    environment = os.environ | {"XDG_DATA_HOME": str(folder), "COLUMNS": "80", "LINES": "24"}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    program = [sys.executable, "-m", "bellman_tui"]
    with subprocess.Popen(program, env=environment, process_group=0, **streams) as process:
        try:
            terminal = Terminal(process, ours, theirs)
            terminal.wait_for(b"Equation")
            yield terminal, before
        finally:
            process.kill()


def test_ctrl_c_restores_the_terminal(tmp_path):
    with started(tmp_path) as (terminal, before):
        terminal.type(b"\x03", until=LEFT_THE_SCREEN)
        assert (terminal.process.wait(60), terminal.modes) == (0, before)


@pytest.mark.skipif(sys.platform != "linux", reason="the data folder is set as Linux does it")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_restores_the_terminal_and_keeps_unsaved_edits(tmp_path, name):
    with started(tmp_path) as (terminal, before):
        terminal.type(b"estep reward\r-3\r", until=b"Edited")
        terminal.process.send_signal(signal.Signals[name])
        terminal.wait_for(b"Your unsaved edits are in")
        assert (terminal.process.wait(60), terminal.modes) == (128 + signal.Signals[name], before)
    [rescued] = tmp_path.glob("bellman-tui/rescued/*.toml")
    assert bt.load(rescued).document["grid"]["step_reward"] == -3


def test_ctrl_z_suspends(tmp_path):
    with started(tmp_path) as (terminal, before):
        terminal.type(b"\x1a", until=LEFT_THE_SCREEN)
        assert os.WIFSTOPPED(os.waitpid(terminal.process.pid, os.WUNTRACED)[1])
        assert terminal.modes == before
        terminal.process.send_signal(signal.SIGCONT)
        terminal.wait_for(b"Equation")
        terminal.type(b" ", until=b"Sweep 1")
