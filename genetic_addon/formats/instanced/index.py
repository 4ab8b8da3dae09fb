"""Puts a developed crowd into the format's files, and lists their arrays in index.json."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...body.develop.compiled_species import CompiledSpecies
from ...diagnostics import GeneticError
from ...genetics import Population
from ...life.locomotion.props import grip
from ...math3d.arrays import Floats, Ints
from ...math3d.rotations import about_z, rotate, to_quaternions
from ...math3d.vectors import norms
from ...motion.clip import Clip
from ...motion.feet import leg_length
from ...motion.sitting import calf_room, is_seated, seat_point
from ...motion.solver.hull import hull_of
from .binary import FORMAT, GOLDEN, MOST_TEXELS, Y_UP, BinaryFile, Records, texels
from .clips import BakedClip, bake_clips, bone_texture
from .development import DevelopedCrowd
from .levels import Levels
from .meshes import MeanShape, encode_level
from .outfits import Outfits
from .people import encode_people
from .states import as_texels, new_states, turned
from .tracks import Playback, agent_states

FOLDER = "instanced"
INDEX, PEOPLE, SPECIES, CHARACTERS = "index.json", "people.json", "species.bin", "characters.bin"
PATHS = tuple(f"{FOLDER}/{name}" for name in (SPECIES, CHARACTERS, PEOPLE, INDEX))
INDEX_PATH = PATHS[-1]


@dataclass(frozen=True, eq=False)
class Staging:
    """Where the characters stand and what they play."""

    places: Floats
    """(characters, 3) metres, with Z up."""
    headings: Floats
    """(characters,) radians."""
    clips: Ints
    """(characters,)"""
    playback: Playback | None = None
    """A simulation, which then decides all of these."""
    seats: Floats | None = None
    """(characters, 3): the metres from each place to its seat, before the heading turns them, or 0."""


def encode_crowd(
    compiled: CompiledSpecies,
    population: Population,
    rows: Sequence[int],
    outfits: Outfits,
    levels: Levels,
    crowd: DevelopedCrowd,
    clips: Sequence[Clip],
    bone_names: Sequence[str],
    staging: Staging,
) -> dict[str, bytes]:
    """Return the files by their paths. `clips` are on the reference body, and there is at least one."""
    template, unit, everyone = compiled.template, compiled.template.metres_per_unit, np.arange(len(rows))
    shared, own, records = BinaryFile(SPECIES), BinaryFile(CHARACTERS), Records(len(rows))
    scales = (crowd.legs / leg_length(clips[0].skeleton, template.anatomy)).astype(np.float16).astype(float)
    baked, stances = bake_clips(clips, crowd.heads, scales, unit)
    parents = np.broadcast_to(template.skeleton.parents[:, None], (*crowd.heads.shape[:2], 1))
    joints = np.concatenate([crowd.heads @ np.float32(Y_UP.T * unit), parents], axis=2, dtype=np.float32)
    records.add(everyone, np.column_stack([scales, crowd.paces, crowd.heights * unit, crowd.faces])[:, None])
    records.add(everyone, stances[:, None])
    records.add(everyone, joints)

    bases, means = list[dict[str, Any]](), dict[str, tuple[int, MeanShape]]()
    for group in crowd.groups.values():
        assert group.basis
        means |= {mean.points.part.name: (len(bases), mean) for mean in group.basis.means}
        moves = np.stack([group.basis.positions * np.float32(unit), group.basis.normals]).transpose(
            2, 1, 0, 3
        )
        bases.append(
            {
                "texels": shared.add(moves[..., [0, 2, 1]] * np.array([1, 1, -1], np.float32), "float16"),
                "components": list(group.basis.counts),
                "record": records.add(np.array(group.wearers), texels(np.concatenate(group.coefficients))),
                "error": [round(error * unit, 5) for error in group.basis.error],
            }
        )
    shadings, links = dict[object, dict[str, Any]](), dict[str, tuple[int, int]]()
    for name, material in crowd.materials.items():
        if material.shading_key not in shadings:
            shadings[material.shading_key] = material.encode_shading(shared, records)
        links[name] = len(links), list(shadings).index(material.shading_key)
    materials = [material.encode(records) for material in crowd.materials.values()]

    if len(rows) * records.size > MOST_TEXELS:
        raise GeneticError(
            f"The records of {len(rows):,} characters do not fit into one texture. "
            f"Export at most {MOST_TEXELS // records.size:,} of this species at a time."
        )

    units = np.column_stack([scales, stances])
    travels = np.einsum("nk,cka->nca", units, [clip.travel for clip in baked])
    index = {
        "format": FORMAT,
        "species": compiled.species.name,
        "count": len(rows),
        "radius": round(_radius(crowd, means) * unit, 3),
        "distances": [round(distance * unit, 2) for distance in levels.distances],
        "first_proxy": levels.first_proxy,
        **_skeleton(compiled, clips[0], bone_names, crowd, means),
        "clips": [
            {"name": c.name, "seconds": c.seconds, "gait": c.is_gait, "travel": c.travel.round(6).tolist()}
            for c in baked
        ],
        "bone_texture": shared.add(bone_texture(baked)),
        "bases": bases,
        "shadings": list(shadings.values()),
        "materials": materials,
        "meshes": list(_meshes(shared, compiled, levels, means, links)),
        "outfits": [np.flatnonzero(wears).tolist() for wears in outfits.wears],
        "worn": own.add(outfits.chosen, "int32"),
        "records": own.add(records.table(), "float16"),
        **_states(
            own, _on_seats(staging, compiled, clips, scales, crowd.heights), baked, travels, crowd, unit
        ),
    }
    people = encode_people(own, population, rows)
    contents = shared.encode(), own.encode(), _json(people), _json(index)
    return dict(zip(PATHS, contents, strict=True))


def _json(table: Mapping[str, Any]) -> bytes:
    """Encode a table with one line for each key."""
    lines = (f'"{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in table.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode(errors="replace")


def _meshes(
    file: BinaryFile,
    compiled: CompiledSpecies,
    levels: Levels,
    means: Mapping[str, tuple[int, MeanShape]],
    links: Mapping[str, tuple[int, int]],
) -> Iterator[dict[str, Any]]:
    unit = compiled.template.metres_per_unit
    for (name, _), cuts in levels.cuts.items():
        (basis, mean), piece = means[name], compiled.parts[name]
        surfaces = []
        for level, cut in enumerate(cuts):
            keys, is_proxy = {} if level else piece.expressions, level >= levels.first_proxy
            surfaces.append(list(encode_level(file, mean, cut, links, unit, keys, is_proxy)) if cut else [])
        yield {"name": piece.part.title, "part": name, "basis": basis, "levels": surfaces}


def _radius(crowd: DevelopedCrowd, means: Mapping[str, tuple[int, MeanShape]]) -> float:
    """Return how far from its place any character may reach."""
    reach = max(float(norms(mean.positions).max()) for _, mean in means.values())
    return reach * max(float(crowd.heights.max() / max(crowd.heights.mean(), 1e-9)), 1)


def _skeleton(
    compiled: CompiledSpecies,
    reference: Clip,
    names: Sequence[str],
    crowd: DevelopedCrowd,
    means: Mapping[str, tuple[int, MeanShape]],
) -> dict[str, Any]:
    """Describe the joints, each with the box around its skin on the reference body, and the hand's grip."""
    skeleton, unit = reference.skeleton, compiled.template.metres_per_unit
    tallest = next(crowd.whole(crowd.legs.argmax(axis=0, keepdims=True)))
    scale = leg_length(skeleton, reference.anatomy) / crowd.legs.max() * unit
    worn = [means[name][1].points for name in tallest.shapes if name in means]
    owners = np.concatenate([one.part.joints[one.vertices, 0] for one in worn])
    skin = np.concatenate([tallest.shapes[one.part.name][one.vertices] for one in worn])
    skin = (skin - tallest.skeleton.heads[owners]) @ Y_UP.T * scale
    rests = to_quaternions(Y_UP @ skeleton.rotations)[:, [1, 2, 3, 0]].round(7).tolist()
    joints = []
    for joint, name in enumerate(names):
        joints.append({"name": name, "parent": int(skeleton.parents[joint]), "rest": rests[joint]})
        if len(own := skin[owners == joint]):
            joints[-1]["box"] = np.round([own.min(axis=0), own.max(axis=0)], 4).tolist()
    if not (hand := grip(skeleton, reference.anatomy)):
        return {"joints": joints}
    offset = Y_UP @ (hand[1][:3, 3] - skeleton.heads[hand[0]]) * unit
    rotation = to_quaternions(Y_UP @ hand[1][:3, :3] @ Y_UP.T)[[1, 2, 3, 0]]
    held = {"joint": hand[0], "offset": offset.round(5).tolist(), "rotation": rotation.round(7).tolist()}
    return {"joints": joints, "grip": held}


