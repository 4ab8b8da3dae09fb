"""Played in Blender's window by test_window.py."""

import bpy


def play(hands):
    cast, store = hands.module("blender.cast"), hands.module("blender.store")
    seen, drawn = {}, set()

    def ledger():
        return hands.module("jobs.scene.ledger").ledger_of(store.holders()[0])

    def census():
        return [len(cast.all_actors()), len(ledger().population)]

    def undo(**options):
        yield from hands.over_view()
        yield from hands.press("Z", ctrl=True, **options)
        yield from hands.wait()

    def watch(panel):
        body = panel.body

        def watched(self, *arguments):
            body(self, *arguments)
            drawn.add(panel.__name__)

        panel.body = watched

    yield from hands.open_tab()
    for button in ("genetic.load_sample", "genetic.spawn_family"):
        yield from hands.click(button)
        yield from hands.idle()
    seen["gestures"], seen["family"] = hands.gestures, census()
    seen["generations"] = sorted({ledger().person(actor.id).generation for actor in cast.all_actors()})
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

    with hands.in_view():
        bpy.ops.genetic.add_group()
        bpy.ops.genetic.add_rule(text="nose_widht = 1")
        bpy.ops.genetic.set_expression(name="expr_joy")
    bpy.context.scene.genetic.character.search = "e"
    bpy.context.scene.genetic.character.passive = True
    for panel in hands.panels():
        watch(panel)
    names = [panel.__name__.removeprefix("GENETIC_PT_") for panel in hands.panels()]
    yield from hands.show_only(*names)
    due = [panel for panel in hands.panels() if not hasattr(panel, "poll") or panel.poll(bpy.context)]
    seen["undrawn"] = sorted({panel.__name__ for panel in due} - drawn)
    bpy.ops.wm.read_homefile(use_empty=True, load_ui=False)
    yield from hands.show_only(*names)
    return seen
