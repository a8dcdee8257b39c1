"""Policy iteration with direct solves: right to rounding, and exact on fractions."""
