"""Kept until its caller has moved."""

from .cycles import at_distance

__all__ = ["at_distance"]
