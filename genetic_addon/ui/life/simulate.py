"""The simulate panel."""

from bpy.types import PropertyGroup


class GeneticSimulate(PropertyGroup):
    pass


CLASSES = (GeneticSimulate,)
