"""Finds the spine, neck, head, tail and limbs of any rig. Start at `detection.py`."""
