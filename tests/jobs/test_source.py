"""A job opens its source once, and leaves nothing of it in the artist's file."""

import bpy
import pytest

from genetic_addon import api
from genetic_addon.blender.animation.actions import write_action
from genetic_addon.blender.read import sources
from genetic_addon.blender.read.rigs import read_skeleton
from genetic_addon.blender.scratch import all_blocks
from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.export.crowd import crowd_steps
from genetic_addon.jobs.progress import Progress, finish
from genetic_addon.jobs.source import opening_sources_once, sample_file
from genetic_addon.motion.retargeting.retarget import retarget
from support.motion import walk
from support.toy import make_toy, save


@pytest.fixture(params=[".blend", ".glb"])
def source(request, scene, tmp_path):
    """A toy with the action Walk, in a file that is not open."""
    rig = make_toy(wardrobe=False).rig
    scene.render.fps, skeleton = 30, read_skeleton(rig)
    rig.animation_data_create().action = write_action(
        retarget(walk(), skeleton, find_anatomy(skeleton)), rig, 30
    )
    path = tmp_path / f"toy{request.param}"
    save(path) if request.param == ".blend" else bpy.ops.export_scene.gltf(filepath=str(path))
    bpy.ops.wm.read_homefile(use_empty=True)
    return path


@pytest.fixture
def loads(monkeypatch):
    """The files that are linked or imported from now on."""
    paths = []

    def counted(load):
        return lambda path, **options: paths.append(path) or load(path, **options)

    for name in ("_link", "_import"):
        monkeypatch.setattr(sources, name, counted(getattr(sources, name)))
    return paths


def contents():
    return bpy.context.scene, {block.session_uid: block.name for block in all_blocks()}


@pytest.mark.parametrize("job", ["inspect", "crowd", pytest.param("simulate", marks=pytest.mark.slow)])
def test_a_job_opens_its_source_once(source, loads, tmp_path, job):
    crowd = {"count": 1, "actions": "Walk", "out": tmp_path / "out"}
    options = {"inspect": {}, "crowd": crowd, "simulate": crowd | {"minutes": 0.02, "actions": None}}[job]
    before = contents()
    getattr(api, job)(source, **options)
    assert loads.count(source) == 1 and contents() == before


@pytest.mark.slow
def test_the_sample_stays_the_source_while_its_species_is_linked(scene, loads, tmp_path):
    api.crowd(count=1, actions="Walk", out=tmp_path)
    assert loads == [sample_file()]


def test_a_job_that_is_cancelled_or_fails_leaves_nothing(source, tmp_path):
    before, running = contents(), crowd_steps(Recipe(source, count=1, out=tmp_path / "out"))
    next(progress for progress in running if progress.task == "Breeding")
    assert bpy.context.scene == before[0] and contents() != before
    running.close()
    assert contents() == before
    with pytest.raises(GeneticError, match="no action 'Fly'"):
        api.crowd(source, count=1, actions="Fly", out=tmp_path / "out")
    assert contents() == before


def test_what_runs_between_two_steps_opens_its_own_copy_under_the_same_names(source, loads):
    def names():
        with sources.opened(source) as scene:
            return sorted(scene.objects.keys())

    @opening_sources_once
    def job():
        first = names()
        yield Progress("Waiting")
        return first, names()

    between = []
    first, second = finish(job(), lambda progress: between.append(names()))
    assert first == second == between[0] and len(loads) == 2
