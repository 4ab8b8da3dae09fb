"""The jobs that the panels run on the open file. Unlike the other jobs, these always need Blender."""
