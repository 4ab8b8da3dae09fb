"""Reads characters and clips into arrays, without changing them."""
