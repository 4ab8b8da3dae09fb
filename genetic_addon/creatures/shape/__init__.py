"""Blends the girth and cross-section of the segments that both parents have."""
