"""Clips, and their analysis, blending, retargeting and fitting to each body. Needs only numpy."""
