"""The skeleton that is written for an engine: the game rig, with bones added and renamed as asked."""

from .naming import BONE_NAMES
from .rig import ExportRig, export_rig

__all__ = ["BONE_NAMES", "ExportRig", "export_rig"]
