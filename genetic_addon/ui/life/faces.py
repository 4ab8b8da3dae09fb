"""The faces panel."""

from bpy.types import PropertyGroup


class GeneticFaces(PropertyGroup):
    pass


CLASSES = (GeneticFaces,)
