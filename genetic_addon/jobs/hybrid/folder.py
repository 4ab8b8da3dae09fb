"""Crosses two creatures, and writes the hybrids to a folder with their manifest and motion chart."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ...creatures.evolution import HybridCandidate
from ...creatures.motion.footing import drift
from ...creatures.skeleton.crossover import Cross
from ...diagnostics import Diagnostic, GeneticError
from ...formats.charts.motion import motion_chart, usual_joints
from ...formats.checksums import checksummed, edit_state
from ...formats.crowd.results import ResultFolder
from ...formats.engines import Engine, engine_named
from ...formats.files import checksum_of, make_folder
from ...formats.genomes.json_format import from_json, to_json
from ...formats.hybrid_json import FORMAT, bone_data, young_data
from ...formats.images.textures import TextureLibrary
from ...formats.temporary import temporary_folder
from ...formats.text.decoding import read_text
from ...formats.text.tables import check_version
from ...motion.clip import Clip, travelling
from ...wording import suggestion
from ..progress import Progress, Steps
from ..takes.pipeline import take_data
from .engine_files import engine_files, helper_files, named_for, scene_name
from .litter import (
    HybridSettings,
    Match,
    clearance_notes,
    finished,
    hybrid_notes,
    litter_steps,
    match_steps,
    skinned,
)
from .sheet import litter_sheet

_MANIFEST, _CHART, _SHEET = "hybrid.json", "motion.svg", "litter.png"


@dataclass(frozen=True)
class Hybrid:
    """The files that crossing two creatures wrote."""

    manifest: Path
    fbx: Path
    blend: Path
    chart: Path
    data: dict[str, Any]
    """The manifest's contents."""
    warnings: tuple[Diagnostic, ...] = ()
    engine_scene: Path | None = None
    """The scene to open in the engine, where one is written: hybrid.tscn for Godot."""
    sheet: Path | None = None
    """The picture of a litter of several hybrids, to pick from."""


def hybrid_steps(
    crossing: HybridSettings,
    out: Path | None,
    *,
    plot: Sequence[str] = (),
    travel: bool = False,
    engine: str = "",
    overwrite: bool = False,
) -> Steps[Hybrid]:
    """Write the fittest as `hybrid` and the next as `hybrid_2`. Only the last step changes the folder."""
    from ...blender.write.template import write_blend

    if out is None:
        raise GeneticError("There is no output folder. Give one with --out.")
    preset = engine_named(engine)
    make_folder(out, keep=False)
    match = yield from match_steps(crossing)
    stems = ["hybrid", *(f"hybrid_{rank}" for rank in range(2, crossing.litter + 1))]
    files = {name: data for stem in stems for name, data in helper_files(stem, preset).items()}
    names = [n for stem in stems for n in (f"{stem}.fbx", f"{stem}.blend", scene_name(stem, preset)) if n]
    _check_parents_stay(crossing, out, names)
    guard = partial(ResultFolder, out / _MANIFEST, partial(_earlier_files, out), overwrite=overwrite)
    guard().check([_MANIFEST, *names, _CHART, *[_SHEET] * (len(stems) > 1)])
    litter = yield from litter_steps(match, crossing)
    plotted, skins = _plotted(litter[0].cross, plot), []
    textures = TextureLibrary(files.__setitem__)
    for done, (stem, candidate) in enumerate(zip(stems, litter, strict=True)):
        yield Progress("Grafting the skin", done, len(litter))
        skins.append(template := skinned(candidate))
        litter[done] = finished(candidate, template, crossing.clearance)
        clips = _clips(litter[done], travel)
        files |= engine_files(stem, template, clips, textures, preset)
        with temporary_folder() as folder:
            write_blend(folder / "hybrid.blend", template, clips)
            files[f"{stem}.blend"] = (folder / "hybrid.blend").read_bytes()
    files[_CHART] = motion_chart(litter[0].cross, litter[0].takes, plotted).encode()
    if len(litter) > 1:
        yield Progress("Rendering the litter")
        files[_SHEET] = litter_sheet(litter, skins, stems)
    data = _manifest_data(crossing, match, dict(zip(stems, litter, strict=True)), travel, preset)
    yield Progress("Writing")
    with guard() as result:
        checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        data["checksums"] = dict(sorted((result.retain() | checksums).items()))
        result.write(files, manifest := checksummed(to_json(data)))
    data["checksum"] = from_json(manifest.decode())["checksum"]
    scene = out / name if (name := scene_name("hybrid", preset)) else None
    paths = out / _MANIFEST, out / "hybrid.fbx", out / "hybrid.blend", out / _CHART
    return Hybrid(*paths, data, (), scene, out / _SHEET if _SHEET in files else None)


