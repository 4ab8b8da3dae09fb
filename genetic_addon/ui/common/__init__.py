"""Holds what all operators and panels share."""
