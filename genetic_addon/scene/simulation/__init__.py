"""Simulating, directing and baking in the open file."""
