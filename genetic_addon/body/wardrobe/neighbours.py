"""Keeps people who are dressed alike from standing side by side, by letting them change places."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TypeAlias

import numpy as np

from ...genetics import Population
from ...genetics.genes import BODY
from ...genetics.keyed_random import label, numbered, uniform
from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.colour import oklab
from ..bindings import PartBinding, TintBinding
from ..mesh.parts import row_labels
from ..species import Species
from ..template import Template
from .roles import part_role

Look: TypeAlias = Callable[[Ints, Ints], tuple[Ints, Floats]]
"""Takes places and who would stand on them. Returns a number for each one's outfit, and its Oklab colour."""

_NEIGHBOURS = 8
_SAME_COLOUR = 0.1
"""Colours that are this far apart in Oklab are easily told apart."""
_TRIES = 1_500_000
"""About how many people are tried in another place, which bounds the time for a huge crowd."""
_SMALL = frozenset({"hair", "beard", "glasses", "shoes", "hat", "eyes", "brows", "lashes", "teeth"})
_AT_A_TIME = 20_000


def main_dye(species: Species, template: Template, parts: Collection[str]) -> TintBinding | None:
    """Return the tint of the largest dyed area on these parts."""

    def area(tint: TintBinding) -> float:
        worn = (template.parts[name] for name in parts if tint.material in template.parts[name].materials)
        whole = sum(float(part.triangle_areas[part.triangles_with(tint.material)].sum()) for part in worn)
        regions = template.materials[tint.material].regions
        if tint.region not in regions:
            return whole
        return whole * regions[tint.region].area / max(sum(one.area for one in regions.values()), 1e-9)

    dyes = [
        t
        for t in species.bound(TintBinding)
        if t.gene in species.genes and not species.genes[t.gene].inherited
    ]
    return max(filter(area, dyes), key=area, default=None)


def looks_of(species: Species, template: Template, population: Population, rows: Ints) -> tuple[Ints, Floats]:
    """Return (rows,) numbers that are equal for one body in the same clothes, and (rows, 3) main colours."""
    layout, columns = population.layout, population.columns
    values = layout.at_age(columns.shown(layout, rows), columns.ages[rows])
    outfits, colours, count = np.zeros(len(rows), np.int64), np.zeros((len(rows), 3)), 0
    for body in template.each_body:
        own, members = species.of_body(body) if template.bodies else species, np.arange(len(rows))
        if template.bodies and species.genes.body:
            names = np.array([option.name for option in species.genes.body.options])
            members = members[names[values[:, layout.columns[BODY].start]] == body.name]
        large = {name for name, part in body.parts.items() if part_role(part) not in _SMALL}
        large -= {name for name in large if body.parts[name].rigid or body.parts[name].hints == ("prop",)}
        bindings = [one for one in own.bound(PartBinding) if large & set(one.parts)]
        genes = [layout.columns[name].start for name in dict.fromkeys(one.gene for one in bindings)]
        labels = row_labels(np.column_stack([0 * members, values[np.ix_(members, genes)]]))
        for number, first in zip(*np.unique(labels, return_index=True), strict=True):
            wearers, shown = members[labels == number], layout.decode(values[members[first], None])[0]
            on = {name for one in bindings if shown[one.gene] in (one.option, True) for name in one.parts}
            parts = on | large - {*own.unworn, *(name for one in bindings for name in one.parts)}
            parts -= {name for item in on for name in body.parts[item].replaces}
            outfits[wearers], count = count, count + 1
            if dye := main_dye(own, body, sorted(parts)):
                where = layout.columns[dye.gene]
                colours[wearers] = values[wearers, where] / layout.scale[where]
            else:  # What has no dye is like only itself.
                colours[wearers] = uniform(numbered(label("undyed", count), np.arange(3)), label("colour"))
    return outfits, oklab(colours)


def mixed(places: Floats, looks: tuple[Ints, Floats], radii: Floats | None = None) -> Ints:
    """Return who stands on each place, so that neighbours differ. Person `i` has `looks[i]`."""
    return rearranged(places, lambda _, who: (looks[0][who], looks[1][who]), radii)


