"""Prints each section as a Markdown table."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

SECTIONS = ["solver", "app", "features", "memory"]

sys.path.insert(0, str(Path(__file__).parent.parent))
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ["XDG_DATA_HOME"] = folder
    for name in sys.argv[1:] or SECTIONS:
        section = importlib.import_module(f"benchmarks.{name}")
        print(f"\n| {' | '.join(section.COLUMNS)} |\n{'|---' * len(section.COLUMNS)}|")
        for row in section.rows():
            print(f"| {' | '.join(row)} |", flush=True)
