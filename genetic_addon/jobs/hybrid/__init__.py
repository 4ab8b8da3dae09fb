"""Crossing two creatures."""
