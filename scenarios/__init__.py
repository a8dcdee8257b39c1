"""The bundled scenarios: TOML files, and Python modules for models that are rules."""
