"""The village panel."""

from bpy.types import PropertyGroup


class GeneticVillage(PropertyGroup):
    pass


CLASSES = (GeneticVillage,)
