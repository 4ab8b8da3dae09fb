"""Facial expressions, and how a face passes from one to another."""
