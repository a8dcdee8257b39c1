"""What the algorithms stand on: their tables, their environment and their records."""
