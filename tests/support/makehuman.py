"""MakeHuman's base character, read and moulded once for all the tests that use it."""

from functools import cache

from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.loaded_species import load_species
from support.data import real


@cache
def base_stock():
    return load_species(Recipe(source=real("makehuman/base.blend")))
