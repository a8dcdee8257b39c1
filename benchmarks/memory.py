"""1,000 sweeps of a million states, in a process of their own, and the way back through them."""

import subprocess
import sys
from pathlib import Path

from benchmarks import models
from benchmarks.timing import spelt, timed

COLUMNS = [
    "1000×1000 grid",
    "1,000 sweeps",
    "Peak memory",
    "Back one",
    "Back to sweep 1, 333 or 777 (slowest)",
]


def rows():
    for order in "synchronous", "in-place":
        command = [
            sys.executable,
            "-m",
            "benchmarks.memory",
            str(Path(models.grid_file(1000)).absolute()),
            order,
        ]
        yield (
            subprocess.check_output(command, cwd=Path(__file__).parent.parent, text=True)
            .strip()
            .split("|")
        )


if __name__ == "__main__":
    from bellman_tui.api import prepared
    from bellman_tui.workbench.methods.sweeps import sweep
    from bellman_tui.workbench.workbench import Workbench

    workbench, sums = Workbench(prepared(sys.argv[1], order=sys.argv[2])), [0.0]

    def run():
        for _ in range(1000):
            workbench.do(sweep)
            sums.append(workbench.frame.v.sum())

    forwards, seeks = timed(run)[0], []
    for index in 999, 1, 333, 777:
        seconds, frame = timed(lambda index=index: workbench.history.frame_at(index))
        assert frame.v.sum() == sums[index]
        seeks.append(seconds)
    status = Path("/proc/self/status").read_text()
    peak = int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    print(
        sys.argv[2],
        spelt(forwards),
        f"{peak:.2f} GB",
        spelt(seeks[0]),
        spelt(max(seeks[1:])),
        sep="|",
    )
