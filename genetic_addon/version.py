"""The add-on's version, as in pyproject.toml and blender_manifest.toml."""

VERSION = "0.3.0"
"""It is part of every exported file's digest, since another version may write other bytes."""
