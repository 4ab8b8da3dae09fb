"""Crowds that move and live: bodies that steer and sense, and minds that decide."""
