"""Reads and writes what the add-on keeps in a .blend."""
