"""Spawns an audience: a background crowd that watches, claps and cheers, on seats or on its feet."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..blender.geometry import cast_rays
from ..blender.scratch import all_or_nothing
from ..blender.spawn import instances, placement, stands
from ..blender.spawn.character_objects import CharacterObject
from ..blender.spawn.placement import Collection, Object, Scene, Text
from ..blender.storage.take_store import StoredTake
from ..body.develop.character import Character, develop
from ..body.mesh.seats import SEAT_WIDTH, Seats, find_seats
from ..diagnostics import GeneticError, warn
from ..genetics import Individual
from ..genetics.keyed_random import label, uniform
from ..jobs import audiences
from ..jobs.progress import Progress, Steps
from ..math3d.arrays import Floats, transformed
from ..math3d.rotations import about_z, rotate
from ..math3d.vectors import UP
from ..motion.adaptation import PreparedClip, adapt
from ..motion.feet import leg_length
from ..motion.gait import gait_of
from ..motion.sitting import calf_room, is_seated, seat_point
from ..wording import counted
from .animation import faces
from .animation.playing import pipeline_of, play_steps
from .animation.takes import library_steps, take_named, takes_kept_on_failure
from .background import Extras, bred_extras, on_ground, publish_instances
from .spawning import Layout, Spawned, build_steps
from .state import cache_of

_FACES = {"Clap": {"happy": 0.8}, "Cheer": {"happy": 0.85, "surprised": 0.65}}
"""The expressions of those who clap and cheer, seated or not."""
_USUAL_HEIGHT, _USUAL_LEG = 1.75, 0.8
_STANDS_AHEAD = 0.42
_MOST_TURNED, _HEADING_SPREAD, _SIDEWAYS = 0.4, 0.14, 0.04


@dataclass(frozen=True)
class Seating:
    """The seats that an audience takes."""

    stand: Object | None = None
    """The mesh, or the parent of the meshes, to sit on. Without one, a plain stand is built."""
    group: str = ""
    """A vertex group that marks the faces which may be sat on."""


@dataclass(frozen=True)
class Audience:
    spawned: Spawned
    count: int
    corners: Floats
    """(2, 3): a box around the people."""


def audience_steps(
    species_block: Text,
    scene: Scene,
    where: Seating | Layout | None,
    mood: audiences.Mood,
    *,
    count: int,
    bodies: int,
    seed: int,
    gap: float,
    take: str = "",
    focus: Floats | None = None,
) -> Steps[Audience]:
    """Spawn up to `count` instances, who play a mix of the library's clips, or else all the one `take`."""
    shares = {take: 1.0} if take else mood.shares(seated=isinstance(where, Seating))
    parts = audiences.cast(shares, min(bodies, count))
    names = list(dict.fromkeys(parts))
    with takes_kept_on_failure(species_block):
        found = (
            [take_named(species_block, take)] if take else (yield from library_steps(species_block, names))
        )
        takes = [found[names.index(part)] for part in parts]
        extras = yield from bred_extras(species_block, count, len(parts), seed)
        compiled, pipeline = cache_of(species_block).compiled(), pipeline_of(species_block)
        prepared = [pipeline.prepared(one.key) for one in takes]
        chances = np.array([shares[part] / parts.count(part) for part in parts])
        with all_or_nothing():
            name = f"{compiled.species.name} audience"
            collection = placement.new_collection(name)
            made = yield from build_steps(species_block, extras.population, extras.people, f"{name} bodies")
            yield Progress("Placing")
            height, stand, seat = float(np.quantile(made.heights, 0.75)), None, 0.0
            if isinstance(where, Seating):
                people = [develop(compiled, one.genes, one.sex, one.age) for one in extras.people]
                seats, stand = _seats(
                    scene, collection, where, people, prepared[0], height, count, gap, focus
                )
                seats = seats.only(audiences.chosen_seats(seats.places, extras.keys, count))
                extras = replace(extras, keys=extras.keys[: len(seats)])
                picks = audiences.mingled(seats.places, extras.keys, chances, height)
                seat = float(np.median(seats.floors))
                points = yield from _seat_points(extras, people, prepared, seat, height)
                crowd = _seated(extras, seats, picks, points, height / _USUAL_HEIGHT, focus)
            else:
                crowd = on_ground(extras, scene, where, made, gap, focus, upright=True)
                crowd = replace(crowd, picks=audiences.mingled(crowd.places, extras.keys, chances, height))
            crowd = replace(crowd, mirrored=uniform(extras.keys, label("mirrored")) < 0.5)
            heights = [seat * is_seated(one.clip) for one in prepared]
            yield from _perform_steps(species_block, made.characters, extras.people, takes, heights)
            made = publish_instances(species_block, scene, collection, made, extras, crowd, parent=stand)
    _show_faces(species_block, made.characters, takes)
    corners = np.array([crowd.places.min(axis=0) - height / 2, crowd.places.max(axis=0) + height])
    return Audience(made, len(crowd.places), corners)


