"""Genomes as JSON, CSV and DNA files, and as the bytes that a .blend stores."""
