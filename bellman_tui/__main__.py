from bellman_tui.cli import main

main()
