"""Skeletons, and the conversion of an artist's rig into a game rig."""
