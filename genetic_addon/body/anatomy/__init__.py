"""Finds the spine, neck, head, tail and limbs of any rig. Start at `detection.py`."""

from .detection import find_anatomy  # noqa: F401
from .hints import AnatomyHints, LimbHint  # noqa: F401
from .limbs import Limb  # noqa: F401
from .model import Anatomy, describe  # noqa: F401
