"""The Creatures panel."""
