"""Crossing two creatures, and writing the hybrid for Blender and for an engine."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...body.appearance.materials import Look
from ...body.develop.character import develop
from ...body.develop.compiled_species import compile_species
from ...body.species import Species
from ...body.template import Template
from ...creatures.evolution import Young
from ...creatures.motion.footing import drift
from ...creatures.skeleton.crossover import Cross
from ...diagnostics import Diagnostic, GeneticError, report
from ...formats.charts.motion import motion_chart, usual_joints
from ...formats.engines import ANY_ENGINE, Engine, engine_named
from ...formats.export_rig import export_rig
from ...formats.fbx.writer import FbxWriter
from ...formats.files import PARTIAL, make_folder, rename, writing
from ...formats.genomes.json_format import from_json, to_json
from ...formats.godot.scene import PlacedCharacter, characters_scene, scripts, skipping
from ...formats.hybrid_json import FORMAT, bone_data, young_data
from ...formats.images.textures import TextureLibrary, finish_of
from ...formats.text.decoding import read_text
from ...formats.text.tables import check_version
from ...genetics.genes import GeneSet
from ...motion.clip import Clip, travelling
from ...wording import suggestion
from ..progress import Progress, Steps
from ..takes.pipeline import take_data
from .litter import Crossing, Match, litter_steps, match_steps, shortfalls, skinned

_MANIFEST, _CHART = "hybrid.json", "motion.svg"
_SAME_RUN = 2.0
"""Seconds by which a file may seem newer than the manifest, which is written last, on a coarse disk."""


@dataclass(frozen=True)
class Hybrid:
    """What a cross wrote."""

    manifest: Path
    fbx: Path
    blend: Path
    chart: Path
    data: dict[str, Any]
    """The manifest's contents."""
    warnings: tuple[Diagnostic, ...] = ()
    engine_scene: Path | None = None
    """The scene to open in the engine, where one is written: hybrid.tscn for Godot."""


def hybrid_steps(
    crossing: Crossing,
    out: Path | None,
    *,
    plot: Sequence[str] = (),
    travel: bool = False,
    engine: str = "",
    overwrite: bool = False,
) -> Steps[Hybrid]:
    """The fittest is `hybrid`, the next `hybrid_2`. Until the last step the folder stays as it was."""
    from ...blender.write.template import write_blend

    if out is None:
        raise GeneticError("There is no output folder. Give one with --out.")
    preset = engine_named(engine)
    make_folder(out, keep=False)
    match = yield from match_steps(crossing)
    stems = ["hybrid", *(f"hybrid_{rank}" for rank in range(2, crossing.litter + 1))]
    names = [stem + suffix for stem in stems for suffix in (".fbx", ".blend")]
    godot = preset.name == "godot"
    helpers = (
        scripts() | {n: d for stem in stems for n, d in skipping(f"{stem}.blend").items()} if godot else {}
    )
    _check_room(
        crossing, out, [*names, _CHART, *helpers, *(f"{stem}.tscn" for stem in stems if godot)], overwrite
    )
    litter = yield from litter_steps(match, crossing)
    best = litter[0]
    files = helpers | {_CHART: motion_chart(best.cross, best.takes, _plotted(best.cross, plot)).encode()}
    shelf = TextureLibrary(files.__setitem__)
    for done, (stem, young) in enumerate(zip(stems, litter, strict=True)):
        yield Progress("Grafting the skin", done, len(litter))
        template, clips = skinned(young), _clips(young, travel)
        files |= _engine_files(stem, template, clips, shelf, preset)
        with tempfile.TemporaryDirectory() as folder:
            write_blend(Path(folder, "hybrid.blend"), template, clips)
            files[f"{stem}.blend"] = Path(folder, "hybrid.blend").read_bytes()
    notes = (*match.notes, *shortfalls(best))
    data = _data(crossing, match, litter, stems, travel, preset) | {"notes": [str(note) for note in notes]}
    yield Progress("Writing")
    _publish(out, files | {_MANIFEST: to_json(data).encode()})
    report(notes)
    scene = out / "hybrid.tscn" if godot else None
    return Hybrid(
        out / _MANIFEST, out / "hybrid.fbx", out / "hybrid.blend", out / _CHART, data, engine_scene=scene
    )


def _check_room(crossing: Crossing, out: Path, names: Sequence[str], overwrite: bool) -> None:
    """An earlier hybrid is replaced, but never a parent, and not a file that someone has saved since."""
    parents = [source.path for source in (crossing.a, crossing.b) if source.path]
    written = (out / _MANIFEST).stat().st_mtime if (out / _MANIFEST).exists() else 0.0
    if written:
        check_version(_earlier(out / _MANIFEST), FORMAT, str(out / _MANIFEST))
    for path in (out / name for name in names if (out / name).exists()):
        if any(path.samefile(parent) for parent in parents):
            raise GeneticError(f"{path} is a parent, and would be replaced. Choose another output folder.")
        if not overwrite and path.stat().st_mtime > written + _SAME_RUN:
            raise GeneticError(f"{path} is not as a cross left it. Move it, or replace it with --overwrite.")


