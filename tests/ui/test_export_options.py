"""Each option is described once, and reaches the recipe, a flag, the API, the panel and the digest."""

import inspect
from pathlib import Path

import bpy
import pytest

from genetic_addon import api
from genetic_addon.cli import crowd as command
from genetic_addon.cli import main
from genetic_addon.formats.export_rig import BONE_NAMES
from genetic_addon.formats.file_formats import FILE_FORMATS
from genetic_addon.formats.recipe import OPTIONS, Recipe, checked_for_export, recipe_from_data, recipe_to_data
from genetic_addon.jobs.export.writers import WRITERS
from genetic_addon.ui import export as panel
from support.export import exporter_of, person
from support.toy import make_toy, species_of_scene

RELEASED = {
    api.breed: "source count seed generations out founders overwrite recipe",
    api.crowd: "source count seed generations out founders genomes clips actions shape_keys engine "
    "file_format lods atlas shared_clips keep_bones bone_names spacing scene preview overwrite workers shard "
    "scheduler recipe progress",
    api.simulate: "source count seed generations minutes out scene mind institution bake bake_from "
    "bake_minutes clips actions engine overwrite recipe progress",
}
FLAGGED = [name for name, option in OPTIONS.items() if option.flag]
EXAMPLES = {
    "path": ("a.json", Path("a.json")),
    "paths": ("a.bvh", (Path("a.bvh"),)),
    "text": ("1/2", "1/2"),
    "texts": ("Walk", ("Walk",)),
    "integer": (3, 3),
    "number": (2.5, 2.5),
    "lods": (1, (0.5,)),
}


class Reached(BaseException):
    """Stops a job at its start, with the recipe that it was given."""


def stop(*arguments):
    raise Reached(next(one for one in arguments if isinstance(one, Recipe)))


def example(name):
    """A value that is not the option's default: as a user gives it, and as the recipe holds it."""
    option, default = OPTIONS[name], getattr(Recipe, name)
    if option.choices:
        return (next(word for word in option.choices if word != default),) * 2
    return (not default,) * 2 if option.kind == "boolean" else EXAMPLES[option.kind]


def wanted(name):
    return Recipe(**{name: example(name)[1]})


@pytest.mark.parametrize("name", OPTIONS)
def test_a_recipe_reads_it_and_crowd_json_keeps_it_if_it_matters(name):
    assert recipe_from_data({name: example(name)[0]}) == wanted(name)
    kept = recipe_to_data(wanted(name), Path("crowd.json"))
    assert (name in kept) == (OPTIONS[name].group.changes != "nothing")


@pytest.mark.parametrize("name", FLAGGED)
def test_its_flag_and_its_argument_reach_the_job(name, monkeypatch):
    monkeypatch.setattr(command, "crowd_steps", stop)
    monkeypatch.setattr(api, "crowd_steps", stop)
    option, given = OPTIONS[name], example(name)[0]
    flag = option.flag.name or f"--{name.replace('_', '-')}"
    with pytest.raises(Reached) as by_flag:
        main(["crowd", flag] if option.kind == "boolean" else ["crowd", flag, str(given)])
    with pytest.raises(Reached) as by_argument:
        api.crowd(**{name: given})
    assert by_flag.value.args[0].overridden(origin=Recipe.origin) == wanted(name)
    assert by_argument.value.args[0].overridden(origin=Recipe.origin) == wanted(name)


def test_the_panel_starts_at_the_defaults_and_each_control_reaches_the_recipe(addon):
    settings = bpy.context.scene.genetic.export
    assert checked_for_export(panel._recipe_of(settings)) == Recipe()
    for name in (name for name, option in OPTIONS.items() if option.control):
        given = example(name)[0]
        setattr(settings, name, given.upper() if OPTIONS[name].choices else given)
        assert checked_for_export(panel._recipe_of(settings)) == wanted(name)
        assert name in bpy.ops.genetic.export_crowd.get_rna_type().properties
        settings.property_unset(name)


def test_only_the_options_that_change_every_file_outdate_a_character(scene):
    make_toy(wardrobe=False)
    loaded, people = species_of_scene(), [person("Ada")]
    before = exporter_of(loaded, people).digest(0)
    for name, option in OPTIONS.items():
        after = exporter_of(loaded, people, **{name: example(name)[1]}).digest(0)
        assert (after != before) == (option.group.changes == "every file"), name


@pytest.mark.parametrize("function", RELEASED)
def test_a_function_shows_its_released_arguments_and_takes_no_others(function):
    parameters = inspect.signature(function).parameters
    assert set(RELEASED[function].split()) <= set(parameters)
    assert all(one.default is None for one in parameters.values())
    for unknown in ("cuont", "panel_takes", "tables"):
        with pytest.raises(TypeError, match=unknown):
            function(**{unknown: 1})


def test_every_choice_has_code_behind_it():
    assert list(WRITERS) == list(FILE_FORMATS)
    assert tuple(OPTIONS["bone_names"].choices) == BONE_NAMES
