"""Methods that learn from sampled experience."""
