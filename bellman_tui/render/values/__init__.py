"""The value pane: a grid, a graph or a table."""
