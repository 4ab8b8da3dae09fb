"""A job's options, each described once, as a field of `Recipe`.

A recipe's keys and checks, the flags, the arguments of `crowd()`, the Export panel and the digest that finds
outdated files all follow from these descriptions. A new option takes one field, and the code that uses it.
"""

# ruff: noqa: RUF009 - `_option` returns a dataclass field.
from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Literal, TypeVar

from ...diagnostics import GeneticError, warn
from ...genetics.genes import is_number
from ..engines import ENGINES, LEAST_SHARE, MOST_LODS, engine_named
from ..file_formats import FILE_FORMATS
from ..files import Overwrite
from ..text.tables import Table

USUAL_LODS = (0.5, 0.25, 0.125)
MOST_WORKERS = 256
MOST_SHARDS = 10_000
Kind = Literal["path", "paths", "text", "texts", "integer", "number", "boolean", "lods"]
_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class Group:
    """Options that are listed together, in --help and in the panel."""

    changes: Literal["every file", "the crowd", "nothing"]
    """A new value makes every character's file outdated; or it changes who and what is in the folder, which
    the files' own digests notice; or it changes no byte, and is then left out of crowd.json."""
    title: str = ""


BREEDING, CONTENTS, MESHES = Group("the crowd"), Group("the crowd"), Group("every file")
ENGINE, FOLDER = Group("every file", "for the engine"), Group("nothing")
SHARING = Group("nothing", "sharing the work, which changes no byte of the result")
GROUPS = (BREEDING, FOLDER, CONTENTS, MESHES, ENGINE, SHARING)


@dataclass(frozen=True)
class Flag:
    """How an option appears on the command line. One that has a flag is also an argument of `crowd()`."""

    help: str
    """`{default}` stands for the option's default."""
    metavar: str = ""
    name: str = ""
    """Empty for the option's own name, with hyphens."""


@dataclass(frozen=True)
class Control:
    """How an option appears in the Export panel. `limits` are the `min`, `max` and `soft_max` there."""

    label: str
    tooltip: str
    limits: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Option:
    kind: Kind
    group: Group
    flag: Flag | None = None
    control: Control | None = None
    choices: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """The words that a text may be, each with its label and tooltip. Scenes store a choice by its place."""
    unset: tuple[str, str, str] | None = None
    """The identifier, label and tooltip of the panel's first choice, where the text may also be empty."""
    bounds: tuple[int, int, str] | None = None
    """The least and the most that a number may be, and the words in which an error asks for it."""


def _option(
    default: _Value,
    kind: Kind,
    group: Group,
    flag: Flag | None = None,
    control: Control | None = None,
    **more: Any,
) -> _Value:
    return field(default=default, metadata={"option": Option(kind, group, flag, control, **more)})


