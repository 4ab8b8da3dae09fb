"""Spawned characters: linked objects that share their meshes and materials."""
