"""The language, the selection and the names in a file change nothing."""

import json
from pathlib import Path

import pytest

import genetic_addon
from support.spawned import assert_as_developed, choose, spawned_characters
from support.toy import make_toy, save


@pytest.mark.installed
@pytest.mark.slow
def test_a_translated_interface_gives_the_same_characters(real_blender):
    """The bpy module has no translations."""
    script = Path(__file__).with_name("in_two_languages.py")
    result = real_blender.run("--background", "--python-exit-code", 1, "--python", script)
    assert result.returncode == 0, result.stderr
    english, japanese = json.loads((real_blender.folder / "languages.json").read_text("utf-8"))
    assert english.pop("shader").isascii() and not japanese.pop("shader").isascii()
    assert english == japanese and {"nose_width", "skin_colour"} <= set(english["genes"])


def test_with_nothing_active_or_selected_a_species_is_made_bred_and_exported(addon, tmp_path):
    make_toy()
    for step in (addon.make_species, lambda: addon.breed(count=1), addon.refresh):
        choose()
        assert step() == {"FINISHED"}
    assert_as_developed(spawned_characters()[0])
    choose()
    assert len(genetic_addon.crowd(count=1, out=tmp_path).files) == 1


@pytest.mark.parametrize("saved", [False, True])
def test_a_template_that_was_renamed_still_gives_its_actions(toy, addon, tmp_path, saved):
    head = toy.rig.pose.bones["Head"]
    for frame in (1, 9):
        head.rotation_quaternion = (1, frame / 30, 0, 0)
        head.keyframe_insert("rotation_quaternion", frame=frame)
    toy.rig.animation_data.action.name, toy.rig.name = "Nod", "Hero"
    source = save(tmp_path / "hero.blend") if saved else None
    crowd = genetic_addon.crowd(source, count=1, out=tmp_path / "out", actions=["Nod"])
    assert '"Nod"' in crowd.manifest.read_text("utf-8")
