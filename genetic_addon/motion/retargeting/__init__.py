"""Carrying a clip from one rig to another."""
