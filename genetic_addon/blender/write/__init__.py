"""Builds ordinary objects, files and pictures from templates."""
