"""What stands around the panes, and where each pane goes."""
