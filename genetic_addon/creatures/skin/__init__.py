"""Moves the parents' meshes onto a hybrid's skeleton, and grafts them together."""

from .grafting import graft

__all__ = ["graft"]
