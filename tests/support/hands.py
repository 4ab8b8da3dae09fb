"""Runs inside Blender's window, and plays a script: a generator that yields whenever Blender should act."""

import json
import os
import runpy
import shutil
import sys
import time
import traceback
from pathlib import Path

import bpy

PACKAGE = "bl_ext.user_default.genetic_characters.genetic_addon"


class Hands:
    def __init__(self, folder):
        self.folder, self.gestures, self.at = folder, 0, (0, 0)

    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    @property
    def area(self):
        return next(area for area in self.window.screen.areas if area.type == "VIEW_3D")

    @property
    def sidebar(self):
        return next(region for region in self.area.regions if region.type == "UI")

    def module(self, name):
        return sys.modules[f"{PACKAGE}.{name}"]

    def in_view(self, region="WINDOW"):
        chosen = next(one for one in self.area.regions if one.type == region)
        return bpy.context.temp_override(window=self.window, area=self.area, region=chosen)

    def wait(self, turns=3):
        for _ in range(turns):
            yield

    def until(self, condition, seconds=600):
        end = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < end, "waited in vain"
            yield

    def idle(self):
        yield from self.wait()
        yield from self.until(lambda: self.module("ui.common.state").transient.progress is None)
        yield from self.wait()

    def send(self, kind, value, **options):
        self.window.event_simulate(kind, value, x=self.at[0], y=self.at[1], **options)

    def move(self, x, y):
        self.at = int(x), int(y)
        self.send("MOUSEMOVE", "NOTHING")
        yield from self.wait(2)

    def press(self, key, **options):
        self.gestures += 1
        for value in ("PRESS", "RELEASE"):
            self.send(key, value, **options)
            yield from self.wait(2)

    def over_view(self):
        yield from self.move(self.area.x + 200, self.area.y + self.area.height // 2)

    def open_tab(self):
        """Presses N and clicks on the tab. Looking for the tab counts as no gesture."""
        yield from self.over_view()
        yield from self.press("N")
        yield from self.until(lambda: self.sidebar.width > 100)
        yield from self.wait(20)
        region, before = self.sidebar, self.gestures
        for y in range(region.y + region.height - 20, region.y, -35):
            yield from self.move(region.x + region.width - 10, y)
            yield from self.press("LEFTMOUSE")
            if region.active_panel_category == "Genetics":
                self.gestures = before + 1
                return
        raise AssertionError("there is no Genetics tab")

    def find(self, text):
        """Moves down the sidebar to the button whose Python command or data path has this text."""
        region = self.sidebar
        for y in range(region.y + region.height - 45, region.y, -19):
            yield from self.move(region.x + region.width * 0.4, y)
            for copy in (bpy.ops.ui.copy_python_command_button, bpy.ops.ui.copy_data_path_button):
                with self.in_view("UI"):
                    if copy.poll() and copy() and text in bpy.context.window_manager.clipboard:
                        return
        raise AssertionError(f"the sidebar shows no {text}")

    def click(self, text):
        yield from self.find(text)
        yield from self.press("LEFTMOUSE")

    def drag(self, pixels, after_each=lambda: None):
        x, y = self.at
        self.send("LEFTMOUSE", "PRESS")
        for step in range(1, 5):
            yield from self.move(x + pixels * step / 4, y)
            after_each()
        self.send("LEFTMOUSE", "RELEASE")
        yield from self.wait()

    def panels(self):
        return [one for one in self.module("ui")._CLASSES if issubclass(one, bpy.types.Panel)]

    def show_only(self, *names):
        """Leaves these panels in the tab, open. Blender remembers a panel's state, so they get new ids."""
        self.round = getattr(self, "round", 0) + 1
        for panel in reversed(self.panels()):
            if panel.is_registered:
                bpy.utils.unregister_class(panel)
        for panel in self.panels():
            if panel.__name__.removeprefix("GENETIC_PT_") in names:
                panel.bl_idname, panel.bl_options = f"{panel.__name__}_{self.round}", set()
                if parent := getattr(panel, "bl_parent_id", "").rstrip("0123456789").rstrip("_"):
                    panel.bl_parent_id = f"{parent}_{self.round}"
                bpy.utils.register_class(panel)
        self.area.tag_redraw()
        yield from self.wait(6)

    def picture(self, name):
        bpy.context.preferences.system.viewport_aa = "8"
        yield from self.wait(6)
        shutil.copy(self.folder / "Xvfb_screen0", self.folder / f"{name}.xwd")
        bpy.context.preferences.system.viewport_aa = "OFF"

    def bounds(self, region):
        """Left, top, right and bottom in a picture."""
        top = self.window.height - region.y - region.height
        return region.x, top, region.x + region.width, top + region.height


def main():
    script = Path(sys.argv[-1])
    bpy.context.preferences.view.show_splash = False
    bpy.context.preferences.inputs.use_mouse_continuous = False
    bpy.context.preferences.view.show_tooltips = False
    bpy.context.preferences.system.viewport_aa = "OFF"
    steps = runpy.run_path(str(script))["play"](Hands(script.parent))

    def step():
        try:
            next(steps)
        except StopIteration as end:
            (script.parent / "result.json").write_text(json.dumps(end.value))
        except Exception:
            traceback.print_exc()
            shutil.copy(script.parent / "Xvfb_screen0", script.parent / "failure.xwd")
        else:
            return 0.02
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)

    bpy.app.timers.register(step, first_interval=1, persistent=True)


if __name__ == "__main__":
    main()
