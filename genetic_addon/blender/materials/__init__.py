"""Reads, bakes and builds shader nodes."""
