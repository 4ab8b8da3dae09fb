"""The panels under Breed."""
