"""Measurements of speed and memory, each beside a baseline, and the plain references that they use."""
