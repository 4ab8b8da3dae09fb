"""The panels of the simulation."""
