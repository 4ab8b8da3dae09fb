"""Reading, baking and building shader nodes."""
