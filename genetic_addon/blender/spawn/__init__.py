"""Builds spawned characters, which are linked objects that share their meshes and materials."""
