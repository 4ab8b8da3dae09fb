"""Writing clips as actions."""
