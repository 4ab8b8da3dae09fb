"""The job behind `simulate`: breed a crowd, let it live in a set, and write the result into a folder.

It belongs to `scene` because scene.blend is baked in the open file. The API imports this module where there
may be no Blender, so all that needs bpy is imported on use.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from ...diagnostics import Diagnostic, GeneticError
from ...formats.files import make_folder
from ...formats.godot.scene import skip_import_file
from ...formats.recipe import Recipe, checked_for_export
from ...formats.recipe.simulation import Settings, settings_of, with_entries, with_whole_paths
from ...formats.simulation.life_json import LIFE
from ...formats.temporary import temporary_folder
from ...genetics import Individual, Population
from ...jobs.blas import on_one_thread
from ...jobs.breed import check_numbers, is_genome_file, population_for
from ...jobs.earlier_crowds import load_keeping_earlier
from ...jobs.loaded_species import LoadedSpecies, load_species
from ...jobs.progress import Progress, Steps
from ...jobs.simulate.engine_recording import FBX
from ...jobs.simulate.folder import BLEND, Life, check_out, engine_steps, unbaked_folder
from ...jobs.simulate.minds import MindMaker
from ...jobs.simulate.parts import with_directed
from ...jobs.simulate.performance import check_tables, performance_steps
from ...jobs.simulate.run import run_steps
from ...jobs.simulate.sample import sample_village, scale_to_fit
from ...jobs.simulate.village import CHART
from ...jobs.source import opening_sources_once, sample_file
from ...life.scenery import Scenery
from ...wording import counted


@on_one_thread
@opening_sources_once
def simulate_steps(recipe: Recipe, mind: Path | MindMaker | None = None) -> Steps[Life]:
    check_numbers(recipe)
    recipe, settings, out = checked_for_export(recipe), settings_of(recipe), recipe.out
    settings.check_size(1 if recipe.genomes else recipe.count)
    check_tables(recipe)
    if is_genome_file(recipe):
        remedy = "Give the character, and this as --genomes."
        raise GeneticError(f"{recipe.source} has no body to walk with. {remedy}")
    if recipe.shard:
        problem = "A simulation cannot be shared out in shards, since everyone meets."
        raise GeneticError(f"{problem} Leave out shard.")
    if out is None:
        raise GeneticError("There is no output folder. Give one with --out.")
    make_folder(out, keep=False)
    yield Progress("Reading the set")
    recipe, set_file, scenery, notes = _choose_set(with_whole_paths(recipe), settings)
    yield Progress("Reading the character")
    if recipe.genomes or recipe.founders:
        recipe, loaded = load_keeping_earlier(recipe)
    else:
        loaded = load_species(recipe)
    scale = settings.scale or (scale_to_fit(loaded, notes) if set_file == sample_village() else 1)
    if scale != 1:
        metres = loaded.template.metres_per_unit * scale
        loaded = replace(loaded, template=replace(loaded.template, metres_per_unit=metres))
    check_out(out, loaded, recipe, settings)
    yield Progress("Breeding")
    population = population_for(loaded, recipe)
    people = population.individuals(population.characters or population.founders)
    population, people = _with_directed(loaded, population, people, scenery, notes)
    result = yield from run_steps(loaded, recipe, settings, scenery, people, mind, notes=notes)

    yield Progress("Writing the log")
    files = result.log_files(loaded, recipe, settings)
    life = Life(out / LIFE, len(people), chart=out / CHART if CHART in files else None)
    if not settings.bake:
        with unbaked_folder(out, loaded, recipe) as result_folder:
            log = files.pop(LIFE)
            result_folder.write(files, log)
        return life
    from ...blender.read.sources import close_kept, opened
    from .baking import scene_blend_steps

    record, usual = result.record, result.locomotion
    performance = yield from performance_steps(loaded, recipe, population, record, usual, scenery.parts)
    if recipe.instanced:
        return replace(
            life, crowd=(yield from engine_steps(performance, result, files, out, opened(set_file)))
        )
    close_kept(imported=False)  # Baking appends the files that are now linked.
    with temporary_folder() as folder:
        blend, for_godot = folder / BLEND, skip_import_file(BLEND) if recipe.engine == "godot" else {}
        yield from scene_blend_steps(performance, set_file, blend, result.properties())
        whole: dict[str, bytes | Path] = {**files, BLEND: blend, **for_godot}
        crowd = yield from engine_steps(performance, result, whole, out, opened(set_file))
    return replace(life, scene=out / BLEND, fbx=out / FBX, crowd=crowd)


def _with_directed(
    loaded: LoadedSpecies,
    population: Population,
    people: list[Individual],
    scenery: Scenery,
    notes: list[Diagnostic],
) -> tuple[Population, list[Individual]]:
    """Cast those who have a part in the set, if the species knows them, and warn of the others."""
    missing = sorted(scenery.parts.keys() - {person.id for person in people})
    known = [loaded.population.by_id(id) for id in missing if id in loaded.population]
    if len(known) < len(missing):
        reason = "they are not in this crowd, so their parts are left out. Give the seed and count of theirs."
        notes.append(Diagnostic("warning", counted(len(missing) - len(known), "directed character"), reason))
    if not known:
        return population, people
    cast = with_directed(people, known, scenery.parts)
    population = population.extended([one for one in loaded.population if one.id not in population])
    return population.without(set(population.columns.ids) - {person.id for person in cast}), cast


def _choose_set(recipe: Recipe, settings: Settings) -> tuple[Recipe, Path | None, Scenery, list[Diagnostic]]:
    """Read the set that is named, or else the source if anything in it is marked, or else the sample village.

    A source that is only a set gets the sample villagers. A path of None stands for the open file.
    """
    from ...blender.read import sources
    from ...blender.simulation.marks import has_character, is_set
    from ...blender.simulation.read_set import read_set

    if settings.scene is None and (recipe.source is None or recipe.source.suffix.lower() == ".blend"):
        with sources.opened(set_file := recipe.source) as scene:
            if is_set(scene):
                scenery, notes = read_set(scene)
                if not has_character(scene):
                    reason = "it has no character, so the sample villagers live in it."
                    notes.append(Diagnostic("note", scene.name, reason))
                    recipe = replace(with_entries(recipe, "simulation", scene=set_file), source=sample_file())
                return recipe, set_file, scenery, notes
    set_file = settings.scene or sample_village()
    if set_file.suffix.lower() != ".blend":
        raise GeneticError(f"The set {set_file} is not a .blend. Import it in Blender, mark it, and save it.")
    with sources.opened(set_file) as scene:
        return recipe, set_file, *read_set(scene)