@dataclass(frozen=True)
class Recipe:
    """The settings of one job. crowd.json lists them in this order."""

    # fmt: off
    source: Path | None = _option(None, "path", BREEDING)
    """A file, or a folder of them. Where several are given, this is the first."""
    other_sources: tuple[Path, ...] = _option((), "paths", BREEDING)
    count: int = _option(
        24, "integer", BREEDING, Flag("how many characters (default {default})", "N"),
        Control("Count", "How many", {"min": 1, "soft_max": 10_000}))
    seed: int = _option(
        1, "integer", BREEDING, Flag("the same seed gives the same characters (default {default})", "S"),
        Control("Seed", "Another number gives another crowd", {"min": 0}))
    generations: int = _option(
        1, "integer", BREEDING, Flag("generations below the founders (default {default})", "G"),
        Control("Generations", "With more than 1, the crowd is made of families", {"min": 1}))
    variety: float | None = _option(
        None, "number", BREEDING,
        Flag("how unlike they look: 0.4 for siblings, 1 as usual, 2 for caricatures", "V"))
    out: Path | None = _option(None, "path", FOLDER, Flag("the folder to write", "DIR"))
    founders: Path | None = _option(
        None, "path", BREEDING, Flag("a genome file to breed from, in place of the source's parents", "FILE"))
    genomes: Path | None = _option(
        None, "path", BREEDING, Flag("write the characters of this genome file, without breeding", "FILE"))
    clips: tuple[Path, ...] = _option(
        (), "paths", CONTENTS,
        Flag("a .bvh, .fbx, .glb, .gltf, .vrm or .blend whose motion each character gets; repeatable",
             "FILE", "--clip"))
    actions: tuple[str, ...] = _option(
        (), "texts", CONTENTS,
        Flag("an action of a clip file or of the source, adapted to each character; repeatable",
             "NAME", "--action"))
    panel_takes: bool = _option(False, "boolean", CONTENTS)
    """Whether the takes are those that the Motion panel has stored in the source."""
    shape_keys: bool = _option(
        True, "boolean", MESHES, Flag("leave out the blend shapes", name="--no-shape-keys"),
        Control("Expressions", "Write expressions as blend shapes"))
    engine: str = _option(
        "", "text", ENGINE,
        Flag("use this engine's axes, units and names; for Godot, also write a scene that plays"),
        Control("Engine", "Whose axes, units and names the files get"),
        unset=("ANY", "Any", "Files that suit most programs"),
        choices={name: (name.title(), f"Axes, units and names for {name.title()}") for name in ENGINES})
    file_format: str = _option(
        "fbx", "text", ENGINE, Flag("of the characters' files (default {default})", name="--format"),
        Control("Format", "The kind of file for each character"),
        choices={name: (one.label, one.tooltip) for name, one in FILE_FORMATS.items()})
    lods: tuple[float, ...] = _option(
        (), "lods", ENGINE,
        Flag("further levels of detail: how many, each with half the triangles "
             f"(alone: {len(USUAL_LODS)}), or the share that each keeps, such as 0.5,0.2", "LEVELS"),
        Control("LODs", "Further levels of detail, each with half the triangles of the one before",
                {"min": 0, "max": MOST_LODS}))
    atlas: bool = _option(
        False, "boolean", ENGINE, Flag("give each character one mesh and one material"),
        Control("Texture Atlas", "Give each character one mesh and one material"))
    shared_clips: bool = _option(
        False, "boolean", ENGINE, Flag("write the takes once for all, instead of adapted inside each file"),
        Control("Shared Clips", "Write the takes once for all, instead of adapted inside each file"))
    instanced: bool = _option(
        False, "boolean", ENGINE,
        Flag("write the meshes once and a short record for each character, for crowds of thousands"),
        Control("Instanced", "Write the meshes once and a short record for each character, for thousands"))
    keep_bones: bool | None = _option(
        None, "boolean", ENGINE,
        Flag("write the unweighted bones too, such as IK targets and sockets (default: for Unreal)"),
        Control("Unweighted Bones", "Also write IK targets, sockets and the like. Unreal always gets them"))
    bone_names: str = _option(
        "", "text", ENGINE,
        Flag("rename a humanoid's bones to Unreal's names, or to those that Unity and Godot map"),
        Control("Bone Names", "What a humanoid's bones are called in the files"),
        unset=("OWN", "As They Are", "The rig's own names"),
        choices={"unreal": ("Unreal", "The names of Unreal's mannequin"),
                 "humanoid": ("Humanoid", "The names that Unity and Godot map by themselves")})
    spacing: float = _option(
        0.0, "number", CONTENTS, Flag("between placements (default: clear of each other)", "METRES"),
        bounds=(0, 1000, "metres,"))
    scene: bool = _option(
        False, "boolean", CONTENTS, Flag("also write everyone, placed, into one FBX"),
        Control("Placed Scene", "Also write everyone, where they stand, into one FBX"))
    preview: bool = _option(
        False, "boolean", CONTENTS, Flag("also render preview.png, a contact sheet"),
        Control("Contact Sheet", "Also render everyone into preview.png"))
    overwrite: Overwrite = _option(
        False, "boolean", FOLDER, Flag("replace another crowd, or files that were changed"),
        Control("Overwrite", "Replace another crowd that is in the folder"))
    workers: int = _option(
        1, "integer", SHARING, Flag("processes on this machine (default {default})", "N"),
        Control("Workers", "Processes that write at once. The files are the same with any number",
                {"min": 1, "soft_max": os.cpu_count() or 1, "max": MOST_WORKERS}),
        bounds=(1, MOST_WORKERS, "a whole number"))
    shard: str = _option(
        "", "text", SHARING,
        Flag("write only share I of N, counting from 1; the last to finish writes crowd.json", "I/N"))
    scheduler: str = _option("", "text", SHARING, Flag("make the files on this Dask cluster", "ADDRESS"))
    # fmt: on
    tables: Mapping[str, Any] = field(default_factory=dict)
    """The recipe's [tables]. They are laid over a species, so they can be read only once that is known."""
    origin: str = "The recipe"
    """What an error calls the recipe. For a recipe that was read from a file, this is its path."""
    from_file: frozenset[str] = field(default=frozenset(), compare=False)
    """The options that only the file asks for. Someone else may have written it, so they are trusted less."""

    def overridden(self, **settings: Any) -> Recipe:
        """A copy with those of the settings that are not None.

        `source` may be a tuple of all sources.
        Outside its own folder, a file's `overwrite` reaches only our own unedited files.
        """
        given = {name: value for name, value in settings.items() if value is not None}
        if isinstance(given.get("source"), tuple) and (paths := given.pop("source")):
            given |= {"source": paths[0], "other_sources": paths[1:] or given.get("other_sources", ())}
        recipe = replace(self, **given, from_file=self.from_file.difference(given))
        if recipe.overwrite and recipe.out and "overwrite" in recipe.from_file:
            return replace(recipe, overwrite=_stays_in(Path(recipe.origin).parent, recipe.out) or "ours")
        return recipe

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Name the recipe in any error raised inside."""
        try:
            yield
        except GeneticError as error:
            if not self.tables or str(error).startswith(self.origin):
                raise
            raise GeneticError(f"{self.origin}: {error}") from error


OPTIONS: Mapping[str, Option] = {one.name: one.metadata["option"] for one in fields(Recipe) if one.metadata}


def _stays_in(folder: Path, out: Path) -> bool:
    """Whether `out` lies in the folder, and no link on the way to it or inside it leads out."""
    # Path.resolve raises for a loop of links. A junction of Windows is a folder, and not a symbolic link.
    inner = (path for path in out.rglob("*") if path.is_symlink() or path.is_dir())
    home = os.path.realpath(folder)
    try:
        return all(Path(os.path.realpath(path)).is_relative_to(home) for path in chain([out], inner))
    except OSError:
        return False


def shard_of(recipe: Recipe) -> tuple[int, int]:
    """The shard's number, counting from 1, and how many shards there are. A whole crowd is 1 of 1."""
    match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", str(recipe.shard or "1/1"))
    if not (match and 1 <= int(match[1]) <= int(match[2]) <= MOST_SHARDS):
        raise GeneticError(
            f"The shard is '{recipe.shard}'. Give I/N, such as 1/4: I counts from 1 to N, "
            f"and N is at most {MOST_SHARDS:,}."
        )
    return int(match[1]), int(match[2])


