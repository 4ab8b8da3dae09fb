"""Skeletons, and turning an artist's rig into a game rig."""
