"""The spacetime solver, which plants feet and keeps a body above the ground."""
