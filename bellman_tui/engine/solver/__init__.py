"""The true values, quickly and with a bound on the error."""
