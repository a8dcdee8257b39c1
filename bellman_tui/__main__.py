"""`python -m bellman_tui` runs the command line."""

from bellman_tui.cli import main

main()
