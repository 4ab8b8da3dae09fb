"""Writing what stands in the scene: characters for an engine, and their pedigree as a picture."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...blender.cast import Actor
from ...blender.figures import heading_in, rest_matrix
from ...blender.store import Text, holders
from ...errors import GeneticError
from ...formats.crowd_listing import MANIFEST
from ...formats.files import make_folder, write_atomic
from ...formats.pedigree_chart import pedigree_svg
from ...formats.recipe import Recipe, checked_for_export
from ...genetics import Population
from ..blas import on_one_thread
from ..breed import bred, check_numbers
from ..crowd import Crowd, export_steps
from ..manifest import Placement, placement_to_data
from ..progress import Progress, Steps
from .fitting import person_of
from .ledger import ledger_of
from .reading import preparing, stock_of
from .take_clips import Workshop, exported_takes


@on_one_thread
def export_scene_steps(
    holder: Text, actors: Sequence[Actor] | None, recipe: Recipe, out: Path
) -> Steps[Crowd]:
    """These characters as and where they stand or, with None, a new crowd as the recipe says."""
    check_numbers(recipe)
    recipe = checked_for_export(recipe)
    make_folder(out, keep=False)
    if actors is not None and not actors:
        raise GeneticError("There are no spawned characters to export. Select some, or export a new crowd.")
    yield from preparing(holder)
    stock = stock_of(holder)
    if len(holders()) > 1:  # For crowd.json's recipe.
        recipe = replace(recipe, tables={"species": {"character": stock.species.name}})
    if actors is None:
        yield Progress("Breeding")
        population = bred(stock, recipe)
        rows: Sequence[int] = population.characters
    else:
        population = with_ancestors(holder, actors)
        rows = sorted({population.row(actor.id) for actor in actors})
        recipe = replace(recipe, genomes=out / MANIFEST)
    entries = {
        actor.id: {"placement": placement_to_data(_standing(actor, stock.template.metres_per_unit))}
        for actor in reversed(actors or ())  # Of someone who stands there twice, the first.
    }
    yield Progress("Reading the clips")
    takes = exported_takes(Workshop(holder))
    recipe = replace(recipe, panel_takes=bool(takes.prepared))
    return (yield from export_steps(stock, population, rows, recipe, out, takes, entries=entries))


def _standing(actor: Actor, metres_per_unit: float) -> Placement:
    matrix = rest_matrix(actor.rig)
    x, y, z = matrix[:3, 3] * metres_per_unit
    return (x, y, z), math.degrees(heading_in(matrix))


def export_pedigree(holder: Text, actors: Sequence[Actor], path: Path) -> int:
    """These characters and all their ancestors. Returns how many that makes."""
    if not actors:
        raise GeneticError("There are no characters to draw. Spawn a family first.")
    population, everyone = with_ancestors(holder, actors), ledger_of(holder).base.columns
    gone = set(everyone.ids[everyone.absent])
    people = [replace(person, absent=person.id in gone) for person in population]
    make_folder(path.parent)
    write_atomic(path, pedigree_svg(people, population.genes.species).encode())
    return len(people)


def with_ancestors(holder: Text, actors: Sequence[Actor]) -> Population:
    """Each at the age at which it is shown. Everyone else is left out, or absent if an ancestor."""
    population = ledger_of(holder).population
    shown = {actor.id: actor for actor in actors}
    for actor in shown.values():
        if actor.age is not None or actor.id not in population:
            population = population.replaced(person_of(actor))
    return population.without(id for id in population.columns.ids if id not in shown)
