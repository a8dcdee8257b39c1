"""A program in a real pseudo-terminal, and how long it takes to answer a key."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time

APP = [sys.executable, "-m", "bellman_tui"]


class Terminal:
    def __init__(self, command, ready, columns=120, rows=40):
        self.ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        start = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
        )
        os.close(theirs)
        self.first_frame = self._read(ready, 0.5) - start

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.ours)

    def _read(self, awaited, quiet):
        """When the awaited text came or, with none, the last byte before the output went quiet."""
        seen, last, found = b"", None, None
        while select.select([self.ours], [], [], quiet if last and (found or not awaited) else 120)[
            0
        ]:
            seen, last = seen[-200:] + os.read(self.ours, 1 << 20), time.perf_counter()
            found = found or (awaited and awaited.encode() in seen and last)
        if not (found if awaited else last):
            raise TimeoutError(f"the screen never showed {awaited!r}")
        return found or last

    def press(self, keys, awaited="", quiet=0.12):
        start = time.perf_counter()
        os.write(self.ours, keys.encode())
        return self._read(awaited, quiet) - start

    def hold(self, key, seconds=2, rate=30):
        """How long the screen goes on changing after a held key is let go."""
        for _ in range(seconds * rate):
            os.write(self.ours, key.encode())
            until = time.perf_counter() + 1 / rate
            while (left := until - time.perf_counter()) > 0:
                if select.select([self.ours], [], [], left)[0]:
                    os.read(self.ours, 1 << 20)
        return self.press(key, quiet=0.5)
