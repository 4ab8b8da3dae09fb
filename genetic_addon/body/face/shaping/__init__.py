"""Generates the shape keys of a face's genes, ages and sexes from its landmarks."""
