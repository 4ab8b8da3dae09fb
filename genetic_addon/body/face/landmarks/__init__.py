"""Finds the landmarks of a humanoid head, and its skin, eyeballs and teeth."""
