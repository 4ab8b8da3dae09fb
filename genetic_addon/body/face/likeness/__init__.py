"""Matches faces whose meshes differ, and makes the keys that give one face another's features."""