def lods_from(given: Any) -> tuple[Any, ...]:
    """The share of the triangles that each level of detail keeps, still unchecked.

    It takes a list, text such as `0.5,0.25`, or a number of levels that each keep half.
    """
    if isinstance(given, bool):
        return USUAL_LODS if given else ()
    if isinstance(given, str):
        try:
            shares = [float(word) for word in given.replace(",", " ").split()]
        except ValueError:
            return (given,)
        given = shares[0] if len(shares) == 1 else shares
    if is_number(given) and given in range(MOST_LODS + 1):
        return tuple(max(0.5**level, LEAST_SHARE) for level in range(1, int(given) + 1))
    return tuple(given) if isinstance(given, Iterable) else (given,)


def checked_for_export(recipe: Recipe) -> Recipe:
    """The recipe with its words and numbers in their usual form. Flags get the same checks as a file."""
    table, checked = Table({name: getattr(recipe, name) for name in OPTIONS}, "the settings"), {}
    for name, option in OPTIONS.items():
        if option.choices and (table.raw(name) or not option.unset):
            checked[name] = table.word(name, "", option.choices)
        elif option.bounds:
            least, most, what = option.bounds
            checked[name] = (table.integer if option.kind == "integer" else table.number)(name, least)
            if not least <= checked[name] <= most:
                raise table.wrong(name, f"{what} from {least} to {most}")
    lods = table.entries("lods")
    if not all(map(is_number, lods)) or (len(lods) == 1 and lods[0] > 1):
        raise GeneticError(
            f"In the settings, lods is '{', '.join(map(str, lods))}'. Give a number of levels up to "
            f"{MOST_LODS}, or the share that each keeps, such as 0.5,0.2. A source goes before --lods."
        )
    table.text("scheduler", "")  # Refuses what is not text.
    recipe = replace(recipe, lods=tuple(map(float, lods)), **checked)
    check_options(recipe)
    if recipe.scheduler and "scheduler" in recipe.from_file:
        warn(
            f"{recipe.origin} sends the characters to the Dask scheduler at {recipe.scheduler!r}, which can "
            "run code on this machine. If you do not trust it, stop now and remove that line."
        )
    return recipe


