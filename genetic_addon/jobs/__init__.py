"""Whole tasks. A button, a command and a script call the same job."""
