"""What each game engine expects of a file. docs/engines.md gives the sources."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from ..errors import GeneticError, suggestion

if TYPE_CHECKING:
    from .recipe import Recipe

MOST_LODS = 7
"""Beside the full mesh. Unity and Unreal both stop at eight levels."""
LEAST_SHARE = 0.01


@dataclass(frozen=True)
class Engine:
    """All files are in centimetres, the one unit that no engine's reader turns into a scale on a node."""

    up: Literal["Y", "Z"] = "Y"
    """A character faces +Z where Y is up, and -Y where Z is."""
    holder: str = "Armature"
    """The node above the root bone; empty for none."""
    root: str = ""
    """The root bone's name; empty keeps the artist's."""
    ignores_case: bool = False
    """In the names of nodes."""
    lods: Literal["names", "groups", "files"] = "names"
    """Meshes that end in _LOD0, _LOD1 and so on; those under LOD group nodes; or a file for each level."""
    alpha: str = "TransparentColor"
    """The material's property that a texture's alpha is connected to."""
    clip_file: str = "{species}@{take}"
    loop_suffix: str = ""
    scales_hips: bool = False
    """Whether the engine can fit the hips' translation in a shared clip to each body, on any skeleton."""

    def take_name(self, name: str, loops: bool) -> str:
        return name.removesuffix(self.loop_suffix) + self.loop_suffix if loops else name


ANY_ENGINE = Engine()
ENGINES = {
    "unity": Engine(),
    # Unreal takes any node above the root for one more bone, and turns the root of a file with Y up.
    "unreal": Engine(
        "Z",
        holder="",
        root="root",
        ignores_case=True,
        lods="groups",
        alpha="TransparencyFactor",
        clip_file="AS_{species}_{take}",
        scales_hips=True,
    ),
    # Godot has no naming for levels of detail, and would show all of a file's meshes at once.
    "godot": Engine(lods="files", clip_file="{species}_{take}", loop_suffix="-loop"),
}


def engine_of(recipe: Recipe) -> Engine:
    return ENGINES.get(recipe.engine, ANY_ENGINE)


def check_options(recipe: Recipe) -> None:
    if recipe.engine and recipe.engine not in ENGINES:
        raise GeneticError(
            f"There is no preset for the engine '{recipe.engine}'. {suggestion(recipe.engine, ENGINES)}"
        )
    if recipe.shared_clips and recipe.file_format != "fbx":
        raise GeneticError(
            "Shared clips are written only as FBX. Use that format, or fit the takes in each file."
        )
    if recipe.lods and recipe.file_format != "fbx" and engine_of(recipe).lods != "names":
        raise GeneticError(
            f"{recipe.engine.title()} would show all levels of detail in a .{recipe.file_format} at once. "
            "Use FBX, or let the engine make the levels."
        )
    if len(recipe.lods) > MOST_LODS:
        raise GeneticError(f"Engines take at most {MOST_LODS} further levels of detail. Give fewer.")
    if not all(LEAST_SHARE <= share < above for above, share in pairwise((1.0, *recipe.lods))):
        raise GeneticError(
            f"Levels of detail cannot keep {', '.join(f'{share:g}' for share in recipe.lods)} of the "
            f"triangles. Give falling shares, under 1 and at least {LEAST_SHARE}, such as 0.5 and 0.2."
        )
