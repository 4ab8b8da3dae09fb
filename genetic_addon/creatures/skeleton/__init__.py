"""Matching, crossing and mutating the skeletons of two creatures."""
