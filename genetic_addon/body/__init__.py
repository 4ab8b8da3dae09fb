"""Skeletons, meshes and templates, and their development into characters. Needs only numpy."""
