"""One backup: its diagram, its equation and its terms."""
