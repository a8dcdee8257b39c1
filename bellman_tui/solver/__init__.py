"""The true values, fast. Nobody has to read this to learn the subject."""