def rearranged(places: Floats, look: Look, radii: Floats | None = None) -> Ints:
    """Return (places,): who stands on each, starting from person `i` on place `i`.

    Two change places only if that makes their neighbours less like them and, with (people,) `radii`, if no
    circle then overlaps another.
    """
    count, order = len(places), np.arange(len(places))
    if count < 3:
        return order
    near, gaps, unseen = _neighbours(places[:, :2], 0.0 if radii is None else 2 * float(radii.max()))
    closeness = np.where(np.isfinite(gaps), (gaps[:, :1].clip(1e-9, 1e30) / gaps.clip(1e-9)) ** 4, 0)
    outfits, colours = (np.array(one) for one in look(order, order))

    def likeness(at: Ints, who: Ints) -> Floats:
        outfit, colour = look(at, who)
        same = outfits[near[at]] == outfit[:, None]
        alike = np.exp(-((colours[near[at]] - colour[:, None]) ** 2).sum(axis=2) / _SAME_COLOUR**2)
        return np.asarray((closeness[at] * (4 * same * alike + alike + 0.5 * same)).sum(axis=1))

    def fits(at: Ints, who: Ints) -> Bools:
        if radii is None:
            return np.ones(len(at), bool)
        room = np.minimum((gaps[at] - radii[order[near[at]]]).min(axis=1), unseen[at] - radii.max())
        return np.asarray(radii[who] <= np.maximum(room, radii[order[at]]))

    tried = max(count // 8, 1)
    for number in range(int(np.clip(_TRIES // (2 * tried + 5000), 8, 300))):
        draws = uniform(numbered(label("neighbours", number), np.arange(2 * tried)), label("place"))
        here, there = (draws * count).astype(np.intp).reshape(2, -1)
        gain = likeness(here, order[here]) + likeness(there, order[there])
        gain -= likeness(here, order[there]) + likeness(there, order[here])
        chosen = (gain > 1e-3) & fits(here, order[there]) & fits(there, order[here])
        pairs = np.array([here[chosen], there[chosen]])
        # Each was judged among neighbours who stay, so of two changes side by side neither is made.
        moving = np.bincount(pairs.ravel(), minlength=count)
        beside = np.where(np.isfinite(gaps[pairs]), near[pairs], count)
        watched = np.bincount(beside.ravel(), minlength=count + 1)
        alone = (moving[pairs] == 1) & ~np.append(moving, 0)[beside].any(axis=2) & (watched[pairs] == 0)
        if count <= 4 * _NEIGHBOURS:  # In a small crowd, nearly all are neighbours.
            alone = np.broadcast_to(np.arange(pairs.shape[1]) == 0, pairs.shape)
        pairs = pairs[:, np.asarray(alone.all(axis=0))]
        order[pairs] = order[pairs[::-1]]
        at = pairs.ravel()
        outfits[at], colours[at] = look(at, order[at])
    return order


def _neighbours(points: Floats, least: float) -> tuple[Ints, Floats, Floats]:
    """Return each point's (n, neighbours) nearest and their distances, which are infinite for a missing one.

    Also return (n,) distances within which there is no other point. Cells are `least` wide or more.
    """
    points = points - points.min(axis=0)

    def cells_of(side: float) -> tuple[Ints, int]:
        cells = (points // side).astype(np.int64) + 1
        width = int(cells[:, 0].max()) + 2
        return cells[:, 0] + width * cells[:, 1], width

    side = max(float(points.max()) * 1.001, least, 1e-9)
    for _ in range(24):
        if side / 2 < least or np.unique(cells_of(side)[0], return_counts=True)[1].max() <= 4:
            break
        side /= 2
    cells, width = cells_of(side)
    by_cell, most = np.argsort(cells, kind="stable"), int(np.unique(cells, return_counts=True)[1].max())
    ordered, around = cells[by_cell], (np.arange(-1, 2)[:, None] * width + np.arange(-1, 2)).ravel()
    near, gaps = np.zeros((len(points), _NEIGHBOURS), np.intp), np.zeros((len(points), _NEIGHBOURS))
    for start in range(0, len(points), _AT_A_TIME):
        rows = np.arange(start, min(start + _AT_A_TIME, len(points)))
        wanted = cells[rows, None] + around
        at = np.searchsorted(ordered, wanted)[..., None] + np.arange(min(most, 32))
        inside = (at < len(points)) & (ordered[at % len(points)] == wanted[..., None])
        others = by_cell[at % len(points)].reshape(len(rows), -1)
        apart = np.hypot(*(points[others] - points[rows, None]).transpose(2, 0, 1))
        apart[~inside.reshape(apart.shape) | (others == rows[:, None])] = np.inf
        nearest = np.argsort(apart.round(6), axis=1, kind="stable")[:, :_NEIGHBOURS]
        near[rows], gaps[rows] = (np.take_along_axis(one, nearest, 1) for one in (others, apart))
    return near, gaps, np.minimum(gaps[:, -1], side)
