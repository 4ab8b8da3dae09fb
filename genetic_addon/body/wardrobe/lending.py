"""Lets bodies wear each other's hair and modular parts.

A body gets a fitted copy of each, before its keys are generated, so the copy is shaped as its own parts are.
The copy keeps the lender's materials, which the same genes colour. The head always stays with its body.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from ...math3d.vectors import norms
from ..mesh.parts import Part
from ..mesh.surface import Nearest, Rays
from ..template import Template
from .accessories import accessory_place
from .borders import tucked
from .choices import BORROWED, Choice, set_of
from .enclosure import Enclosure
from .hair_fit import Relief, fitted_hair, relief_of
from .roles import CLOTHES, part_role, wearer
from .sets import PLACES, Outfit, find_sets, is_cut_away, is_one_piece, outfit_among, parts_of

MOST_LOANS = 3
"""A body takes this many hair styles and this many outfits, so that time is linear in the parents' number."""
_MOST_TRIES = 2 * MOST_LOANS
_ONE_PACK = 0.025
"""Modular parts are lent only between rigs whose joints are this near, as a share of the body's size."""
_ONE_RIG = 0.002
"""Where they are this near, the pack has one figure for both sexes."""


@dataclass(frozen=True)
class Loans:
    """What a body can wear of the others'."""

    hair: Choice | None = None
    outfits: tuple[Choice, ...] = ()


@dataclass(frozen=True, eq=False)
class _Body:
    """Each measurement is made once, and only if it is needed."""

    template: Template
    nearest: Nearest
    rays: Rays

    @cached_property
    def relief(self) -> Relief:
        assert self.template.face
        return relief_of(self.template, self.template.face, self.nearest, self.rays)

    @cached_property
    def hair(self) -> list[Part]:
        return [part for part in self.template.visible_parts if part_role(part) == "hair"]

    @cached_property
    def enclosure(self) -> Enclosure:
        return Enclosure(self.template, self.rays)

    @cached_property
    def _worn(self) -> list[Part]:
        return [part for part in self.template.visible_parts if not accessory_place(self.template, part)]

    @cached_property
    def outfit(self) -> Outfit:
        """All that it could swap, which is never the part that has its face."""
        skin = self.template.face.skin if self.template.face else {}
        head = max(skin, key=lambda name: int(skin[name].sum()), default="")
        return outfit_among(self.template, [part for part in self._worn if part.name != head])

    @cached_property
    def fixed(self) -> list[Part]:
        return [part for part in self._worn if part not in (*parts_of(self.outfit), *self.hair)]

    @cached_property
    def is_modular(self) -> bool:
        """Whether its outfit is all there is of its body, and it has no other to change into."""
        spare = any(not part.visible and part_role(part) in CLOTHES for part in self.template.parts.values())
        ready = self.template.anatomy.upright and self.fixed and parts_of(self.outfit) and not spare
        return bool(ready) and is_cut_away(self.enclosure, self.fixed, self.outfit)


def with_loans(
    templates: Mapping[str, Template], nearest: Nearest, rays: Rays
) -> dict[str, tuple[Template, Loans]]:
    """Return each body with the parts that it borrows. They share a skeleton, and have faces and regions."""
    bodies, found = [_Body(template, nearest, rays) for template in templates.values()], {}
    for number, body in enumerate(bodies):
        own, others = body.template, bodies[number + 1 :] + bodies[:number]
        styles = dict(islice(_hair_styles(body, others), MOST_LOANS))
        outfits = dict(islice(_outfits(body, others), MOST_LOANS))
        sets = [
            set_of(name, [p.name for p in parts]) for name, parts in {own.name: body.hair, **styles}.items()
        ]
        loans = Loans(Choice("hair_style", tuple(sets)) if styles else None)
        if outfits:
            choices = find_sets(own, body.enclosure, body.fixed, {own.name: body.outfit, **outfits})
            loans = replace(loans, outfits=tuple(choices))
        lent = [
            p for parts in (*styles.values(), *map(parts_of, outfits.values())) for p in parts if p.original
        ]
        materials = {name: templates[p.owner].materials[name] for p in lent for name in p.materials}
        parts = {**own.parts, **{part.name: part for part in lent}}
        found[own.name] = replace(own, parts=parts, materials={**own.materials, **materials}), loans
    return found


