"""Played in Blender's window by test_drawing.py: shows every panel, list, menu and dialog."""

import ast
import contextlib
import sys
from pathlib import Path

import bpy

addon = bpy.ops.genetic


class Tour:
    """Notes which of the interface's drawing functions Blender calls, and which dialogs open."""

    def __init__(self, hands):
        self.hands, self.called, self.opened = hands, set(), set()
        self.folder = Path(hands.module("ui").__file__).parent
        self.classes = hands.module("ui")._CLASSES

    @property
    def settings(self):
        return bpy.context.scene.genetic

    @contextlib.contextmanager
    def watching(self):
        sys.setprofile(
            lambda frame, *_: self.called.add((frame.f_code.co_filename, frame.f_code.co_firstlineno))
        )
        try:
            yield
        finally:
            sys.setprofile(None)

    def look(self):
        """The second round draws the lists that the first found out of date."""
        for _ in range(2):
            self.hands.module("ui.upkeep").sync()
            with self.watching():
                self.hands.sidebar.tag_redraw()
                yield from self.hands.wait(2)

    def do(self, operator, **options):
        with self.hands.in_view():
            assert operator("EXEC_DEFAULT", True, **options) == {"FINISHED"}, operator

    def pop_up(self, operator, **options):
        """Opens a menu, a dialog or the file browser, and closes it again."""
        with self.watching():
            with self.hands.in_view():
                operator("INVOKE_DEFAULT", **options)
            yield from self.hands.wait()
        self.opened.add(operator.idname())
        window = self.hands.window
        if browser := next((area for area in window.screen.areas if area.type == "FILE_BROWSER"), None):
            with bpy.context.temp_override(window=window, area=browser):
                bpy.ops.file.cancel()
            yield from self.hands.wait()
        else:
            yield from self.hands.press("ESC")

    def dialogs(self):
        """The operators that ask something before they run."""
        runs_at_once = self.hands.module("ui.common.operators").Job.invoke
        asking = (one for one in self.classes if getattr(one, "invoke", runs_at_once) is not runs_at_once)
        return [getattr(addon, one.bl_idname.partition(".")[2]) for one in asking]

    def open_dialogs(self):
        """Those that can be opened now, and have not been."""
        for operator in self.dialogs():
            with self.hands.in_view():
                due = operator.idname() not in self.opened and operator.poll()
            if due:
                yield from self.pop_up(operator)

    def undrawn(self):
        return sorted(
            f"{path.name}:{node.lineno} {node.name}"
            for path in self.folder.rglob("*.py")
            for node in ast.walk(ast.parse(path.read_text("utf-8")))
            if isinstance(node, ast.FunctionDef)
            and node.name.lstrip("_").startswith(("draw", "body", "menu_entry"))
            and not isinstance(node.body[-1], ast.Raise)
            and (str(path), node.lineno) not in self.called
        )


def species(tour):
    settings = tour.settings
    tour.do(addon.load_sample)
    yield from tour.look()
    tour.do(addon.add_gene, name="freckled", kind="boolean")
    tour.do(addon.add_group)
    tour.do(addon.limit_group, gene="body_height", low=-1, high=0)
    tour.do(addon.add_rule, text="nose_widht = 1")
    tour.do(addon.mark_limb, bone="UpperLeg.L", kind="leg")
    known = tour.hands.module("scene.state").state_of(settings.species).species
    for kind, name in {gene.kind: gene.name for gene in known.genes}.items():
        settings.gene_index = settings.genes.find(name)
        yield from tour.look()
        yield from tour.pop_up(addon.limit_group, gene=name)
        yield from tour.pop_up(addon.add_gene, kind=kind)
    for index in {type(binding): index for index, binding in enumerate(known.bindings)}.values():
        yield from tour.pop_up(addon.edit_binding, index=index)
    tour.do(addon.remove_rule)


def characters(tour):
    settings = tour.settings
    for operator in (addon.spawn_crowd, addon.spawn_background, addon.breed):
        tour.do(operator, count=1, **({"bodies": 1} if operator.idname().endswith("background") else {}))
        yield from tour.pop_up(bpy.ops.screen.redo_last)
    yield from tour.look()
    tour.do(addon.set_expression, name="expr_joy")
    tour.do(addon.mix_faces)
    settings.faces.rows[0].amount = 1
    tour.do(addon.save_face, name="wry")
    settings.character.search, settings.character.passive = "e", True
    settings.crowd.arrangement, settings.background.arrangement = "CURVE", "SURFACE"
    yield from tour.look()
    settings.character.search = ""
    tour.do(addon.spawn_audience, count=1, bodies=1)
    yield from tour.pop_up(bpy.ops.screen.redo_last)
    settings.background.kind, settings.background.audience.stand = "AUDIENCE", "Stand"
    yield from tour.look()
    menus = [one.__name__ for one in tour.classes if issubclass(one, bpy.types.Menu)]
    for name in (*menus, "TOPBAR_MT_file_export"):
        yield from tour.pop_up(bpy.ops.wm.call_menu, name=name)