def check_options(recipe: Recipe) -> None:
    """Refuse options that cannot work, or cannot work together."""
    engine, suffix = engine_named(recipe.engine), recipe.file_format
    self_contained = FILE_FORMATS[suffix].self_contained
    shard_of(recipe)
    for_files = {
        f"--format {suffix}": self_contained,
        "--atlas": recipe.atlas,
        "--scene": recipe.scene,
        "--keep-bones": recipe.keep_bones,
        "--shard": recipe.shard,
        "--scheduler": recipe.scheduler,
    }
    if recipe.instanced and (clash := next((flag for flag, given in for_files.items() if given), "")):
        raise GeneticError(
            f"An instanced crowd has no file for each character, so {clash} cannot apply. "
            "Leave one of them out."
        )
    if recipe.scheduler and recipe.workers > 1:
        raise GeneticError("A cluster has its own workers. Give either --workers or --scheduler.")
    if recipe.scheduler and FILE_FORMATS[suffix].needs_blender:
        raise GeneticError(
            f"{suffix} needs Blender, which cannot run in Dask's threads. Use --workers or --shard."
        )
    if recipe.scene and self_contained:
        raise GeneticError(
            "The placed scene is an FBX, and needs the textures of an FBX crowd. Use --format fbx."
        )
    if recipe.panel_takes and (recipe.clips or recipe.actions or recipe.tables.get("takes")):
        raise GeneticError(
            "The recipe has the Motion panel's takes, and others too. "
            "Add those in the panel, or leave the panel's out with --set panel_takes=false."
        )
    if recipe.shared_clips and self_contained:
        raise GeneticError("Shared clips are written only as FBX. Use that format, or leave them out.")
    if recipe.lods and self_contained and engine.lods != "names":
        raise GeneticError(
            f"{recipe.engine.title()} would show all levels of detail in a .{suffix} at once. "
            "Use FBX, or let the engine make the levels."
        )
    if len(recipe.lods) > MOST_LODS:
        raise GeneticError(f"Engines take at most {MOST_LODS} further levels of detail. Give fewer.")
    if not all(LEAST_SHARE <= share < above for above, share in pairwise((1.0, *recipe.lods))):
        raise GeneticError(
            f"Levels of detail cannot keep {', '.join(f'{share:g}' for share in recipe.lods)} of the "
            f"triangles. Give falling shares, under 1 and at least {LEAST_SHARE}, such as 0.5 and 0.2."
        )