def _on_seats(
    staging: Staging, compiled: CompiledSpecies, clips: Sequence[Clip], scales: Floats, heights: Floats
) -> Staging:
    """Move those who sit, so that each one's own hips are on its seat."""
    if staging.seats is None:
        return staging
    template, reference = compiled.template, clips[0].skeleton
    size = leg_length(reference, template.anatomy) / leg_length(template.skeleton, template.anatomy)
    hull = hull_of(template).carried(template.skeleton, reference, size)
    usual, ways = float(np.quantile(heights, 0.75)), 0 * staging.seats
    for number, clip in enumerate(clips):
        if is_seated(clip):
            sits = (staging.clips == number) & staging.seats.any(axis=1)
            points = seat_point(clip, hull) * scales[sits, None] - calf_room(clip, scales[sits], usual)
            ways[sits] = staging.seats[sits] - points * template.metres_per_unit
    return replace(staging, places=staging.places + rotate(about_z(staging.headings), ways))


def _states(
    file: BinaryFile,
    staging: Staging,
    clips: Sequence[BakedClip],
    travels: Floats,
    crowd: DevelopedCrowd,
    unit: float,
) -> dict[str, Any]:
    """Encode everyone's first state, and a simulation's later ones. `travels` is (characters, clips, 3)."""
    everyone, playback = np.arange(len(travels)), staging.playback
    if playback:
        own = [
            agent_states(playback, n, clips, norms(travels[n]), crowd.legs[n] * unit)
            for n in range(len(travels))
        ]
        later = np.concatenate([states[1:] for states in own])
        tracks = {
            "seconds": playback.seconds,
            "props": list(playback.props),
            "states": file.add(as_texels(later[np.argsort(later["since"], kind="stable")])),
        }
        return {
            "states": file.add(as_texels(np.concatenate([states[:1] for states in own]))),
            "tracks": tracks,
        }
    states = new_states(everyone, staging.places, staging.headings)
    seconds, is_gait = np.array([[clip.seconds, clip.is_gait] for clip in clips])[staging.clips].T
    rates = np.where(is_gait, crowd.paces, 1) / seconds
    states["clip"], states["phase"], states["rate"] = staging.clips, everyone * GOLDEN % 1, rates
    states["velocity"] = turned(travels[everyone, staging.clips], staging.headings) * rates[:, None]
    return {"states": file.add(as_texels(states))}