def without_loans(body: Template) -> Template:
    """Return a body with only its own parts and materials."""
    parts = {name: part for name, part in body.parts.items() if not part.original}
    lent = {name for part in body.parts.values() if part.original for name in part.materials}
    return replace(
        body, parts=parts, materials={n: one for n, one in body.materials.items() if n not in lent}
    )


def _hair_styles(body: _Body, others: Sequence[_Body]) -> Iterator[tuple[str, list[Part]]]:
    """Yield the styles of a body's sex that fit it. Under a hat, only its own hair is sure to stay inside."""
    own = body.template
    if not own.face or any(part_role(part) == "hat" for part in own.parts.values()):
        return
    offers = [
        (name, other, hair)
        for other in others
        for name, hair in _styles_of(other)
        if other.template.face and (wearer(hair[0]) or other.template.sex) == own.sex
    ]
    for name, other, hair in offers[:_MOST_TRIES]:
        if fitted := fitted_hair(hair, other.relief, body.relief, body.rays):
            yield name, [_lent(part, other.template, own) for part in fitted]


def _styles_of(body: _Body) -> Iterator[tuple[str, list[Part]]]:
    if body.hair:
        yield body.template.name, body.hair
    for part in body.template.parts.values():
        if part_role(part) == "hair" and part not in body.hair:
            yield part.name, [part]


def _outfits(body: _Body, others: Sequence[_Body]) -> Iterator[tuple[str, Outfit]]:
    """Yield as much of each other's outfit, from the feet up, as meets the rest of the body without a gap."""
    own = body.template
    for other in [other for other in others if _may_swap(body, other)][:_MOST_TRIES]:
        if not (body.is_modular and other.is_modular):
            continue
        lender = other.template
        theirs = {place: _fitted_in(place, other, body) for place in PLACES}
        wanted = body.enclosure.enclosed([*body.fixed, *parts_of(body.outfit)])
        wanted &= body.enclosure.enclosed(
            [*(_seated(p, lender, own) for p in other.fixed), *parts_of(theirs)]
        )
        one_piece = is_one_piece(own, body.outfit) or is_one_piece(own, theirs)
        for kept in (0, 2) if one_piece else (0, 1, 2):
            outfit = {**theirs, **{place: body.outfit[place] for place in PLACES[:kept]}}
            if not body.enclosure.leaks([*body.fixed, *parts_of(outfit)], wanted):
                yield lender.name, outfit
                break


def _may_swap(body: _Body, other: _Body) -> bool:
    own, theirs = body.template, other.template
    joints = [*own.anatomy.spine, *(joint for limb in own.anatomy.limbs for joint in limb.joints)]
    apart = norms(own.skeleton.heads[joints] - theirs.skeleton.heads[joints]).max(initial=0) / own.size
    if own.sex == theirs.sex:
        return bool(apart < _ONE_PACK)
    return apart < _ONE_RIG and all(wearer(part) in ("", own.sex) for part in parts_of(other.outfit))


def _fitted_in(place: str, other: _Body, body: _Body) -> list[Part]:
    """Return the other's parts at one place, made to meet the rest of the body."""
    own, rest = body.template, parts_of(body.outfit, [one for one in PLACES if one != place])
    seated = [_seated(part, other.template, own) for part in other.outfit[place]]
    return [tucked(part, [*body.fixed, *rest], own.size, body.nearest) for part in seated]


def _seated(part: Part, lender: Template, body: Template) -> Part:
    """Return a part moved from the lender's joints to the body's."""
    shifts = (body.skeleton.heads - lender.skeleton.heads)[part.joints]
    positions = part.positions + np.einsum("nk,nka->na", part.weights, shifts).astype(np.float32)
    return _lent(replace(part, positions=positions), lender, body)


def _lent(part: Part, lender: Template, body: Template) -> Part:
    return replace(
        part,
        name=f"{part.name}{BORROWED}{body.name}",
        original=part.name,
        label=part.title,
        owner=lender.name,
        visible=False,
        keys={},
    )
