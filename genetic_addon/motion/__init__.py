"""Clips, and their analysis, blending, retargeting and adaptation to each body. Only numpy is needed."""
