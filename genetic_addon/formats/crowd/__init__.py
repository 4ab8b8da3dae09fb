"""A crowd's folder: what it lists, and how it is written and verified."""
