"""Helpers for tests: real data, small characters built in code, and independent readers."""
