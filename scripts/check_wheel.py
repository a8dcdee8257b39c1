"""Build the wheel, install it in a new environment, and use it from outside the checkout."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

PLAY_A_LESSON = """
import asyncio
import bellman_tui as bt
from bellman_tui.ui.app import BellmanApp

async def main():
    app = BellmanApp(bt.load("exits-4x3"), patience=None)
    async with app.run_test() as pilot:
        await pilot.press("space", "t", "enter")
        assert "Return and discount" in str(app.picture())

asyncio.run(main())
"""


def main() -> None:
    root = Path(__file__).resolve().parent.parent
    python = sys.argv[1] if len(sys.argv) > 1 else sys.executable
    with tempfile.TemporaryDirectory() as folder:

        def run(*command: object) -> str:
            return subprocess.check_output([str(part) for part in command], cwd=folder, text=True)

        run(sys.executable, "-m", "build", "--outdir", folder, root)
        run(python, "-m", "venv", "env")
        programs = Path(folder, "env", "bin")
        run(programs / "pip", "install", "-q", *Path(folder).glob("*.whl"))
        for name in "job-hunt", "gambler":
            assert json.loads(run(programs / "bellman-tui", "solve", name, "--json"))["values"]
        run(programs / "bellman-tui", "new", "mine.toml")
        run("env", f"XDG_DATA_HOME={folder}", programs / "python", "-c", PLAY_A_LESSON)
    print("The wheel installs and runs.")


if __name__ == "__main__":
    main()
