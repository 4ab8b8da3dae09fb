"""Breeding families and whole populations from founders."""
