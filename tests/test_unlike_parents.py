"""Real characters from different hands, as parents of one crowd."""

import json
from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.body.bodies.conforming import baked
from genetic_addon.body.develop.character import develop
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.crowd import export_steps
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.progress import finish
from genetic_addon.jobs.source import sample_file
from genetic_addon.jobs.takes.loading import load_takes
from genetic_addon.motion.adaptation import adapt
from genetic_addon.motion.gait import gait_of
from support.data import real
from support.godot import Project, foot_bones, foot_drift, job

pytestmark = pytest.mark.slow

SETS = {
    "quaternius": ["characters/quaternius_female_casual.fbx", "characters/quaternius_male_smooth.fbx"],
    "valid": ["people/valid"],
    "rocketbox": ["people/rocketbox"],
    "modular": ["people/quaternius_modular"],
    "vrm": ["people/vrm"],
    "kaykit": [f"characters/kaykit_{name}.glb" for name in ("knight", "mage", "rogue")],
    "valid_rocketbox": ["people/valid/White_F_1_Casual.glb", "people/rocketbox/Male_Adult_08.fbx"],
    "makehuman_valid": ["makehuman/base.blend", "people/valid/Black_F_1_Casual.glb"],
    "sample_cartoon": [sample_file(), "people/vrm/Witch.vrm"],
}
CASES = [pytest.param(name, marks=[pytest.mark.thorough] * (name != "quaternius")) for name in SETS]


@pytest.fixture(scope="module", params=CASES)
def family(request):
    recipe = Recipe(count=6, engine="godot", shape_keys=False, clips=(sample_file(),), actions=("Walk",))
    recipe = recipe.overridden(source=tuple(map(real, SETS[request.param])))
    return load_species(recipe), recipe


def test_each_parents_genome_gives_it_back_within_a_millimetre(family):
    loaded, _ = family
    assert loaded.lineage.bodies
    for source in (source for source in loaded.sources if source.name in loaded.lineage.bodies):
        person = loaded.population.by_id(loaded.lineage.ids[source.name])
        shapes = develop(loaded.compiled, person.genes, person.sex, person.age).shapes
        body, made = loaded.template.bodies[source.name], baked(source, loaded.nearest)
        scale = np.linalg.norm(source.to_world[:, 0]) / np.linalg.norm(body.to_world[:, 0])
        # Limbs that were brought into the crowd's rest pose are compared in that pose.
        reposed = any("rest pose" in note.reason for note in body.notes)
        limbs = [joint for limb in body.anatomy.limbs for joint in limb.members if reposed]
        misses = []
        for name, shape in shapes.items():
            part = body.parts[name]
            turned = (np.isin(part.joints, limbs) & (part.weights > 0)).any(axis=1, keepdims=True)
            misses.append(shape - np.where(turned, part.positions, made.parts[name].positions * scale))
        misses = np.concatenate(misses)
        assert np.linalg.norm(misses - np.median(misses, axis=0), axis=1).max() * body.metres_per_unit < 0.001


def test_the_children_walk_in_godot_with_planted_feet(family, tmp_path):
    loaded, recipe = family
    takes, population = load_takes(loaded, recipe), population_for(loaded, recipe)
    finish(export_steps(loaded, population, population.characters, recipe, tmp_path / "crowd", takes))
    (take,) = takes.prepared
    bones = foot_bones(take.clip)
    (models,) = Project(tmp_path).imported().play(job("crowd/crowd.tscn", 2, bones))
    assert len(models) == len(json.loads((tmp_path / "crowd/crowd.json").read_text())["characters"]) == 6
    bodies = set()
    for person in population.individuals(population.characters):
        child = develop(loaded.compiled, person.genes, person.sex, person.age)
        model, clip = models[person.name], adapt(take, child, gait_of(person.genes)).clip
        assert np.ptp(model.bone(bones[0])[:, :2, 3], axis=0).max() > 0.2
        playing = replace(model, frames=model.frames[1:])
        assert foot_drift(playing, clip, child.skeleton, unit=loaded.template.metres_per_unit) < 0.01
        bodies.add(child.body)
    assert len(bodies) > 1
