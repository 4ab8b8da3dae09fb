"""Genetic Characters: breed families and crowds from a few Blender characters."""
