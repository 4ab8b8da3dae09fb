"""Turning an agent's track into the pose of its body in every frame."""
