"""The instanced format: a species' meshes once, and a short record for each character (docs/instanced.md)."""
