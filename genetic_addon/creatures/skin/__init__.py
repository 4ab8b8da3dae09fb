"""The parents' meshes, fitted to a hybrid's skeleton and grafted together."""

from .grafting import graft

__all__ = ["graft"]
