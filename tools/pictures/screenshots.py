"""Take the manual's pictures in Blender's real window.

    python tools/run.py python tools/pictures/screenshots.py [DIR]

It needs what the window test needs: Xvfb, and `blender` on the PATH or in GENETIC_BLENDER. The same file
is then played inside Blender, where only `play` runs.
"""

import sys
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

import bpy

ROOT = Path(__file__).resolve().parents[2]


def play(hands: Any) -> Generator[None, None, dict[str, Any]]:
    crops: dict[str, Any] = {}

    def shoot(name: str, *panels: str, whole: bool = False) -> Generator[None, None, None]:
        if panels:
            yield from hands.show_only(*panels)
        yield from hands.over_view()
        yield from hands.picture(name)
        left, top, right, bottom = hands.bounds(hands.area if whole else hands.sidebar)
        crops[name] = left, top, right, bottom if whole else top + 610

    bpy.data.batch_remove(list(bpy.data.objects))
    yield from hands.open_tab()
    with hands.in_view():
        bpy.ops.genetic.load_sample()
        bpy.context.view_layer.update()
        bpy.ops.genetic.spawn_family()
    yield from shoot("family", whole=True)

    settings = bpy.context.scene.genetic
    for collection in bpy.data.collections:
        collection.hide_viewport = True  # Out of sight anyway, and slow to draw without a graphics card.
    with hands.in_view():
        bpy.ops.genetic.breed()
        bpy.ops.genetic.set_expression(name="expr_joy")
        bpy.ops.genetic.add_group(name="Hill folk")
        bpy.ops.genetic.limit_group(gene="body_height", low=-1, high=-0.3)
    yield from shoot("breed", "breed", "litter", "inheritance", "mutation", whole=True)
    view, rig = hands.area.spaces.active.region_3d, bpy.context.view_layer.objects.active
    view.view_location, view.view_distance = rig.matrix_world @ rig.data.bones["Neck"].head_local, 1.1
    view.view_location.x += 0.15
    settings.character.search, settings.character.passive = "eye", True
    yield from shoot("fitting", "fitting", "sliders", "expressions", whole=True)
    view.view_location.z += 10  # An empty background for the panels alone.

    with hands.in_view():
        bpy.ops.genetic.add_rule()
        bpy.ops.genetic.add_rule(text="mouth_width = nose_widht / 2")
    yield from shoot("genes", "species", "genes", "bindings")
    yield from shoot("rules", "species", "groups", "rules")
    return crops


def main() -> None:
    sys.path[:0] = [str(ROOT), str(ROOT / "tests")]
    from support.real_blender import installed
    from support.window import run_in_window

    out = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "docs" / "images"
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        crops, pictures = run_in_window(installed(Path(folder)), Path(__file__))
    for name, box in crops.items():
        pictures[name].crop(box).save(out / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
