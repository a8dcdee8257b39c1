"""The numbers: the backup operator, the methods built on it, and the solver."""
