"""Other people's clips on the extremes of a MakeHuman crowd, as Autodesk's SDK plays the written files."""

import numpy as np
import pytest

from genetic_addon.body.develop.character import develop
from genetic_addon.formats.bvh import read_bvh
from genetic_addon.formats.fbx.writer import FbxWriter
from genetic_addon.formats.images.textures import TextureLibrary
from genetic_addon.formats.recipe import recipe_from_data
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.takes.loading import load_takes
from genetic_addon.motion.clip import at_rate
from support.data import real
from support.makehuman import base_stock
from support.motion import measures, peak_acceleration, played_in_sdk
from support.sdk import open_in_sdk

pytestmark = pytest.mark.slow

WALK, RUN, OTHER_RUN = "cmu_02_01_walk", "cmu_16_36_run_daz", "Male1_C03_Run"


@pytest.fixture(scope="module")
def crowd():
    paths = {name: real(f"mocap/{name}.bvh") for name in (WALK, RUN, OTHER_RUN)}
    recipe = recipe_from_data(
        {
            "source": str(real("makehuman/base.blend")),
            "count": 30,
            "generations": 2,
            "clips": [str(path) for path in paths.values()],
            "takes": {WALK: {"loop": True}, RUN: {"export": False}, "Jog": {"blend": [WALK, RUN]}},
        }
    )
    loaded = base_stock()
    population = population_for(loaded, recipe)
    people = sorted(population.individuals(population.characters), key=lambda person: person.age)
    bodies = [develop(loaded.compiled, person.genes, person.sex, person.age) for person in people]
    adults = [body for body, person in zip(bodies, people, strict=True) if person.age >= 18]
    adults.sort(key=lambda body: body.skeleton.heads[:, 2].max())
    peaks = {name: peak_acceleration(at_rate(read_bvh(path), 30)) for name, path in paths.items()}
    chosen = {"youngest": bodies[0], "shortest": adults[0], "tallest": adults[-1]}
    return loaded, load_takes(loaded, recipe), chosen, peaks | {"Jog": max(peaks[WALK], peaks[RUN])}


@pytest.mark.parametrize("who", ["youngest", "shortest", "tallest"])
def test_feet_hold_bones_keep_their_lengths_and_loops_close(crowd, who, tmp_path):
    loaded, takes, bodies, peaks = crowd
    body, shelf = bodies[who], TextureLibrary(lambda name, data: None)
    skeleton, solutions = (
        body.skeleton,
        takes.adapted(body.skeleton, {"gait_stride": 0.4, "gait_posture": -0.4}),
    )
    finishes = {name: shelf.finish(look) for name, look in body.looks.items()}
    clips = [solution.clip for solution in solutions]
    (tmp_path / "one.fbx").write_bytes(
        FbxWriter(loaded.compiled, shape_keys=False).encode(body, finishes, clips)
    )
    opened = open_in_sdk(tmp_path / "one.fbx")
    assert not any(solution.unmet for solution in solutions)
    assert [clip.loops for clip in clips] == [True, False, True]
    for clip in clips:
        times, poses = played_in_sdk(opened, clip.name, skeleton.names)
        within = times < clip.duration + 1e-4
        heads = poses[within, :, :3, 3]
        drift, sink, bend = measures(clip, heads, times[within])
        assert drift < 0.01 and sink < 0.005 and bend > 0, clip.name
        assert peak_acceleration(clip, heads, 1 / times[1]) < 1.5 * peaks[clip.name]
        assert peak_acceleration(clip) < 1.5 * peaks[clip.name]
        bones = (
            places[..., 2:, :] - places[..., skeleton.parents[2:], :] for places in (heads, skeleton.heads)
        )
        assert np.allclose(*(np.linalg.norm(bone, axis=-1) for bone in bones), atol=1e-5)
        assert not clip.loops or np.allclose(clip.rotations[0], clip.rotations[-1])
