"""The Breed and Spawn panels."""