def _check_parents_stay(crossing: HybridSettings, out: Path, names: Sequence[str]) -> None:
    parents = [source.path for source in (crossing.a, crossing.b) if source.path]
    for path in (out / name for name in names if (out / name).exists()):
        if any(path.samefile(parent) for parent in parents):
            raise GeneticError(f"{path} is a parent, and would be replaced. Choose another output folder.")


def _earlier_files(out: Path) -> dict[str, str]:
    """Return the checksums of an earlier cross, or none if its manifest was edited or is not ours."""
    path = out / _MANIFEST
    try:
        data = from_json(read_text(path))
    except GeneticError:
        return {}
    if not isinstance(data, dict):
        return {}
    check_version(data, FORMAT, str(path))
    if "litter" not in data or (state := edit_state(path)) == "edited":
        return {}
    return {**(data.get("checksums", {}) if state == "unedited" else {}), _MANIFEST: checksum_of(path)}


def _clips(candidate: HybridCandidate, travel: bool) -> list[Clip]:
    return [travelling(take.clip) if travel else take.clip for take in candidate.takes]


def _plotted(cross: Cross, names: Sequence[str]) -> list[int]:
    for name in names:
        if name not in cross.skeleton.index:
            offer = suggestion(name, cross.skeleton.names)
            raise GeneticError(f"The hybrid has no bone '{name}' to plot. {offer}")
    return [cross.skeleton.index[name] for name in names] or usual_joints(cross)


def _manifest_data(
    crossing: HybridSettings,
    match: Match,
    litter: Mapping[str, HybridCandidate],
    travel: bool,
    engine: Engine,
) -> dict[str, Any]:
    """The contents of hybrid.json. `litter` has the candidates by file stem, the fittest first."""
    best = litter["hybrid"]
    unit = match.plans[best.cross.design.host].template.metres_per_unit
    takes = [
        take_data(clip, unit)
        | {parent: action.clip.name for parent, action in pair.items()}
        | {"rate": clip.rate, "drift": round(drift(clip), 5)}
        | {"contacts": [{"foot": c.foot, "part": c.part, "frames": [c.first, c.last]} for c in clip.contacts]}
        for clip, pair in zip(named_for(engine, _clips(best, travel)), match.pairs.values(), strict=True)
    ]
    parents = {p: {"name": it.template.name, "source": str(it.source)} for p, it in match.parents.items()}
    return {
        "format": FORMAT,
        **({"engine": {"name": engine.name}} if engine.name else {}),
        "parents": parents,
        "blend": crossing.blend,
        "proportions": crossing.proportions,
        "shape": crossing.shape,
        "coat": crossing.coat,
        "traits": crossing.traits,
        "seed": crossing.seed,
        "fitness": young_data(best)["fitness"],
        "segments": match.rows(best.cross.design),
        "bones": bone_data(best.cross),
        "takes": takes,
        "litter": [{"file": f"{stem}.fbx"} | young_data(candidate) for stem, candidate in litter.items()],
        "notes": [str(note) for note in (*match.notes, *hybrid_notes(best), *clearance_notes(best))],
    }
