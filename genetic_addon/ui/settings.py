"""Gathers all that the panels keep on a scene, as `scene.genetic`."""

from __future__ import annotations

from typing import Any

from bpy.props import CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import PropertyGroup, Text

from ..blender.storage import species_store
from .breed.background import GeneticBackground
from .breed.inheritance import GeneticFeature, GeneticInheritance
from .breed.litter import GeneticLitter
from .breed.spawning import GeneticCrowd, GeneticFamily
from .character.panel import GeneticCharacter
from .creatures.panel import GeneticCreatures
from .export import GeneticExport
from .life.faces import GeneticFaces
from .life.simulate import GeneticSimulate
from .life.village import GeneticVillage
from .life.zones import GeneticZone
from .motion.panel import GeneticMotion
from .species.anatomy import GeneticAnatomy
from .species.genes import GeneticGene
from .species.groups import GeneticGroup
from .species.parents import GeneticParent
from .species.rules import GeneticRule
from .wardrobe.panel import GeneticWardrobe


def _is_species(_: Any, text: Text) -> bool:
    return species_store.is_species_block(text)


class GeneticSettings(PropertyGroup):
    species: PointerProperty(
        type=Text, name="Species", description="The species that these panels work on", poll=_is_species
    )
    stamp: StringProperty(description="The state of the species that the lists show", options={"HIDDEN"})

    genes: CollectionProperty(type=GeneticGene)
    gene_index: IntProperty(name="Gene", description="The gene to edit", min=0)
    features: CollectionProperty(type=GeneticFeature)
    feature_index: IntProperty(name="Feature", description="Genes that are inherited together", min=0)
    groups: CollectionProperty(type=GeneticGroup)
    group_index: IntProperty(name="Group", description="The group to edit", min=0)
    rules: CollectionProperty(type=GeneticRule)
    rule_index: IntProperty(name="Rule", description="The rule to edit", min=0)
    parents: CollectionProperty(type=GeneticParent)
    parent_index: IntProperty(name="Parent", description="The parent to edit", min=0)

    anatomy: PointerProperty(type=GeneticAnatomy)
    wardrobe: PointerProperty(type=GeneticWardrobe)
    character: PointerProperty(type=GeneticCharacter)
    inheritance: PointerProperty(type=GeneticInheritance)
    litter: PointerProperty(type=GeneticLitter)
    family: PointerProperty(type=GeneticFamily)
    crowd: PointerProperty(type=GeneticCrowd)
    background: PointerProperty(type=GeneticBackground)
    motion: PointerProperty(type=GeneticMotion)
    simulate: PointerProperty(type=GeneticSimulate)
    zone: PointerProperty(type=GeneticZone)
    faces: PointerProperty(type=GeneticFaces)
    village: PointerProperty(type=GeneticVillage)
    export: PointerProperty(type=GeneticExport)
    creatures: PointerProperty(type=GeneticCreatures)
