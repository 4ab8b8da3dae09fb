"""Shows a face's landmarks as markers, and stores the artist's corrections with the species."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..blender import markers
from ..blender.spawn.placement import Scene
from ..blender.storage import species_store, templates
from ..blender.storage.species_store import Text
from ..body.anatomy.hints import AnatomyHints
from ..body.face.landmarks.corrections import stored_point
from ..body.face.landmarks.finding import assumed_face
from ..body.template import Template
from ..diagnostics import GeneticError
from ..formats.recipe.anatomy import hints_to_data
from ..formats.recipe.parents import parents_hints
from ..jobs.progress import Progress, Steps
from ..wording import suggestion
from .species import map_again_steps
from .state import SpeciesState, cache_of, state_of


def show_markers_steps(species_block: Text, scene: Scene, name: str, *, mirror: bool) -> Steps[Any]:
    """Show the markers of a body, and return their head. One with no face gets the usual markers."""
    species_store.check_writable(species_block)
    yield Progress("Reading the character")
    body = _body(species_block, name)
    face = body.face or assumed_face(body, {})
    if face is None:
        raise GeneticError(
            f"'{body.name}' has no head to put markers on. Choose its Head bone under Anatomy."
        )
    sources = sorted(
        templates.sources_of(species_block), key=lambda one: one.name_of(one.anchor) == body.name
    )
    materials = {label: material for source in sources for label, material in source.materials.items()}
    return markers.show_markers(species_block, scene, body, face, materials.get, mirror=mirror)


def apply_markers_steps(species_block: Text, scene: Scene) -> Steps[int]:
    """Store the markers that were dragged, and take all away. Return how many there were."""
    if dragged := markers.dragged_markers(species_block):
        yield Progress("Reading the character")
        body = _body(species_block, markers.marked_body(species_block))
        placed = {name: stored_point(body, point) for name, point in dragged.items()}

        def corrected(hints: AnatomyHints) -> AnatomyHints:
            return replace(
                hints, face=True, landmarks=tuple(sorted((dict(hints.landmarks) | placed).items()))
            )

        yield from _correct_steps(species_block, scene, body.name, corrected)
    markers.remove_markers(species_block)
    return len(dragged)


def reset_steps(species_block: Text, scene: Scene, name: str, *, face: bool = True) -> Steps[None]:
    """Drop a body's corrections. Its face is then found automatically, or it has none."""
    yield Progress("Reading the character")
    name = _body(species_block, name).name
    yield from _correct_steps(species_block, scene, name, lambda old: replace(old, face=face, landmarks=()))
    markers.remove_markers(species_block)


def hints_of(state: SpeciesState, body: str, *, is_first: bool) -> AnatomyHints:
    """Return the corrections that hold for a body. The species' own landmarks are its first body's."""
    common = state.hints if is_first else replace(state.hints, face=True, landmarks=())
    return parents_hints(state.tables).get(body, common)


def _body(species_block: Text, name: str) -> Template:
    bodies = {body.name: body for body in cache_of(species_block).loaded().template.each_body}
    if name and name not in bodies:
        raise GeneticError(f"The species has no body called '{name}'. {suggestion(name, bodies)}")
    return bodies[name or next(iter(bodies))]


def _correct_steps(
    species_block: Text, scene: Scene, body: str, change: Callable[[AnatomyHints], AnatomyHints]
) -> Steps[None]:
    """Change a body's corrections and map again, since they decide which face genes there are."""
    species_store.check_writable(species_block)
    state, template = state_of(species_block), cache_of(species_block).loaded().template
    is_first, parents = body == template.each_body[0].name, state.tables.get("parents", {})
    if is_first and not (template.bodies and "anatomy" in parents.get(body, {})):
        tables = {"anatomy": hints_to_data(change(state.hints))}
    else:
        own = hints_to_data(change(hints_of(state, body, is_first=is_first)))
        tables = {"parents": {**parents, body: {**parents.get(body, {}), "anatomy": own}}}
    species_store.save_tables(species_block, {**state.tables, **tables})
    try:
        yield from map_again_steps(species_block, scene)
    except BaseException:  # Stopping a job raises GeneratorExit here.
        species_store.save_tables(species_block, state.tables)
        raise
