"""Geometry that only faces need."""
