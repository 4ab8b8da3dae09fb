"""Someone else's .blend is data: nothing in it runs."""

import bpy
import pytest

import genetic_addon
from genetic_addon.blender.simulation.sample_set import append_set
from genetic_addon.diagnostics import GeneticWarning
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.loaded_species import load_species
from support.toy import make_toy, save

MARK = "bpy.app.driver_namespace.setdefault('ran', 0)"


def drive(keys, name, expression):
    driver = keys.key_blocks[name].driver_add("value").driver
    driver.expression = expression
    target = driver.variables.new().targets[0]
    target.id_type = "KEY"
    target.id, target.data_path = keys, 'key_blocks["Smile"].value'


@pytest.fixture
def auto_run(scene, tmp_path):
    """The artist lets scripts run. Gives a file with a script, Python drivers and an arithmetic one."""
    toy = make_toy(wardrobe=False)
    script = bpy.data.texts.new("start.py")
    script.write(f"import bpy\n{MARK}")
    script.use_module = True
    toy.rig.driver_add("location", 0).driver.expression = MARK
    drive(toy.body.data.shape_keys, "Male", MARK)
    drive(toy.body.data.shape_keys, "Female", "var ** 2")
    path = save(tmp_path / "theirs.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.preferences.filepaths.use_scripts_auto_execute = True
    yield path
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    bpy.app.driver_namespace.pop("ran", None)


def test_reading_a_blend_runs_neither_its_scripts_nor_its_python_drivers(auto_run):
    with pytest.warns(GeneticWarning, match="Drivers that run Python were not run.*Male"):
        loaded = load_species(Recipe(source=auto_run))
        genetic_addon.crowd(auto_run, count=1, out=auto_run.parent / "crowd")
    assert "ran" not in bpy.app.driver_namespace
    assert loaded.template.keys["Female"].driver.value({"Smile": 0.5}) == pytest.approx(0.25, abs=0.01)

    bpy.ops.wm.open_mainfile(filepath=str(auto_run), use_scripts=True)
    assert "ran" in bpy.app.driver_namespace


def test_appending_a_set_runs_none_of_its_python(auto_run):
    with pytest.warns(GeneticWarning, match="Drivers that run Python were not run"):
        append_set(auto_run, bpy.context.scene)
    bpy.context.scene.frame_set(2)
    assert bpy.context.scene.objects and "ran" not in bpy.app.driver_namespace
