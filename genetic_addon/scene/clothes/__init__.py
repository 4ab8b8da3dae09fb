"""The wardrobe of a species in the open file."""
