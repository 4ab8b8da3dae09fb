"""Labels the main colour of each garment. Other colours on it are prints and trims, and stay as they are."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from ....math3d.colour import Colour
from ...template import Template
from .labels import HAIR, OPEN, SKIN, Labels
from .places import Places
from .samples import Role, Samples, Zone
from .tones import ALIKE, LIGHTNESS, apart, distances, dominant, has_hue, tones_of

_MOST = 4
"""In one material. EEVEE lets it read eight properties, and skin, hair, eyes and age take four."""
_SAME_CLOTH = 0.03
_WHITE = 0.6


@dataclass(frozen=True)
class _Garment:
    home: tuple[Zone, ...]
    """Where its colour is looked for."""
    reach: tuple[Zone, ...]
    """Where all shades of that colour belong to it."""
    fringe: tuple[Zone, ...] = ()
    """Where only the very colour does."""
    least: float = 0.025
    """Its least share of the character's surface."""


_UPPER = (Zone.TORSO, Zone.NECK, Zone.ARM, Zone.HIPS)
_GARMENTS = {
    "top": _Garment((Zone.TORSO,), _UPPER, (Zone.HEAD, Zone.HAND, Zone.LEG)),
    "bottom": _Garment((Zone.LEG,), (Zone.HIPS, Zone.LEG), (Zone.TORSO,)),
    "outfit": _Garment((), (*_UPPER, Zone.LEG), (Zone.HEAD, Zone.HAND)),
    "shoes": _Garment((Zone.FOOT,), (Zone.FOOT,), least=0.005),
    "hat": _Garment((Zone.HEAD,), (Zone.HEAD,)),
    "coat": _Garment(_UPPER, _UPPER, (Zone.LEG,), 0.05),
}


def label_garments(template: Template, samples: Samples, labels: Labels, places: Places) -> None:
    """Label each material's garments. They also take back from the skin what is nearer to their colour."""
    is_skin = labels.of_points == SKIN
    free = (labels.of_points == OPEN) | (is_skin & ~places.face & (samples.groups < 0))
    free &= samples.roles != Role.PROP
    torso = samples.positions[samples.within(Zone.TORSO), 2]
    below_chest = samples.positions[:, 2] < (np.median(torso) if len(torso) else np.inf)
    for number, material in enumerate(template.materials.values()):
        own = samples.materials == number
        points = np.flatnonzero(own & free)
        if not len(points) or (material.metallic > 0.7 and not material.picture):
            continue
        tones, zones = samples.tones[:, points], samples.zones[points]
        nearest = np.where(is_skin[points], distances(tones, labels.colours[SKIN]), np.inf)
        if HAIR in labels.colours:  # Black hair may meet a black collar. Each then grows from its own side.
            from_hair = distances(tones, labels.colours[HAIR]) - _SAME_CLOTH
            nearest = np.where(places.nape[points], np.minimum(nearest, from_hair), nearest)
        # The head's bone also moves the top of a collar.
        on_hat = (zones == Zone.HEAD) & ~places.low[points]
        areas = samples.areas[points] * ~is_skin[points] * (~on_hat | places.scalp[points])
        named = bool((samples.roles[own] >= Role.HAT).all())
        for name, colour in _main_colours(samples.colours[points], tones, zones, areas, named).items():
            garment, away = _GARMENTS[name], distances(tones, colour)
            chosen = _within(zones, garment.reach) & _shades_of(tones, colour)
            chosen |= _within(zones, garment.fringe) & (away < ALIKE) & ~on_hat
            chosen &= below_chest[points] | (name != "bottom")
            chosen &= (away < nearest) & ((away < ALIKE) | ~places.nape[points] | (name == "hat"))
            nearest[chosen], labels.of_points[points[chosen]] = away[chosen], labels.named(name)


def _main_colours(
    colours: Floats, tones: Floats, zones: Ints, areas: Floats, named: bool
) -> dict[str, Colour]:
    """Return the colour of each garment among some points. What is `named` as clothing may be of any size."""
    found: dict[str, tuple[Colour, float]] = {}
    for name, garment in _GARMENTS.items():
        seeds = _within(zones, garment.home)
        for colour, _ in found.values() if name == "coat" else ():
            seeds &= ~_shades_of(tones, colour) & (distances(tones, colour) > 2 * ALIKE)
        colour, area = dominant(colours[seeds], areas[seeds])
        if name == "hat" and not named and min(colour) > _WHITE:  # It may as well be the eyes.
            continue
        if area > (min(garment.least, 0.4 * areas.sum()) if named else garment.least):
            found[name] = colour, area
    if {"top", "bottom"} <= found.keys() and apart(found["top"][0], found["bottom"][0]) < _SAME_CLOTH:
        top, bottom = found.pop("top"), found.pop("bottom")
        name = "top" if bottom[1] < 0.3 * top[1] else "bottom" if top[1] < 0.3 * bottom[1] else "outfit"
        found[name] = max(top, bottom, key=lambda one: one[1])
    largest = sorted(found, key=lambda name: -found[name][1])[:_MOST]
    return {name: found[name][0] for name in largest}


def _within(zones: Ints, wanted: tuple[Zone, ...]) -> Bools:
    return np.isin(np.arange(len(Zone)), wanted)[zones]


def _shades_of(tones: Floats, colour: Colour) -> Bools:
    """Return which of (3, n) tones are a cloth's colour in light or shadow. A dye leaves the dark dark."""
    return has_hue(tones, colour) & (tones[0] < tones_of(colour)[0] + 0.2 * LIGHTNESS)