def _earlier(manifest: Path) -> dict[str, Any]:
    """Empty for one that cannot be read, which has no version to respect."""
    try:
        data = from_json(read_text(manifest))
    except GeneticError:
        return {}
    return data if isinstance(data, dict) else {}


def _publish(out: Path, files: dict[str, bytes]) -> None:
    make_folder(out)
    # Not in a temporary folder: on Windows, files moved out of one stay closed to other users.
    staged = {out / f".hybrid.{os.getpid()}.{number}{PARTIAL}": name for number, name in enumerate(files)}
    with writing(out):
        try:
            for path, name in staged.items():
                path.write_bytes(files[name])
            for path, name in staged.items():
                (out / name).parent.mkdir(exist_ok=True)
                rename(path, out / name)
        finally:
            for path in staged:
                path.unlink(missing_ok=True)


def _clips(young: Young, travel: bool) -> list[Clip]:
    return [travelling(take.clip) if travel else take.clip for take in young.takes]


def _plotted(cross: Cross, names: Sequence[str]) -> list[int]:
    for name in names:
        if name not in cross.skeleton.index:
            offer = suggestion(name, cross.skeleton.names)
            raise GeneticError(f"The hybrid has no bone '{name}' to plot. {offer}")
    return [cross.skeleton.index[name] for name in names] or usual_joints(cross)


def _engine_files(
    stem: str, template: Template, clips: Sequence[Clip], shelf: TextureLibrary, engine: Engine
) -> dict[str, bytes]:
    """One hybrid's FBX and, for Godot, the scene that plays it."""
    names = engine.take_names(clip.name for clip in clips)
    clips = [replace(clip, name=name) for clip, name in zip(clips, names, strict=True)]
    files = {f"{stem}.fbx": hybrid_fbx(template, clips, shelf, engine)}
    if engine.name == "godot":
        unit = template.metres_per_unit
        speeds = {clip.name: take_data(clip, unit)["speed"] for clip in clips if clip.treadmill.any()}
        files[f"{stem}.tscn"] = characters_scene(
            [PlacedCharacter(template.name, f"{stem}.fbx", speeds=speeds)],
            [finish_of(Look(material), "", "") for material in template.materials.values()],
            clips,
            template,
            export_rig(template, engine),
        )
    return files


def hybrid_fbx(
    template: Template, clips: Sequence[Clip], shelf: TextureLibrary, engine: Engine = ANY_ENGINE
) -> bytes:
    """A hybrid is written as the only member of a species with no genes."""
    from ...blender.geometry import nearest_on_surface

    hidden = tuple(name for name, part in template.parts.items() if not part.visible)
    compiled = compile_species(template, Species(GeneSet((), template.name), (), hidden), nearest_on_surface)
    character = develop(compiled, {}, "", 30.0)
    # Development stands a body on the ground, but the takes were solved for this one where it is.
    shapes = {name: shape - (0, 0, character.lift) for name, shape in character.shapes.items()}
    character = replace(character, skeleton=template.skeleton, shapes=shapes, lift=0.0)
    finishes = {name: shelf.finish(look) for name, look in character.looks.items()}
    rate = min(clips[0].rate, 60.0) if clips else 30.0
    return bytes(FbxWriter(compiled, rate=rate, engine=engine).encode(character, finishes, clips))


def _data(
    crossing: Crossing,
    match: Match,
    litter: Sequence[Young],
    stems: Sequence[str],
    travel: bool,
    engine: Engine,
) -> dict[str, Any]:
    best = litter[0]
    unit = match.plans[best.cross.design.host].template.metres_per_unit
    takes = [
        take_data(clip, unit)
        | {parent: act.clip.name for parent, act in match.pairs[clip.name].items()}
        | {"rate": clip.rate, "drift": round(drift(clip), 5)}
        | {"contacts": [{"foot": c.foot, "part": c.part, "frames": [c.first, c.last]} for c in clip.contacts]}
        for clip in _clips(best, travel)
    ]
    for take, name in zip(takes, engine.take_names(take.clip.name for take in best.takes), strict=True):
        take["name"] = name
    return {
        "format": FORMAT,
        **({"engine": {"name": engine.name}} if engine.name else {}),
        "parents": {
            p: {"name": it.template.name, "source": str(it.source)} for p, it in match.parents.items()
        },
        "blend": crossing.blend,
        "proportions": crossing.proportions,
        "seed": crossing.seed,
        "fitness": young_data(best)["fitness"],
        "segments": match.rows(best.cross.design),
        "bones": bone_data(best.cross),
        "takes": takes,
        "litter": [
            {"file": f"{stem}.fbx"} | young_data(young) for stem, young in zip(stems, litter, strict=True)
        ],
    }
