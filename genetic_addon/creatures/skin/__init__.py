"""Moves the parents' meshes onto a hybrid's skeleton, and grafts them together."""