def wardrobe(tour):
    rig = tour.hands.module("blender.spawn.character_objects").all_characters()[0].rig
    tour.do(bpy.ops.mesh.primitive_cone_add, location=rig.location)
    tour.settings.wardrobe.item_index = tour.settings.wardrobe.items_worn.find("Tunic")
    tour.do(addon.set_dominance, gene="eye_colour", value="dark")
    yield from tour.look()
    for operator in (addon.add_item, addon.add_dye, addon.new_item_group, addon.set_dominance):
        yield from tour.pop_up(operator)
    bpy.data.objects.remove(bpy.context.view_layer.objects.active)
    bpy.context.view_layer.objects.active = rig


def motion(tour):
    tour.settings.motion.take_index = tour.settings.motion.takes.find("Walk")
    tour.do(addon.add_pin, bone="Hand.L")
    yield from tour.look()
    yield from tour.open_dialogs()
    tour.do(addon.solve_take)
    yield from tour.look()
    tour.do(addon.blend_takes, first="Walk", second="Run")
    tour.do(addon.blend_part, part="arms")
    yield from tour.look()
    yield from tour.open_dialogs()


def refusals_and_progress(tour):
    passing = tour.hands.module("ui.common.state").transient
    passing.progress = tour.hands.module("jobs.progress").Progress("Working", 1, 3)
    passing.problem = ("genes", "A value was refused.")
    yield from tour.look()
    passing.progress, passing.problem = None, ("", "")


def village(tour):
    tour.do(addon.load_village)
    tour.do(addon.simulate, count=2, minutes=0.03)
    view_layer = bpy.context.view_layer
    for key in ("genetic_life", "genetic_offers"):
        view_layer.objects.active = next(item for item in view_layer.objects if key in item)
        yield from tour.look()


def directing(tour):
    view_layer = bpy.context.view_layer
    tour.do(addon.add_zone, activity="march")
    walker = next(item for item in view_layer.objects if "genetic_recording" in item)
    walker.select_set(True)
    tour.do(addon.pin_part)
    yield from tour.look()
    for name in ("GENETIC_MT_send_to", "GENETIC_MT_play_part"):
        yield from tour.pop_up(bpy.ops.wm.call_menu, name=name)
    tour.do(addon.add_zone, activity="watch")
    yield from tour.look()


def creatures(tour):
    tour.do(addon.cross_creatures, litter=2)
    yield from tour.look()
    tour.settings.creatures.a.rig = next(item for item in bpy.data.objects if item.type == "ARMATURE")
    tour.settings.creatures.coat = "custom"
    yield from tour.look()


def preferences(tour):
    """They are drawn as Blender's add-on list draws them, but in a menu, which needs no second window."""
    kind = tour.hands.module("ui.preferences").GeneticPreferences

    def draw(menu, context):
        kind.layout = menu.layout
        context.preferences.addons[kind.bl_idname].preferences.draw(context)
        del kind.layout

    with tour.watching():
        with tour.hands.in_view():
            bpy.context.window_manager.popup_menu(draw)
        yield from tour.hands.wait()
    yield from tour.hands.press("ESC")


def play(hands):
    tour, view = Tour(hands), hands.area.spaces.active
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    view.show_object_viewport_mesh = view.overlay.show_overlays = False  # They are slow to draw.
    yield from hands.open_tab()
    yield from hands.find("genetic.make_species")
    yield from hands.over_view()
    yield from hands.show_only(*(panel.__name__.removeprefix("GENETIC_PT_") for panel in hands.panels()))
    yield from tour.look()
    for part in (
        species,
        wardrobe,
        characters,
        motion,
        refusals_and_progress,
        village,
        directing,
        creatures,
        preferences,
    ):
        yield from part(tour)
    yield from tour.open_dialogs()
    unopened = sorted({operator.idname() for operator in tour.dialogs()} - tour.opened)
    return {"undrawn": tour.undrawn(), "unopened": unopened, "opened": len(tour.opened)}
