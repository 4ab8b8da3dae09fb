"""Played in Blender's window by test_landmarks.py."""

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d


def play(hands):
    def corrected():
        block = hands.module("blender.storage.species_store").species_blocks()[0]
        return [name for name, _ in hands.module("scene.state").state_of(block).hints.landmarks]

    yield from hands.open_tab()
    yield from hands.click("genetic.load_sample")
    yield from hands.idle()
    with hands.in_view():
        bpy.ops.genetic.refresh()
    yield from hands.show_only("species", "landmarks")
    yield from hands.picture("panel")
    yield from hands.click("genetic.edit_markers")
    yield from hands.idle()

    region = next(one for one in hands.area.regions if one.type == "WINDOW")
    place = bpy.data.objects["cheek_l"].matrix_world.translation
    x, y = location_3d_to_region_2d(region, hands.area.spaces.active.region_3d, place)
    yield from hands.move(region.x + x, region.y + y)
    yield from hands.press("LEFTMOUSE")
    seen = {"picked": bpy.context.view_layer.objects.active.name}
    yield from hands.press("G")
    yield from hands.move(region.x + x - 25, region.y + y - 40)
    yield from hands.press("LEFTMOUSE")
    yield from hands.picture("markers")
    yield from hands.click("genetic.apply_markers")
    yield from hands.idle()
    seen["applied"] = corrected()
    yield from hands.over_view()
    yield from hands.press("Z", ctrl=True)
    yield from hands.wait()
    return seen | {"undone": corrected()}
