"""Automatic mapping finds the genes that a character offers. Start at `species.py`."""