def _seats(
    scene: Scene,
    collection: Collection,
    seating: Seating,
    people: Sequence[Character],
    prepared: PreparedClip,
    height: float,
    count: int,
    gap: float,
    focus: Floats | None,
) -> tuple[Seats, Object | None]:
    """Return the free seats, and the plain stand if one was built for them."""
    scale = height / _USUAL_HEIGHT
    width = (
        max((SEAT_WIDTH - 0.1) * scale, float(np.median([_breadth(one, prepared) for one in people]))) + gap
    )
    if seating.stand is None:
        rise = stands.RISE * max(_usual_leg(people, prepared) / _USUAL_LEG, 0.65 * scale)
        stand = stands.add_stand(collection, count, width=width, scale=scale, rise=rise)
        triangles = transformed(stands.own_triangles(stand.data), stands.place(stand, scene, scale, focus))
        return find_seats(triangles, cast_rays, width=width, scale=scale, towards=focus), stand
    name = seating.stand.name
    triangles, weights = stands.read_stand(seating.stand, seating.group)
    seats = find_seats(triangles, cast_rays, weights, width=width, scale=scale, towards=focus)
    if not len(seats):
        raise GeneticError(
            f"'{name}' has no seats for people who are {height:.3g} units tall. A seat is a level face "
            f"with a drop of {0.22 * scale:.2g} to {0.8 * scale:.2g} before it. "
            "Scale it, or empty Stand for a plain one."
        )
    free = seats.only(audiences.free_seats(seats.places, instances.taken_seats(scene), 0.7 * width))
    if not len(free):
        raise GeneticError(f"All the seats of '{name}' are taken. Delete the audience that is on them.")
    if len(free) < count:
        warn(f"'{name}' has {counted(len(free), 'free seat')}, so the audience is smaller than {count:,}.")
    return free, None


def _usual_leg(people: Sequence[Character], prepared: PreparedClip) -> float:
    """Return the length of a grown person's leg."""
    return float(np.quantile([leg_length(one.skeleton, prepared.clip.anatomy) for one in people], 0.75))


def _breadth(person: Character, prepared: PreparedClip) -> float:
    """Return the width of the trunk or the head, whichever is wider."""
    anatomy, hull = prepared.clip.anatomy, prepared.hull and prepared.hull.worn(person.shapes)
    trunk = [joint for joint in (*anatomy.spine, anatomy.head) if joint is not None]
    skin = hull.points[np.isin(hull.owners, trunk)] if hull else ()
    return float(np.ptp(skin @ anatomy.left)) if len(skin) else 0.0


def _seat_points(
    extras: Extras, people: Sequence[Character], prepared: Sequence[PreparedClip], seat: float, height: float
) -> Steps[Floats]:
    """Return (bodies, 3): the point of each body's own space that goes on the seat, or 0 if it stands."""
    points = np.zeros((len(people), 3))
    for number, (person, body, take) in enumerate(zip(extras.people, people, prepared, strict=True)):
        yield Progress("Seating", number, len(people))
        if is_seated(take.clip):
            clip = adapt(take, body, gait_of(person.genes), seat).clip
            hull = take.hull and take.hull.worn(body.shapes)
            points[number] = seat_point(clip, hull) - calf_room(clip, 1.0, height)
    return points


def _seated(
    extras: Extras, seats: Seats, picks: np.ndarray, points: Floats, scale: float, focus: Floats | None
) -> instances.Instances:
    """Put each on its seat or, if it stands, on the floor before it. All turn some way towards the focus."""
    sizes, headings = extras.sizes, seats.headings + extras.spread("turn", _HEADING_SPREAD)
    if focus is not None:
        wanted = np.arctan2(focus[0] - seats.places[:, 0], seats.places[:, 1] - focus[1]) - seats.headings
        headings += np.clip((wanted + np.pi) % (2 * np.pi) - np.pi, -_MOST_TURNED, _MOST_TURNED)
    axes, own = about_z(seats.headings), points[picks] * (0, 1, 1) * sizes[:, None]
    middles = seats.places + axes[:, :, 0] * extras.spread("x", _SIDEWAYS * scale)[:, None]
    floors = middles - _STANDS_AHEAD * scale * axes[:, :, 1] - seats.floors[:, None] * UP
    places = np.where(own.any(axis=1, keepdims=True), middles - rotate(about_z(headings), own), floors)
    return instances.Instances(
        places, headings, sizes, picks, seats=rotate(about_z(-headings), middles - places)
    )


def _show_faces(species_block: Text, bodies: Sequence[CharacterObject], takes: Sequence[StoredTake]) -> None:
    """Give each body a face that suits its take, if the species has the expressions."""
    known = faces.library(species_block)[0]
    for number, (body, take) in enumerate(zip(bodies, takes, strict=True)):
        face = _FACES.get(take.clip.removeprefix("Sit"), {}) if take.from_library else {}
        if mix := {name: share * (1 - 0.12 * (number % 3)) for name, share in face.items() if name in known}:
            faces.show(body, mix)


def _perform_steps(
    species_block: Text,
    bodies: Sequence[CharacterObject],
    people: Sequence[Individual],
    takes: Sequence[StoredTake],
    seats: Sequence[float],
) -> Steps[None]:
    """Give each of the new bodies its take."""
    keys = [take.key for take in takes]
    for first in map(keys.index, dict.fromkeys(keys)):
        players = [body for body, key in zip(bodies, keys, strict=True) if key == keys[first]]
        yield from play_steps(species_block, takes[first], players, seat=seats[first], newcomers=people)
