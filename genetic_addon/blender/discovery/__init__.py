"""Finds which objects of a scene make up each character."""
