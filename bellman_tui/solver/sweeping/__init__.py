"""Sweeps that are arranged for speed: the solver's first step on a large model."""
