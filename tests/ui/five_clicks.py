"""Played in Blender's window by test_window.py."""

import bpy


def play(hands):
    characters = hands.module("blender.spawn.character_objects")
    store = hands.module("blender.storage.species_store")
    seen = {}

    def state():
        return hands.module("scene.state").state_of(store.species_blocks()[0])

    def census():
        return [len(characters.all_characters()), len(state().population)]

    def undo(**options):
        yield from hands.over_view()
        yield from hands.press("Z", ctrl=True, **options)
        yield from hands.wait()

    yield from hands.open_tab()
    for button in ("genetic.load_sample", "genetic.spawn_family"):
        yield from hands.click(button)
        yield from hands.idle()
    seen["gestures"], seen["family"] = hands.gestures, census()
    seen["generations"] = sorted(
        {state().person(character.id).generation for character in characters.all_characters()}
    )
    yield from undo()
    seen["undone"] = census()
    yield from undo(shift=True)
    seen["redone"] = census()

    bpy.context.scene.genetic.crowd.count = 1000
    yield from hands.click("genetic.spawn_crowd")
    yield from hands.press("ESC")
    yield from hands.idle()
    seen["stopped"] = census()

    bpy.context.scene.genetic.character.search = "leg_length"
    yield from hands.show_only("fitting", "sliders")
    bpy.ops.ed.undo_push(message="Search")
    heights = []

    def measure():
        heights.append(bpy.context.view_layer.objects.active.data.bones["Hips"].head_local.z)

    measure()
    yield from hands.find("leg_length")
    yield from hands.drag(60, measure)
    yield from undo()
    measure()
    seen["hips"] = heights

    with hands.in_view():
        bpy.ops.genetic.select_relatives(relation="whole")
    yield from hands.press("D", shift=True)
    yield from hands.move(hands.at[0] + 50, hands.at[1])
    yield from hands.press("LEFTMOUSE")
    yield from hands.wait()
    seen["duplicated"] = census()

    bpy.ops.wm.read_homefile(use_empty=True, load_ui=False)
    yield from hands.show_only(*(panel.__name__.removeprefix("GENETIC_PT_") for panel in hands.panels()))
    return seen
