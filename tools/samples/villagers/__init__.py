"""The sample villager, modelled in code. `make_villagers.py` saves it as sample_blend/villagers.blend."""

from .assembly import build

__all__ = ["build"]
