"""The files that the add-on reads and writes. Knows nothing of Blender."""
