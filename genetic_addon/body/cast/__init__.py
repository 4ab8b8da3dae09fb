"""Reads whom a source can play: its sex, and whether it can be shown as a child."""
