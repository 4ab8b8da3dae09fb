"""The `__module__` of a mind script's classes. `mind_scripts` copies the script's global names here."""
