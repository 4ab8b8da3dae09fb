"""The add-on's preferences: where its cache is, and how large that may grow."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import AddonPreferences, Context

from ..jobs.cache import disk_cache
from .common.operators import Action

_EXTENSION = __name__.removesuffix(".genetic_addon.ui.preferences")


def apply() -> None:
    """Tell the cache what the preferences say. Its usual place is the folder that Blender keeps for us."""
    folder, megabytes = None, disk_cache.DEFAULT_MEGABYTES
    with contextlib.suppress(ValueError):  # A checkout is no extension.
        folder = Path(bpy.utils.extension_path_user(_EXTENSION)) / "cache"
    addon = bpy.context.preferences.addons.get(_EXTENSION)
    if own := addon and addon.preferences:
        chosen = Path(own.cache_folder).expanduser() if not own.cache_folder.startswith("//") else Path()
        folder = chosen if chosen.is_absolute() else folder
        megabytes = round(1000 * own.cache_size) * own.use_cache
    disk_cache.preferences.folder, disk_cache.preferences.megabytes = folder, megabytes


def _changed(self: AddonPreferences, context: Context) -> None:
    apply()


class GeneticPreferences(AddonPreferences):
    bl_idname = _EXTENSION

    use_cache: BoolProperty(
        name="Cache Species",
        description="Keep what was worked out for each character on the disk, so that it is ready sooner "
        "after you reopen the file. The results are the same either way",
        default=True,
        update=_changed,
    )
    cache_folder: StringProperty(
        name="Folder",
        description="The full path of another folder for the cache. If it is empty, the add-on's own is used",
        subtype="DIR_PATH",
        update=_changed,
    )
    cache_size: FloatProperty(
        name="Size Limit (GB)",
        description="When the cache is this large, what was used longest ago is removed",
        default=disk_cache.DEFAULT_MEGABYTES / 1000,
        min=0.1,
        soft_max=50,
        precision=1,
        step=50,
        update=_changed,
    )

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        self.layout.prop(self, "use_cache")
        column = self.layout.column()
        column.active = self.use_cache
        column.prop(self, "cache_folder")
        column.prop(self, "cache_size")
        for name in filter(os.environ.get, (disk_cache.FOLDER_VARIABLE, disk_cache.LIMIT_VARIABLE)):
            column.label(text=f"The environment variable {name} overrides this", icon="INFO")
        if folder := disk_cache.cache_folder():
            column.label(text=f"{folder.size() / 1e6:,.0f} MB in {folder.path}", translate=False)
        column.operator(GENETIC_OT_clear_cache.bl_idname, icon="TRASH")


class GENETIC_OT_clear_cache(Action):
    bl_idname = "genetic.clear_cache"
    bl_label = "Clear Cache"
    bl_description = "Free the cache's disk space. Nothing is lost, but each character is worked out again"
    bl_options = {"REGISTER"}

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if disk_cache.cache_folder() else "The cache is turned off"

    def run(self, context: Context) -> None:
        if folder := disk_cache.cache_folder():
            before = folder.size()
            folder.shrink(0)
            self.say(f"{(before - folder.size()) / 1e6:,.0f} MB were freed")


CLASSES = (GENETIC_OT_clear_cache, GeneticPreferences)
