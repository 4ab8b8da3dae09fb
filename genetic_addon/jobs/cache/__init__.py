"""The cache that keeps read and compiled species between runs."""
