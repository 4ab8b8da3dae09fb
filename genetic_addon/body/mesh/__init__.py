"""Meshes as arrays, with their normals, shape keys and levels of detail."""
