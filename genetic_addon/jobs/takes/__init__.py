"""Turning clips into takes: named clips with the artist's settings, ready for each body of a species."""
