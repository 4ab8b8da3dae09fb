"""Jobs on the open file: what the panels do. Unlike the other jobs, these always need Blender."""
