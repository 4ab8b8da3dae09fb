"""The earlier home of `computed`."""

from .progress import computed

__all__ = ["computed"]
