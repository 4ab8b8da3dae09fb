"""Turning clips into takes that fit every body of a species."""
